"""The column that a ranking is judged against, and what counts as good in it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.repeats import counted_once
from ordmetric_core.ranking.target import MOST_CLASSES, Target, TargetChoice, guess_classes
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import level_positions
from ordmetric_core.sites.roles import column_with_levels
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec_part import SpecPart

_RANK_NAME = re.compile(r"(?<![a-z])rank(ing)?(?![a-z])", re.IGNORECASE)


class TruthChoice(SpecPart):
    """What the user has chosen to judge against. With no ``column``, that is the marks alone.

    ``cut`` is a number or a class's name, and by default the median.
    """

    column: str | None
    higher_is_better: bool | None = None
    cut: float | str | None = None


@dataclass(frozen=True, eq=False)
class Truth:
    """Each row's number or class position, NaN where it has none. Good is better than ``cut``."""

    column: str
    values: Floats
    classes: tuple[str, ...]
    higher_is_better: bool
    cut: float

    @property
    def merit(self) -> Floats:
        """The values, turned so that higher is better."""
        return self.values if self.higher_is_better else -self.values

    @property
    def is_good(self) -> Mask:
        return self.values > self.cut if self.higher_is_better else self.values < self.cut

    @property
    def rule(self) -> str:
        """What makes a site good, in words."""
        if not self.classes:
            side = "above" if self.higher_is_better else "below"
            return f'"{self.column}" is {side} {self.cut:,.10g}'
        cut = int(self.cut)
        good = self.classes[cut + 1 :] if self.higher_is_better else self.classes[:cut]
        return f'"{self.column}" is {" or ".join(good)}'


def usual_columns(sites: Sites, target: Target | None, marks: Mapping[str, Mark]) -> list[str]:
    """What to judge against, best first: the target, the outcome, or the marks' own source."""
    outcome = sites.column_for(Role.OUTCOME)
    names = [*([target.column] if target else []), *([outcome.name] if outcome else [])]
    for source in sorted({mark.source for mark in marks.values()} & {*sites.frame.columns}):
        with suppress(InputError):
            _values(sites, source, ())
            names.append(source)
    return list(dict.fromkeys(names))


def truth_column(
    sites: Sites, choice: TruthChoice | None, target: Target | None, marks: Mapping[str, Mark]
) -> str | None:
    """The chosen column, or else the usual one. None means that only the marks are used."""
    if choice and choice.column in sites.frame.columns:
        return choice.column
    if choice and choice.column is None and target is None:
        return None
    return next(iter(usual_columns(sites, target, marks)), None)


def read_truth(
    sites: Sites,
    choice: TruthChoice | None,
    described: TargetChoice | None,
    target: Target | None = None,
    marks: Mapping[str, Mark] = {},
) -> Truth | None:
    """The chosen truth, for a ranking that learns from ``target`` or ``marks``.

    Unless the choice says what is better, whatever was learned from the column does: the target,
    marks that were taken from it, or a target that is ``described`` but not learned from.
    """
    name = truth_column(sites, choice, target, marks)
    if name is None:
        return None
    if choice is None or choice.column != name:
        choice = TruthChoice(name)
    if target and target.column == name:
        values, classes, usual = target.values, target.classes, target.higher_is_better
    else:
        own = described if described and described.column == name else None
        values, classes = _values(sites, name, own.classes if own else ())
        usual = own.higher_is_better if own else bool(classes) or not _RANK_NAME.search(name)
        taken = {key: mark.verdict.target for key, mark in marks.items() if mark.source == name}
        offsets = values[sites.rows(list(taken))] - np.nanmedian(values)
        if lean := np.nansum(offsets * list(taken.values())):
            usual = bool(lean > 0)
    higher = bool(usual if choice.higher_is_better is None else choice.higher_is_better)
    cut = choice.cut
    if classes:
        cut = classes.index(cut) if cut in (classes[:-1] if higher else classes[1:]) else None
    if not isinstance(cut, int | float):
        sign = 1 if higher else -1
        cut = sign * _median_cut(sign * values[np.isfinite(values)], bool(classes)) + 0.0
    return Truth(name, values, classes, higher, float(cut))


def _values(sites: Sites, name: str, given: tuple[str, ...]) -> tuple[Floats, tuple[str, ...]]:
    classes, is_ordered = (given, True) if given else guess_classes(sites, name)
    if len(classes) > (MOST_CLASSES if is_ordered else 2):
        raise InputError(
            f'Column "{name}" holds {len(classes):,} different labels, which do not say what is '
            "better.",
            "Choose a column of numbers or of yes and no, or give this one a few ordered levels "
            "on the Data page.",
            code="classes_unordered",
            column=name,
        )
    if len(classes) > 1:
        cells = sites.frame[name]
        values = level_positions(cells, column_with_levels(cells, Role.ORDINAL, classes))
    else:
        values = sites.values(name)
    if len(np.unique(values[np.isfinite(values)])) < 2:
        raise InputError(
            f'Column "{name}" has fewer than two different values, so it cannot tell good sites '
            "from bad.",
            "Choose another column.",
            code="constant_column",
            column=name,
        )
    return counted_once(sites, values, len(classes) > 1), classes


def _median_cut(merit: Floats, on_a_value: bool) -> float:
    """The median, or the next value down if nothing lies above it."""
    median = np.quantile(merit, 0.5, method="lower" if on_a_value else "linear")
    return float(merit[merit < median].max() if median == merit.max() else median)
