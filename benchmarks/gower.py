"""The paper's Ex-Gower and Ex-Gower*: Podani's (1999) ordinal form of Gower's coefficient."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import block_diag
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, ClassifierMixin

from benchmarks.level_codings import encode_levels
from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.ordinal.large_margin import vote

_BLOCK = 256
# There is only one weight a feature, so the triplets of this many rows are plenty.
_MOST_ANCHORS = 1000
_IMPOSTORS = 20
_ROUNDS = 3


def podani_dissimilarities(counts: Rows) -> Floats:
    """One minus the similarity between each two levels, from how many rows have each.

    With tie-averaged ranks, it is the steps from the last row of the lower level to the first row
    of the higher, as a share of the steps between the two extreme levels.
    """
    last = np.cumsum(counts)
    first = last - counts + 1
    steps = np.triu(first - last[:, None], k=1)
    filled = np.flatnonzero(counts)
    span = max(steps[filled[0], filled[-1]], 1)
    return np.minimum((steps + steps.T) / span, 1.0)


class ExGower(ClassifierMixin, BaseEstimator):
    """Nearest neighbours on level numbers from 0, with ``n_levels`` levels in each column.

    With a ``push_weight``, each feature's weight between 0 and 1 is learned from LMNN's objective
    (the paper's equation 12) over each row's nearest impostors.
    """

    def __init__(
        self,
        n_levels: ArrayLike,
        push_weight: float | None = None,
        margin: float = 1.0,
        n_neighbors: int = 3,
    ) -> None:
        self.n_levels = n_levels
        self.push_weight = push_weight
        self.margin = margin
        self.n_neighbors = n_neighbors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._rows = np.asarray(X, dtype=np.intp)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self._tables = [
            podani_dissimilarities(np.bincount(column, minlength=count))
            for column, count in zip(self._rows.T, np.asarray(self.n_levels), strict=True)
        ]
        self.weights_ = np.ones(len(self._tables))
        if self.push_weight is not None:
            self._learn_weights(self.push_weight)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        nearest = [_nearest(lines, self.n_neighbors) for _, lines in self._distances(X)]
        return self.classes_[vote(self._labels[np.vstack(nearest)])]

    def _distances(self, X: ArrayLike) -> Iterator[tuple[Rows, Floats]]:
        """Blocks of rows of X, with their distances to every training row."""
        weighted = block_diag(*map(np.multiply, self.weights_, self._tables))
        stored = weighted @ encode_levels(self._rows, self.n_levels, "binary").T
        queries = encode_levels(X, self.n_levels, "binary")
        for rows in np.array_split(np.arange(len(queries)), -(-len(queries) // _BLOCK)):
            yield rows, queries[rows] @ stored

    def _differences(self, anchors: Rows, same_class: bool, count: int) -> tuple[Floats, Floats]:
        """Each feature's dissimilarity to each anchor's nearest rows, and which of those exist."""
        nearest, exists = [], []
        for rows, lines in self._distances(self._rows[anchors]):
            lines[(self._labels[anchors[rows], None] == self._labels) != same_class] = np.inf
            lines[np.arange(len(rows)), anchors[rows]] = np.inf
            nearest.append(_nearest(lines, count))
            exists.append(np.isfinite(np.take_along_axis(lines, nearest[-1], axis=1)))
        others = np.vstack(nearest)
        parts = [
            table[column[anchors, None], column[others]]
            for table, column in zip(self._tables, self._rows.T, strict=True)
        ]
        return np.stack(parts, axis=-1), np.vstack(exists)

    def _learn_weights(self, push_weight: float) -> None:
        anchors = np.random.default_rng(0).permutation(len(self._rows))[:_MOST_ANCHORS]
        near, has_target = self._differences(anchors, True, self.n_neighbors)
        pull = near[has_target.astype(bool)].sum(axis=0)
        smoothing = 0.1 * self.margin

        def objective(weights: Floats, far: Floats, counted: Floats) -> tuple[float, Floats]:
            gaps = (near @ weights)[:, :, None] - (far @ weights)[:, None, :]
            depth = counted * np.maximum(gaps + self.margin + smoothing, 0)
            slope = np.minimum(depth / (2 * smoothing), 1)
            push = np.tensordot(slope.sum(axis=2), near) - np.tensordot(slope.sum(axis=1), far)
            value = pull @ weights + push_weight * (slope * (depth - smoothing * slope)).sum()
            return value / len(near), (pull + push_weight * push) / len(near)

        for _ in range(_ROUNDS):
            far, has_impostor = self._differences(anchors, False, _IMPOSTORS)
            counted = has_target[:, :, None] * has_impostor[:, None, :]
            bounds = [(0, 1)] * len(self.weights_)
            self.weights_ = minimize(
                objective, self.weights_, (far, counted), jac=True, bounds=bounds
            ).x


def _nearest(lines: Floats, count: int) -> Rows:
    places = np.argpartition(lines, min(count, lines.shape[1] - 1), axis=1)[:, :count]
    order = np.take_along_axis(lines, places, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)
