"""A column that is added up, with everybody counted once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.figures import names_a_code
from ordmetric_core.geo.catchments import Items
from ordmetric_core.geo.earth import in_space
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.words import english_words
from ordmetric_core.wording import counted, listed, quoted

# Shares of an area: less is a sliver along a border, and more is all of it.
_SLIVER, _WHOLE = 0.1, 0.9
_NEIGHBOURS = 6


@dataclass(frozen=True, eq=False)
class Counts:
    """``amounts`` is NaN for a gap.

    ``clashes`` are the areas that overlap in no way that is known.
    """

    name: str
    amounts: Floats
    clashes: Mask
    messages: tuple[Message, ...] = ()

    def refuse_clashes(self, is_used: Mask) -> None:
        if len(rows := np.flatnonzero(self.clashes & is_used)):
            raise InputError(
                f"{counted(len(rows), 'area')} of the layer overlap or come more than once with "
                "other "
                f"figures (rows {listed(rows[:5] + 1, len(rows))}), so {quoted(self.name)} would "
                "be counted twice.",
                "Keep one set of areas that do not overlap, and one row for each.",
                code="areas_overlap",
                column=self.name,
            )

    def filled(self, items: Items) -> Floats:
        """A gap gets the usual density of its nearest neighbours with a figure."""
        is_gap, amounts = np.isnan(self.amounts), self.amounts.copy()
        if is_gap.any() and not is_gap.all():
            places, densities = in_space(items.positions), (amounts / items.sizes)[~is_gap]
            nearest = range(1, min(_NEIGHBOURS, len(densities)) + 1)
            near = KDTree(places[~is_gap]).query(places[is_gap], list(nearest))[1]
            amounts[is_gap] = np.median(densities[near], axis=1) * items.sizes[is_gap]
        return amounts


def counts_of(table: pd.DataFrame, name: str, items: Items) -> Counts:
    amounts, clashes = table[name].to_numpy(np.float64, copy=True), np.zeros(len(table), dtype=bool)
    if not items.has_areas:
        _refuse_long_form(table, name, items.positions)
        return Counts(name, amounts, clashes)
    small, large, shares = items.overlapping
    is_known = np.isfinite(amounts)
    is_twin = shares * items.sizes[small] > _WHOLE * items.sizes[large]
    is_same = is_twin & (
        np.isclose(amounts[small], amounts[large], rtol=1e-3) | ~is_known[small] | ~is_known[large]
    )
    is_copy = np.zeros(len(table), dtype=bool)
    is_copy[np.where(is_known[small] & ~is_known[large], large, small)[is_same]] = True
    amounts[is_copy] = 0

    is_piece = np.zeros(len(table), dtype=bool)
    if (wholes := _wholes(table[~is_copy], name)) is not None:
        sizes = items.sizes[~is_copy]
        amounts[~is_copy] *= sizes / np.bincount(wholes, sizes)[wholes]
        is_piece[~is_copy] = np.bincount(wholes)[wholes] > 1

    is_open = ~is_copy[small] & ~is_copy[large] & (shares > _SLIVER)
    is_inside = is_open & ~is_twin & (shares > _WHOLE) & is_known[small]
    is_parent = _parents(items, amounts, small[is_inside], large[is_inside])
    amounts[is_parent] = 0
    is_open &= (amounts[small] > 0) & (amounts[large] > 0)
    clashes[np.r_[small[is_open], large[is_open]]] = True
    repairs = {
        "areas_repeated": (is_copy, "Left out of {}: {} that the layer holds twice."),
        "areas_in_pieces": (
            is_piece,
            "{} is shared out among {} that are pieces, each with the whole's figure.",
        ),
        "areas_nested": (is_parent, "Left out of {}: {} whose smaller parts are in the layer too."),
    }
    messages = (
        Message(fact.format(quoted(name), counted(is_hit.sum(), "area")), code=code, column=name)
        for code, (is_hit, fact) in repairs.items()
        if is_hit.any()
    )
    return Counts(name, amounts, clashes, tuple(messages))


def _parents(items: Items, amounts: Floats, children: Rows, parents: Rows) -> Mask:
    """The areas whose smallest parts fill them, or add up to their figure."""
    is_leaf = ~np.isin(children, parents)
    ground, people = (
        np.bincount(parents[is_leaf], it[children[is_leaf]], len(amounts))
        for it in (items.sizes, amounts)
    )
    return (ground > _WHOLE * items.sizes) | ((people > 0) & np.isclose(people, amounts, rtol=0.02))


def _wholes(table: pd.DataFrame, name: str) -> Rows | None:
    """A number for each row's whole, if rows that share a code also share their figure."""
    figures = table[name].to_numpy()
    for heading, cells in table.items():
        is_code = names_a_code(str(heading))
        if heading == name or (cells.dtype.kind == "f" and not is_code and not (cells > 1e6).all()):
            continue
        texts = texts_of(cells)
        codes = pd.factorize(texts)[0]
        if not is_code and codes.max() + 1 < 0.3 * len(codes):
            continue
        is_counted = (texts != "") & (figures > 0)
        groups = (
            pd.Series(figures[is_counted])
            .groupby(codes[is_counted])
            .agg(["size", "nunique", "first"])
        )
        several = groups[groups["size"] > 1]
        # Where all rows hold a few round numbers, equal ones say nothing.
        is_telling = groups["first"].nunique() > max(len(groups) / 4, 1) or (
            is_code and len(groups) > 50
        )
        if len(several) and is_telling and (several["nunique"] == 1).mean() >= 0.8:
            is_split = np.isin(codes, several.index[several["nunique"] == 1])
            return np.where(is_split, codes, len(codes) + np.arange(len(codes)))
    return None


def _refuse_long_form(table: pd.DataFrame, name: str, positions: Floats) -> None:
    """Points may share a place, but not once for each year."""
    for heading, cells in table.items():
        if (
            set(english_words(str(heading))) <= {"year", "variable", "indicator", "period"}
            and cells.nunique() > 1
        ):
            places = pd.DataFrame(positions)
            if (
                places.duplicated(keep=False).mean() > 0.9
                and not places.assign(it=cells).duplicated().any()
            ):
                fact = (
                    f"Each point comes more than once, for each {quoted(heading)}, so "
                    f"{quoted(name)} cannot be added up."
                )
                raise InputError(fact, "Keep the rows of one.", code="areas_overlap", column=name)


def same_outlines(areas: np.ndarray) -> Rows:
    """A number for each area, which it shares with those of the same extent and size."""
    sizes = np.column_stack([shapely.bounds(areas), np.sqrt(shapely.area(areas))]).round(6)
    return np.array(pd.DataFrame(sizes).groupby(list(range(5)), sort=False).ngroup(), np.intp)
