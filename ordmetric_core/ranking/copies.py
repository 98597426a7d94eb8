"""Features that give the outcome away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.messages import Message
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import column_notice, quoted

SET_ASIDE, KEPT, CLOSE = "outcome_copy_set_aside", "outcome_copy", "close_to_outcome"

_MOST_ROWS = 2_000
# With fewer sites, close agreement comes about by chance. An exact one needs fewer.
_FEWEST_ROWS, _FEWEST_EXACT = 12, 5
_CLOSE_CORRELATION, _MOST_CELLS = 0.97, 0.9
# A copy misses by its rounding, but by no more and no less than these shares of its spread.
_LEAST_MISS, _MOST_MISS = 0.005, 0.05


def outcome_copies(sites: Sites, outcome: str, results: Floats, by_id: Rows) -> Iterator[Message]:
    """A notice for each feature that is the outcome in other units, or follows it closely.

    Those with the code ``SET_ASIDE`` are to be left out. ``by_id`` puts all rows in a fixed order.
    """
    rows = by_id[np.isfinite(results[by_id])]
    step = len(rows) // _MOST_ROWS + 1
    rows, ranks = rows[::step], _ranks(results[rows])[::step]
    others = [column for column in sites.feature_columns if column.name != outcome]
    for column, values in zip(sites.feature_columns, sites.feature_values[rows].T, strict=True):
        is_filled, is_ordered = np.isfinite(values), column.role is not Role.NOMINAL
        known = values[is_filled], results[rows[is_filled]], ranks[is_filled]
        if column.name == outcome or not (reason := _closeness(*known, is_ordered)):
            continue
        if not (is_ordered and _is_copy(*known)):
            if is_filled.sum() >= _FEWEST_ROWS:
                fact = f"follows {quoted(outcome)} very closely: {reason}."
                hint = "If it is not known before a site opens, leave it out of the features."
                yield column_notice(column.name, fact, hint, code=CLOSE)
        elif column.name in sites.kept or len(others) == 1:
            fact = (
                f"is {quoted(outcome)} in other units, and is used as a feature. So the ranking "
                "sees the answers, and its tests and ranges look far better than they are."
            )
            yield column_notice(column.name, fact, "Leave it out of the features.", code=KEPT)
        else:
            others.remove(column)
            yield Message(
                f'Column "{column.name}" is {quoted(outcome)} in other units, so it is set aside.',
                "To keep it, name it among the features.",
                code=SET_ASIDE,
                column=column.name,
                dashboard_hint="You can keep it on the Data page.",
            )


def _closeness(values: Floats, results: Floats, ranks: Floats, is_ordered: bool) -> str:
    # Two columns that are nearly constant agree without saying anything.
    needed = _FEWEST_ROWS / 2 if len(values) >= _FEWEST_ROWS else _FEWEST_EXACT - 1
    if min(_varying(values), _varying(results)) < needed:
        return ""
    if is_ordered:
        correlation = np.corrcoef(_ranks(values), _ranks(results))[0, 1]
        if abs(correlation) >= _CLOSE_CORRELATION:
            return f"their rank correlation is {correlation:.2f}"
        if abs(correlation) > 0.5 and _is_copy(values, results, ranks):
            return "most of their cells agree"
    if _are_bands(values, results) or (is_ordered and _are_bands(results, values)):
        return "one of the two is the other cut into bands"
    return ""


def _is_copy(values: Floats, results: Floats, ranks: Floats) -> bool:
    """Whether nearly all values lie on a line over the results, their logarithms or their ranks."""
    own, theirs = _rounding(values), _rounding(results)
    forms: list[tuple[Floats, Floats | float]] = [(results, theirs), (ranks, 0.5)]
    if (results > 0).all():
        forms.append((np.log(results), theirs / results))
    for form, doubt in forms:
        kept = np.arange(len(values))
        for _ in range(3):
            line = np.linalg.lstsq(_with_ones(form)[kept], values[kept])[0]
            misses = np.abs(values - _with_ones(form) @ line)
            kept = np.argsort(misses)[: int(np.ceil(_MOST_CELLS * len(values)))]
        spread = np.subtract(*np.quantile(values, [0.84, 0.16])) / 2
        # The line is itself a little off, hence the margin.
        allowed = 1.2 * (own + abs(line[1]) * doubt / np.std(form))
        if (
            misses <= np.clip(allowed, _LEAST_MISS * spread, _MOST_MISS * spread)
        ).mean() >= _MOST_CELLS:
            return True
    return False


def _with_ones(form: Floats) -> Floats:
    return np.column_stack([np.ones(len(form)), (form - form.mean()) / form.std()])


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(), dtype=np.float64)


def _rounding(values: Floats) -> float:
    """Half the largest power of ten of which all values are multiples."""
    for decimals in range(-9, 7):
        if np.allclose(values, values.round(decimals), rtol=1e-9, atol=0):
            return 0.5 * 10.0**-decimals
    return 0.0


def _are_bands(classes: Floats, amounts: Floats) -> bool:
    """Whether each of a few classes has a range of the amounts to itself."""
    groups = pd.Series(amounts).groupby(classes)
    if groups.ngroups * 5 > len(classes):
        return False
    spans = groups.agg(["min", "max"]).sort_values(["min", "max"]).to_numpy()
    return bool((spans[1:, 0] > spans[:-1, 1]).all())


def _varying(values: Floats) -> int:
    """How many values differ from the commonest."""
    return len(values) - int(np.unique(values, return_counts=True)[1].max(initial=0))
