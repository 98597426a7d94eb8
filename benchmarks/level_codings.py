"""The paper's baselines that recode the levels: Real, Binary and Binary-Ord."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestNeighbors

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.ordinal.large_margin import vote


def encode_levels(X: ArrayLike, n_levels: ArrayLike, encoding: str) -> Floats:
    """Recode level numbers that start at 0.

    "real" keeps them, "binary" gives one indicator a level, and "binary_ord" one for each step
    climbed. The paper's first Binary-Ord indicator is always 1, and is left out.

    >>> encode_levels([[1]], [3], "binary"), encode_levels([[1]], [3], "binary_ord")
    (array([[0., 1., 0.]]), array([[1., 0.]]))
    """
    levels, counts = np.asarray(X, dtype=np.float64), np.asarray(n_levels)
    if encoding == "real":
        return levels
    if encoding not in ("binary", "binary_ord"):
        raise ValueError(f"encoding must be real, binary or binary_ord; got {encoding!r}.")
    cells = np.repeat(levels, counts, axis=1)
    steps = np.concatenate([np.arange(count) for count in counts])
    indicators = cells == steps if encoding == "binary" else (cells >= steps)[:, steps > 0]
    return np.asarray(indicators, dtype=np.float64)


class EuclideanNeighbours(ClassifierMixin, BaseEstimator):
    """Nearest neighbours with LMNN's vote: scikit-learn's gives a tie to the first class."""

    def __init__(self, n_neighbors: int = 3) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self._search = NearestNeighbors(n_neighbors=self.n_neighbors).fit(X)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        nearest = self._search.kneighbors(X, return_distance=False)
        return self.classes_[vote(self._labels[nearest])]
