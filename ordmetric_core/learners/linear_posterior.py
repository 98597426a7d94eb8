"""Bayesian linear regression: a Gaussian process, written on its feature map."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ordmetric_core.arrays import Floats


class LinearPosterior:
    """Weights with independent zero-mean priors, after noisy observations of ``rows @ weights``."""

    def __init__(self, variances: Floats, rows: Floats, targets: Floats, noise: Floats) -> None:
        self.variances, self.rows, self.targets, self.noise = variances, rows, targets, noise
        scaled = rows * np.sqrt(variances) / np.sqrt(noise)[:, None]
        # The same gain two ways; the smaller system is solved.
        if len(rows) <= len(variances):
            gain = cho_solve(cho_factor(scaled @ scaled.T + np.eye(len(rows))), scaled).T
        else:
            gain = cho_solve(cho_factor(scaled.T @ scaled + np.eye(len(variances))), scaled.T)
        self._gain = np.sqrt(variances)[:, None] * gain / np.sqrt(noise)
        self.mean: Floats = self._gain @ targets

    def observe(self, rows: Floats, targets: Floats, noise: Floats) -> "LinearPosterior":
        """The posterior after these observations too."""
        return LinearPosterior(
            self.variances,
            np.vstack([self.rows, rows]),
            np.concatenate([self.targets, targets]),
            np.concatenate([self.noise, noise]),
        )

    @cached_property
    def covariance(self) -> Floats:
        return np.diag(self.variances) - self._gain @ (self.rows * self.variances)

    def draw(self, count: int) -> Floats:
        """Seeded draws of the weights, as columns: draws from the prior, corrected by the data."""
        random = np.random.default_rng(0)
        prior = np.sqrt(self.variances)[:, None] * random.normal(size=(len(self.variances), count))
        errors = np.sqrt(self.noise)[:, None] * random.normal(size=(len(self.rows), count))
        return np.asarray(prior + self._gain @ (self.targets[:, None] - self.rows @ prior - errors))

    def most_telling(
        self,
        candidates: Floats,
        moments: Floats,
        noise: float,
        count: int,
        worth: Floats | float = 1.0,
    ) -> list[int]:
        """Choose, one by one, the candidate rows whose observation most lowers the mean variance.

        The mean is over rows whose second moments are ``moments``. Each candidate's gain counts
        ``worth`` times.
        """
        reach = candidates @ self.covariance
        effect = reach @ moments
        chosen: list[int] = []
        for _ in range(min(count, len(candidates))):
            variances = np.einsum("ij,ij->i", reach, candidates) + noise
            gains = worth * np.einsum("ij,ij->i", reach, effect) / variances
            gains[chosen] = -np.inf
            chosen.append(best := int(gains.argmax()))
            shared = (candidates @ reach[best] / variances[best])[:, None]
            reach, effect = reach - shared * reach[best], effect - shared * effect[best]
        return chosen


def log_evidence(kernels: Floats, targets: Floats, noise: float) -> Floats:
    """The targets' log marginal likelihood, up to a constant, under each kernel matrix."""
    covariances = kernels + noise * np.eye(len(targets))
    solved = np.linalg.solve(covariances, targets[:, None])[..., 0]
    return np.asarray(-(solved @ targets + np.linalg.slogdet(covariances)[1]) / 2)
