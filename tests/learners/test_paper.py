"""SSDML and SSKDML against Song et al. (2007): the eigenproblem, and the U of figure 1."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh, sqrtm
from scipy.spatial.distance import cdist, pdist
from scipy.stats import rankdata, spearmanr

from ordmetric_core.learners.ssdml import SSDML
from ordmetric_core.learners.sskdml import SSKDML


def u_shape(count, noise, seed=0):
    """Two upright arms joined by a half circle, in order along the curve, with labelled tips."""
    random = np.random.default_rng(seed)
    along = np.sort(random.uniform(0, 4 + np.pi, count))
    angle = np.clip(along - 2, 0, np.pi)
    height = np.abs(along - 2 - angle) - np.sin(angle)
    X = np.column_stack([-np.cos(angle), height]) + random.normal(0, noise, (count, 2))
    y = np.full(count, -1)
    y[:3], y[-3:] = 0, 1
    return X, y, along


def dense_features(X, kernel, width):
    points = (X - np.median(X, axis=0)) / np.median(pdist(X))
    if kernel == "linear":
        return points
    if kernel == "rbf":
        gram = np.exp(-cdist(points, points, "sqeuclidean") / width**2)
    else:
        gram = (1 + points @ points.T) ** 2
    return sqrtm(gram + 1e-12 * np.eye(len(X))).real


def dense_laplacian(X, n_neighbors):
    distances = cdist(X, X)
    near = (distances > 0) & (distances <= np.sort(distances, axis=1)[:, [n_neighbors]])
    edges = near | near.T
    short, middle, long = np.quantile(distances[edges], [0.25, 0.5, 0.75])
    sigma = max(0.7 * (long - short), 0.25 * middle)
    affinity = edges * np.exp(-(distances**2) / (2 * sigma**2))
    normalised = affinity / np.sqrt(np.outer(affinity.sum(axis=1), affinity.sum(axis=1)))
    return np.diag(normalised.sum(axis=1)) - normalised


def assert_solves_equation_six(model, X, y):
    basis = model.fit(X, y).basis_
    features = dense_features(X, basis.kernel, basis.width)
    features -= features.mean(axis=0)
    roughness = features.T @ dense_laplacian(X, basis.n_neighbors) @ features
    roughness += basis.ridge * np.trace(roughness) * np.eye(len(roughness))
    labels, labelled = y[y >= 0], features[y >= 0]
    adjacency = 1 / len(labels) - (labels[:, None] == labels) / np.bincount(labels)[labels]
    between = labelled.T @ (np.diag(adjacency.sum(axis=1)) - adjacency) @ labelled
    eigenvalues, axes = eigh(between, roughness)
    n_axes = labels.max()
    expected, found = features @ axes[:, ::-1][:, :n_axes], model.transform(X)
    assert_allclose(model.eigenvalues_, eigenvalues[::-1][:n_axes], rtol=1e-5)
    expected *= np.sign((expected * found).sum(axis=0))
    assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("n_concepts", [2, 4])
@pytest.mark.parametrize("model", [SSDML(), SSKDML(), SSKDML(kernel="polynomial")], ids=repr)
def test_agrees_with_a_dense_solution(model, n_concepts):
    X = np.random.default_rng(0).normal(size=(70, 5))
    y = np.full(70, -1)
    y[:13] = np.arange(13) % n_concepts
    assert_solves_equation_six(model, X, y)


@pytest.mark.parametrize("model", [SSDML(), SSKDML()], ids=repr)
def test_agrees_with_a_dense_solution_on_the_u(model):
    X, y, _ = u_shape(150, 0.1)
    assert_solves_equation_six(model, X, y)


@pytest.mark.parametrize("count", [60, 200, 2000])
@pytest.mark.parametrize("noise", [0.03, 0.1, 0.2])
def test_the_u_is_ranked_along_by_the_kernel_and_across_by_the_line(count, noise):
    X, y, along = u_shape(count, noise)
    curved = SSKDML().fit(X, y).decision_function(X)
    straight = SSDML().fit(X, y).decision_function(X)
    assert spearmanr(curved, along).statistic > 0.98
    assert np.corrcoef(straight, X[:, 0])[0, 1] > 0.97
    # A straight axis cannot rise down one arm and up the other.
    arms = (along < 2, along > 2 + np.pi)
    assert min(spearmanr(curved[arm], along[arm]).statistic for arm in arms) > 0.8
    assert min(spearmanr(straight[arm], along[arm]).statistic for arm in arms) < 0.3


def test_the_u_is_still_followed_when_its_columns_are_ranks():
    X, y, along = u_shape(300, 0.1)
    X = rankdata(X, axis=0)
    assert spearmanr(SSKDML().fit(X, y).decision_function(X), along).statistic > 0.98


def test_unseen_points_fall_into_place_on_the_u():
    X, y, _ = u_shape(200, 0.1)
    unseen, _, along = u_shape(200, 0.1, seed=1)
    assert spearmanr(SSKDML().fit(X, y).decision_function(unseen), along).statistic > 0.98


def test_only_a_bent_curve_gets_the_settings_for_a_curve():
    X, _, along = u_shape(300, 0.1)
    line = np.column_stack([along, along])
    stripes = np.column_stack([(along > 3.5) * 0.5, X[:, 1]])
    cloud = np.random.default_rng(0).normal(size=(300, 3))
    ridges = [SSKDML().prepare(points).ridge for points in (X, line, stripes, cloud)]
    assert ridges == pytest.approx([1e-4, 0.1, 0.1, 0.1])
