"""How far forecasts fell from the results of sites that were hidden from them."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.evaluation.estimates import (
    Estimate,
    bootstrap_estimate,
    is_ahead,
    resample_weights,
    score_interval,
)

_MOST_ZEROS = 0.1


@dataclass(frozen=True, eq=False)
class ForecastErrors:
    """The arrays follow the held-out rows.

    Attributes
    ----------
    error, median_error : Estimate
        Mean absolute errors in the column's units: of the forecasts, and of guessing the median of
        the sites that were learned from.
    typical_error, typical_median_error : Estimate
        The same two as medians, which a few giant stores do not set.
    is_relative : bool
        Whether the typical errors are shares of each result. If not, they are in the column's
        units, since a result is negative or many are 0.
    beats_median : bool
        Whether the forecasts' typical error is the smaller, and their lead is beyond noise.
    """

    actual: Floats
    forecast: Floats
    low: Floats
    high: Floats
    error: Estimate
    median_error: Estimate
    typical_error: Estimate
    typical_median_error: Estimate
    is_relative: bool
    beats_median: bool

    @property
    def is_inside(self) -> Mask:
        return (self.low <= self.actual) & (self.actual <= self.high)

    @property
    def inside(self) -> int:
        return int(self.is_inside.sum())

    @property
    def coverage(self) -> Estimate:
        share = self.inside / len(self.actual)
        return Estimate(share, *score_interval(share, len(self.actual)))


def forecast_errors(actual: Floats, forecasts: Floats, is_good: Mask) -> ForecastErrors:
    """``forecasts`` is (n, 4): the forecast, the ends of its range, and a median as a guess."""
    forecast, low, high, median = forecasts.T
    errors = np.abs(np.array([forecast, median]) - actual)
    is_relative = bool(actual.min() >= 0 and np.mean(actual == 0) <= _MOST_ZEROS)
    # A result of 0 is measured against the smallest other one.
    misses = errors / np.maximum(actual, actual[actual > 0].min()) if is_relative else errors
    # Two medians differ too roughly to show a lead on a few dozen sites. Mean ranks do not.
    ranks = rankdata(misses).reshape(misses.shape)

    def figures(weights: Floats) -> Floats:
        typical = np.median(np.repeat(misses, weights.astype(np.intp), axis=1), axis=1)
        return np.r_[errors @ weights / len(actual), typical, ranks @ weights / len(actual)]

    resampled = np.array([figures(weights) for weights in resample_weights(is_good)])
    own, simple, typical, typical_simple, own_rank, simple_rank = (
        bootstrap_estimate(float(value), values, highest=np.inf)
        for value, values in zip(figures(np.ones(len(actual))), resampled.T, strict=True)
    )
    beats_median = typical.value < typical_simple.value and is_ahead(simple_rank, own_rank)
    return ForecastErrors(
        actual, forecast, low, high, own, simple, typical, typical_simple, is_relative, beats_median
    )
