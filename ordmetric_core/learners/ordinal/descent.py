"""L-BFGS on the factor L, the logarithms of the widths, and the shapes, all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.learners.ordinal.latent import (
    SHAPE_BOUNDS,
    LatentRows,
    Loss,
    Parameters,
    Prior,
    prior,
)
from ordmetric_core.progress import Monitor

# The least gap between thresholds, in the first intervals' widths; its inverse is the greatest.
LEAST_WIDTH = 1e-3
_MOST_BOUNDED = 2000
# The loss is far flatter in the shapes, so they are packed as log(1 + shape) over this.
_SHAPE_SCALE = 4.0


@dataclass
class TrainingSet:
    """The rows, what is to be learned from them, and the record of the loss so far."""

    rows: LatentRows
    shrinkage: float
    learn_metric: bool
    n_shape_parameters: int
    monitor: Monitor | None = None
    loss_curve: list[float] = field(default_factory=list)
    prior: Prior = prior

    def evaluate(self, parameters: Parameters, loss: Loss) -> tuple[float, Parameters]:
        """The loss plus the prior, and the gradient of that sum."""
        value, gradient = self.rows.evaluate(parameters, loss)
        if not self.shrinkage:
            return value, gradient
        penalty, pull = self.prior(parameters)
        return value + self.shrinkage * penalty, Parameters(
            gradient.factor + self.shrinkage * pull.factor,
            gradient.widths + self.shrinkage * pull.widths,
            gradient.shapes,
        )

    def record(self, done: float, value: float) -> None:
        self.loss_curve.append(value)
        if self.monitor:
            self.monitor(done, value)


def descend(
    problem: TrainingSet,
    start: Parameters,
    loss: Loss,
    steps: int,
    progress: tuple[float, float] = (0.0, 1.0),
    tolerance: float = 1e-6,
) -> tuple[Parameters, float]:
    """Take up to ``steps`` steps, reporting progress within the given range."""
    packing = _Packing(problem, start)
    recorded = len(problem.loss_curve)
    unit = 0.0

    def objective(vector: Floats) -> tuple[float, Floats]:
        nonlocal unit
        parameters = packing.unpack(vector)
        value, gradient = problem.evaluate(parameters, loss)
        # L-BFGS-B's first step is the gradient itself, so the loss is scaled to keep that short.
        unit = unit or max(10 * abs(value), 1e-12)
        slope = np.where(packing.outside(vector), 0, packing.pack_gradient(parameters, gradient))
        return value / unit, slope / unit

    def after_step(intermediate_result: OptimizeResult) -> None:
        share = (len(problem.loss_curve) - recorded + 1) / steps
        done = progress[0] + share * (progress[1] - progress[0])
        problem.record(done, intermediate_result.fun * unit)

    result = minimize(
        objective,
        packing.start,
        jac=True,
        method="L-BFGS-B",
        bounds=packing.bounds,
        callback=after_step,
        options={"maxiter": steps, "ftol": tolerance / 10, "gtol": 1e-9},
    )
    return packing.unpack(result.x), float(result.fun * unit)


def try_shapes(
    problem: TrainingSet, parameters: Parameters, loss: Loss, guesses: Sequence[dict[int, float]]
) -> Parameters:
    """Keep each guess that lowers the loss, column by column. A guess sets parts of a shape."""
    least, _ = problem.evaluate(parameters, loss)
    for column, guess in product(range(len(parameters.shapes)), guesses):
        trial = replace(parameters, shapes=parameters.shapes.copy())
        trial.shapes[column, list(guess)] = list(guess.values())
        value, _ = problem.evaluate(trial, loss)
        if value < least:
            parameters, least = trial, value
    return parameters


class _Packing:
    """Parameters as one vector whose entries are all of about the same size."""

    def __init__(self, problem: TrainingSet, start: Parameters) -> None:
        self._first = start
        self._learn_metric = problem.learn_metric
        self._free = problem.n_shape_parameters
        self._size = float(np.sqrt((start.factor**2).sum() / len(start.factor))) or 1.0
        # A fixed metric still needs its scale, which stands for the scale of all thresholds.
        factor = start.factor.ravel() / self._size if self._learn_metric else np.ones(1)
        shapes = np.log1p(start.shapes[:, : self._free]) / _SHAPE_SCALE
        self.start = np.concatenate([factor, np.log(start.widths), shapes.ravel()])
        self._splits = np.cumsum([len(factor), len(start.widths)])
        limits = np.tile([-np.inf, np.inf], (len(self.start), 1))
        limits[self._splits[0] : self._splits[1]] = np.log([LEAST_WIDTH, 1 / LEAST_WIDTH])
        shape_limits = np.log1p(SHAPE_BOUNDS)[: self._free] / _SHAPE_SCALE
        limits[self._splits[1] :] = np.tile(shape_limits, (len(shapes), 1))
        self._low, self._high = limits.T
        # SciPy goes through bounds in Python, which for a large metric outlasts the solving.
        # There, clipping has to do.
        self.bounds = (
            Bounds(*limits.T) if len(start.widths) and len(limits) <= _MOST_BOUNDED else None
        )

    def outside(self, vector: Floats) -> Mask:
        return np.asarray((vector < self._low) | (vector > self._high))

    def unpack(self, vector: Floats) -> Parameters:
        first, (widths_start, shapes_start) = self._first, self._splits
        vector = np.clip(vector, self._low, self._high)
        if self._learn_metric:
            factor = vector[:widths_start].reshape(first.factor.shape) * self._size
        else:
            factor = vector[0] * first.factor
        shapes = first.shapes.copy()
        free = np.expm1(_SHAPE_SCALE * vector[shapes_start:])
        shapes[:, : self._free] = free.reshape(len(shapes), self._free)
        return Parameters(factor, np.exp(vector[widths_start:shapes_start]), shapes)

    def pack_gradient(self, parameters: Parameters, gradient: Parameters) -> Floats:
        if self._learn_metric:
            factor = gradient.factor.ravel() * self._size
        else:
            factor = np.array([(gradient.factor * self._first.factor).sum()])
        widths = gradient.widths * parameters.widths
        shapes = gradient.shapes * (1 + parameters.shapes) * _SHAPE_SCALE
        return np.concatenate([factor, widths, shapes[:, : self._free].ravel()])
