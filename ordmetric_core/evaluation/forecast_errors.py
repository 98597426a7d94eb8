"""How far forecasts fell from the results of sites that were hidden from them."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.evaluation.estimates import (
    Estimate,
    bootstrap_estimate,
    resample_weights,
    score_interval,
)
from ordmetric_core.evaluation.holdout import HeldOut


@dataclass(frozen=True, eq=False)
class ForecastErrors:
    """The arrays follow the held-out rows. Errors are mean absolute errors, in the column's units.

    ``median_error`` is that of guessing the median of the sites that were learned from.
    """

    actual: Floats
    forecast: Floats
    low: Floats
    high: Floats
    error: Estimate
    median_error: Estimate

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


def forecast_errors(held: HeldOut, forecasts: Floats) -> ForecastErrors:
    """``forecasts`` is by row: the forecast, the ends of its range, and the median as a guess."""
    actual = held.truth.values[held.rows]
    forecast, low, high, median = forecasts[held.rows].T
    errors = np.abs(np.array([forecast, median]) - actual)
    draws = resample_weights(held.is_good)
    resampled = np.array([errors @ weights for weights in draws]).T / len(actual)
    own, simple = (
        bootstrap_estimate(float(value), values, highest=np.inf)
        for value, values in zip(errors.mean(axis=1), resampled, strict=True)
    )
    return ForecastErrors(actual, forecast, low, high, own, simple)
