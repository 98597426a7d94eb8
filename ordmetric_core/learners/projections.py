"""The projections that Song et al. (2007) compare with: PCA, LDA, LPP and their kernel forms.

Each function learns from some rows, and returns a function that projects any rows on at most
``n_axes`` axes. Axes that would hold only rounding noise are left out. Kernels are RBF, and their
``width`` is a multiple of the typical distance between rows, as in SSKDML.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.concepts import concept_axes
from ordmetric_core.learners.graph import neighbour_graph
from ordmetric_core.learners.kernels import Kernel, typical_distance

Projection = Callable[[Floats], Floats]

# Below this share of the largest variance, a direction is rounding noise.
VARIANCE_FLOOR = 1e-10
_MOST_DENSE_ROWS = 1000
_NEIGHBOURS = 10


def pca(X: Floats, n_axes: int) -> Projection:
    """The directions of greatest variance."""
    from sklearn.decomposition import PCA

    solver = "covariance_eigh" if len(X) > X.shape[1] else "full"
    model = PCA(min(n_axes, *X.shape), svd_solver=solver).fit(X)
    real = model.explained_variance_ > VARIANCE_FLOOR * model.explained_variance_[0]
    return _linear(model.mean_, model.components_[real].T)


def kernel_pca(X: Floats, n_axes: int, width: float = 1.0) -> Projection:
    """The directions of greatest variance in the kernel's feature space."""
    from sklearn.decomposition import KernelPCA

    model = KernelPCA(
        min(n_axes, len(X)),
        kernel="rbf",
        gamma=(width * typical_distance(X)) ** -2,
        eigen_solver="dense" if len(X) <= _MOST_DENSE_ROWS else "arpack",
        random_state=0,
    ).fit(X)
    real = model.eigenvalues_ > VARIANCE_FLOOR * model.eigenvalues_[0]
    return lambda rows: np.asarray(model.transform(rows)[:, real])


def lda(X: Floats, y: Rows, ridge: float = 1.0) -> Projection:
    """Fisher's discriminants for classes numbered from 0; one axis of zeros if their means agree.

    A few labelled rows have a singular scatter, so ``ridge`` times their mean variance is added.
    scikit-learn's own shrinkage differs between the two scatters, which tilts the axes.
    """
    centre = X.mean(axis=0)
    # The answer lies in the span of the rows, which is small when they are few.
    span = np.linalg.svd(X - centre, full_matrices=False)[2][: len(X) - 1].T
    points = (X - centre) @ span
    means = np.stack([points[y == label].mean(axis=0) for label in range(y.max() + 1)])
    within_scatter = np.atleast_2d(np.cov((points - means[y]).T, bias=True))
    spreads, axes = np.linalg.eigh(within_scatter)
    whitening = axes / np.sqrt(spreads + (ridge * points.var(axis=0).mean() or 1.0))
    return _linear(centre, span @ whitening @ concept_axes(points @ whitening, y)[0])


def kernel_lda(X: Floats, y: Rows, kernel_features: Projection, ridge: float = 1.0) -> Projection:
    """LDA on :func:`rbf_features`. It is exact if every row of ``X`` is among their landmarks."""
    discriminants = lda(kernel_features(X), y, ridge)
    return lambda rows: discriminants(kernel_features(rows))


def lpp(X: Floats, n_axes: int, n_inputs: int | None = None) -> Projection:
    """Locality preserving projections (He and Niyogi, 2003) of distinct rows.

    They are sought among the first ``n_inputs`` principal components, or among all.
    """
    return _locality_preserving(X, pca(X, n_inputs or X.shape[1]), n_axes)


def kernel_lpp(X: Floats, n_axes: int, width: float = 1.0, n_landmarks: int = 300) -> Projection:
    """LPP in the kernel's feature space, with the first rows as landmarks."""
    features = rbf_features(X[:n_landmarks], width * typical_distance(X))
    components = pca(features(X), n_landmarks)
    return _locality_preserving(X, lambda rows: components(features(rows)), n_axes)


def rbf_features(landmarks: Floats, length: float) -> Projection:
    """Features whose inner products with a landmark's are ``exp(-distance² / length²)``."""
    kernel = Kernel("rbf", landmarks, length, degree=1)
    feature_map = kernel.feature_map()
    return lambda rows: kernel(rows) @ feature_map


def heat_affinity(X: Floats) -> sparse.csr_array:
    """The neighbour graph of distinct rows, weighted by ``exp(-length² / mean length²)``."""
    affinity = neighbour_graph(X, _NEIGHBOURS)
    affinity.data = np.exp(-(affinity.data**2) / np.mean(affinity.data**2))
    return affinity


def _locality_preserving(X: Floats, inputs: Projection, n_axes: int) -> Projection:
    affinity = heat_affinity(X)
    # The floor keeps a direction that only a far outlier spans from having no length.
    degrees = np.maximum(affinity.sum(axis=1), 1e-6)
    points = inputs(X)
    centre, scale = np.average(points, axis=0, weights=degrees), points.std(axis=0)
    points = (points - centre) / scale
    spread = points.T @ (degrees[:, None] * points)
    _, axes = linalg.eigh(spread - points.T @ (affinity @ points), spread)
    smoothest = _linear(centre, axes[:, :n_axes] / scale[:, None])
    return lambda rows: smoothest(inputs(rows))


def _linear(centre: Floats, axes: Floats) -> Projection:
    return lambda rows: (rows - centre) @ axes
