"""The sparse neighbour graph that describes the shape of the data."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from ordmetric_core.arrays import Floats

_PATH_SOURCES = 32
# With more features than this, comparing all pairs in blocks is faster than a tree.
_MOST_TREE_FEATURES = 12


def neighbour_graph(points: Floats, n_neighbors: int) -> sparse.csr_array:
    """Join two distinct points when either is among the other's nearest; store their distance."""
    count = len(points)
    n_neighbors = min(n_neighbors, count - 1)
    if n_neighbors == 0:
        return sparse.csr_array((count, count))
    algorithm = "kd_tree" if points.shape[1] <= _MOST_TREE_FEATURES else "brute"
    search = NearestNeighbors(n_neighbors=n_neighbors, algorithm=algorithm).fit(points)
    neighbours = search.kneighbors(return_distance=False)
    # The search's own distances lose their digits for points that are very close.
    lengths = np.column_stack([np.linalg.norm(points - points[to], axis=1) for to in neighbours.T])
    starts = np.arange(count + 1) * n_neighbors
    graph = sparse.csr_array((lengths.ravel(), neighbours.ravel(), starts), shape=(count, count))
    return graph.maximum(graph.T).tocsr()


def graph_laplacian(graph: sparse.csr_array) -> sparse.csr_array:
    """The normalised Laplacian of equations 3 and 4, with a diagonal that makes rows sum to 0.

    The paper's diagonal of ones charges even a constant score wherever degrees differ, which
    makes a mark's influence die out within a few steps along the graph.
    """
    if graph.nnz == 0:
        return graph
    # With many features all edges are nearly as long, so their spread is the scale that tells
    # close from distant. The floor is for grids, where there is no spread.
    short, middle, long = np.quantile(graph.data, [0.25, 0.5, 0.75])
    sigma = max(0.7 * (long - short), 0.25 * middle)
    affinity = graph.copy()
    affinity.data = np.exp(-0.5 * (graph.data / sigma) ** 2)
    degrees = affinity.sum(axis=1)
    scaling = sparse.diags_array(1 / np.sqrt(np.where(degrees > 0, degrees, 1.0)))
    normalised = scaling @ affinity @ scaling
    return (sparse.diags_array(normalised.sum(axis=1)) - normalised).tocsr()


def path_shape(points: Floats, graph: sparse.csr_array) -> tuple[float, float]:
    """Describe the data by the shortest paths from its first few points.

    Returns
    -------
    dimension : float
        The exponent with which the number of pairs grows with path length, from the nearest tenth
        to the nearest half: about 1 for a curve, and infinite if the graph is too broken to tell.
    detour : float
        How much longer than a straight line the longest paths are: about 1 unless the data bend.
    """
    sources = np.arange(min(_PATH_SOURCES, len(points)))
    paths, straight = dijkstra(graph, indices=sources), cdist(points[sources], points)
    paths, straight = paths[straight > 0], straight[straight > 0]
    if len(paths) == 0:
        return np.inf, 1.0
    near, far = np.quantile(paths, [0.1, 0.5], method="lower")
    if not near < far < np.inf:
        return np.inf, 1.0
    joined = np.isfinite(paths)
    longest = joined & (paths >= np.quantile(paths[joined], 0.95))
    detour = np.median(paths[longest] / straight[longest])
    return float(np.log(5) / np.log(far / near)), float(detour)
