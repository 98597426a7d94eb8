"""An additive model whose ordered scales each have a span, shared out among their steps.

The outcome is the sum of each scale's worth, of other columns' effects, and of normal noise.
Ordered classes are slices of such a sum (an ordered probit). The shares have a Dirichlet prior
around equal steps, whose strength is learned. A scale rises, falls or, less likely, turns once.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import boxcox, ndtri

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.outcome_scale import normal_scores
from ordmetric_core.learners.steps import moves
from ordmetric_core.progress import Progress, no_progress

# Another power of the outcome must fit better than the outcome itself by this log likelihood.
_POWERS, _BETTER_POWER = (0.5, 0.0), 4.0
# In robust standard deviations of the residuals.
_OUTLIER = 4.0
# An equally spaced scale's deviation is about a third of its span. Other columns are scaled to
# match, so that one prior suits all.
_DEVIATION_OF_A_SPAN = 0.35
# The inverse gamma prior of the noise. Classes that can be told apart exactly would else take it
# to zero, where the chain stands still.
_NOISE_OF_NUMBERS, _NOISE_OF_CLASSES = (0.5, 0.0005), (2.0, 0.3)


def draw_steps(
    levels: Floats,
    n_levels: Sequence[int],
    others: Sequence[Floats],
    y: Floats,
    *,
    is_classes: bool = False,
    sweeps: int = 4000,
    progress: Progress = no_progress,
) -> list[Floats]:
    """Seeded posterior draws of what each step adds to the outcome.

    Parameters
    ----------
    levels : ndarray of shape (n, d)
        Level numbers from 0, and NaN where missing.
    others : sequence of ndarray of shape (n, any)
        What else bears on the outcome. The columns of one array share a prior variance.
    y : ndarray of shape (n,)
        Numbers or, with ``is_classes``, anything that puts the classes in order.

    Returns
    -------
    list of ndarray of shape (draws, n_levels - 1)
        For each scale, in standard deviations of the outcome.
    """
    steps = [_above(cells, count) for cells, count in zip(levels.T, n_levels, strict=True)]
    gaps = np.isnan(levels).T[:, :, None].astype(np.float64)
    groups = [*steps, *(it for block in (*others, *gaps) if (it := _scaled(block)) is not None)]
    X, starts = np.column_stack(groups), np.cumsum([0, *(it.shape[1] for it in groups)])
    ridge, random = _Ridge(X), np.random.default_rng(0)
    latent = normal_scores(y) if is_classes else _additive_outcome(y, ridge)
    latent = (latent - latent.mean()) / (latent.std() or 1.0)
    values, classes = np.unique(latent, return_inverse=True)
    cuts = np.r_[-np.inf, (values[:-1] + values[1:]) / 2, np.inf]
    shape, rate = _NOISE_OF_CLASSES if is_classes else _NOISE_OF_NUMBERS

    coefficients, width = ridge.coefficients(latent), starts[len(steps)]
    sizes = np.split(np.abs(coefficients[:width]) + 0.01, starts[1 : len(steps)])
    shares = np.concatenate([it / it.sum() for it in sizes])
    turns, kinds = np.diff(starts)[: len(steps)], np.ones(len(steps), dtype=np.intp)
    variances, level, noise = np.ones(len(groups)), 0.0, 0.3
    products, squares, draws = X.T @ latent, latent @ latent, np.empty((sweeps, width))
    moves.seed(0)
    for sweep in range(sweeps):
        if sweep % 200 == 0:
            progress(sweep / sweeps)
        if is_classes:
            moves.update_latent(latent, X @ coefficients + level, noise, classes, cuts)
            level = latent.mean() + random.normal() * np.sqrt(noise / len(X))
            products, squares = X.T @ latent, np.square(latent - level).sum()
        unexplained = products - ridge.gram @ coefficients
        residual = max(squares - coefficients @ (products + unexplained), 0)
        noise = (rate + residual / 2) / random.gamma(shape + (len(X) - (not is_classes)) / 2)
        moves.update_effects(
            ridge.gram, unexplained, noise, starts, coefficients, shares, turns, kinds, variances
        )
        draws[sweep] = coefficients[:width] / np.sqrt(squares / len(X) or 1.0)
    return np.split(draws[sweeps // 5 :], starts[1 : len(steps)], axis=1)


def _above(cells: Floats, count: int) -> Floats:
    """Centred indicators of "above level k". A missing level is the mean of the known ones."""
    above, known = (cells[:, None] > np.arange(count - 1)).astype(np.float64), ~np.isnan(cells)
    return np.asarray((above - above.sum(axis=0) / max(known.sum(), 1)) * known[:, None])


def _scaled(block: Floats) -> Floats | None:
    block = block[:, np.ptp(block, axis=0) > 1e-9]
    if not block.size:
        return None
    block = block - block.mean(axis=0)
    return np.asarray(block * _DEVIATION_OF_A_SPAN / np.sqrt(block.var(axis=0).sum()))


class _Ridge:
    """A quick fit, which picks the outcome's scale and starts the chain."""

    def __init__(self, X: Floats) -> None:
        self._X, self.gram = X, X.T @ X
        self._inverse = np.linalg.inv(self.gram + np.eye(X.shape[1]))
        self._leverage = ((X @ self._inverse) * X).sum(axis=1) + 1 / (len(X) + 1)

    def coefficients(self, y: Floats) -> Floats:
        return np.asarray(self._inverse @ (self._X.T @ y))

    def tamed(self, y: Floats) -> tuple[Floats, float]:
        """With outliers drawn in towards the fit, and the robust deviation of the residuals."""
        tamed, room = y, np.sqrt(np.maximum(1 - self._leverage, 0.01))
        for _ in range(10):
            fitted = self._X @ self.coefficients(tamed) + tamed.mean()
            deviation = float(np.quantile(np.abs(y - fitted) / room, 0.8) / ndtri(0.9))
            reach = _OUTLIER * deviation
            tamed = fitted + (y - fitted).clip(-reach, reach)
        deviation = float(np.sqrt(np.mean(np.square((tamed - fitted) / room))))
        return (tamed, deviation) if reach > 0.02 * y.std() else (y, deviation)


def _additive_outcome(y: Floats, ridge: _Ridge) -> Floats:
    """The Box-Cox power of y under which effects add up best. Takings often multiply."""
    tried = [ridge.tamed(y)]
    if y.min() >= 0 and y.max() > 0:
        positive = y + 0.05 * y.mean() * (y.min() == 0)
        # Over their geometric mean, all powers are on one scale, and residuals can be compared.
        unit = np.exp(np.log(positive).mean())
        tried += [ridge.tamed(unit * boxcox(positive / unit, power)) for power in _POWERS]
    fits = np.array([-len(y) * np.log(deviation + 1e-300) for _, deviation in tried])
    fits[0] += _BETTER_POWER
    return tried[int(fits.argmax())][0]
