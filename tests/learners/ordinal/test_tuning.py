import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from ordmetric_core.learners.ordinal.kernel_regression import OrdinalKernelRegressor
from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
from ordmetric_core.learners.ordinal.tuning import tune

X = np.random.default_rng(0).integers(0, 4, (100, 3))
Y = (X[:, 0] + X[:, 1] + np.cos(np.arange(100)) > 3).astype(int)
both = pytest.mark.parametrize("estimator", [OrdinalLMNN(), OrdinalKernelRegressor()], ids=repr)


def test_best_score_wins_and_the_earlier_wins_a_tie():
    grid = [{"n_neighbors": 60, "n_targets": 3}, {"n_targets": 3}, {"n_targets": None}]
    tuned = tune(OrdinalLMNN(), X[:60], Y[:60], (X[60:], Y[60:]), grid=grid)
    assert [trial.settings for trial in tuned.trials] == grid
    poor, first, second = (trial.score for trial in tuned.trials)
    assert poor < first == second == tuned.best.score(X[60:], Y[60:])
    assert (tuned.best.n_neighbors, tuned.best.n_targets, len(tuned.best.targets_)) == (3, 3, 60)


@both
def test_winner_is_fitted_on_all_rows_whatever_their_order(estimator):
    table = pd.DataFrame(X, columns=["a", "b", "c"]).mask(np.eye(100, 3) > 0)
    tuned = tune(estimator, table, Y)
    assert tuned.trials == tune(estimator, table[::-1], Y[::-1]).trials
    winner = max(tuned.trials, key=lambda trial: trial.score).settings
    alone = clone(estimator).set_params(**winner).fit(table, Y)
    assert_array_equal(tuned.best.predict(table), alone.predict(table))
    assert_array_equal(tuned.best.metric_, alone.metric_)


def test_a_class_of_one_is_never_held_out():
    y = np.where(np.arange(100) == 0, "rare", "common")
    assert len(tune(OrdinalLMNN(), X, y, grid=[{}]).trials) == 1


def test_few_rows_keep_the_given_settings():
    tuned = tune(OrdinalLMNN(margin=0.5), X[:8], np.arange(8) % 2)
    assert (tuned.trials, tuned.best.margin, len(tuned.best.targets_)) == ([], 0.5, 8)


@both
def test_progress_spans_all_fits_and_can_cancel(estimator):
    shares = []
    tune(estimator, X, Y, monitor=lambda done, loss: shares.append(done))
    assert np.diff(shares).min() > -1e-12 and shares[0] < 0.1 and shares[-1] == 1

    def cancel(done, loss):
        if done > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        tune(estimator, X, Y, monitor=cancel)


def test_empty_grid_is_refused():
    with pytest.raises(ValueError, match="grid is empty"):
        tune(OrdinalLMNN(), X, Y, grid=[])
