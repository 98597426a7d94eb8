import numpy as np
import pytest
from scipy.stats import rankdata

from benchmarks.gower import ExGower, podani_dissimilarities
from benchmarks.level_codings import EuclideanNeighbours, encode_levels


def test_podanis_formula_on_tie_averaged_ranks():
    cells = np.repeat([0, 1, 2, 3], [3, 1, 4, 2])
    ties = np.bincount(cells)
    rank = np.unique(rankdata(cells))
    slack = (ties - 1) / 2
    expected = (abs(rank - rank[:, None]) - slack - slack[:, None]) / (
        rank[-1] - rank[0] - slack[-1] - slack[0]
    )
    np.fill_diagonal(expected, 0)
    assert podani_dissimilarities(ties) == pytest.approx(expected)


def test_learned_weights_favour_the_features_that_matter():
    X = np.random.default_rng(0).integers(0, 5, (400, 6))
    y = X[:, 0] + X[:, 1] > 4
    learned = ExGower([5] * 6, push_weight=1, margin=0.2).fit(X[:300], y[:300])
    assert learned.weights_[:2].min() > learned.weights_[2:].max() + 0.2


def test_gowers_neighbour_is_the_nearest_by_a_naive_sum():
    X = np.random.default_rng(1).integers(0, 5, (60, 4))
    stored, queries = X[:50], X[50:]
    tables = [podani_dissimilarities(np.bincount(column, minlength=5)) for column in stored.T]
    found = ExGower([5] * 4, n_neighbors=1).fit(stored, np.arange(50)).predict(queries)
    for query, row in zip(queries, found, strict=True):
        distances = sum(tables[d][query[d], stored[:, d]] for d in range(4))
        assert distances[row] == pytest.approx(distances.min())


@pytest.mark.parametrize(("encoding", "distance"), [("real", 9), ("binary", 2), ("binary_ord", 3)])
def test_each_encodings_squared_distance_over_three_steps(encoding, distance):
    first, second = encode_levels([[0, 1], [3, 1]], [4, 2], encoding)
    assert ((first - second) ** 2).sum() == distance


def test_the_nearest_decides_a_tied_vote():
    model = EuclideanNeighbours().fit([[0], [1], [2]], ["a", "b", "c"])
    assert model.predict([[1.9]]).tolist() == ["c"]
