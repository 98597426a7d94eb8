"""Scores against the truth, on sites that the model did not learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.estimates import (
    Estimate,
    area_estimate,
    correlation_estimate,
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

FEWEST_OF_A_CLASS = 3


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that are tested. ``folds`` counts the refits that hid them: 0 if none was needed."""

    truth: Truth
    rows: Rows
    is_good: Mask
    folds: int = 0

    @property
    def good(self) -> int:
        return int(self.is_good.sum())

    @property
    def bad(self) -> int:
        return len(self.rows) - self.good

    def require_enough(self) -> "HeldOut":
        if min(self.good, self.bad) < FEWEST_OF_A_CLASS:
            raise InputError(
                f"A site counts as good if {self.truth.rule}. That leaves {self.good:,} good and "
                f"{self.bad:,} bad to test on, and {FEWEST_OF_A_CLASS} of each are needed.",
                "Move the cut, or fill in the column for more sites.",
                code="too_few_held_out",
                column=self.truth.column,
            )
        return self

    @property
    def sample(self) -> str:
        sites = "known sites, each hidden in turn" if self.folds > 1 else "held-out sites"
        return f"{len(self.rows):,} {sites} ({self.good:,} good, {self.bad:,} bad)"

    def extra_variance(self, auroc: float) -> float:
        """How much more a figure varies than resampling its sites shows.

        In cross-validation each site is both tested and learned from. That doubles the variance if
        the model only fits noise, and matters less the more surely it finds the same pattern.
        """
        return 2 - max(2 * auroc - 1, 0) if self.folds > 1 else 1.0


@dataclass(frozen=True, eq=False)
class Measures:
    """One method's figures. Only ``auroc`` can be had without a truth column."""

    auroc: Estimate
    roc: Roc | None = None
    hull_area: Estimate | None = None
    spearman: Estimate | None = None
    precision: Estimate | None = None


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
        Measures(_area(held, curve, curve.roc.auroc, values), curve.roc)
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
            _area(held, curve, auroc, values[0]),
            curve.roc,
            _area(held, curve, hull, values[1]),
            correlation_estimate(min(spearman, 1), values[2], len(held.rows), curve.extra_variance)
            if is_graded
            else None,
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
        self.extra_variance = held.extra_variance(self.roc.auroc)

    def counts(self, good_weights: Floats, bad_weights: Floats) -> tuple[Floats, Floats]:
        return step_totals(self.steps, good_weights), step_totals(self.steps, bad_weights)


def _area(held: HeldOut, curve: _Steps, value: float, resampled: Floats) -> Estimate:
    return area_estimate(min(value, 1), resampled, held.good, held.bad, curve.extra_variance)


def _unit_ranks(sizes: Floats) -> Floats:
    """Each step's mean rank, centred and scaled so that a dot product is a correlation."""
    ranks = np.cumsum(sizes) - (sizes + sizes.sum()) / 2
    return np.asarray(ranks / (np.sqrt(sizes @ ranks**2) or 1.0), dtype=np.float64)


def _precision(held: HeldOut, roc: Roc, top: int) -> Estimate:
    """The share of good sites among the best. Sites that tie at the edge count in proportion."""
    good = roc.true_rates * held.good
    share = min(float(np.interp(top, good + roc.false_rates * held.bad, good)) / top, 1)
    return Estimate(share, *score_interval(share, top))
