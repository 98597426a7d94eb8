"""A column to learn from: ordered classes, or a number such as revenue."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.ranking.cohorts import Cohorts
from ordmetric_core.ranking.repeats import counted_once
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import found_levels, known_order, level_positions, yes_no_levels
from ordmetric_core.sites.roles import column_with_levels
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec_part import SpecPart
from ordmetric_core.wording import counted, listed, quoted

# The options that describe the column, beside the method's own.
TARGET_OPTIONS = ("learn_from", "classes", "higher_is_better", "cohorts")
MOST_CLASSES = 20
# Training time grows with the square of the rows, and intervals settle long before this many.
MOST_ROWS = 2000
# A sample keeps this many of each class, so that a rare one is not lost.
_KEPT_OF_A_CLASS = 25
_FEWEST_NUMBERS = 5
# A label may have this many values for stores, such as "open" and "refitting". This share of the
# other sites may have one too, such as stores too new to have a result.
_MOST_LABELS, _STRAYS = 3, 0.05


class TargetChoice(SpecPart):
    """The column to learn from. Its ``classes`` run from worst to best, and may be left to it."""

    column: str
    classes: tuple[str, ...] = ()
    higher_is_better: bool = True

    @property
    def options(self) -> dict[str, Any]:
        """As a method is given it."""
        values = self.column, list(self.classes) or None, self.higher_is_better
        return dict(zip(TARGET_OPTIONS, values, strict=False))


@dataclass(frozen=True, eq=False)
class Target:
    """Each row's number, or its class's position from worst to best; NaN where it has none.

    Of a store's several rows, one has its result, and the others are listed in ``repeats``.
    Levels from a history come with their ``cohorts``.
    """

    column: str
    values: Floats
    classes: tuple[str, ...] = ()
    higher_is_better: bool = True
    repeats: Rows = field(default_factory=lambda: np.arange(0))
    cohorts: Cohorts | None = None

    @property
    def has_result(self) -> Mask:
        found = np.isfinite(self.values)
        found[self.repeats] = True
        return found

    @property
    def messages(self) -> list[Message]:
        if not len(self.repeats):
            return []
        rows = int(self.has_result.sum())
        fact = (
            f"The {rows:,} rows that have {quoted(self.column)} are only "
            f"{counted(rows - len(self.repeats), 'store')}. Each counts once, with the average of "
            "its rows, so a forecast is for one such row."
        )
        hint = "If the rows are periods, give them as a history."
        return [Message(fact, hint, code="repeated_stores", column=self.column)]

    @property
    def direction(self) -> str:
        """Which end is better, in words."""
        if not self.classes:
            return f"{'Higher' if self.higher_is_better else 'Lower'} is better."
        ordered = self.classes if self.higher_is_better else self.classes[::-1]
        return f"Worst to best: {', '.join(ordered)}."

    def filled(self, order: Rows) -> Rows:
        """The rows that have a value, shuffled from the given order."""
        return np.random.default_rng(0).permutation(order[np.isfinite(self.values[order])])

    def sample(self, order: Rows, times: float = 1) -> Rows:
        """As :meth:`filled`, but at most ``times * MOST_ROWS`` rows."""
        rows = self.filled(order)
        kept = np.zeros(len(rows), dtype=bool)
        for position in range(len(self.classes)):
            kept[np.flatnonzero(self.values[rows] == position)[:_KEPT_OF_A_CLASS]] = True
        return rows[np.sort(np.argsort(~kept, kind="stable")[: int(times * MOST_ROWS)])]


def guess_classes(sites: Sites, name: str) -> tuple[tuple[str, ...], bool]:
    """A column's classes, none if it holds numbers, and whether their order is known."""
    column = sites.column(name)
    if column.levels and column.role in (Role.ORDINAL, Role.YES_NO):
        return column.levels, True
    if not column.levels and np.isfinite(sites.values(name)).any():
        return (), True
    found = found_levels(sites.frame[name])
    if column.role is Role.OUTCOME and column.levels not in ((), found):
        return column.levels, True
    order = yes_no_levels(found) or known_order(found)
    return order or found, order is not None


