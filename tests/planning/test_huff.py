import pickle

import numpy as np
import pytest
from sklearn.base import clone

from ordmetric_core import HuffModel
from tests.codes import refused


def test_shares_follow_the_formula():
    random = np.random.default_rng(0)
    distances, sizes = random.uniform(1, 9, (6, 4)), random.uniform(100, 900, 4)
    pulls = sizes**0.7 / distances**1.4
    expected = pulls / pulls.sum(axis=1, keepdims=True)
    assert HuffModel(0.7, 1.4).shares(distances, sizes) == pytest.approx(expected)
    assert HuffModel(0.7, 1.4).shares(distances * 1e200, sizes) == pytest.approx(expected)


def test_a_store_at_the_origin_takes_all_and_one_out_of_reach_nothing():
    shares = HuffModel().shares([[0, 0, 1], [np.inf, 2, 2]], [100, 300, 100])
    assert shares == pytest.approx(np.array([[0.25, 0.75, 0], [0, 0.75, 0.25]]))


@pytest.mark.parametrize("planted", [(0.6, 1.3), (1.2, 3.0), (0.0, 0.5)])
def test_planted_exponents_come_back(planted):
    random = np.random.default_rng(1)
    distances, sizes = random.uniform(200, 9000, (80, 9)), random.uniform(100, 3000, 9)
    shares = HuffModel(*planted).shares(distances, sizes)
    for seen, slack in ((shares, 1e-5), (random.multinomial(300, shares), 0.05)):
        model = HuffModel()
        assert model.fit(distances, sizes, seen) is model
        assert (model.size_exponent, model.distance_exponent) == pytest.approx(planted, abs=slack)


DISTANCES, SIZES = [[1.0, 2.0, 4.0], [3.0, 1.0, 2.0]], [400, 900, 1600]
SHARES = HuffModel(0.8, 1.5).shares(DISTANCES, SIZES)


def test_a_clone_has_the_same_exponents_and_can_be_changed_alone():
    model = HuffModel(0.8, 3)
    copy = clone(model)
    assert copy.get_params() == {"size_exponent": 0.8, "distance_exponent": 3}
    assert copy.set_params(distance_exponent=1.5) is copy
    assert copy.shares(DISTANCES, SIZES) == pytest.approx(SHARES)
    assert model.get_params()["distance_exponent"] == model.distance_exponent == 3
    with refused("unknown_option", "decay"):
        model.set_params(decay=1)


def test_the_clone_of_a_fitted_model_is_unfitted_and_fits_alike():
    fitted = pickle.loads(pickle.dumps(HuffModel(0.5, 3).fit(DISTANCES, SIZES, SHARES)))
    assert fitted.distance_exponent == pytest.approx(1.5, abs=1e-5)
    assert fitted.get_params() == {"size_exponent": 0.5, "distance_exponent": 3}
    copy = clone(fitted)
    assert (copy.size_exponent, copy.distance_exponent) == (0.5, 3)
    assert copy.fit(DISTANCES, SIZES, SHARES).distance_exponent == fitted.distance_exponent


def test_an_exponent_that_is_set_after_a_fit_is_used_and_cloned():
    model = HuffModel().fit(DISTANCES, SIZES, SHARES).set_params(size_exponent=0)
    model.distance_exponent = 1
    for each in (model, clone(model)):
        assert each.shares([[1, 3]], [1, 9]) == pytest.approx(np.array([[0.75, 0.25]]))


@pytest.mark.parametrize(
    ("distances", "sizes", "code"),
    [
        ([[1, 2]], [1, 2, 3], "bad_shape"),
        ([[1, -2]], [1, 2], "bad_distance"),
        ([[1, np.nan]], [1, 2], "bad_distance"),
        ([[1, 2]], [1, np.nan], "bad_size"),
        ([[np.inf, 2]], [1, 0], "no_store_in_reach"),
        ([["near", 2]], [1, 2], "not_numeric"),
    ],
)
def test_bad_input_is_named(distances, sizes, code):
    with refused(code):
        HuffModel().shares(distances, sizes)


@pytest.mark.parametrize("seen", [[[0, 0]], [[1, -1]], [[1]]])
def test_shares_that_cannot_be_fitted(seen):
    with refused("bad_shares"):
        HuffModel().fit([[1, 2]], [1, 2], seen)
