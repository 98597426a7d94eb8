"""The default solver: rounds of L-BFGS on a smoothed hinge, over a cached list of impostors."""

from dataclasses import replace
from functools import partial

import numpy as np

from ordmetric_core.learners.ordinal.descent import Problem, descend
from ordmetric_core.learners.ordinal.latent import Parameters
from ordmetric_core.learners.ordinal.triplets import Triplets

_STEPS = 12
# The hinge's rounded part, in margins: wide while the targets move, narrow for the finish.
_ROUGH, _FINE = 0.2, 0.05


def solve_fast(
    problem: Problem, triplets: Triplets, parameters: Parameters, target_rounds: int, rounds: int
) -> Parameters:
    """Choose the targets anew ``target_rounds`` times, then finish on the last choice.

    The finish ends when no impostor outside the cache violates the margin and the loss has
    settled, or after ``rounds`` rounds.
    """
    rows = problem.rows
    marks = np.linspace(0, 1, target_rounds + rounds + 1)
    for number in range(target_rounds):
        loss = partial(triplets.loss, smoothing=_ROUGH)
        parameters, _ = descend(
            problem, parameters, loss, _STEPS, (marks[number], marks[number + 1])
        )
        triplets.search(*rows.embed(parameters), retarget=True)
    loss = partial(triplets.loss, smoothing=_FINE)
    for number in range(target_rounds, target_rounds + rounds):
        before, _ = problem.evaluate(parameters, loss)
        parameters, after = descend(
            problem, parameters, loss, _STEPS, (marks[number], marks[number + 1])
        )
        missed = triplets.search(*rows.embed(parameters), retarget=False)
        if not missed and before - after <= 2e-3 * after:
            break
    return parameters


def choose_first_triplets(
    problem: Problem, triplets: Triplets, parameters: Parameters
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
