"""Sites as points whose straight distances are a model's learned distances."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.ranking.methods.base import Model


class Geometry:
    """A model's own axes or, if it has only the score, the score and what the score leaves over.

    Two concepts give one axis, and along it any two sites with the same score would coincide. So
    the features that the score does not explain count too, as much in all as the score does.
    """

    def __init__(self, model: Model, features: Features, scores: Floats) -> None:
        self._model, self._features, self._scores = model, features, scores
        self.has_own_axes = model.project(features.take([0])) is not None

    def points(self, rows: ArrayLike | slice) -> Floats:
        """The points of known rows."""
        rows = rows if isinstance(rows, slice) else np.asarray(rows, dtype=np.intp)
        return self.place(self._features.take(rows), self._scores[rows])

    def place(self, features: Features, scores: Floats) -> Floats:
        """The points of any rows, given their scores."""
        own = self._model.project(features)
        if own is not None:
            return own
        mean, slopes, stretch = self._regression
        centred = scores - mean
        return np.column_stack([stretch * centred, features.matrix - np.outer(centred, slopes)])

    def similar(self, row: int, count: int) -> Rows:
        """The known rows nearest to a known one, nearest first."""
        gaps = self._all_points - self._all_points[row]
        distances = np.einsum("ij,ij->i", gaps, gaps)
        distances[row] = np.inf
        count = min(count, len(distances) - 1)
        nearest = np.argpartition(distances, count - 1)[:count]
        return nearest[np.lexsort((nearest, distances[nearest]))]

    @cached_property
    def _all_points(self) -> Floats:
        return self.points(slice(None))

    @cached_property
    def _regression(self) -> tuple[float, Floats, float]:
        """The mean score, each feature's slope on the score, and the score axis's stretch."""
        matrix, mean = self._features.matrix, float(self._scores.mean())
        variance = float(self._scores.var())
        if variance == 0:
            return mean, np.zeros(matrix.shape[1]), 0.0
        slopes = (self._scores - mean) @ matrix / (len(matrix) * variance)
        explained = variance * float(slopes @ slopes)
        left_over = float(np.einsum("ij,ij->", matrix, matrix)) / len(matrix) - explained
        return mean, slopes, float(np.sqrt(max(left_over, explained) / variance))
