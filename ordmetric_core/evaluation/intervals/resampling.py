"""How much the learned intervals depend on which rows happened to be there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_regressor

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.evaluation.intervals.thresholds import Intervals, Scale, read_intervals
from ordmetric_core.learners.ordinal.latent_metric import LatentMetric
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.methods.base import InputColumn

_REFITS = 40
# The share of the refits that a band holds.
_COVERAGE = 0.9
_OUTCOME_STRATA = 4


@dataclass(frozen=True)
class Refits:
    """What was learned from each random half of the rows."""

    fits: tuple[Intervals, ...]

    def scales(self, feature: str) -> list[Scale]:
        return [fit.scales[feature] for fit in self.fits]

    def weights(self, feature: str) -> list[float]:
        return [fit.weights[feature] for fit in self.fits]


def band(fitted: ArrayLike, refitted: ArrayLike) -> Floats:
    """The low and the high end of most refits, one a row, widened to hold the full fit's value.

    Halves have sparser neighbourhoods, so they can all lie to one side of the full fit.
    """
    tail = (1 - _COVERAGE) / 2
    low, high = np.quantile(np.asarray(refitted, dtype=np.float64), [tail, 1 - tail], axis=0)
    return np.array([np.minimum(low, fitted), np.maximum(high, fitted)])


def refit_on_halves(
    estimator: LatentMetric,
    X: Floats,
    y: NDArray[Any],
    columns: Sequence[InputColumn],
    progress: Progress = no_progress,
    count: int = _REFITS,
) -> Refits:
    """Fit the estimator again on seeded random halves of each class.

    A bootstrap would repeat rows, which then become their own nearest neighbours. Halves repeat
    none, and scatter around the full fit about as much as that does around the truth.
    ``progress(share_done)`` is called after each step of each fit; if it raises, the work ends.
    """
    fits: list[Intervals] = []
    for rows in random_halves(X, y, is_regressor(estimator), count):
        # Half the rows make half the loss, so the prior is halved to pull as hard as before.
        refit = clone(estimator).set_params(shrinkage=estimator.shrinkage * len(rows) / len(X))
        refit.fit(X[rows], y[rows], monitor=lambda done, _: progress((len(fits) + done) / count))
        fits.append(read_intervals(refit, X, columns))
    return Refits(tuple(fits))


def random_halves(X: Floats, y: NDArray[Any], is_outcome: bool, count: int) -> Iterator[Rows]:
    """Half of each class, or of each quarter of an outcome, whatever the order of the rows."""
    values = np.unique(y, return_inverse=True)[1]
    order = np.lexsort((*X.T, values))
    if is_outcome:
        strata = np.array_split(order, _OUTCOME_STRATA)
    else:
        strata = np.split(order, np.flatnonzero(np.diff(values[order])) + 1)
    random = np.random.default_rng(0)
    for _ in range(count):
        yield np.concatenate([random.permutation(rows)[: (len(rows) + 1) // 2] for rows in strata])
