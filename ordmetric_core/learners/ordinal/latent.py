"""The threshold model: from levels to expected distances (the paper's equations 3 to 5).

Each row becomes a point ``Lμ`` and a spread ``v``, and the expected distance between two rows is
the squared distance between their points plus both spreads.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, xlog1py, xlogy

from ordmetric_core.arrays import Floats, Rows

# Each distribution's first shape, and how many of its parameters are learned.
DISTRIBUTIONS = {
    "uniform": ((1.0, 1.0, 1.0), 0),
    "beta": ((1.0, 1.0, 1.0), 2),
    "beta_rectangular": ((1.0, 1.0, 0.5), 3),
    # Between centres, a step is the mean of two widths, so no step can stand out from both its
    # neighbours. With the mass at the lower threshold, each step has a width of its own.
    "skewed": ((0.5, 8.0, 1.0), 0),
}
# The loss always prefers less variance, so without a bound each level would shrink to a point.
SHAPE_BOUNDS = ((0.5, 8.0), (0.5, 8.0), (0.0, 1.0))


def moments(shapes: Floats) -> tuple[Floats, Floats]:
    """The mean and the variance of δ, for shapes of shape (n, 3)."""
    alpha, beta, share = shapes.T
    total = alpha + beta
    mean = share * alpha / total + (1 - share) / 2
    square = share * alpha * (alpha + 1) / (total * (total + 1)) + (1 - share) / 3
    return mean, square - mean**2


def shape_gradient(shapes: Floats, by_mean: Floats, by_variance: Floats) -> Floats:
    """Carry a gradient with respect to :func:`moments` back to the shapes."""
    alpha, beta, share = shapes.T
    total = alpha + beta
    first, second = alpha / total, alpha * (alpha + 1) / (total * (total + 1))
    by_mean = by_mean - 2 * (share * first + (1 - share) / 2) * by_variance
    by_beta = -by_mean * first / total - by_variance * second * (1 / total + 1 / (total + 1))
    by_alpha = by_beta + by_mean / total + by_variance * second * (1 / alpha + 1 / (alpha + 1))
    by_share = by_mean * (first - 1 / 2) + by_variance * (second - 1 / 3)
    return np.column_stack([share * by_alpha, share * by_beta, by_share])


def density(shape: ArrayLike, places: Floats) -> Floats:
    """The density of δ at places strictly between 0 and 1."""
    alpha, beta, share = np.asarray(shape, dtype=np.float64)
    logarithm = xlogy(alpha - 1, places) + xlog1py(beta - 1, -places) - betaln(alpha, beta)
    return np.asarray(share * np.exp(logarithm) + 1 - share)


# From points and spreads to a loss and its gradients with respect to them.
Loss = Callable[[Floats, Floats], tuple[float, Floats, Floats]]


@dataclass(frozen=True)
class Parameters:
    """What is learned, or a gradient with respect to it.

    ``factor`` is L, acting on weighted features. ``widths`` holds every ordinal column's interval
    widths end to end, and ``shapes`` one (α, β, θ) for each ordinal column.
    """

    factor: Floats
    widths: Floats
    shapes: Floats


# From parameters to a penalty and its gradient.
Prior = Callable[[Parameters], tuple[float, Parameters]]


class LatentScales:
    """The columns' levels, laid end to end in slots."""

    def __init__(self, n_levels: Rows, weights: Floats) -> None:
        self.weights = weights
        self.ordinal = np.flatnonzero(n_levels)
        self.counts = n_levels[self.ordinal]
        self.starts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(np.arange(len(self.counts)), self.counts)
        self.slot_weights = weights[self.ordinal][self.owners]

    def start(self, shape: tuple[float, float, float]) -> Parameters:
        """The identity and equal spacing."""
        shapes = np.tile(shape, (len(self.counts), 1))
        return Parameters(np.eye(len(self.weights)), np.ones(len(self.owners)), shapes)

    def sums_before(self, values: Floats) -> Floats:
        """For each slot, the sum over its column's lower levels."""
        sums = np.cumsum(values) - values
        return sums - sums[self.starts][self.owners]

    def column_sums(self, values: Floats) -> Floats:
        return np.bincount(self.owners, values, len(self.counts)).astype(np.float64)

    def level_moments(self, parameters: Parameters) -> tuple[Floats, Floats]:
        """Each slot's latent mean and variance, weighted."""
        mean, variance = moments(parameters.shapes)
        widths = parameters.widths * self.slot_weights
        means = self.sums_before(widths) + mean[self.owners] * widths
        return means, variance[self.owners] * widths**2

    def embed(self, parameters: Parameters, coded: Floats) -> tuple[Floats, Floats]:
        """Points and spreads of any rows.

        A value between two levels is interpolated. Each level beyond the known ones lies one
        average step further out.
        """
        slot_means, slot_variances = self.level_moments(parameters)
        steps = self.column_sums(parameters.widths * self.slot_weights) / self.counts
        diagonal = (parameters.factor**2).sum(axis=0)
        means, spreads = coded * self.weights, np.zeros(len(coded))
        for column, start, count, step in zip(
            self.ordinal, self.starts, self.counts, steps, strict=True
        ):
            cells, levels, slots = coded[:, column], np.arange(count), slice(start, start + count)
            beyond = cells - np.clip(cells, 0, count - 1)
            means[:, column] = np.interp(cells, levels, slot_means[slots]) + beyond * step
            spreads += diagonal[column] * np.interp(cells, levels, slot_variances[slots])
        return means @ parameters.factor.T, spreads


