"""How far results lie from a model's predictions, judged by examples that were left out."""

import numpy as np
from scipy.special import ndtri

from ordmetric_core.arrays import Floats

# Beforehand, results are thought to rise with the predictions at a slope that falls with the share
# of their variance that those leave unexplained.
_UNEXPLAINED, _SLOPES = (0.65, 1.1), (1.0, 0.35)
_SLOPE_DOUBT, _LEAST_SLOPE = 0.35, 0.2
# The slope's variance is this number, times the typical error, over the number of examples. It is
# more than a regression would say, since the extremes also depend on the outcome's scale.
_SLOPE_VARIANCE = 5.0
# The model's settings were fitted to the very examples that are left out, so their errors are
# widened by this number over that of the examples.
_OPTIMISM = 5.0
# The errors' own quantiles count as much as the normal distribution's once there are this many.
_ENOUGH_ERRORS = 60
_QUANTILES = 50


class ErrorModel:
    """From standardised ``targets``, each one's prediction from the others, and its deviation.

    Attributes
    ----------
    slope : float
        Predictions times this are scores. A weak model's best predictions are partly luck, and it
        draws them in.
    slope_variance : float
        An error that all sites share, and that grows with the score. It is what makes sites that
        were picked as the best less sure than others.
    scores, deviations : ndarray
        Of the examples, as left out.
    factor : float
        The size of the errors, in deviations.
    error : float
        The typical distance of a result from its score.
    """

    def __init__(self, targets: Floats, predictions: Floats, deviations: Floats) -> None:
        count, centred = len(targets), predictions - predictions.mean()
        unexplained = float(np.mean(np.square(targets - predictions))) + 1e-12
        weight = unexplained / _SLOPE_DOUBT**2
        usual = np.interp(unexplained, _UNEXPLAINED, _SLOPES)
        slope = (centred @ targets + weight * usual) / (centred @ centred + weight)
        self.slope = round(max(float(slope), _LEAST_SLOPE), 3)
        self.slope_variance = _SLOPE_VARIANCE * np.sqrt(min(unexplained, 1)) / count
        self.scores: Floats = self.slope * predictions
        self.deviations = self.widened(self.scores, np.square(deviations))
        self._caution = 1 + _OPTIMISM / count
        self._errors = self._caution * np.abs(targets - self.scores) / self.deviations
        self.factor = float(np.sqrt(np.mean(np.square(self._errors)))) + 1e-6
        self.error = self.factor * float(np.sqrt(np.mean(np.square(self.deviations))))

    def widened(self, scores: Floats, variances: Floats) -> Floats:
        """Deviations, from the variances that the model itself gives these scores."""
        return np.asarray(np.sqrt(variances + self.slope_variance * np.square(scores / self.slope)))

    def reach(self, level: Floats | float) -> Floats:
        """Within how many deviations of its score this share of the results lies."""
        count = len(self._errors)
        normal = ndtri((1 + level) / 2) * self.factor
        own = np.quantile(self._errors, level, method="weibull")
        # A quantile that few errors lie beyond is too rough to count for much.
        weight = count / (count + _ENOUGH_ERRORS * np.maximum(0.2 / (1 - level), 1))
        return np.asarray(weight * own + (1 - weight) * normal)

    @property
    def likely_errors(self) -> Floats:
        """Equally likely errors, in deviations."""
        sizes = self.reach((np.arange(_QUANTILES) + 0.5) / _QUANTILES)
        return np.concatenate([-sizes, sizes])

    @property
    def usual_misses(self) -> Floats:
        """Equally likely errors of a typical site, to take means over.

        Half of the widening is left out: doubt about the errors' size would raise skewed means.
        """
        return np.asarray(self.likely_errors * self.error / self.factor / np.sqrt(self._caution))
