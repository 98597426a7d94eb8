"""Bayesian linear regression: a Gaussian process, written on its feature map."""

from copy import copy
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

    def centred_at(self, mean: Floats) -> "LinearPosterior":
        """The same spread about another mean."""
        moved = copy(self)
        moved.mean = mean
        return moved

    def observe(self, rows: Floats, targets: Floats, noise: Floats) -> "LinearPosterior":
        """The posterior after these observations too."""
        shift = self.mean - self._gain @ self.targets
        more = LinearPosterior(
            self.variances,
            np.vstack([self.rows, rows]),
            np.concatenate([self.targets, targets - rows @ shift]),
            np.concatenate([self.noise, noise]),
        )
        return more.centred_at(more.mean + shift)

    def left_out(self) -> tuple[Floats, Floats]:
        """Each target's mean and standard deviation, as predicted from all the others."""
        free = 1 - np.einsum("ij,ji->i", self.rows, self._gain)
        errors = (self.targets - self.rows @ (self._gain @ self.targets)) / free
        return self.targets - errors, np.sqrt(self.noise / free)

    def variances_of(self, rows: Floats) -> Floats:
        """The variance of ``rows @ weights``."""
        if len(self.rows) > len(self.variances):
            return np.asarray(np.einsum("ij,ij->i", rows @ self.covariance, rows))
        shared = rows @ (self.rows * self.variances).T
        known = np.einsum("ij,ij->i", rows @ self._gain, shared)
        return np.asarray(np.maximum(np.square(rows) @ self.variances - known, 0))

    @cached_property
    def covariance(self) -> Floats:
        return np.diag(self.variances) - self._gain @ (self.rows * self.variances)

    def draw_errors(self, rows: Floats, count: int) -> Floats:
        """Seeded draws of ``rows @ (weights - mean)``, as columns."""
        spreads, axes = np.linalg.eigh(rows @ self.covariance @ rows.T)
        # The symmetric root does not depend on which way each axis happens to point.
        root = (axes * np.sqrt(np.maximum(spreads, 0))) @ axes.T
        return np.asarray(root @ np.random.default_rng(1).normal(size=(len(rows), count)))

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
