"""The paper's solver: the metric, the thresholds and the shapes in turn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression
from scipy.sparse import coo_array

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.ordinal.descent import LEAST_WIDTH, TrainingSet, try_shapes
from ordmetric_core.learners.ordinal.latent import SHAPE_BOUNDS, Parameters
from ordmetric_core.learners.ordinal.triplets import Triplets

PairDifferences = tuple[NDArray[np.integer], NDArray[np.integer]]

_METRIC_STEPS = 30
_LINEARISATIONS = 2
_THRESHOLD_STEPS = 10
# As a share of the length of what is being moved.
_FIRST_STEP = 0.1
_SHAPE_GRIDS = (
    np.geomspace(*SHAPE_BOUNDS[0], 9),
    np.geomspace(*SHAPE_BOUNDS[1], 9),
    np.linspace(*SHAPE_BOUNDS[2], 5),
)
_NEGLIGIBLE = 2.0**-100


def solve_paper(
    problem: TrainingSet,
    triplets: Triplets,
    parameters: Parameters,
    target_rounds: int,
    rounds: int,
) -> Parameters:
    """Alternate with the exact hinge, choosing the targets anew after the first ``target_rounds``.

    The rest ends when no impostor outside the cache violates the margin and the loss has settled,
    or after ``rounds`` rounds.
    """
    stages: list[Callable[[TrainingSet, Triplets, Parameters], Parameters]] = [_improve_metric]
    if len(parameters.widths):
        stages += [_improve_thresholds] * _LINEARISATIONS
        if problem.n_shape_parameters:
            stages.append(_improve_shapes)
    n_stages = (target_rounds + rounds) * len(stages)
    for number in range(target_rounds + rounds):
        before, _ = problem.evaluate(parameters, triplets.loss)
        missed = 0
        for count, improve in enumerate(stages, start=number * len(stages) + 1):
            parameters = improve(problem, triplets, parameters)
            missed += triplets.search(*problem.rows.embed(parameters), retarget=False)
            after, _ = problem.evaluate(parameters, triplets.loss)
            problem.record(count / n_stages, after)
        if number < target_rounds:
            triplets.search(*problem.rows.embed(parameters), retarget=True)
        elif not missed and before - after <= 1e-3 * after:
            break
    return parameters


def metric_objective(
    problem: TrainingSet, triplets: Triplets, parameters: Parameters, metric: Floats
) -> tuple[float, Floats]:
    """The objective at M, and a subgradient G with respect to M."""
    # The gradient by L is 2LG, which hides G where L is singular. Rows εI below L change no
    # distance, and their gradient is 2εG.
    factor = np.vstack([_root(metric), _NEGLIGIBLE * np.eye(len(metric))])
    value, gradient = problem.evaluate(replace(parameters, factor=factor), triplets.loss)
    return value, gradient.factor[len(metric) :] / (2 * _NEGLIGIBLE)


def linearised_objective(
    problem: TrainingSet, triplets: Triplets, anchor: Parameters, widths: Floats
) -> tuple[float, Floats]:
    """Equation 9 with its constant term, plus the prior, and a subgradient by the widths.

    The impostors' distances are replaced by their tangents at ``anchor``. So it equals the
    objective there, and is nowhere below it.
    """
    rows, parameters = problem.rows, replace(anchor, widths=widths)
    present = triplets.targets >= 0
    targets = np.nonzero(present)[0], triplets.targets[present]
    owners = np.repeat(np.arange(len(rows)), np.diff(triplets.offsets))
    impostors = owners, triplets.impostors
    # Distances are quadratic in the widths, so a central difference is the exact linear term.
    here, ahead, behind = (
        _distances(impostors, *rows.embed(replace(anchor, widths=place)))
        for place in (anchor.widths, widths, 2 * anchor.widths - widths)
    )
    reaches = np.full(present.shape, -np.inf)
    reaches[present] = _distances(targets, *rows.embed(parameters)) + triplets.margin
    violated = reaches[owners] > (here + (ahead - behind) / 2)[:, None]
    pushes = triplets.push_weight * violated.sum(axis=1)
    counts = np.column_stack([np.bincount(owners, column, len(rows)) for column in violated.T])
    pulls = 1 + triplets.push_weight * counts[present]

    convex, by_convex = problem.evaluate(parameters, partial(_weighted_sum, targets, pulls))
    concave, by_concave = rows.evaluate(anchor, partial(_weighted_sum, impostors, pushes))
    tangent = concave + by_concave.widths @ (widths - anchor.widths)
    value = convex - tangent + triplets.margin * pushes.sum()
    return float(value), by_convex.widths - by_concave.widths


def project_ordered(thresholds: Floats, gap: float = LEAST_WIDTH) -> Floats:
    """Equation 10: the nearest thresholds that each rise by ``gap`` or more.

    >>> project_ordered(np.array([0.0, 3, 2, 6]), gap=1)
    array([0., 2., 3., 6.])
    """
    ramp = gap * np.arange(len(thresholds))
    return np.asarray(isotonic_regression(thresholds - ramp).x + ramp)


def _improve_metric(problem: TrainingSet, triplets: Triplets, parameters: Parameters) -> Parameters:
    first = parameters.factor.T @ parameters.factor

    def onto_cone(metric: Floats) -> Floats:
        root = _root(metric)
        return root.T @ root

    def onto_multiples(metric: Floats) -> Floats:
        return np.asarray(first * max((metric * first).sum() / (first**2).sum(), _FIRST_STEP))

    objective = partial(metric_objective, problem, triplets, parameters)
    project = onto_cone if problem.learn_metric else onto_multiples
    return replace(parameters, factor=_root(_subgradient(objective, project, first, _METRIC_STEPS)))


def _improve_thresholds(problem: TrainingSet, triplets: Triplets, anchor: Parameters) -> Parameters:
    """One round of the convex-concave procedure."""
    scales = problem.rows.scales
    # Each column has one threshold more than it has levels.
    lower = np.arange(len(scales.owners)) + scales.owners
    first = np.zeros(len(scales.owners) + len(scales.counts))
    first[lower + 1] = scales.sums_before(anchor.widths) + anchor.widths

    def objective(thresholds: Floats) -> tuple[float, Floats]:
        widths = np.diff(thresholds)[lower]
        value, by_widths = linearised_objective(problem, triplets, anchor, widths)
        gradient = np.zeros_like(thresholds)
        gradient[lower + 1] += by_widths
        gradient[lower] -= by_widths
        return value, gradient

    def project(thresholds: Floats) -> Floats:
        columns = np.split(thresholds, lower[scales.starts[1:]])
        return np.concatenate([project_ordered(column) for column in columns])

    length = float(np.linalg.norm(anchor.widths))
    thresholds = _subgradient(objective, project, first, _THRESHOLD_STEPS, length)
    return replace(anchor, widths=np.diff(thresholds)[lower])


def _improve_shapes(problem: TrainingSet, triplets: Triplets, parameters: Parameters) -> Parameters:
    grids = _SHAPE_GRIDS[: problem.n_shape_parameters]
    guesses = [{place: value} for place, grid in enumerate(grids) for value in grid]
    return try_shapes(problem, parameters, triplets.loss, guesses)


def _subgradient(
    objective: Callable[[Floats], tuple[float, Floats]],
    project: Callable[[Floats], Floats],
    place: Floats,
    steps: int,
    length: float | None = None,
) -> Floats:
    """The best place on a walk whose step grows after a gain and halves after a loss."""
    value, gradient = objective(place)
    best, least = place, value
    step = _FIRST_STEP * (length or float(np.linalg.norm(place)))
    for _ in range(steps):
        slope = np.linalg.norm(gradient)
        if not slope or not step:
            break
        place, previous = project(place - step / slope * gradient), value
        value, gradient = objective(place)
        step *= 1.2 if value < previous else 0.5
        if value < least:
            best, least = place, value
    return best


def _root(metric: Floats) -> Floats:
    """The symmetric L whose LᵀL is the positive semidefinite matrix nearest to ``metric``."""
    values, vectors = np.linalg.eigh(metric)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)


def _distances(pairs: PairDifferences, points: Floats, spreads: Floats) -> Floats:
    first, second = pairs
    distances = spreads[first] + spreads[second]
    for axis in points.T:
        distances += (axis[first] - axis[second]) ** 2
    return distances


def _weighted_sum(
    pairs: PairDifferences, weights: Floats, points: Floats, spreads: Floats
) -> tuple[float, Floats, Floats]:
    """The weighted sum of some pairs' expected distances, and its gradients."""
    links = coo_array((weights, pairs), shape=(len(points), len(points)))
    degrees: Floats = links.sum(axis=0) + links.sum(axis=1)
    half_gradient = degrees[:, None] * points - links @ points - links.T @ points
    return float((half_gradient * points).sum() + degrees @ spreads), 2 * half_gradient, degrees
