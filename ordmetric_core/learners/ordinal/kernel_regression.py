"""Kernel regression on expected distances, trained on leave-one-out squared error."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.ordinal.additive import fit_widths, prior_around
from ordmetric_core.learners.ordinal.descent import TrainingSet, descend
from ordmetric_core.learners.ordinal.latent import Loss, Parameters
from ordmetric_core.learners.ordinal.latent_metric import LatentMetric, single_blas_thread
from ordmetric_core.learners.parameters import check_choice, check_count
from ordmetric_core.progress import Monitor

# Weights are held for this many pairs at a time, which fits a processor's cache.
_BLOCK_PAIRS = 100_000
# Beyond this many rows, an even sample along the outcome is left out in turn. All rows still vote.
_MOST_LEFT_OUT = 1500
# First guesses at the mean squared distance from the centre, in squared bandwidths.
_FIRST_SIZES = (0.25, 2.0, 16.0, 128.0, 1024.0)
# Smaller weights change no sum, and slow the arithmetic down as they near underflow.
_LEAST_EXPONENT = -60.0
_TOLERANCE = 1e-4


@dataclass(repr=False, eq=False)
class OrdinalKernelRegressor(RegressorMixin, LatentMetric):
    """Predict an outcome as the training outcomes' mean, weighted by exp(-expected distance).

    The metric, whose scale is the bandwidth, the thresholds and the shapes minimise the sum of
    squared leave-one-out errors of the standardised outcome, plus the prior.

    Parameters
    ----------
    distribution, levels, scales, n_bins, learn_metric
        As in :class:`OrdinalLMNN`.
    shrinkage : float, default=1.0
        The strength of the prior. 0 leaves the leave-one-out error alone.
    max_steps : int, default=60
        The most steps of L-BFGS from one start.
    start : {"additive", "equal"}, default="additive"
        The spacing that training starts from and the prior pulls towards: that of a monotone
        additive fit to the outcome, or the paper's equal one.

    Attributes
    ----------
    thresholds_, positions_, metric_, components_, shapes_, loss_curve_
        As in :class:`OrdinalLMNN`.
    objective_ : float
        The sum of squared errors at the end, plus the prior.

    References
    ----------
    Y. Shi, W. Li and F. Sha (2016). Metric learning for ordinal data. AAAI-16.

    Examples
    --------
    >>> X = [[size, colour] for size in range(4) for colour in range(4)] * 3
    >>> y = [[10, 50, 55, 60][size] for size, _ in X]
    >>> OrdinalKernelRegressor().fit(X, y).predict([[0, 2], [2, 2]]).round()
    array([10., 55.])
    """

    distribution: str = "skewed"
    _: KW_ONLY
    levels: str | ArrayLike = "auto"
    scales: ArrayLike | None = None
    n_bins: int | None = None
    shrinkage: float = 1.0
    learn_metric: bool = True
    max_steps: int = 60
    start: str = "additive"

    def fit(self, X: ArrayLike, y: ArrayLike, monitor: Monitor | None = None) -> Self:
        """Learn from X of shape (n_samples, n_features), with two rows or more, and the outcomes y.

        ``monitor(share_done, loss)`` is called after each step. If it raises, the fit ends.
        """
        check_count("max_steps", self.max_steps)
        check_choice("start", self.start, ("additive", "equal"))
        rows, outcomes = self._validate(X, y, y_numeric=True, ensure_min_samples=2)
        outcomes = outcomes.astype(np.float64)
        problem, parameters, order = self._set_up(rows, outcomes, monitor)
        outcomes = outcomes[order]
        left_out = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_LEFT_OUT))
        standardised = _standardised(outcomes)
        loss = partial(left_out_error, standardised, left_out.round().astype(np.intp))
        with single_blas_thread():
            if np.ptp(outcomes):
                if self.start == "additive" and len(parameters.widths):
                    parameters = fit_widths(problem, parameters, standardised)
                    problem.prior = partial(prior_around, parameters.widths)
                parameters = _train(problem, parameters, loss, self.max_steps)
            self.objective_ = problem.evaluate(parameters, loss)[0]
        self._outcomes = outcomes
        self._points, self._spreads = problem.rows.embed(parameters)
        self._keep(problem, parameters)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The weighted mean of the training outcomes, in their own units."""
        queries = self.transform(X)
        blocks = _exponents(queries, self._points, self._spreads)
        lowest = self._outcomes[0]
        rises = self._outcomes - lowest
        return lowest + np.concatenate([_softmax(exponents) @ rises for _, exponents in blocks])


def left_out_error(
    outcomes: Floats, left_out: Rows, points: Floats, spreads: Floats
) -> tuple[float, Floats, Floats]:
    """The squared errors of predicting each of some rows from all others, and the gradients."""
    value, by_points, by_spreads = 0.0, np.zeros_like(points), np.zeros_like(spreads)
    for block, exponents in _exponents(points[left_out], points, spreads):
        rows = left_out[block]
        exponents[np.arange(len(rows)), rows] = -np.inf
        weights = _softmax(exponents)
        predictions = weights @ outcomes
        errors = predictions - outcomes[rows]
        value += float(errors @ errors)
        by_exponents = weights * (outcomes - predictions[:, None])
        by_exponents *= 2 * errors[:, None]
        by_points[rows] += 2 * (by_exponents @ points)
        by_points += 2 * (by_exponents.T @ points[rows])
        by_spreads -= by_exponents.sum(axis=0)
    return value, by_points + 2 * by_spreads[:, None] * points, by_spreads


def _exponents(queries: Floats, points: Floats, spreads: Floats) -> Iterator[tuple[slice, Floats]]:
    """Negative expected distances in blocks of queries, without the terms that a query shares."""
    centre = points.mean(axis=0)
    queries, points = 2 * (queries - centre), points - centre
    lengths = (points**2).sum(axis=1) + spreads
    size = max(_BLOCK_PAIRS // len(points), 8)
    for first in range(0, len(queries), size):
        block = slice(first, first + size)
        yield block, queries[block] @ points.T - lengths


def _softmax(exponents: Floats) -> Floats:
    """Turn exponents into weights, in place."""
    exponents -= exponents.max(axis=1, keepdims=True)
    weights = np.exp(np.maximum(exponents, _LEAST_EXPONENT, out=exponents), out=exponents)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _standardised(outcomes: Floats) -> Floats:
    span = np.ptp(outcomes)
    if not span:
        return np.zeros_like(outcomes)
    # Through the span first, so that no square overflows or vanishes.
    shares = (outcomes - outcomes.min()) / span
    return np.asarray((shares - shares.mean()) / shares.std())


def _train(problem: TrainingSet, first: Parameters, loss: Loss, steps: int) -> Parameters:
    """Descend from a wide kernel, whose error has the fewest local minima.

    A wide kernel is blind to fine patterns. If a narrower one does better untrained, start again
    from there.
    """
    points, spreads = problem.rows.embed(first)
    size = points.var(axis=0).sum() + spreads.mean() or 1.0
    scales = np.array(_FIRST_SIZES) / size
    starts = [replace(first, factor=first.factor * np.sqrt(scale)) for scale in scales]
    parameters, least = descend(problem, starts[0], loss, steps, (0.0, 0.8), _TOLERANCE)
    errors = [problem.evaluate(start, loss)[0] for start in starts]
    if min(errors) < least:
        start = starts[np.argmin(errors)]
        parameters, _ = descend(problem, start, loss, steps, (0.8, 1.0), _TOLERANCE)
    return parameters
