"""Scores against the truth, on sites that the model did not learn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.estimates import (
    Estimate,
    area_estimate,
    bootstrap_estimate,
    resample_weights,
    score_interval,
)
from ordmetric_core.evaluation.roc import (
    Roc,
    area,
    pool_into_hull,
    roc_curve,
    score_steps,
    step_totals,
)
from ordmetric_core.evaluation.truth import Truth
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.table import Sites

FEWEST_OF_A_CLASS = 3
_SET_ASIDE_EVERY = 3


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that have a truth, and were neither marked nor learned from."""

    truth: Truth
    rows: Rows
    is_good: Mask

    @property
    def good(self) -> int:
        return int(self.is_good.sum())

    @property
    def bad(self) -> int:
        return len(self.rows) - self.good

    @property
    def is_enough(self) -> bool:
        return min(self.good, self.bad) >= FEWEST_OF_A_CLASS

    def require_enough(self) -> "HeldOut":
        if not self.is_enough:
            raise InputError(
                f"A site counts as good if {self.truth.rule}. Without the sites that were marked "
                f"or learned from, that leaves {self.good:,} good and {self.bad:,} bad, and "
                f"{FEWEST_OF_A_CLASS} of each are needed.",
                "Move the cut, fill in the column for more sites, or judge by the marks.",
                code="too_few_held_out",
                column=self.truth.column,
            )
        return self

    @property
    def sample(self) -> str:
        return f"{len(self.rows):,} held-out sites ({self.good:,} good, {self.bad:,} bad)"


@dataclass(frozen=True, eq=False)
class Measures:
    """One method's figures. Only ``auroc`` can be had without a truth column."""

    auroc: Estimate
    roc: Roc | None = None
    hull_area: Estimate | None = None
    spearman: Estimate | None = None
    precision: Estimate | None = None


def hold_out(truth: Truth, sites: Sites, marks: Mapping[str, Mark], *learned: Rows) -> HeldOut:
    kept = np.isfinite(truth.values)
    for rows in (sites.rows(list(marks)), *learned):
        kept[rows] = False
    return HeldOut(truth, np.flatnonzero(kept), truth.is_good[kept])


def leaving_sites_to_judge(
    ranking: Ranking, truth: Truth, marks: Mapping[str, Mark], monitor: Monitor | None = None
) -> Ranking:
    """The ranking or, if its column used up the sites, one that is learned from two thirds."""
    ranker, rows = ranking.ranker, ranking.training_rows
    if not (ranking.learned_from and (target := ranker.target)):
        return ranking
    if hold_out(truth, ranking.sites, marks, rows).is_enough:
        return ranking
    # Taking every third site in the column's order keeps both parts' ranges alike.
    rows = np.random.default_rng(0).permutation(rows)
    by_value = np.argsort(target.values[rows], kind="stable")
    kept = np.delete(rows, by_value[1::_SET_ASIDE_EVERY])
    results = ranker.results({}, kept)
    assert results
    return ranker.rank_from_results(results, {}, monitor)


def measure_auroc(
    held: HeldOut, all_scores: Sequence[Floats], tick: Callable[[], object] = lambda: None
) -> list[Measures]:
    """Each method's curve and AUROC, on the same resamples. ``tick`` may raise, to cancel."""
    curves = [_Steps(held, scores) for scores in all_scores]
    resampled = []
    for weights in resample_weights(held.is_good):
        tick()
        good_weights = weights * held.is_good
        bad_weights = weights - good_weights
        resampled.append([area(*curve.counts(good_weights, bad_weights)) for curve in curves])
    return [
        Measures(_area(held, curve.roc.auroc, values), curve.roc)
        for curve, values in zip(curves, np.transpose(resampled), strict=True)
    ]


def measure_all(
    held: HeldOut, all_scores: Sequence[Floats], top: int, tick: Callable[[], object] = lambda: None
) -> list[Measures]:
    """As :func:`measure_auroc`, with the hull's area, Spearman's correlation and precision."""
    curves = [_Steps(held, scores) for scores in all_scores]
    truth_steps = score_steps(held.truth.merit[held.rows])

    def figures(weights: Floats) -> list[tuple[float, float, float]]:
        tick()
        good_weights = weights * held.is_good
        bad_weights = weights - good_weights
        truth_ranks = _unit_ranks(step_totals(truth_steps, weights))[truth_steps] * weights
        found = []
        for curve in curves:
            good, bad = curve.counts(good_weights, bad_weights)
            spearman = float(_unit_ranks(good + bad)[curve.steps] @ truth_ranks)
            found.append((area(good, bad), area(*pool_into_hull(good, bad)), spearman))
        return found

    whole = figures(np.ones(len(held.rows)))
    resampled = np.array([figures(weights) for weights in resample_weights(held.is_good)])
    is_graded = truth_steps.max() > 1
    return [
        Measures(
            _area(held, auroc, values[0]),
            curve.roc,
            _area(held, hull, values[1]),
            bootstrap_estimate(min(spearman, 1), values[2], lowest=-1) if is_graded else None,
            _precision(held, curve.roc, top),
        )
        for curve, (auroc, hull, spearman), values in zip(
            curves, whole, resampled.transpose(1, 2, 0), strict=True
        )
    ]


class _Steps:
    """Scores sorted once, so that a resample only has to count."""

    def __init__(self, held: HeldOut, scores: Floats) -> None:
        self.steps = score_steps(scores[held.rows])
        self.roc = roc_curve(held.is_good, scores[held.rows])

    def counts(self, good_weights: Floats, bad_weights: Floats) -> tuple[Floats, Floats]:
        return step_totals(self.steps, good_weights), step_totals(self.steps, bad_weights)


def _area(held: HeldOut, value: float, resampled: Floats) -> Estimate:
    return area_estimate(min(value, 1), resampled, held.good, held.bad)


def _unit_ranks(sizes: Floats) -> Floats:
    """Each step's mean rank, centred and scaled so that a dot product is a correlation."""
    ranks = np.cumsum(sizes) - (sizes + sizes.sum()) / 2
    return np.asarray(ranks / (np.sqrt(sizes @ ranks**2) or 1.0), dtype=np.float64)


def _precision(held: HeldOut, roc: Roc, top: int) -> Estimate:
    """The share of good sites among the best. Sites that tie at the edge count in proportion."""
    good = roc.true_rates * held.good
    share = min(float(np.interp(top, good + roc.false_rates * held.bad, good)) / top, 1)
    return Estimate(share, *score_interval(share, top))
