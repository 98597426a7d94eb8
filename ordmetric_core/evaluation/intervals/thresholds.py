"""An ordinal model's thresholds and metric, on scales that do not depend on units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.learners.ordinal.latent import moments
from ordmetric_core.learners.ordinal.latent_metric import LatentMetric
from ordmetric_core.progress import Progress, as_monitor
from ordmetric_core.ranking.methods import interval_method
from ordmetric_core.ranking.methods.base import InputColumn, Results
from ordmetric_core.ranking.ranking import Ranker, Ranking

# Where ordinal LMNN is trained only to show its thresholds, it takes this share of its sample.
_SAMPLE_FOR_THRESHOLDS = 0.15


@dataclass(frozen=True)
class Scale:
    """One ordinal feature's levels, on a latent scale from 0 to 1.

    ``thresholds`` has one entry more than there are levels. ``shape`` is the (α, β, θ) of the
    density inside each interval, and ``counts`` the training rows at each level.
    """

    levels: tuple[str, ...]
    thresholds: Floats
    shape: Floats
    counts: Rows

    @property
    def means(self) -> Floats:
        """Each level's latent mean. The distance between two levels is that between these."""
        offset = moments(self.shape[None])[0]
        return np.asarray(self.thresholds[:-1] + offset * np.diff(self.thresholds))

    @property
    def steps(self) -> Floats:
        return np.diff(self.means)


@dataclass(frozen=True)
class Intervals:
    """What one fit learned.

    ``scales`` holds each ordinal feature's levels. ``metric`` is M for standardised inputs, with a
    trace of 1; ``inputs`` names its rows. A category is one feature but several inputs.
    """

    scales: dict[str, Scale]
    inputs: tuple[str, ...]
    metric: Floats


def learn_thresholds(
    ranking: Ranking, options: Mapping[str, Mapping[str, Any]], progress: Progress
) -> Intervals:
    """The ranking's own, or else those that ordinal LMNN learns from the same examples.

    ``options`` are each method's.
    """
    fit = ranking.model.ordinal_fit
    if fit is None:
        key, known = interval_method().key, ranking.examples
        ranker, monitor = Ranker(ranking.prepared, key, options.get(key)), as_monitor(progress)
        if isinstance(known, Results):
            rows = known.target.sample(known.rows, _SAMPLE_FOR_THRESHOLDS)
            fit = ranker.fit_results(replace(known, rows=rows), monitor).ordinal_fit
        else:
            fit = ranker.fit(known, monitor).ordinal_fit
    if fit is None:
        fact = "Ordinal LMNN needs both good and bad examples."
        raise InputError(fact, "Mark some of each.", code="too_few_marks")
    return read_intervals(fit.estimator, fit.X, fit.columns)


def read_intervals(estimator: LatentMetric, X: Floats, columns: Sequence[InputColumn]) -> Intervals:
    """Describe a fitted estimator. X has no gaps, and its levels are numbered from 0."""
    latent, scales = X.copy(), {}
    for index, column in enumerate(columns):
        if column.levels:
            edges, shape = estimator.thresholds_[index], estimator.shapes_[index]
            levels = X[:, index].astype(np.intp)
            latent[:, index] = estimator.positions_[index][levels]
            counts = np.bincount(levels, minlength=len(column.levels))
            unit_edges = (edges - edges[0]) / (edges[-1] - edges[0])
            scales[column.feature] = Scale(column.levels, unit_edges, shape, counts)

    # Less the first row, a constant column is exactly 0 and not rounding noise.
    covariance = np.atleast_2d(np.cov(latent - latent[0], rowvar=False))
    deviations = np.sqrt(np.diag(covariance))
    metric = estimator.metric_ * np.outer(deviations, deviations)
    names = tuple(column.name for column in columns)
    metric /= np.trace(metric) or 1.0
    return Intervals(scales, names, metric)
