"""Expected distances against sampling, and every gradient against finite differences."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import LinearConstraint, minimize

from ordmetric_core.learners.ordinal.descent import TrainingSet, _Packing
from ordmetric_core.learners.ordinal.kernel_regression import left_out_error
from ordmetric_core.learners.ordinal.latent import (
    DISTRIBUTIONS,
    LatentRows,
    LatentScales,
    Parameters,
    density,
    moments,
    prior,
)
from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
from ordmetric_core.learners.ordinal.paper_solver import (
    linearised_objective,
    metric_objective,
    project_ordered,
)
from ordmetric_core.learners.ordinal.triplets import Triplets

RANDOM = np.random.default_rng(0)
CODED = np.column_stack([RANDOM.integers(0, 4, 30), RANDOM.normal(size=30), np.arange(30) % 3])
ROWS = LatentRows(LatentScales(np.array([4, 0, 3]), np.array([0.7, 1.3, 2.0])), CODED)
PLACE = Parameters(
    RANDOM.normal(size=(3, 3)), RANDOM.uniform(0.5, 2, 7), np.array([[2, 5, 0.7], [3, 0.8, 0.4]])
)
PROBLEM = TrainingSet(ROWS, shrinkage=3.0, learn_metric=True, n_shape_parameters=3)


def differences(function, place, step=1e-6):
    nudges = step * np.eye(place.size).reshape(-1, *place.shape)
    rises = [function(place + nudge) - function(place - nudge) for nudge in nudges]
    return np.reshape(rises, place.shape) / (2 * step)


@pytest.fixture
def triplets():
    found = Triplets(np.repeat([0, 1, 2], [14, 14, 2]), 3, push_weight=0.7, margin=1.5)
    found.search(*ROWS.embed(PLACE), retarget=True, slack=1e9)
    return found


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_expected_distance_matches_sampling(distribution):
    X = CODED + np.array([1, 0, 0])
    model = OrdinalLMNN(distribution).fit(X, CODED[:, 0] + CODED[:, 1] + CODED[:, 2] > 2.5)
    random, count = np.random.default_rng(1), 200_000

    def draw(row):
        latent = np.tile(row, (count, 1))
        for column, first_level in ((0, 1), (2, 0)):
            alpha, beta, share = model.shapes_[column]
            from_beta = random.random(count) < share
            place = np.where(from_beta, random.beta(alpha, beta, count), random.random(count))
            low, high = model.thresholds_[column][int(row[column]) - first_level :][:2]
            latent[:, column] = low + place * (high - low)
        return latent

    for first, second in [(0, 0), (0, 1), (2, 7)]:
        gaps = draw(X[first]) - draw(X[second])
        sampled = (gaps @ model.metric_ * gaps).sum(axis=1).mean()
        assert model.expected_distances(X)[first, second] == pytest.approx(sampled, rel=0.015)
    assert np.allclose(model.shapes_[[0, 2]], 1) == (distribution == "uniform")


def test_moments_match_the_density():
    shape, places = np.array([2.0, 5.0, 0.7]), (np.arange(10_000) + 0.5) / 10_000
    weights = density(shape, places) / len(places)
    mean = weights @ places
    assert_allclose(weights.sum(), 1, rtol=1e-5)
    assert_allclose(np.ravel(moments(shape[None])), [mean, weights @ (places - mean) ** 2], 1e-5)


@pytest.mark.parametrize("name", ["factor", "widths", "shapes"])
@pytest.mark.parametrize("kind", ["smooth hinge", "exact hinge", "regression", "prior"])
def test_gradients(triplets, kind, name):
    regression = partial(left_out_error, np.sin(np.arange(30.0)), np.arange(0, 30, 2))
    evaluate = {
        "smooth hinge": partial(PROBLEM.evaluate, loss=partial(triplets.loss, smoothing=0.2)),
        "exact hinge": partial(PROBLEM.evaluate, loss=triplets.loss),
        "regression": partial(PROBLEM.evaluate, loss=regression),
        "prior": prior,
    }[kind]
    expected = differences(lambda x: evaluate(replace(PLACE, **{name: x}))[0], getattr(PLACE, name))
    assert_allclose(getattr(evaluate(PLACE)[1], name), expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("learn_metric", [True, False])
@pytest.mark.parametrize("n_free", [0, 2, 3])
def test_packed_gradient(triplets, learn_metric, n_free):
    problem = replace(PROBLEM, learn_metric=learn_metric, n_shape_parameters=n_free)
    packing, loss = _Packing(problem, PLACE), partial(triplets.loss, smoothing=0.2)
    for name, values in vars(packing.unpack(packing.start)).items():
        assert_allclose(values, getattr(PLACE, name))
    expected = differences(lambda x: problem.evaluate(packing.unpack(x), loss)[0], packing.start)
    found = packing.pack_gradient(PLACE, problem.evaluate(PLACE, loss)[1])
    assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


def test_subgradient_by_the_metric(triplets):
    objective = partial(metric_objective, PROBLEM, triplets, PLACE)
    metric = PLACE.factor.T @ PLACE.factor
    value, gradient = objective(metric)
    assert value == pytest.approx(PROBLEM.evaluate(PLACE, triplets.loss)[0])
    assert_allclose(gradient, differences(lambda x: objective((x + x.T) / 2)[0], metric), 1e-5)


def test_linearisation_touches_the_objective_from_above(triplets):
    bound = partial(linearised_objective, PROBLEM, triplets, PLACE)
    assert bound(PLACE.widths)[0] == pytest.approx(PROBLEM.evaluate(PLACE, triplets.loss)[0])
    for widths in np.random.default_rng(2).uniform(0.1, 3, (10, 7)):
        value, gradient = bound(widths)
        assert value > PROBLEM.evaluate(replace(PLACE, widths=widths), triplets.loss)[0]
        assert_allclose(gradient, differences(lambda x: bound(x)[0], widths), rtol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_ordered_projection_matches_a_quadratic_program(seed):
    wanted = np.random.default_rng(seed).normal(size=7) + 0.3 * np.arange(7)
    program = minimize(
        lambda x: ((x - wanted) ** 2).sum(),
        np.arange(7.0),
        constraints=LinearConstraint(np.diff(np.eye(7), axis=0), lb=0.2),
        tol=1e-12,
    )
    assert_allclose(project_ordered(wanted, gap=0.2), program.x, atol=1e-5)
