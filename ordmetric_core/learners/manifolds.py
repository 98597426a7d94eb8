"""Laplacian eigenmaps, LLE and LTSA, extended to rows that they have not seen.

Each function embeds distinct rows, at least ``FEWEST_ROWS`` of them. Any other row is placed at
the mean of its nearest embedded rows, weighted by inverse distance.
"""

import numpy as np
from sklearn.neighbors import KNeighborsRegressor, kneighbors_graph

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.projections import VARIANCE_FLOOR, Projection, heat_affinity, pca

FEWEST_ROWS = 6
_NEIGHBOURS, _PLACING_NEIGHBOURS = 20, 10
# Shared among all of a row's pairs. It joins a broken graph, whose axes rounding would decide.
_BACKGROUND_AFFINITY = 1e-4
_LEAST_WANTED = 0.3
# With scikit-learn's 0.001, neighbours that outnumber the features rebuild every linear function
# almost exactly, and which of them comes first is chance.
_LLE_RIDGE = 0.1


def laplacian_eigenmaps(X: Floats, n_axes: int) -> Projection:
    """The smoothest functions on the neighbour graph (Belkin and Niyogi, 2003)."""
    from sklearn.manifold import spectral_embedding

    affinity = heat_affinity(X).toarray() + _BACKGROUND_AFFINITY / len(X)
    return _extend(X, spectral_embedding(affinity, n_components=n_axes, random_state=0))


def lle(X: Floats, n_axes: int) -> Projection:
    """Locally linear embedding (Roweis and Saul, 2000)."""
    return _locally_linear(X, min(n_axes, _dimension(X)), "standard")


def ltsa(X: Floats, n_axes: int) -> Projection:
    """Local tangent space alignment (Zhang and Zha, 2004)."""
    # scikit-learn aligns a row only as another's neighbour. A row that few others want is almost
    # free, and would take a whole axis for itself. It is placed afterwards, like an unseen one.
    while len(X) > _NEIGHBOURS + 1:
        wanted = np.bincount(kneighbors_graph(X, _NEIGHBOURS).indices, minlength=len(X))
        kept = wanted >= _LEAST_WANTED * _NEIGHBOURS
        if kept.all():
            break
        X = X[kept]
    # With tangents as wide as the space, every linear function aligns, and none comes first.
    n_axes = max(min(n_axes, _dimension(X) - 1, _NEIGHBOURS - 2), 1)
    return _locally_linear(X, n_axes, "ltsa")


def _locally_linear(X: Floats, n_axes: int, method: str) -> Projection:
    from sklearn.manifold import locally_linear_embedding

    embedding, _ = locally_linear_embedding(
        X,
        n_neighbors=min(_NEIGHBOURS, len(X) - 1),
        n_components=n_axes,
        reg=_LLE_RIDGE,
        method=method,
        eigen_solver="dense",
    )
    return _extend(X, embedding)


def _dimension(X: Floats) -> int:
    return pca(X, X.shape[1])(X[:1]).shape[1]


def _extend(X: Floats, embedding: Floats) -> Projection:
    variances = embedding.var(axis=0)
    real = variances >= VARIANCE_FLOOR * variances.max()
    placing = KNeighborsRegressor(min(_PLACING_NEIGHBOURS, len(X)), weights="distance")
    predict: Projection = placing.fit(X, embedding[:, real]).predict
    return predict
