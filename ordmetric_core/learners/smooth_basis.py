"""The part of SSDML and SSKDML that does not depend on the labels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.graph import graph_laplacian, neighbour_graph, path_shape
from ordmetric_core.learners.kernels import Kernel, typical_distance
from ordmetric_core.learners.rows import distinct_rows

MOST_GRAPH_ROWS = 30_000
_CHUNK_ROWS = 2048
# In typical distances. Beyond it, powers overflow and squared distances lose all their digits.
_FARTHEST = 1e6

# A few labels spread along a graph only where it is nearly a curve. In two dimensions or more,
# the smoothest fit is flat with a spike at each label, and well below one, the data are clumps.
_THINNESS_BY_DIMENSION = ((0.5, 0.75, 1.35, 1.65), (0, 1, 1, 0))
# Unless the curve bends, straight distances say the same as the graph, and with less noise.
_BEND_BY_DETOUR = ((1.2, 1.45), (0, 1))
# For a cloud, and for a curve. The automatic settings slide between them on a log scale.
_WIDTHS = (1.0, 0.5)
_RIDGES = (0.1, 1e-4)


class SmoothBasis:
    """Coordinates in which a short weight vector means a score that is smooth along the data.

    They are the centred kernel features Φ, whitened by ``(ΦᵀLΦ + εI)^(-1/2)``. That turns the
    denominator of the paper's equation 5 into the identity, so that the two-concept score is
    ``Z @ (Z[good].mean(0) - Z[bad].mean(0))``. Get one from ``SSKDML(...).prepare(X)``.

    Attributes
    ----------
    kernel, width, ridge, n_neighbors : str, float, float, int
        The settings used, with "auto" resolved. ε is ``ridge`` times the trace of ``ΦᵀLΦ``.
    curve_likeness : float
        From 0 for a cloud to 1 for a thin, bent curve. The automatic settings follow from it.
    n_rows, n_landmarks : int
        How many distinct rows the graph and the feature map were built on.
    sampled : bool
        Whether those ``n_rows`` are a sample, because there were more than 30,000.
    exact : bool
        Whether the feature map reproduces the kernel exactly on every row.
    n_coordinates : int
        The number of columns that ``transform`` returns.
    """

    def __init__(
        self,
        X: Floats,
        *,
        kernel: str,
        width: float | str,
        ridge: float | str,
        n_neighbors: int,
        n_landmarks: int,
        degree: int,
    ) -> None:
        distinct, _ = distinct_rows(X)
        rows = np.ascontiguousarray(X[distinct[:MOST_GRAPH_ROWS]])
        self._origin = np.median(rows, axis=0)
        self._unit = typical_distance(rows)
        points = self._standardise(rows)
        graph = neighbour_graph(points, n_neighbors)

        self.kernel = kernel
        self.curve_likeness = _curve_likeness(points, graph)
        self.width = _resolve(width, _WIDTHS, self.curve_likeness)
        self.ridge = _resolve(ridge, _RIDGES, self.curve_likeness)
        self.n_rows = len(points)
        self.n_neighbors = min(n_neighbors, self.n_rows - 1)
        self.n_landmarks = min(n_landmarks, self.n_rows)
        self.sampled = len(distinct) > self.n_rows
        self.exact = kernel == "linear" or len(distinct) == self.n_landmarks

        self._kernel = Kernel(kernel, points[:n_landmarks].copy(), self.width, degree)
        feature_map = self._kernel.feature_map()
        features = np.empty((self.n_rows, feature_map.shape[1]))
        for chunk in _chunks(self.n_rows):
            features[chunk] = self._kernel(points[chunk]) @ feature_map
        # The Laplacian cancels constants, so centring can wait: an outlier would spoil the digits.
        whitening = _whitening(features.T @ (graph_laplacian(graph) @ features), self.ridge)
        self._projection = feature_map @ whitening
        self._centre = features.mean(axis=0) @ whitening
        self.n_coordinates = len(whitening)

    def transform(self, X: ArrayLike, axes: Floats | None = None) -> Floats:
        """Map rows, seen or unseen, to an array of shape (n_samples, n_coordinates).

        With ``axes`` of shape (n_coordinates, k), return ``transform(X) @ axes`` without holding
        the coordinates. Equal rows get equal results, bit for bit, in whatever order they come.
        """
        rows = check_array(X, dtype=np.float64, ensure_min_samples=0)
        if rows.shape[1] != len(self._origin):
            raise ValueError(
                f"X has {rows.shape[1]} features, but the basis has {len(self._origin)}."
            )
        projection, centre = self._projection, self._centre
        if axes is not None:
            projection, centre = projection @ axes, centre @ axes
        # A matrix product rounds differently from row to row, so the rows go in a fixed order.
        distinct, copy_of = distinct_rows(rows)
        result = np.empty((len(rows), len(centre)))
        for chunk in _chunks(len(distinct)):
            points = self._standardise(rows[distinct[chunk]])
            result[distinct[chunk]] = self._kernel(points) @ projection - centre
        originals = distinct[copy_of]
        copies = np.flatnonzero(originals != np.arange(len(rows)))
        for chunk in _chunks(len(copies)):
            result[copies[chunk]] = result[originals[copies[chunk]]]
        return result

    def _standardise(self, rows: Floats) -> Floats:
        reach = _FARTHEST * self._unit
        return np.ascontiguousarray(np.clip(rows - self._origin, -reach, reach) / self._unit)


def _curve_likeness(points: Floats, graph: sparse.csr_array) -> float:
    """1 for points along a thin, bent curve, 0 for a cloud, and in between where it is unclear."""
    # A column of few levels cuts a cloud into stripes, which the graph would take for a curve.
    if any(1 < len(np.unique(column)) < np.sqrt(len(points)) for column in points.T):
        return 0.0
    dimension, detour = path_shape(points, graph)
    thinness = np.interp(dimension, *_THINNESS_BY_DIMENSION)
    return float(thinness * np.interp(detour, *_BEND_BY_DETOUR))


def _resolve(setting: float | str, extremes: tuple[float, float], curve_likeness: float) -> float:
    cloud, curve = extremes
    return cloud * (curve / cloud) ** curve_likeness if setting == "auto" else float(setting)


def _whitening(roughness: Floats, ridge: float) -> Floats:
    """``(roughness + εI)^(-1/2)``, where ε is ``ridge`` times the trace."""
    eigenvalues, eigenvectors = np.linalg.eigh(roughness)
    eigenvalues = np.maximum(eigenvalues, 0)
    # Even a ridge of zero must leave copied and constant columns invertible.
    epsilon = max(ridge, 1e-12) * (eigenvalues.sum() or 1.0)
    return (eigenvectors / np.sqrt(eigenvalues + epsilon)) @ eigenvectors.T


def _chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK_ROWS) for start in range(0, count, _CHUNK_ROWS))