class LatentRows:
    """Training rows, ready to be embedded and differentiated many times."""

    def __init__(self, scales: LatentScales, coded: Floats) -> None:
        self.scales = scales
        self._slots = coded[:, scales.ordinal].astype(np.intp, order="C") + scales.starts
        self._numbers = coded * scales.weights
        self._all_ordinal = len(scales.ordinal) == coded.shape[1]

    def __len__(self) -> int:
        return len(self._slots)

    def moments(self, parameters: Parameters) -> tuple[Floats, Floats]:
        """Weighted latent means of all columns, and variances of the ordinal ones."""
        slot_means, slot_variances = self.scales.level_moments(parameters)
        if self._all_ordinal:
            return slot_means.take(self._slots), slot_variances.take(self._slots)
        means = self._numbers.copy()
        means[:, self.scales.ordinal] = slot_means[self._slots]
        return means, slot_variances[self._slots]

    def embed(self, parameters: Parameters) -> tuple[Floats, Floats]:
        return self._project(parameters.factor, *self.moments(parameters))

    def _project(self, factor: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        return means @ factor.T, variances @ (factor[:, self.scales.ordinal] ** 2).sum(axis=0)

    def evaluate(self, parameters: Parameters, loss: Loss) -> tuple[float, Parameters]:
        """The loss, and its gradient with respect to the parameters."""
        scales, factor = self.scales, parameters.factor
        means, variances = self.moments(parameters)
        value, by_points, by_spreads = loss(*self._project(factor, means, variances))
        ordinal_factor = factor[:, scales.ordinal]
        by_factor = by_points.T @ means
        by_factor[:, scales.ordinal] += 2 * ordinal_factor * (by_spreads @ variances)

        slots, n_slots, owners = self._slots.ravel(), len(scales.owners), scales.owners
        by_cells = (by_points @ ordinal_factor).ravel()
        by_means = np.bincount(slots, by_cells, n_slots).astype(np.float64, copy=False)
        by_variances = np.bincount(slots, np.repeat(by_spreads, len(scales.ordinal)), n_slots)
        by_variances = by_variances * (ordinal_factor**2).sum(axis=0)[owners]

        mean, variance = moments(parameters.shapes)
        widths = parameters.widths * scales.slot_weights
        above = scales.column_sums(by_means)[owners] - scales.sums_before(by_means) - by_means
        by_widths = above + mean[owners] * by_means + 2 * variance[owners] * widths * by_variances
        by_shapes = shape_gradient(
            parameters.shapes,
            scales.column_sums(widths * by_means),
            scales.column_sums(widths**2 * by_variances),
        )
        return value, Parameters(by_factor, by_widths * scales.slot_weights, by_shapes)


def prior(parameters: Parameters) -> tuple[float, Parameters]:
    """How far the parameters are from equal spacing and from any multiple of the identity.

    It is ``D - tr(M)² / ‖M‖²`` plus the squared logarithms of the widths. Returns its gradient too.
    """
    factor, logarithms = parameters.factor, np.log(parameters.widths)
    metric = factor.T @ factor
    trace, size = np.trace(metric), (metric**2).sum() + 1e-300
    value = len(metric) - trace**2 / size + logarithms @ logarithms
    by_factor = 4 * trace / size * (trace / size * (factor @ metric) - factor)
    by_widths = 2 * logarithms / parameters.widths
    return float(value), Parameters(by_factor, by_widths, np.zeros_like(parameters.shapes))
