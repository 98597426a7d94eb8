"""Which sites test a ranking, and what it may learn from while they are hidden.

The plan depends on no method, so that all methods are judged in the same way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.evaluation.holdout import HeldOut
from ordmetric_core.evaluation.truth import Truth
from ordmetric_core.ranking.marks import Ends, Mark, Verdict, find_ends
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.target import Target, store_labels
from ordmetric_core.sites.columns import Column, Role

# Examples tend to be the clearest cases. Leaving out more than this share of the known sites would
# test on the middling ones, and understate the ranking.
_MOST_LEFT_OUT = 0.03
# Few sites need many folds, to learn from nearly all of them. Many sites need only one split.
_FEW_SITES, _FOLDS_OF_FEW, _MANY_SITES, _FOLDS = 100, 10, 1000, 6
_SPLIT_EVERY = 4


@dataclass(frozen=True, eq=False)
class Fold:
    """The rows that are hidden and then tested, and the marks that may be used meanwhile."""

    rows: Rows
    marks: Mapping[str, Mark]


@dataclass(frozen=True, eq=False)
class TrialPlan:
    """A plan for testing whatever learns from ``target``, if there is one, and ``marks``.

    Attributes
    ----------
    prepared : PreparedSites
        Without the features that give the target away.
    parts : tuple of ndarray
        The rows that are hidden together. With none, the ranking is tested as it stands.
    ends : Ends or None
        The marks that came from the two ends of the truth's column.
    models : dict
        Those fitted so far, by ranker and hidden rows. The scorecard's test uses them again.
    """

    prepared: PreparedSites
    target: Target | None
    marks: Mapping[str, Mark]
    held: HeldOut
    parts: tuple[Rows, ...] = ()
    ends: Ends | None = None
    models: dict[tuple[object, bytes], Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def result_rows(self) -> Rows:
        """The rows that have the target, shuffled in a way that the table's order leaves alone."""
        assert self.target
        return self.target.filled(self.prepared.content_order(self.target.values))

    @property
    def can_check_forecasts(self) -> bool:
        target = self.target
        return target is not None and target.column == self.held.truth.column and not target.classes

    def folds(self, is_slow: bool = False) -> list[Fold]:
        """For a slow method, large parts are hidden two at a time."""
        parts = list(self.parts)
        if is_slow and len(parts) > 1 and len(self.held.rows) > _FEW_SITES:
            parts = [np.concatenate(parts[at : at + 2]) for at in range(0, len(parts), 2)]
        return [Fold(rows, self._marks_without(rows)) for rows in parts]

    def _marks_without(self, rows: Rows) -> dict[str, Mark]:
        sites, ends = self.prepared.sites, self.ends
        gone = {*sites.keys[rows], *(ends.keys if ends else ())}
        kept = {key: mark for key, mark in self.marks.items() if key not in gone}
        if ends is None:
            return kept
        values = self.held.truth.values.copy()
        values[rows] = values[sites.rows(list(kept))] = np.nan
        return kept | ends.take(sites, values)


def plan_trial(
    prepared: PreparedSites,
    truth: Truth,
    target: Target | None,
    marks: Mapping[str, Mark],
    left_out: Rows | None = None,
    parts: Sequence[Rows] = (),
) -> TrialPlan:
    """Test on the untouched sites if nearly all are, and else cross-validate over all known ones.

    ``left_out`` rows are never tested.
    """
    prepared = _without_giveaways(prepared, target)
    sites, is_known = prepared.sites, np.isfinite(truth.values)
    if left_out is not None:
        is_known[left_out] = False
    is_used = np.isfinite(target.values) if target else np.zeros(len(sites), dtype=bool)
    is_used[sites.rows(list(marks))] = True
    if (is_known & is_used).sum() <= _MOST_LEFT_OUT * is_known.sum():
        return TrialPlan(prepared, target, marks, _held_out(prepared, truth, is_known & ~is_used))

    # A mark taken from a class rests on its own site alone, so hiding that site is enough.
    ends = None if truth.classes else find_ends(sites, truth.column, truth.values, marks)
    parts = [rows[is_known[rows]] for rows in parts] or _even_parts(
        prepared, truth.values, is_known
    )
    if not (target or ends):
        parts = [_sparing_last_marks(prepared, marks, rows) for rows in parts]
    parts = [rows for rows in parts if len(rows)]
    is_tested = np.zeros(len(sites), dtype=bool)
    for rows in parts:
        is_tested[rows] = True
    held = _held_out(prepared, truth, is_tested, len(parts))
    return TrialPlan(prepared, target, marks, held, tuple(parts), ends)


def _held_out(prepared: PreparedSites, truth: Truth, is_tested: Mask, folds: int = 0) -> HeldOut:
    rows = np.flatnonzero(is_tested)
    if folds:
        # Resampling draws sites by their place, which must not follow the table's order.
        order = prepared.content_order(truth.values)
        rows = order[is_tested[order]]
    return HeldOut(truth, rows, truth.is_good[rows], folds).require_enough()


def _without_giveaways(prepared: PreparedSites, target: Target | None) -> PreparedSites:
    sites = prepared.sites
    if target is None:
        return prepared
    names = store_labels(sites, target)
    if sites.column(target.column).role.is_feature:
        names.append(target.column)
    unused = [Column(name, Role.IGNORED) for name in names]
    return PreparedSites(sites.with_columns(unused)) if unused else prepared


def _even_parts(prepared: PreparedSites, values: Floats, is_known: Mask) -> list[Rows]:
    """Deal the sites out in the order of their values, so that every part spans the whole range.

    A part of good sites would leave a worse training set, and so get lower scores.
    """
    random, order = np.random.default_rng(0), prepared.content_order(values)
    rows = random.permutation(order[is_known[order]])
    rows = rows[np.argsort(values[rows], kind="stable")]
    is_split = len(rows) > _MANY_SITES
    count = _SPLIT_EVERY if is_split else _FOLDS if len(rows) > _FEW_SITES else _FOLDS_OF_FEW
    # A part of one site cannot span anything.
    count = max(min(count, len(rows) // 2), 1)
    hands = random.permuted(np.tile(np.arange(count), (len(rows) // count + 1, 1)), axis=1)
    numbers = hands.ravel()[: len(rows)]
    return [rows[numbers == number] for number in range(1 if is_split else count)]


def _sparing_last_marks(prepared: PreparedSites, marks: Mapping[str, Mark], rows: Rows) -> Rows:
    """Without its last good or last bad marks it would be another ranking, so they stay."""
    for verdict in (Verdict.GOOD, Verdict.BAD):
        marked = prepared.sites.rows([key for key in marks if marks[key].verdict is verdict])
        if np.isin(marked, rows).all():
            rows = rows[~np.isin(rows, marked)]
    return rows
