import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ordmetric_core import rank_sites
from ordmetric_core.ranking import neighbours
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.ranking.new_sites import NewSites

KINDS = {
    "spread": lambda random, rows: random.normal(size=(rows, 20)) * np.geomspace(5, 0.1, 20),
    "ties and duplicates": lambda random, rows: random.integers(3, size=(rows, 5)).astype(float),
    "one axis": lambda random, rows: random.normal(size=(rows, 1)).round(1) * 10 // 1,
    # Single precision cannot tell the points of a clump apart.
    "clumps": lambda random, rows: (
        random.integers(4, size=(rows, 12)) + 3000.0 * random.integers(2, size=(rows, 1))
    ),
    "all alike": lambda random, rows: np.ones((rows, 3)),
}


@pytest.mark.parametrize("known_rows", [2, 700])
@pytest.mark.parametrize("kind", KINDS)
def test_the_search_agrees_with_comparing_every_pair(kind, known_rows, monkeypatch):
    monkeypatch.setattr(neighbours, "_LEAF_ROWS", 40)
    monkeypatch.setattr(neighbours, "_CHUNK_ROWS", 300)
    random = np.random.default_rng(0)
    known, asked = KINDS[kind](random, known_rows), KINDS[kind](random, 400)
    squares = cdist(asked, known, "sqeuclidean")
    rows, distances = Neighbours(known, 3).nearest(asked)
    np.testing.assert_array_equal(rows, squares.argsort(axis=1, kind="stable")[:, :3])
    np.testing.assert_allclose(distances**2, np.sort(squares)[:, :3], atol=1e-9 * squares.max())


@pytest.mark.parametrize("kind", KINDS)
def test_a_points_neighbours_do_not_depend_on_its_batch(kind):
    random = np.random.default_rng(0)
    search, asked = Neighbours(KINDS[kind](random, 3000), 3), KINDS[kind](random, 30)
    rows, distances = zip(*(search.nearest(point[None]) for point in asked), strict=True)
    np.testing.assert_equal((np.vstack(rows), np.vstack(distances)), search.nearest(asked))


def test_more_neighbours_than_a_leaf_holds(monkeypatch):
    monkeypatch.setattr(neighbours, "_LEAF_ROWS", 40)
    known, asked = np.random.default_rng(0).normal(size=(2, 300, 4))
    rows, _ = Neighbours(known, 50).nearest(asked)
    np.testing.assert_array_equal(rows, cdist(asked, known).argsort(axis=1)[:, :50])


def test_a_site_is_alone_if_no_known_one_is_near(shops, clicks):
    ranking = rank_sites(shops, **clicks, method="ssdml")
    random = np.random.default_rng(0)
    mixed = shops.apply(lambda cells: random.permutation(cells.to_numpy()))
    prepared = ranking.prepared
    known, new = prepared.features.matrix, prepared.encode_new(mixed)[1].matrix
    bar = np.quantile(np.sort(cdist(known, known))[:, 1], 0.995)
    is_alone = cdist(new, known).min(axis=1) > bar
    assert 0 < is_alone.sum() < len(mixed)
    assert list(map(bool, NewSites(ranking, mixed).warnings)) == is_alone.tolist()
