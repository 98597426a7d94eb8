import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from ordmetric_core.learners.graph import graph_laplacian, neighbour_graph, path_shape
from ordmetric_core.learners.rows import distinct_rows


@pytest.mark.parametrize("n_features", [2, 40])
def test_graph_matches_a_search_of_all_pairs(n_features):
    points = np.random.default_rng(0).normal(size=(80, n_features))
    distances = cdist(points, points)
    near = distances <= np.sort(distances, axis=1)[:, [5]]
    assert_allclose(neighbour_graph(points, 5).toarray(), distances * (near | near.T))


def test_laplacian_of_three_points_in_a_row():
    laplacian = graph_laplacian(neighbour_graph(np.array([[0.0], [1.0], [2.0]]), 1))
    assert_allclose(laplacian.toarray() * np.sqrt(2), [[1, -1, 0], [-1, 2, -1], [0, -1, 1]])


def test_path_shape_tells_an_arc_from_a_line_and_a_cloud():
    random = np.random.default_rng(0)
    angles = random.uniform(0, 5, 400)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    line, cloud = np.column_stack([angles, angles]), random.normal(size=(400, 4))
    dimension, detour = path_shape(arc, neighbour_graph(arc, 10))
    assert dimension == pytest.approx(1, abs=0.15)
    assert detour > 2
    assert path_shape(line, neighbour_graph(line, 10)) == pytest.approx((1, 1), abs=0.15)
    assert path_shape(cloud, neighbour_graph(cloud, 10))[0] > 2


def test_distinct_rows_come_in_one_order_however_they_are_shuffled():
    random = np.random.default_rng(0)
    X = random.integers(-2, 3, size=(3000, 4)) * random.choice([-1.0, 1.0], size=(3000, 4))
    shuffled = random.permutation(X)
    distinct, copy_of = distinct_rows(X)
    assert len(distinct) == len(np.unique(X, axis=0))
    assert_array_equal(X[distinct][copy_of], X)
    assert_array_equal(shuffled[distinct_rows(shuffled)[0]], X[distinct])
