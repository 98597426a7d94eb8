"""The default solver: rounds of L-BFGS on a smoothed hinge, over a cached list of impostors."""

from dataclasses import replace
from functools import partial
from itertools import pairwise, permutations

import numpy as np

from ordmetric_core.learners.ordinal.descent import TrainingSet, descend, try_shapes
from ordmetric_core.learners.ordinal.latent import SHAPE_BOUNDS, Parameters
from ordmetric_core.learners.ordinal.triplets import Triplets

_STEPS = 12
# The first rounds of the finish are short, since the cache still changes. Later ones polish.
_SHORT_ROUNDS, _LONG_STEPS = 4, 40
# The hinge's rounded part, in margins: wide while the targets move, narrow for the finish.
_ROUGH, _FINE, _FINEST = 0.2, 0.05, 0.02
_SETTLED = 2e-3
# A symmetric shape is often a local minimum, so the finish jumps to these in turn.
_MOST_SKEWED = [dict(enumerate(shape)) for shape in permutations(SHAPE_BOUNDS[0])]


def solve_fast(
    problem: TrainingSet,
    triplets: Triplets,
    parameters: Parameters,
    target_rounds: int,
    rounds: int,
) -> Parameters:
    """Choose the targets anew ``target_rounds`` times, then finish on the last choice.

    The finish ends when no impostor outside the cache violates the margin and the loss has
    settled, or after ``rounds`` rounds.
    """
    progress = pairwise(np.linspace(0, 1, target_rounds + rounds + 1))
    for _ in range(target_rounds):
        loss = partial(triplets.loss, smoothing=_ROUGH)
        parameters, _ = descend(problem, parameters, loss, _STEPS, next(progress))
        triplets.search(*problem.rows.embed(parameters), retarget=True)
    for polish in (False, True):
        loss = partial(triplets.loss, smoothing=_FINEST if polish else _FINE)
        for _ in range(rounds - _SHORT_ROUNDS if polish else min(rounds, _SHORT_ROUNDS)):
            before, _ = problem.evaluate(parameters, loss)
            if polish and problem.n_shape_parameters:
                parameters = try_shapes(problem, parameters, triplets.loss, _MOST_SKEWED)
            steps = _LONG_STEPS if polish else _STEPS
            parameters, after = descend(problem, parameters, loss, steps, next(progress))
            missed = triplets.search(*problem.rows.embed(parameters), retarget=False)
            if not missed and before - after <= _SETTLED * after:
                # After the rounds with moving targets, only shapes have much left to gain.
                if target_rounds and not problem.n_shape_parameters:
                    return parameters
                break
    return parameters


def choose_first_triplets(
    problem: TrainingSet, triplets: Triplets, parameters: Parameters
) -> Parameters:
    """Choose targets under the first metric, and scale it so that they lie about a margin away."""
    points, spreads = problem.rows.embed(parameters)
    # A few rows' nearest neighbours give the scale, and spare a second search over all pairs.
    probes = np.unique(np.linspace(0, len(points) - 1, 32).astype(np.intp))
    nearest = []
    for row in probes:
        distances = ((points - points[row]) ** 2).sum(axis=1)
        apart = distances[distances > 1e-12 * distances.max()]
        nearest.append((apart.min() if len(apart) else 1.0) + 2 * spreads[row])
    scale = np.sqrt(triplets.margin / np.median(nearest))
    triplets.search(points * scale, spreads * scale**2, retarget=True)
    return replace(parameters, factor=parameters.factor * scale)
