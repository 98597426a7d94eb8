"""Choosing an estimator's settings on rows that it was not fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import check_X_y

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.learners.ordinal.kernel_regression import OrdinalKernelRegressor
from ordmetric_core.learners.ordinal.large_margin import LargeMarginClassifier
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.progress import Monitor

Estimator = TypeVar("Estimator", bound=LargeMarginClassifier | OrdinalKernelRegressor)

# The margin only acts against the fixed prior, so its values lie far apart. Noisy classes want the
# prior to lead and clean ones want a hard push. The most cautious pair is first, to win a tie.
_MARGIN_GRID = [
    {"push_weight": push_weight, "margin": margin}
    for push_weight, margin in ((1.0, 1e-4), (1.0, 0.01), (4.0, 0.1), (16.0, 1.0))
]
_SHRINKAGE_GRID = [{"shrinkage": shrinkage} for shrinkage in (1.0, 0.1, 10.0)]
_HOLD_ONE_IN = 4
# Fewer held-out rows would choose by luck.
_LEAST_HELD = 10


class Trial(NamedTuple):
    """Settings and their validation score: accuracy for a classifier, R² for a regressor."""

    settings: dict[str, Any]
    score: float


@dataclass(frozen=True)
class Tuned(Generic[Estimator]):
    """The fitted winner, and the trials in the grid's order: none, if the rows were too few."""

    best: Estimator
    trials: list[Trial]


def tune(
    estimator: Estimator,
    X: ArrayLike,
    y: ArrayLike,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    monitor: Monitor | None = None,
    grid: Sequence[Mapping[str, Any]] | None = None,
) -> Tuned[Estimator]:
    """Fit a copy of ``estimator`` for each entry of ``grid``, and keep the best.

    Parameters
    ----------
    validation : (X, y) or None
        Rows to score on; the winner is then fitted on X alone. None holds out every fourth row of
        each class, or along the outcome, and fits the winner again on all rows. If that would hold
        out fewer than ten rows, the estimator is fitted with the settings it has.
    monitor : callable or None
        ``monitor(share_done, loss)`` spans all the fits. If it raises, tuning ends.
    grid : list of dict or None
        Settings to try; the earlier wins a tie. None means four pairs of push weight and
        margin, from (1, 0.0001) to (16, 1), or for the regressor a shrinkage of 1, 0.1 and 10.
    """
    if grid is None:
        grid = _MARGIN_GRID if is_classifier(estimator) else _SHRINKAGE_GRID
    if not grid:
        raise ValueError("grid is empty. Give at least one dict of settings, or None.")
    if validation is not None:
        return _search(estimator, (X, y), validation, grid, monitor)
    rows, outcomes = check_X_y(X, y, dtype=np.float64, ensure_all_finite="allow-nan")
    held = _hold_out(rows, outcomes, by_class=is_classifier(estimator))
    if held.sum() < _LEAST_HELD:
        return Tuned(clone(estimator).fit(X, y, monitor), [])
    share = len(grid) / (len(grid) + 1)
    training, validation = (rows[~held], outcomes[~held]), (rows[held], outcomes[held])
    found = _search(estimator, training, validation, grid, _within(monitor, 0, share))
    return Tuned(clone(found.best).fit(X, y, _within(monitor, share, 1)), found.trials)


def _search(
    estimator: Estimator,
    training: tuple[ArrayLike, ArrayLike],
    validation: tuple[ArrayLike, ArrayLike],
    grid: Sequence[Mapping[str, Any]],
    monitor: Monitor | None,
) -> Tuned[Estimator]:
    trials: list[Trial] = []
    for number, settings in enumerate(grid):
        part = _within(monitor, number / len(grid), (number + 1) / len(grid))
        model = clone(estimator).set_params(**settings).fit(*training, part)
        # Rounded, since the last digits depend on the order of the rows and must not break a tie.
        score = round(float(model.score(*validation)), 10)
        if all(score > trial.score for trial in trials):
            best = model
        trials.append(Trial(dict(settings), score))
    return Tuned(best, trials)


def _hold_out(rows: Floats, outcomes: NDArray[Any], by_class: bool) -> Mask:
    """Rows go by outcome and then by content, so their order in the table does not matter."""
    groups = np.unique(outcomes, return_inverse=True)[1]
    contents = distinct_rows(np.column_stack([np.nan_to_num(rows), np.isnan(rows)]))[1]
    order = np.lexsort((contents, groups))
    places = np.arange(len(order))
    if by_class:
        places -= np.searchsorted(groups[order], groups[order])
    held = np.empty(len(order), dtype=np.bool_)
    held[order] = places % _HOLD_ONE_IN == _HOLD_ONE_IN - 1
    return held


def _within(monitor: Monitor | None, start: float, end: float) -> Monitor | None:
    if monitor is None:
        return None
    return lambda done, loss: monitor(min(start + done * (end - start), end), loss)
