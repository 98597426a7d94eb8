import numpy as np
import pytest
from numpy.testing import assert_allclose

from ordmetric_core.learners.linear_posterior import LinearPosterior


def problem(count):
    random = np.random.default_rng(count)
    rows, targets = random.normal(size=(count, 6)), random.normal(size=count)
    return random.uniform(0.1, 2, 6), rows, targets, random.uniform(0.2, 1, count)


@pytest.mark.parametrize("count", [0, 3, 20])
def test_mean_covariance_and_draws_agree_with_the_textbook_inverse(count):
    variances, rows, targets, noise = problem(count)
    posterior = LinearPosterior(variances, rows, targets, noise)
    covariance = np.linalg.inv(np.diag(1 / variances) + rows.T / noise @ rows)
    assert_allclose(posterior.covariance, covariance, atol=1e-10)
    assert_allclose(posterior.mean, covariance @ rows.T @ (targets / noise), atol=1e-10)
    draws = posterior.draw_errors(np.eye(6), 40_000)
    assert_allclose(draws.mean(axis=1), 0, atol=0.03)
    assert_allclose(np.cov(draws), covariance, atol=0.05)


def test_the_most_telling_rows_are_those_that_refitting_finds():
    posterior = LinearPosterior(*problem(3))
    pool = np.random.default_rng(0).normal(size=(30, 6))
    chosen = posterior.most_telling(pool, pool.T @ pool, 0.5, 4)
    for place, row in enumerate(chosen):
        after = [posterior.observe(pool[[n]], np.zeros(1), np.array([0.5])) for n in range(30)]
        variances_left = np.array([np.trace(pool @ one.covariance @ pool.T) for one in after])
        variances_left[chosen[:place]] = np.inf
        assert row == variances_left.argmin()
        posterior = after[row]


@pytest.mark.parametrize("count", [5, 40])
def test_left_out_predictions_and_variances_are_those_of_refits(count):
    variances, rows, targets, noise = problem(count)
    posterior = LinearPosterior(variances, rows, targets, noise)
    means, deviations = posterior.left_out()
    for row in range(count):
        rest = LinearPosterior(variances, *(np.delete(a, row, 0) for a in (rows, targets, noise)))
        spread = rows[row] @ rest.covariance @ rows[row]
        assert rest.variances_of(rows[[row]]) == pytest.approx([spread])
        assert means[row] == pytest.approx(rows[row] @ rest.mean)
        assert deviations[row] ** 2 == pytest.approx(spread + noise[row])


def test_a_moved_posterior_meets_a_firm_observation():
    variances, rows, targets, noise = problem(5)
    moved = LinearPosterior(variances, rows, targets, noise).centred_at(np.ones(len(variances)))
    probe = np.eye(len(variances))[:1]
    assert moved.observe(probe, np.array([7.0]), np.array([1e-9])).mean[0] == pytest.approx(7)
