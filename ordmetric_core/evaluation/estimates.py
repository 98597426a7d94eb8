"""95% intervals, and whether one figure's lead over another is beyond noise."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from ordmetric_core.arrays import Floats, Mask

_TAIL = 0.025
_Z = float(ndtri(1 - _TAIL))
# Below this many sites of a kind, resampling alone is too sure: a perfect score never varies.
_SMALL_SAMPLE = 30
_FEWEST_RESAMPLES, _MOST_RESAMPLES, _DRAWN_ROWS = 100, 1000, 1_000_000
# With fewer resamples the tails' percentiles are too rough, so the spread is used instead.
_ENOUGH_FOR_PERCENTILES = 400


@dataclass(frozen=True, eq=False)
class Estimate:
    """A figure with its interval. Figures on the same sites have matching ``resampled`` values."""

    value: float
    low: float
    high: float
    resampled: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    is_small: bool = False

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def resample_weights(is_good: Mask) -> Iterator[Floats]:
    """How often each site is drawn, in each seeded resample. Good and bad keep their numbers."""
    random = np.random.default_rng(0)
    strata = np.flatnonzero(is_good), np.flatnonzero(~is_good)
    for _ in range(np.clip(_DRAWN_ROWS // len(is_good), _FEWEST_RESAMPLES, _MOST_RESAMPLES)):
        drawn = np.concatenate(
            [rows[random.integers(len(rows), size=len(rows))] for rows in strata]
        )
        yield np.bincount(drawn, minlength=len(is_good)).astype(np.float64)


def bootstrap_estimate(
    value: float, resampled: Floats, lowest: float = 0.0, highest: float = 1.0
) -> Estimate:
    """Percentiles, moved to centre on the figure, since resampling inflates a hull's area."""
    errors = resampled - resampled.mean()
    if len(errors) >= _ENOUGH_FOR_PERCENTILES:
        down, up = np.quantile(errors, [_TAIL, 1 - _TAIL])
    else:
        down, up = -_Z * errors.std(ddof=1), _Z * errors.std(ddof=1)
    low, high = max(value + min(down, 0), lowest), min(value + max(up, 0), highest)
    return Estimate(value, float(low), float(high), resampled)


def area_estimate(
    value: float, resampled: Floats, good: int, bad: int, extra_variance: float = 1.0
) -> Estimate:
    """The bootstrap's interval, widened on a small sample to hold the score interval too."""
    estimate = bootstrap_estimate(value, spread_out(value, resampled, extra_variance))
    if min(good, bad) >= _SMALL_SAMPLE and 0 < value < 1:
        return estimate
    return widened(estimate, *score_interval(value, good * bad / extra_variance, (good + bad) / 2))


def correlation_estimate(
    value: float, resampled: Floats, count: int, extra_variance: float = 1.0
) -> Estimate:
    """The bootstrap's interval, widened on a small sample to hold Fisher's too."""
    estimate = bootstrap_estimate(value, spread_out(value, resampled, extra_variance), lowest=-1)
    if count >= 2 * _SMALL_SAMPLE:
        return estimate
    # A perfect order counts as if one pair of neighbours were swapped.
    most = 1 - 12 / (count**3 - count)
    centre = np.arctanh(np.clip(value, -most, most))
    reach = _Z * np.sqrt(extra_variance / (count - 3))
    return widened(estimate, float(np.tanh(centre - reach)), float(np.tanh(centre + reach)))


def spread_out(value: float, resampled: Floats, extra_variance: float) -> Floats:
    return np.asarray(value + (resampled - value) * np.sqrt(extra_variance))


def widened(estimate: Estimate, low: float, high: float) -> Estimate:
    return replace(
        estimate, low=min(low, estimate.low), high=max(high, estimate.high), is_small=True
    )


def score_interval(share: float, trials: float, pairs_a_site: float = 1) -> tuple[float, float]:
    """Wilson's interval or, for pairs that share sites, Newcombe's (2006, method 5) for AUROC.

    >>> [round(end, 3) for end in score_interval(1.0, 10)]
    [0.722, 1.0]
    """

    def excess(true: float) -> float:
        shared = (pairs_a_site - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (true - share) ** 2 - _Z**2 * true * (1 - true) * (1 + shared) / trials

    edge = 1e-9
    return (
        float(brentq(excess, 0, share - edge)) if share > edge else 0.0,
        float(brentq(excess, share + edge, 1)) if share < 1 - edge else 1.0,
    )


def is_ahead(first: Estimate, second: Estimate, comparisons: int = 1) -> bool:
    """Whether the paired bootstrap puts the first ahead beyond noise.

    The best of many is partly lucky, so the bar rises with the comparisons made (Bonferroni).
    """
    noise = np.std(first.resampled - second.resampled, ddof=1)
    if first.is_small and second.value >= first.low:
        return False
    return bool(first.value - second.value > ndtri(1 - _TAIL / comparisons) * noise + 1e-12)