def numbers_as_classes(sites: Sites, name: str) -> tuple[str, ...]:
    """A numeric column's values as classes, lowest first; none if they are too many."""
    values = sites.values(name)
    if len(np.unique(values[np.isfinite(values)])) > MOST_CLASSES:
        return ()
    return known_order(found_levels(sites.frame[name])) or ()


def store_labels(sites: Sites, target: Target) -> list[str]:
    """The features that only tell the sites with a result from the rest, such as their status.

    One side has few values, which the other lacks; or it has no values at all.
    """
    has_result, found = target.has_result, []
    if has_result.all():
        return []
    for column, values in zip(sites.feature_columns, sites.feature_values.T, strict=True):
        own, others = values[has_result], values[~has_result]
        seen, filled = np.unique(own[np.isfinite(own)]), others[np.isfinite(others)]
        if column.name == target.column or len(seen) + len(filled) == 0:
            continue
        is_stores_only = len(filled) <= _STRAYS * len(others) and np.isfinite(own).mean() > 0.5
        has_few = len(seen) <= (_MOST_LABELS if column.role is Role.NOMINAL else 1)
        # Such as a year of opening that is 0 for every candidate.
        commonest = np.quantile(filled, 0.5, method="lower") if len(filled) else np.nan
        is_stores_only |= commonest not in seen and np.mean(others != commonest) <= _STRAYS
        is_label = is_stores_only or (has_few and np.isin(others, seen).mean() <= _STRAYS)
        # Leaving out a column in which the stores differ moves every forecast, and the gaps of a
        # few candidates must not do that.
        if not len(seen) or (is_label and (len(seen) == 1 or len(others) >= _FEWEST_NUMBERS)):
            found.append(column.name)
    return found


def check_stores_differ(sites: Sites, target: Target, unused: Collection[str]) -> None:
    used = [column.name not in unused for column in sites.feature_columns]
    stores = sites.feature_values[np.isfinite(target.values)][:, used]
    if not (np.fmax.reduce(stores) > np.fmin.reduce(stores)).any():
        raise InputError(
            f'The sites that have "{target.column}" are alike in every feature that the others '
            "have too, so there is nothing to learn from them.",
            "Add a feature in which they differ, or results for other sites.",
            code="stores_alike",
            column=target.column,
        )


def read_target(sites: Sites, options: Mapping[str, Any]) -> Target | None:
    """The column that the options name, if they name one."""
    if options.get("learn_from") is None:
        return None
    name = str(options["learn_from"])
    guessed, is_ordered = guess_classes(sites, name)
    classes: Sequence[object] = options.get("classes") or guessed

    def refuse(code: str, fact: str, hint: str, dashboard_hint: str | None = None) -> InputError:
        fact = f'Column "{name}" {fact}'
        return InputError(fact, hint, code=code, column=name, dashboard_hint=dashboard_hint)

    if len(classes) > MOST_CLASSES and not isinstance(classes, str):
        fact = f"has {len(classes):,} classes, and at most {MOST_CLASSES} can be learned."
        raise refuse("too_many_classes", fact, "Choose a column of a few classes, or of numbers.")
    if classes and not is_ordered and not options.get("classes"):
        raise refuse(
            "classes_unordered",
            f"holds {listed(map(quoted, classes))}, whose order is not known.",
            "Give its classes from worst to best (on the command line, with --classes).",
            "Put its classes in order under Method, on the Map.",
        )
    if classes:
        column = column_with_levels(sites.frame[name], Role.ORDINAL, classes)
        values, names = level_positions(sites.frame[name], column), column.levels
    else:
        values, names = sites.values(name), ()
    is_filled = np.isfinite(values)
    if not sites.column(name).is_of_history:
        values = counted_once(sites, values, bool(names))
    filled, repeats = values[np.isfinite(values)], np.flatnonzero(is_filled & np.isnan(values))
    if len(np.unique(filled)) < 2:
        fact = "has fewer than two different values, so there is nothing to learn from it."
        raise refuse("constant_column", fact, "Choose another column.")
    if not names and len(filled) < _FEWEST_NUMBERS:
        hint = f"Fill in at least {_FEWEST_NUMBERS}, or learn from marks."
        raise refuse(
            "too_few_results", f"has a number for only {counted(len(filled), 'site')}.", hint
        )
    is_higher = bool(options.get("higher_is_better", True))
    return Target(name, values, names, is_higher, repeats, options.get("cohorts"))
