"""How much each column of a Gaussian process's feature map may matter, learned from the targets.

A column's prior variance is its block's variance times its feature's relevance. A few targets leave
these wide open, so :class:`PriorMixture` averages many draws. With more, one best setting will do.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.linear_posterior import LinearPosterior

# Draws beyond the likeliest few hundred carry next to no weight.
_MOST_SOLVED = 300
# Each draw costs more as the targets grow, and fewer draws then rank as well. So the number of
# draws times that of targets is held to this.
_MOST_WORK = 12_000
_MOST_STEPS, _FARTHEST = 25, 4.0
# Of the logarithms of a block's variance and the noise, and of a feature's relevance.
_DEVIATIONS = (1.0, 1.3)


@dataclass(frozen=True, eq=False)
class PriorMixture:
    """Equally likely priors. Draw ``s`` has the variances ``shares[s] @ patterns``.

    Attributes
    ----------
    patterns : sparse array of shape (n_groups, width)
    shares : ndarray of shape (n_draws, n_groups)
    noises : ndarray of shape (n_draws,)
    """

    patterns: csr_array
    shares: Floats
    noises: Floats

    @cached_property
    def mean_variances(self) -> Floats:
        return np.asarray(self.shares.mean(axis=0) @ self.patterns)

    def posterior(self, rows: Floats, targets: Floats) -> LinearPosterior:
        """The draws' posterior means, weighted by marginal likelihood, with their mean spread."""
        count = len(rows)
        drawn = slice(_MOST_WORK // max(count, 1))
        shares, noises = self.shares[drawn], self.noises[drawn]
        grams = self.patterns @ (rows.T[:, :, None] * rows.T[:, None, :]).reshape(rows.shape[1], -1)
        kernels = (shares @ grams).reshape(len(shares), count, count)
        kernels += noises[:, None, None] * np.eye(count)
        weights = softmax(log_evidence(kernels, targets))
        variances, noise = weights @ shares @ self.patterns, weights @ noises
        kept = np.argsort(-weights, kind="stable")[:_MOST_SOLVED]
        duals = np.linalg.solve(kernels[kept], targets[:, None])[..., 0]
        by_group = (shares[kept].T * weights[kept] / weights[kept].sum()) @ duals
        mean = np.einsum("ij,ji->i", self.patterns.T @ by_group, rows)
        return LinearPosterior(variances, rows, targets, np.full(count, noise)).centred_at(mean)


def log_evidence(kernels: Floats, targets: Floats) -> Floats:
    """The targets' log marginal likelihood, up to a constant, under each covariance matrix."""
    # With the targets as a further row, one Cholesky factor holds both terms.
    count = len(targets)
    bordered = np.empty((len(kernels), count + 1, count + 1))
    bordered[:, :count, :count], bordered[:, count, count] = kernels, 1e12
    bordered[:, count, :count] = bordered[:, :count, count] = targets
    factors = np.linalg.cholesky(bordered)
    diagonals = np.diagonal(factors, axis1=1, axis2=2)[:, :count]
    return np.asarray(-(factors[:, count, :count] ** 2).sum(axis=1) / 2 - np.log(diagonals).sum(1))


class Relevance:
    """The most probable variances and noise, under normal priors on their logarithms.

    Parameters
    ----------
    variances, noise
        Where each column's variance, and the noise, start.
    blocks, features : ndarray of shape (width,)
        Each column's block, and its feature or -1.
    """

    def __init__(self, variances: Floats, noise: float, blocks: Rows, features: Rows) -> None:
        self._variances, self._noise = variances, noise
        self._blocks, self._features = blocks, features
        self._n_blocks, self._n_features = int(blocks.max()) + 1, int(features.max()) + 1
        self._deviations = np.repeat(_DEVIATIONS, [self._n_blocks + 1, self._n_features])

    def fit(self, rows: Floats, targets: Floats) -> tuple[Floats, float]:
        """The columns' variances, and the noise."""
        spare, unexplained = max(len(rows) - rows.shape[1], 0), 0.0
        if spare:
            # Beyond as many rows as columns, the data tell only of the noise.
            factor = np.asarray(np.linalg.qr(np.column_stack([rows, targets]), mode="r"))
            width = rows.shape[1]
            rows, targets = factor[:width, :width], factor[:width, width]
            unexplained = float(factor[width, width] ** 2)
        start = np.zeros(len(self._deviations))
        best = minimize(
            self.loss,
            start,
            args=(rows, targets, spare, unexplained),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-_FARTHEST, _FARTHEST)] * len(start),
            options={"maxiter": _MOST_STEPS, "ftol": 1e-4 * min(1, 35 / (len(rows) + spare))},
        )
        # The search would magnify rounding noise, which must not reach the scores.
        return self._setting(best.x.round(3))

    def loss(
        self, point: Floats, rows: Floats, targets: Floats, spare: int = 0, unexplained: float = 0
    ) -> tuple[float, Floats]:
        """The negative log posterior and its gradient, at a point in prior deviations."""
        variances, noise = self._setting(point)
        scaled = rows * np.sqrt(variances)
        factor = cholesky(scaled @ scaled.T + noise * np.eye(len(rows)), lower=True)
        inverse = lapack.dtrtri(factor, lower=1)[0]
        dual = inverse.T @ (inverse @ targets)
        by_column = (np.square(inverse @ scaled).sum(axis=0) - np.square(dual @ scaled)) / 2
        by_noise = noise * (np.square(inverse).sum() - dual @ dual) + spare - unexplained / noise
        gradient = np.r_[
            np.bincount(self._blocks, by_column, self._n_blocks),
            by_noise / 2,
            np.bincount(self._features + 1, by_column, self._n_features + 1)[1:],
        ]
        value = dual @ targets + spare * np.log(noise) + unexplained / noise + point @ point
        return value / 2 + np.log(np.diag(factor)).sum(), gradient * self._deviations + point

    def _setting(self, point: Floats) -> tuple[Floats, float]:
        blocks, (noise,), features = np.split(
            point * self._deviations, [self._n_blocks, self._n_blocks + 1]
        )
        logarithms = blocks[self._blocks] + np.append(features, 0)[self._features]
        return self._variances * np.exp(logarithms), self._noise * float(np.exp(noise))
