"""Numbers on a scale that, unlike their ranks, keeps the very large far from the large."""

import numpy as np

from ordmetric_core.arrays import Floats

# In typical distances from the median: the scale is straight up to the first number, and then
# turns into a logarithm. The second is where it ends, so that a wild value sets no scale.
_STRAIGHT, _WILD = 5.0, 50.0
# In standard deviations.
_LIMIT = 4.0


class Amounts:
    """Standardises each column of ``values``. Neither units nor their zero change the result.

    A missing cell counts as the median.
    """

    def __init__(self, values: Floats) -> None:
        known = [cells[np.isfinite(cells)] for cells in values.T]
        pairs = [_middle_and_spread(cells) for cells in known]
        self._middles, self._spreads = np.reshape(pairs, (-1, 2)).T
        bent = self._bent(values)
        deviations = bent.std(axis=0)
        self._means, self._deviations = bent.mean(axis=0), np.where(deviations > 0, deviations, 1)

    def transform(self, values: Floats) -> Floats:
        standard = (self._bent(values) - self._means) / self._deviations
        return np.asarray(_LIMIT * np.tanh(standard / _LIMIT))

    def _bent(self, values: Floats) -> Floats:
        distances = np.nan_to_num((values - self._middles) / self._spreads).clip(-_WILD, _WILD)
        return np.asarray(np.arcsinh(distances / _STRAIGHT))


def _middle_and_spread(cells: Floats) -> tuple[float, float]:
    if not len(cells):
        return 0.0, 1.0
    middle = float(np.median(cells))
    distances = np.abs(cells - middle)
    if not distances.any():
        return middle, 1.0
    most = np.quantile(distances[distances > 0], 0.95, method="lower")
    return middle, float(np.minimum(distances, most).mean())
