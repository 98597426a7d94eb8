"""The additive start's gradients, against finite differences."""

from dataclasses import astuple
from functools import partial

import numpy as np
import pytest

from ordmetric_core.learners.ordinal.additive import additive_prior, line_error, prior_around
from ordmetric_core.learners.ordinal.descent import TrainingSet
from ordmetric_core.learners.ordinal.latent import LatentRows, LatentScales, Parameters


@pytest.mark.parametrize(
    "prior",
    [partial(additive_prior, 2.0), partial(prior_around, np.linspace(0.2, 2, 7))],
    ids=["additive", "around"],
)
def test_gradients_match_finite_differences(prior):
    random = np.random.default_rng(0)
    coded = np.column_stack([random.integers(0, [3, 4], (30, 2)), random.normal(size=30)])
    rows = LatentRows(LatentScales(np.array([3, 4, 0]), np.ones(3)), coded)
    problem, outcomes = TrainingSet(rows, 5.0, True, 3, prior=prior), random.normal(size=30)
    loss = partial(line_error, outcomes - outcomes.mean())
    parts = [random.uniform(0.5, 1, shape) for shape in [(1, 3), 7, (2, 3)]]
    nudges = [1e-7 * random.normal(size=part.shape) for part in parts]
    value, gradient = problem.evaluate(Parameters(*parts), loss)
    rise = problem.evaluate(Parameters(*map(np.add, parts, nudges)), loss)[0] - value
    assert rise == pytest.approx(sum(map(np.vdot, astuple(gradient), nudges)), rel=1e-4)
