"""Where a latent value lies inside its level's interval: the paper's δ, between 0 and 1.

A shape is (α, β, θ): a Beta(α, β) with probability θ, and otherwise a uniform value.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, xlog1py, xlogy

from ordmetric_core.arrays import Floats

# Each distribution's first shape, which is uniform, and how many of its parameters are learned.
DISTRIBUTIONS = {
    "uniform": ((1.0, 1.0, 1.0), 0),
    "beta": ((1.0, 1.0, 1.0), 2),
    "beta_rectangular": ((1.0, 1.0, 0.5), 3),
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
