"""The ROC curve, its convex hull, and the areas under both."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Roc:
    """The shares of the bad and of the good sites that are let in as the bar is lowered.

    Each curve runs from (0, 0) to (1, 1). Tied scores make one slanted step, and so count half.
    """

    false_rates: Floats
    true_rates: Floats
    hull_false_rates: Floats
    hull_true_rates: Floats

    @property
    def auroc(self) -> float:
        return float(np.trapezoid(self.true_rates, self.false_rates))

    @property
    def hull_area(self) -> float:
        return float(np.trapezoid(self.hull_true_rates, self.hull_false_rates))


def roc_curve(truth: ArrayLike, scores: ArrayLike) -> Roc:
    """The curve of scores, higher for better, against a truth that is true for good sites.

    >>> roc = roc_curve([True, False, True, False], [4, 3, 2, 1])
    >>> roc.auroc, roc.hull_area
    (0.75, 0.875)
    """
    is_good = np.asarray(truth, dtype=bool)
    if is_good.all() or not is_good.any():
        fact = "A ROC curve needs both good and bad sites."
        raise InputError(fact, "Move the cut between them.", code="one_class")
    steps = score_steps(scores)
    good, bad = step_totals(steps, is_good), step_totals(steps, ~is_good)
    return Roc(*_rates(good, bad), *_rates(*pool_into_hull(good, bad)))


def score_steps(scores: ArrayLike) -> Rows:
    """Each score's place among the distinct scores, with 0 for the highest."""
    values = np.asarray(scores, dtype=np.float64)
    if not np.isfinite(values).all():
        raise InputError(
            "Some sites got no score, so the ranking cannot be judged.", code="missing_scores"
        )
    return np.unique(-values, return_inverse=True)[1]


def step_totals(steps: Rows, weights: Floats | Mask) -> Floats:
    """How many sites each step holds, where a site counts as often as its weight says."""
    return np.bincount(steps, weights).astype(np.float64, copy=False)


def area(good: Floats, bad: Floats) -> float:
    """The area under a curve, from the good and the bad sites at each step."""
    return float(bad @ (np.cumsum(good) - good / 2) / (good.sum() * bad.sum()))


def pool_into_hull(good: Floats, bad: Floats) -> tuple[Floats, Floats]:
    """Merge steps until the share of good sites only falls, which gives the convex hull.

    That is isotonic regression (Fawcett and Niculescu-Mizil, 2007), and takes linear time.
    """
    filled = np.flatnonzero(good + bad > 0)
    good, bad = good[filled], bad[filled]
    sizes = good + bad
    starts = isotonic_regression(good / sizes, weights=sizes, increasing=False).blocks[:-1]
    return np.add.reduceat(good, starts), np.add.reduceat(bad, starts)


def _rates(good: Floats, bad: Floats) -> tuple[Floats, Floats]:
    return np.r_[0, np.cumsum(bad)] / bad.sum(), np.r_[0, np.cumsum(good)] / good.sum()
