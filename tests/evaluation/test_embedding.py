import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from ordmetric_core import rank_sites
from ordmetric_core.evaluation import embedding
from ordmetric_core.evaluation.embedding import Scaling, project_sites, scale_distances
from ordmetric_core.ranking.methods import METHODS


def by_id(picture, ranking):
    return pd.DataFrame(picture.coordinates, ranking.sites.keys[picture.rows]).sort_index()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("embed", [project_sites, scale_distances])
def test_every_method_draws_every_site_on_real_axes(shops, clicks, method, embed):
    picture = embed(rank_sites(shops, **clicks, method=method), 3)
    assert sorted(picture.rows) == list(range(60))
    assert picture.coordinates.shape == (60, len(picture.axes))
    assert picture.coordinates.std(axis=0).min() > 1e-3


def test_two_concepts_give_the_score_and_axes_that_are_not_learned(shops, clicks):
    ranking = rank_sites(shops, **clicks)
    picture = project_sites(ranking, 3)
    assert np.array_equal(picture.coordinates[:, 0], ranking.values[picture.rows])
    assert ["not learned" in axis for axis in picture.axes] == [False, True, True]
    assert np.allclose(np.corrcoef(picture.coordinates.T), np.eye(3), atol=1e-6)


@pytest.mark.parametrize("embed", [project_sites, scale_distances])
def test_rounding_noise_is_not_an_axis(shops, clicks, embed):
    ranking = rank_sites(shops, **clicks, features=["footfall"], method="ssdml")
    picture = embed(ranking, 3)
    assert len(picture.axes) == 1 and "only one axis" in picture.reading


@pytest.mark.parametrize("embed", [project_sites, scale_distances])
def test_a_sample_holds_the_key_sites_whatever_the_row_order(shops, clicks, embed, monkeypatch):
    for name, value in {"SAMPLE_SIZE": 20, "LANDMARKS": 12, "TOP_SITES": 10}.items():
        monkeypatch.setattr(embedding, name, value)
    ranking = rank_sites(shops, **clicks)
    shuffled = rank_sites(shops.sample(frac=1, random_state=1), **clicks)
    picture = embed(ranking, 2)
    assert {*ranking.order[:10], *ranking.training_rows} <= set(picture.rows)
    drawn = by_id(picture, ranking)
    assert len(drawn) < 40
    pd.testing.assert_frame_equal(drawn, by_id(embed(shuffled, 2), shuffled), atol=1e-5)
    assert by_id(picture.including(range(60)), ranking).loc[drawn.index].equals(drawn)


def test_stress_is_measured_against_the_ordinal_expected_distances(shops, clicks):
    ranking = rank_sites(shops, **clicks, method="ordinal_lmnn")
    picture, method = scale_distances(ranking, 2), ranking.ranker.method
    levels = method.coder.code(method.features.take(picture.rows))
    expected = np.sqrt(squareform(ranking.model.estimator.expected_distances(levels), checks=False))
    error = np.linalg.norm(pdist(picture.coordinates) - expected) / np.linalg.norm(expected)
    assert picture.stress == pytest.approx(error)


def test_sites_on_a_plane_are_placed_exactly_from_landmarks():
    random = np.random.default_rng(0)
    flat = random.normal(size=(400, 2))
    points = flat @ np.linalg.qr(random.normal(size=(6, 2)))[0].T
    scaling = Scaling(points[:40], np.zeros(40), flat[:40] + random.normal(0, 0.2, (40, 2)))
    assert np.allclose(pdist(scaling.place(points, np.zeros(400))), pdist(flat), atol=0.02)
