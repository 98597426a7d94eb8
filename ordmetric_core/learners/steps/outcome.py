"""The scale on which effects on an outcome add up, and the way back to the outcome's own terms."""

from dataclasses import dataclass

import numpy as np
from scipy.special import boxcox, inv_boxcox, ndtri

from ordmetric_core.arrays import Floats

# Another power of the outcome must fit better than the outcome itself by this log likelihood.
_POWERS, _BETTER_POWER = (0.5, 0.0), 4.0
# In robust standard deviations of the residuals.
_OUTLIER = 4.0


class Ridge:
    """A quick fit, which picks the outcome's scale and starts the chain."""

    def __init__(self, X: Floats) -> None:
        self._X, self.gram = X, X.T @ X
        self._inverse = np.linalg.inv(self.gram + np.eye(X.shape[1]))
        self._leverage = ((X @ self._inverse) * X).sum(axis=1) + 1 / (len(X) + 1)

    def coefficients(self, y: Floats) -> Floats:
        return np.asarray(self._inverse @ (self._X.T @ y))

    def tamed(self, y: Floats) -> tuple[Floats, float]:
        """With outliers drawn in towards the fit, and the deviation of the residuals."""
        tamed, room = y, np.sqrt(np.maximum(1 - self._leverage, 0.01))
        for _ in range(10):
            fitted = self._X @ self.coefficients(tamed) + tamed.mean()
            reach = _OUTLIER * float(np.quantile(np.abs(y - fitted) / room, 0.8) / ndtri(0.9))
            tamed = fitted + (y - fitted).clip(-reach, reach)
        deviation = float(np.sqrt(np.mean(np.square((tamed - fitted) / room))))
        return (tamed, deviation) if reach > 0.02 * y.std() else (y, deviation)


@dataclass(frozen=True)
class _Power:
    """A Box-Cox power, or with None the outcome as it is."""

    power: float | None = None
    offset: float = 0.0
    unit: float = 1.0

    def apply(self, y: Floats) -> Floats:
        if self.power is None:
            return y
        return np.asarray(self.unit * boxcox((y + self.offset) / self.unit, self.power))

    def undo(self, powered: Floats) -> Floats:
        if self.power is None:
            return powered
        positive = np.nan_to_num(inv_boxcox(powered / self.unit, self.power))
        return np.asarray(self.unit * positive - self.offset)


class AdditiveScale:
    """The standardised Box-Cox power under which effects add up best. Takings often multiply.

    Attributes
    ----------
    values : ndarray of shape (n,)
        The outcome on this scale, with outliers drawn in.
    is_relative : bool
        Whether changes are shares. They are not if the outcome is often zero, or ever below it.
    """

    def __init__(self, y: Floats, ridge: Ridge) -> None:
        powers = [_Power()]
        if y.min() >= 0 and y.max() > 0:
            offset = 0.05 * y.mean() if y.min() == 0 else 0.0
            # Over their geometric mean, all powers are on one scale, and residuals can be compared.
            unit = np.exp(np.log(y + offset).mean())
            powers += [_Power(power, offset, unit) for power in _POWERS]
        tried = [ridge.tamed(power.apply(y)) for power in powers]
        fits = np.array([-len(y) * np.log(deviation + 1e-300) for _, deviation in tried])
        fits[0] += _BETTER_POWER
        self._power, (tamed, _) = powers[fits.argmax()], tried[fits.argmax()]
        self._mean, self._deviation = tamed.mean(), tamed.std() or 1.0
        self.values: Floats = (tamed - self._mean) / self._deviation
        self.is_relative = bool(y.min() >= 0 and np.quantile(y, 0.1, method="lower") > 0)
        self._least = y[y > 0].min() if self.is_relative else -np.inf

    def change(self, start: Floats, end: Floats) -> Floats:
        """What a typical row's outcome gains as one feature's centred worth goes between these."""
        before, after = (
            np.maximum(self._power.undo(self._mean + self._deviation * worth), self._least)
            for worth in (start, end)
        )
        return np.asarray(after / before - 1 if self.is_relative else after - before)
