"""The baseline learners, against textbook formulas and shapes with a known answer."""

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

from ordmetric_core.learners import manifolds, projections

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 5)) * [3, 2, 1.5, 1, 0.5]
NEW = RANDOM.normal(size=(30, 5))
every_manifold = pytest.mark.parametrize(
    "learn", [manifolds.laplacian_eigenmaps, manifolds.lle, manifolds.ltsa]
)


def assert_same_axes(found, expected):
    assert found.shape == expected.shape
    for one, other in zip(found.T, expected.T, strict=True):
        assert abs(np.corrcoef(one, other)[0, 1]) == pytest.approx(1, abs=1e-8)


def rbf(rows, landmarks, length):
    return np.exp(-cdist(rows, landmarks, "sqeuclidean") / length**2)


def test_pca_leaves_out_axes_of_rounding_noise():
    flat = X[:, :2] @ NEW[:2]
    expected = np.linalg.svd(flat - flat.mean(axis=0))[0][:, :2]
    assert_same_axes(projections.pca(flat, 3)(flat), expected)


def test_kernel_pca_matches_the_centred_gram_matrix():
    centring = np.eye(80) - 1 / 80
    gram = centring @ rbf(X, X, 2 * np.median(pdist(X))) @ centring
    assert_same_axes(projections.kernel_pca(X, 3, 2)(X), np.linalg.eigh(gram)[1][:, :-4:-1])


def test_lda_is_fishers_formula():
    y = (X[:, 3] + X[:, 0] > 1).astype(int)
    means = np.array([X[y == kind].mean(axis=0) for kind in (0, 1)])
    within = np.cov((X - means[y]).T, bias=True) + 0.2 * X.var(axis=0).mean() * np.eye(5)
    expected = NEW @ np.linalg.solve(within, means[1] - means[0])
    assert_same_axes(projections.lda(X, y, 0.2)(NEW), expected[:, None])


def test_kernel_lda_parts_a_ring_from_its_middle():
    radii = np.linalg.norm(X[:, :2], axis=1)
    rows = np.argsort(radii)[np.r_[:20, -20:0]]
    marked, y = X[rows, :2], np.repeat([0, 1], 20)
    axis = projections.kernel_lda(marked, y, projections.rbf_features(marked, 3))
    assert abs(spearmanr(axis(X[:, :2])[:, 0], radii).statistic) > 0.9


def naive_lpp(inputs):
    distances = cdist(X, X)
    joined = np.argsort(np.argsort(distances), axis=1) <= 10
    joined = (joined | joined.T) & (distances > 0)
    affinity = joined * np.exp(-(distances**2) / np.mean(distances[joined] ** 2))
    degrees = np.diag(affinity.sum(axis=1))
    centred = inputs - np.average(inputs, axis=0, weights=affinity.sum(axis=1))
    roughness = centred.T @ (degrees - affinity) @ centred
    return centred @ linalg.eigh(roughness, centred.T @ degrees @ centred)[1][:, :3]


def test_both_forms_of_lpp_solve_the_dense_eigenproblem():
    assert_same_axes(projections.lpp(X, 3)(X), naive_lpp(X))
    expected = naive_lpp(rbf(X, X[:15], np.median(pdist(X))))
    assert_same_axes(projections.kernel_lpp(X, 3, n_landmarks=15)(X), expected)


@every_manifold
def test_a_spiral_is_unrolled_for_rows_never_seen(learn):
    angles = np.linspace(3, 10, 600)
    spiral = angles[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    assert abs(spearmanr(learn(spiral[::2], 1)(spiral[1::2])[:, 0], angles[1::2]).statistic) > 0.99


def test_ltsa_gives_no_axis_to_an_outlier():
    rows = np.vstack([X, np.full(5, 50.0)])
    places = manifolds.ltsa(rows, 3)(rows)
    assert (np.square(places).max(axis=0) < 0.25 * np.square(places).sum(axis=0)).all()
