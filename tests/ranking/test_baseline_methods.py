import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from ordmetric_core import rank_sites
from ordmetric_core.learners import smooth_basis
from ordmetric_core.ranking.methods import METHODS
from tests.codes import codes, refused

MANIFOLDS = ["laplacian_eigenmaps", "lle", "ltsa"]
UNSUPERVISED = ["pca", "lpp", "kernel_pca", "kernel_lpp", *MANIFOLDS]
ONE_AXIS = ["lda", "kernel_lda", "weighted_sum", "distance_to_good", "logistic_regression"]


def features_of(ranking):
    return ranking.prepared.features


def weighted(table, clicks, weights):
    return rank_sites(table, **clicks, method="weighted_sum", options={"weights": weights})


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_the_marks_only_turn_the_axes(shops, clicks, method):
    ranking = rank_sites(shops, **clicks, method=method)
    turned = ranking.with_marks(good=clicks["bad"], bad=clicks["good"])
    assert turned.values == pytest.approx(-ranking.values)
    other = ranking.with_marks(good=["S20"], bad=["S40"])
    assert abs(np.corrcoef(other.values, ranking.values)[0, 1]) == pytest.approx(1)
    places = ranking.model.project(features_of(ranking))
    assert places.shape == (60, 3)
    assert places[:, 0] == pytest.approx(ranking.values, abs=1e-8)
    assert (places[:4].mean(axis=0) > places[-4:].mean(axis=0)).all()
    assert (places.std(axis=0) > 0.1).all()


@pytest.mark.parametrize("method", [*ONE_AXIS, "pca", "lpp", "lle", "ltsa"])
def test_a_single_axis_gives_no_projection(shops, clicks, method):
    table = shops[["id", "footfall"]].assign(copy=shops["footfall"])
    ranking = rank_sites(table, **clicks, method=method)
    assert ranking.model.project(features_of(ranking)) is None


@pytest.mark.parametrize("method", UNSUPERVISED + ONE_AXIS)
def test_the_smallest_tables(shops, method):
    table = shops.iloc[np.linspace(0, 59, 6 if method in MANIFOLDS else 3).astype(int)]
    scores = rank_sites(table, good=["S00"], bad=["S59"], method=method).scores
    assert scores["S00"] > scores["S59"]


def test_pca_and_logistic_regression_are_scikit_learns(shops, clicks):
    shops = pd.concat([shops, shops[:9].assign(id=list("ABCDEFGHI"))], ignore_index=True)
    ranking = rank_sites(shops, **clicks, method="pca")
    matrix = features_of(ranking).matrix
    first = PCA().fit_transform(matrix)[:, 0]
    assert abs(np.corrcoef(first, ranking.values)[0, 1]) == pytest.approx(1, abs=1e-9)
    peer = LogisticRegression().fit(matrix[np.r_[:4, 56:60]], [1] * 4 + [0] * 4)
    ranking = rank_sites(shops, **clicks, neutral=["S30"], method="logistic_regression")
    assert ranking.values == pytest.approx(peer.decision_function(matrix), abs=1e-6)


@pytest.mark.parametrize("method", [*UNSUPERVISED, "sskdml", "ssdml"])
def test_a_sample_is_announced_and_ignores_row_order(shops, clicks, method, monkeypatch):
    assert "sampled_sites" not in codes(rank_sites(shops, **clicks, method=method).messages)
    monkeypatch.setattr(METHODS[method], "most_rows", 40, raising=False)
    monkeypatch.setattr(smooth_basis, "MOST_GRAPH_ROWS", 40)
    ranking = rank_sites(shops, **clicks, method=method)
    assert "a sample of 40 sites" in ranking.notices[0]
    assert rank_sites(shops[::-1], **clicks, method=method).scores[::-1].equals(ranking.scores)


def test_own_weights_apply_to_ranks_whatever_the_marks_say(shops, clicks):
    ranking = weighted(shops, clicks, {"footfall": -2, "frontage": 1, "rent": 3})
    expected = shops["frontage"].rank() - 2 * shops["footfall"].rank()
    assert np.corrcoef(expected, ranking.values)[0, 1] == pytest.approx(1)
    assert codes(ranking.messages) == ["weight_unused"] and '"rent"' in ranking.notices[0]


def test_equal_weights_and_categories_take_their_signs_from_the_marks(shops, clicks):
    ranking = weighted(shops[["id", "footfall", "vacancy"]], clicks, None)
    expected = shops["footfall"].rank() - shops["vacancy"].rank()
    assert np.corrcoef(expected, ranking.values)[0, 1] == pytest.approx(1)
    shops["format"] = np.repeat(["street", "mall", "station"], 20)
    scores = weighted(shops, clicks, {"format": -1}).scores
    assert scores["S10"] > scores["S30"] > scores["S50"]


@pytest.mark.parametrize(
    ("weights", "code", "naming"),
    [
        ([1, 2], "bad_option", "weights"),
        ({"footfall": "much"}, "bad_weight", "footfall"),
        ({"footfall": np.nan}, "bad_weight", "footfall"),
        ({"footfall": 0, "rent": 1}, "no_weights", "footfall"),
    ],
)
def test_bad_weights_are_named(shops, clicks, weights, code, naming):
    with refused(code, naming):
        weighted(shops, clicks, weights)
