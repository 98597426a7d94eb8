"""The estimators as a user meets them, on awkward tables too."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

from ordmetric_core.learners.ordinal import kernel_regression
from ordmetric_core.learners.ordinal.kernel_regression import OrdinalKernelRegressor
from ordmetric_core.learners.ordinal.lmnn import LMNN
from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN

RANDOM = np.random.default_rng(0)
X = np.column_stack([RANDOM.integers(0, 4, (60, 2)), RANDOM.normal(size=60)])
Y = (X[:, 0] >= 2).astype(int)
ESTIMATORS = [OrdinalLMNN(), LMNN(), OrdinalKernelRegressor()]
AWKWARD = {
    "no impostors": (X + 100 * Y[:, None], Y),
    "repeated rows": (np.repeat(X[:12], 5, axis=0), np.repeat(Y[:12], 5)),
    "constant features": (np.column_stack([X, np.full(60, 3), np.full(60, 0.5)]), Y),
    "wild scales": (X * [1e-150, 1e150, 1e9], Y),
    "missing cells": (np.where(np.arange(180).reshape(60, 3) % 30 == 2, np.nan, X), Y),
    "an empty column": (np.column_stack([X, np.full(60, np.nan)]), Y),
    "one feature": (X[:, :1], Y),
}


class Cancelled(Exception):
    pass


@pytest.fixture(
    params=[*ESTIMATORS, OrdinalLMNN("beta", solver="paper", target_rounds=1, max_rounds=2)],
    ids=["ordinal", "plain", "regressor", "paper"],
)
def model(request):
    return clone(request.param)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_follows_scikit_learn(estimator):
    check_estimator(estimator)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_are_learned(model, name):
    rows, y = AWKWARD[name]
    assert_allclose(model.fit(rows, y).predict(rows), y, atol=0.1)
    assert np.isfinite(model.metric_).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [X[:2], np.ones((6, 2)), np.full((6, 2), 0.5)], ids=len)
def test_tables_with_nothing_to_learn_give_finite_answers(model, rows):
    predictions = model.fit(rows, np.arange(len(rows)) % 2).predict(rows + 1)
    assert np.all((predictions >= 0) & (predictions <= 1))
    assert np.isfinite(model.expected_distances(rows)).all()


@pytest.mark.parametrize("solver", ["fast", "paper"])
@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_small_class_gets_the_targets_it_has(solver, size):
    y = np.concatenate([[2] * size, Y[size:]])
    model = OrdinalLMNN(solver=solver, max_rounds=2).fit(X, y)
    for row, targets in enumerate(model.targets_[:size]):
        assert set(targets) - {-1} == set(range(size)) - {row}
    assert np.mean(model.predict(X[size:]) == y[size:]) > 0.9


def test_prediction_is_a_vote_by_expected_distance():
    random = np.random.default_rng(1)
    y = np.array(["a", "b", "c"])[(Y + (random.random(60) < 0.4)) % 3]
    model = OrdinalLMNN("beta").fit(X, y)
    queries = np.column_stack([random.integers(0, 4, (200, 2)), random.normal(size=200)])
    nearest = y[model.expected_distances(queries, X).argsort()[:, :3]].tolist()
    assert model.predict(queries).tolist() == [max(votes, key=votes.count) for votes in nearest]


def test_columns_may_be_ordinal_numeric_or_cut():
    assert [len(edges) for edges in OrdinalLMNN().fit(X, Y).thresholds_] == [5, 5, 0]
    cut = OrdinalLMNN(levels=[6, 0, 0], n_bins=5).fit(X, Y)
    assert [len(edges) for edges in cut.thresholds_] == [7, 5, 6]
    along = np.column_stack([np.zeros((60, 2)), X[:, 2]])
    assert_array_equal(np.unique(cut.transform(along), axis=0, return_counts=True)[1], [12] * 5)


def test_unseen_levels_keep_their_place_in_the_order():
    rows = np.repeat([[1], [2], [4], [5]], 5, axis=0)
    model = OrdinalLMNN().fit(rows, rows[:, 0] > 3)
    levels = np.arange(-1, 8)[:, None]
    assert np.all(np.diff(model.transform(levels)[:, 0]) / model.components_[0, 0] > 0)
    assert model.predict([[-1], [7]]).tolist() == [False, True]


def test_missing_cell_counts_as_the_median(model):
    model.fit(X[:59], Y[:59])
    assert_allclose(model.transform([[np.nan] * 3]), model.transform([np.median(X[:59], axis=0)]))


def test_row_order_changes_nothing(model):
    rows, y = X[:, :2], Y ^ (X[:, 2] > 1)
    order = np.random.default_rng(1).permutation(60)
    shuffled = clone(model).fit(rows[order], y[order])
    assert_array_equal(model.fit(rows, y).metric_, shuffled.metric_)
    assert_array_equal(model.predict(rows), shuffled.predict(rows))


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({}, np.ones(60), "only one class"),
        ({"distribution": "normal"}, Y, "distribution must be one of"),
        ({"solver": "slow"}, Y, "solver must be one of fast, paper"),
        ({"margin": 0}, Y, "margin must be"),
        ({"target_rounds": 1.5}, Y, "target_rounds must be"),
        ({"n_impostors": "all"}, Y, "n_impostors must be"),
        ({"max_rounds": 0}, Y, "max_rounds must be"),
        ({"levels": [2, 4, 0]}, Y, "Column 0 has 2 levels"),
        ({"scales": [1, 0, 1]}, Y, "scales must hold"),
    ],
)
def test_bad_input_is_named(settings, y, message):
    with pytest.raises(ValueError, match=message):
        OrdinalLMNN(**settings).fit(X, y)


def test_progress_rises_to_one_and_cancelling_leaves_no_model(model):
    shares = []
    model.fit(X, Y, lambda done, loss: shares.append(done))
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1

    def cancel(done, loss):
        raise Cancelled

    with pytest.raises(Cancelled):
        model.fit(X[:, :2], Y, cancel)
    with pytest.raises(NotFittedError):
        model.predict(X[:, :2])


def test_two_fits_at_once_match_one_alone_and_restore_blas(model):
    both_running, first_done = Barrier(2, timeout=60), Event()

    def fit(is_first):
        calls = []

        def monitor(done, loss):
            calls.append(done)
            if len(calls) == 1:
                both_running.wait()
            if len(calls) == 2 and not is_first:
                assert first_done.wait(60)

        fitted = clone(model).fit(X, Y, monitor)
        first_done.set()
        return fitted

    model.fit(X, Y)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        for fitted in pool.map(fit, [True, False]):
            assert_array_equal(fitted.metric_, model.metric_)
        assert threadpool_info() == before


def test_regressor_matches_naive_kernel_regression(monkeypatch):
    monkeypatch.setattr(kernel_regression, "_BLOCK_PAIRS", 1)
    y = 1000 + 50 * X[:, 0] ** 2 + 40 * np.cos(np.arange(60))
    model = OrdinalKernelRegressor("beta", shrinkage=0).fit(X, y)
    exponents = -model.expected_distances(X)
    assert_allclose(model.predict(X), softmax(exponents, axis=1) @ y)
    np.fill_diagonal(exponents, -np.inf)
    errors = (softmax(exponents, axis=1) @ y - y) / y.std()
    assert model.objective_ == pytest.approx(errors @ errors)


@pytest.mark.parametrize("most_left_out", [100, 1500])
def test_regressor_finds_the_feature_and_its_big_step(monkeypatch, most_left_out):
    monkeypatch.setattr(kernel_regression, "_MOST_LEFT_OUT", most_left_out)
    random = np.random.default_rng(0)
    rows = random.integers(0, 4, (500, 4))
    y = np.array([0, 3, 3.3, 3.6])[rows[:, 0]] + 0.3 * random.normal(size=500)
    model = OrdinalKernelRegressor().fit(rows[:300], y[:300])
    assert model.score(rows[300:], y[300:]) > 0.9
    assert np.diag(model.metric_).argmax() == 0
    assert np.diff(model.positions_[0]).argmax() == 0


@pytest.mark.parametrize("n_levels", [3, 5, 7])
def test_regressor_recovers_planted_steps_of_rising_and_falling_scales(n_levels):
    def misplaced(seed, **settings):
        random = np.random.default_rng(seed)
        shares = random.dirichlet(np.full(n_levels - 1, 0.7), 8)
        rows = random.integers(n_levels, size=(400, 8))
        worth = np.insert(shares.cumsum(axis=1), 0, 0, axis=1)
        signal = worth[np.arange(8), rows] @ [1, -0.85, 0.7, -0.6, 0.5, 0.4, -0.3, 0.2]
        y = signal + random.normal(0, signal.std() / 2, 400)
        steps = np.diff(OrdinalKernelRegressor(**settings).fit(rows, y).positions_)
        return np.abs(steps / steps.sum(axis=1, keepdims=True) - shares)[:4].sum(axis=1).mean() / 2

    usual = np.mean([misplaced(seed) for seed in range(3)])
    assert usual < 0.2
    assert usual < 0.8 * np.mean([misplaced(seed, start="equal") for seed in range(3)])


def test_positions_are_where_transform_puts_the_levels():
    model = OrdinalKernelRegressor().fit(X + np.array([1, 0, 0]), Y)
    points = model.transform([[level, 0, 0] for level in range(1, 5)])
    moves = np.outer(np.diff(model.positions_[0]), model.components_[:, 0])
    assert_allclose(np.diff(points, axis=0), moves, atol=1e-9)


def test_regressor_names_an_unknown_start():
    with pytest.raises(ValueError, match="start must be one of additive, equal"):
        OrdinalKernelRegressor(start="random").fit(X, Y)


def test_regressor_follows_a_fine_pattern():
    places = np.linspace(0, 1, 400)[:, None]
    y = np.cos(16 * np.pi * places[:, 0])
    model = OrdinalKernelRegressor().fit(places[::2], y[::2])
    assert model.score(places[1::2], y[1::2]) > 0.95


@pytest.mark.filterwarnings("error")
def test_regressor_takes_a_constant_outcome_any_unit_and_far_rows():
    assert_array_equal(OrdinalKernelRegressor().fit(X, np.full(60, 7.1)).predict(X), 7.1)
    model = OrdinalKernelRegressor().fit(X, Y)
    assert_allclose(clone(model).fit(X, 1e200 * Y).predict(X), 1e200 * model.predict(X))
    assert 0 <= model.predict([[1e300, 0, -1e300]])[0] <= 1
