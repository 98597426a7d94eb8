"""Outcomes on a scale where errors are about equally large everywhere, and back in their units."""

import numpy as np
from scipy.special import boxcox, inv_boxcox, ndtri
from scipy.stats import rankdata

from ordmetric_core.arrays import Floats

_POWERS = (1.0, 0.75, 0.5, 0.25, 0.0)
# In standard deviations: where an outlier is cut off.
_OUTLIER = 3.5
# From this far above the highest known value, the way back is a straight line. Under a logarithm,
# a site that scores a little higher than the best store would else get many times its result.
_STRAIGHT_FROM, _STEP = 0.25, 1e-3


def normal_scores(values: Floats) -> Floats:
    return np.asarray(ndtri((rankdata(values) - 0.5) / len(values)))


def _without_outliers(values: Floats) -> Floats:
    """One flagship store must not set the scale. Many such values are no outliers, and stay."""
    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9], method="nearest")
    # A normal distribution's middle 80% span 2.56 standard deviations.
    reach = _OUTLIER * (high - low) / 2.56
    clipped = values.clip(middle - reach, middle + reach)
    is_rare = np.count_nonzero(clipped != values) <= 1 + len(values) // 25
    return clipped if is_rare and reach else values


class NumberScale:
    """The Box-Cox power under which these values look most normal, standardised."""

    def __init__(self, values: Floats, powers: tuple[float, ...] = _POWERS) -> None:
        least = float(values.min())
        self._floor = 0.0 if least >= 0 else -np.inf
        # A power needs numbers above zero. Profits and the like are moved there, with room to fall.
        room = np.mean(values - least) * (0.05 if least == 0 else 0.5)
        self._origin = 0.0 if least > 0 else least - room
        self._unit = float(np.median(values - self._origin)) or 1.0
        positive, wanted = (values - self._origin) / self._unit, normal_scores(values)
        powers = powers if np.ptp(values) else powers[:1]
        tried = [_without_outliers(np.asarray(boxcox(positive, power), float)) for power in powers]
        fits = [np.corrcoef(powered, wanted)[0, 1] if np.ptp(powered) else 0.0 for powered in tried]
        best = int(np.argmax(np.round(fits, 9)))
        self._power, powered = powers[best], tried[best]
        self._mean, self._deviation = powered.mean(), powered.std() or 1.0
        self.scores: Floats = (powered - self._mean) / self._deviation

    def in_units(self, scores: Floats) -> Floats:
        bend = self.scores.max() + _STRAIGHT_FROM
        (rise,) = np.diff(self._inverse(np.array([bend - _STEP, bend]))) / _STEP
        return np.asarray(self._inverse(np.minimum(scores, bend)) + rise * (scores - bend).clip(0))

    def _inverse(self, scores: Floats) -> Floats:
        powered = scores * self._deviation + self._mean
        if self._power == 1:
            positive = powered + 1
        else:
            positive = np.nan_to_num(inv_boxcox(powered, self._power), nan=0.0)
        return np.asarray(np.maximum(positive * self._unit + self._origin, self._floor))


class ClassScale:
    """Ordered classes, given by their numbers, as slices of a normal distribution."""

    def __init__(self, values: Floats) -> None:
        self._classes = np.unique(values)
        scores = normal_scores(values)
        centre, deviation = scores.mean(), scores.std() or 1.0
        self.scores: Floats = (scores - centre) / deviation
        steps = np.unique(self.scores)
        self._cuts = (steps[:-1] + steps[1:]) / 2

    def in_units(self, scores: Floats) -> Floats:
        return np.asarray(self._classes[np.searchsorted(self._cuts, scores)])
