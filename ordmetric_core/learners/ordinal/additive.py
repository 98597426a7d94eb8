"""First widths for kernel regression, from one direction and a straight line along it.

A kernel's leave-one-out error has many local minima, and a full metric has entries enough to fit
the noise before any threshold moves. A sum of monotone effects has neither fault.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.ordinal.descent import TrainingSet, descend
from ordmetric_core.learners.ordinal.latent import Parameters, prior

_STEPS = 100
# Widths that were fitted are held this much more firmly than equal ones, which are only a guess.
_HOLD = 3.0


def fit_widths(problem: TrainingSet, first: Parameters, outcomes: Floats) -> Parameters:
    """``first``, with the widths and shapes that best add up to the standardised outcomes."""
    means = problem.rows.moments(first)[0]
    means = means - means.mean(axis=0)
    ridge = float(means.var(axis=0).sum()) or 1.0
    solution = np.linalg.solve(means.T @ means + ridge * np.eye(means.shape[1]), means.T)
    slopes = solution @ outcomes
    leverages = np.einsum("ij,ji->i", means, solution) + 1 / len(means)
    # The priors count in units of the noise, which is the line's leave-one-out error.
    noise = min(float(np.mean(((outcomes - means @ slopes) / (1 - leverages)) ** 2)), 1.0)
    additive = TrainingSet(
        problem.rows,
        problem.shrinkage * noise,
        learn_metric=True,
        n_shape_parameters=problem.n_shape_parameters,
        prior=partial(additive_prior, ridge),
    )
    start = replace(first, factor=slopes[None])
    fitted, _ = descend(additive, start, partial(line_error, outcomes), _STEPS)
    return replace(fitted, factor=first.factor)


def line_error(outcomes: Floats, points: Floats, spreads: Floats) -> tuple[float, Floats, Floats]:
    """The squared errors of reading centred outcomes off points on one axis, and the gradients."""
    errors = points - points.mean() - outcomes[:, None]
    return float((errors**2).sum()), 2 * errors, np.zeros_like(spreads)


def additive_prior(ridge: float, parameters: Parameters) -> tuple[float, Parameters]:
    """A ridge on the slopes and a gamma prior on the widths, which lets a step all but vanish."""
    factor, widths = parameters.factor, parameters.widths
    value = ridge * (factor**2).sum() + (widths - 1 - np.log(widths)).sum()
    gradient = Parameters(2 * ridge * factor, 1 - 1 / widths, np.zeros_like(parameters.shapes))
    return float(value), gradient


def prior_around(widths: Floats, parameters: Parameters) -> tuple[float, Parameters]:
    """The usual prior, centred on ``widths`` in place of equal spacing."""
    value, gradient = prior(replace(parameters, widths=np.ones_like(widths)))
    logarithms = np.log(parameters.widths / widths)
    by_widths = 2 * _HOLD * logarithms / parameters.widths
    return value + _HOLD * float(logarithms @ logarithms), replace(gradient, widths=by_widths)
