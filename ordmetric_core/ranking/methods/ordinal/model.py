"""Scores from a fitted ordinal learner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.base import is_regressor
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods.base import Model, OrdinalFit
from ordmetric_core.ranking.methods.ordinal.inputs import OrdinalCoder


@dataclass(frozen=True, eq=False)
class Pools:
    """For each pool: its mean place under the metric, mean spread, mean result and size."""

    points: Floats
    spreads: Floats
    y: Floats
    counts: Floats

    def distances(self, estimator: Any, X: Floats) -> Floats:
        """The expected squared distance from each row to each pool."""
        between = euclidean_distances(estimator.transform(X), self.points, squared=True)
        return np.asarray(between + estimator.spread(X)[:, None] + self.spreads)


def pool_sites(
    estimator: Any,
    seeds: tuple[Floats, Floats],
    batches: Iterable[tuple[Floats, Floats]],
    by_class: bool,
) -> Pools:
    """Pool each row of the batches of (X, y) with the nearest seed, of its own class if asked."""
    centres = estimator.transform(seeds[0])
    seed_groups = seeds[1] if by_class else np.zeros(len(centres))
    sums = np.zeros((len(centres), centres.shape[1] + 3))
    for X, y in batches:
        points, groups = estimator.transform(X), y if by_class else np.zeros(len(y))
        cells = np.column_stack([points, estimator.spread(X), y, np.ones(len(y))])
        for group in np.unique(groups):
            members, own = groups == group, np.flatnonzero(seed_groups == group)
            nearest = own[pairwise_distances_argmin(points[members], centres[own])]
            np.add.at(sums, nearest, cells[members])
    sums = sums[sums[:, -1] > 0]
    means = sums / sums[:, -1:]
    return Pools(means[:, :-3], means[:, -3], means[:, -2], sums[:, -1])


_CELLS_AT_ONCE = 2**21


class OrdinalModel(Model):
    """A fitted estimator, with scores scaled so that its best rows average +1 and its worst -1.

    A higher ``y`` is better. With ``pools``, those stand in for X and y in the scores.
    """

    def __init__(
        self,
        coder: OrdinalCoder,
        estimator: Any,
        X: Floats,
        y: Floats,
        notices: Sequence[Message] = (),
        pools: Pools | None = None,
    ) -> None:
        self._coder, self._pools = coder, pools
        self.estimator, self.X, self.y = estimator, X, y
        self.ordinal_fit = OrdinalFit(estimator, X, y, coder.inputs)
        self.is_regression = bool(is_regressor(estimator))
        self.notices = tuple(notices)
        raw = np.concatenate([self._raw(X[rows]) for rows in self._batches(len(X))])
        low, high = np.quantile(y, [0.1, 0.9]) if self.is_regression else (y.min(), y.max())
        if low == high:
            low, high = y.min(), y.max()
        best, worst = raw[y >= high].mean(), raw[y <= low].mean()
        self._middle = (best + worst) / 2
        self._factor = 2 / (best - worst) if best - worst > 1e-9 * np.abs(raw).max() + 1e-12 else 0

    def score(self, features: Features) -> Floats:
        batches = self._batches(len(features))
        raw = np.concatenate([self._raw(self._coder.code(features.take(rows))) for rows in batches])
        return np.asarray((raw - self._middle) * self._factor)

    def project(self, features: Features) -> Floats:
        return np.asarray(self.estimator.transform(self._coder.code(features)))

    def spreads(self, features: Features) -> Floats:
        return np.asarray(self.estimator.spread(self._coder.code(features)))

    def _batches(self, count: int) -> list[slice]:
        return list(gen_batches(count, max(_CELLS_AT_ONCE // max(self.X.shape), 1)))

    def _raw(self, X: Floats) -> Floats:
        """Scores before scaling. For an outcome, that is its prediction."""
        if self._pools is None:
            return np.asarray(self.estimator.predict(X))
        closeness = np.log(self._pools.counts) - self._pools.distances(self.estimator, X)
        return np.asarray(softmax(closeness, axis=1) @ self._pools.y)

    def _soft_distances(self, X: Floats, classes: Sequence[float], softness: float) -> Floats:
        """Each row's expected distance to each class: between the least and the mean one."""
        if (pools := self._pools) is None:
            y, counts = self.y, np.ones(len(self.y))
            closeness = self.estimator.expected_distances(X, self.X) / -softness
        else:
            y, counts = pools.y, pools.counts
            closeness = np.log(counts) - pools.distances(self.estimator, X) / softness
        members = [y == label for label in classes]
        means = [
            logsumexp(closeness[:, own], axis=1) - np.log(counts[own].sum()) for own in members
        ]
        return np.asarray(-softness * np.column_stack(means))


class MarksModel(OrdinalModel):
    """The soft expected distance to the bad marks, minus that to the good ones."""

    # In mean distances between two marks. A few marks are best pooled.
    softness = 1.0

    @cached_property
    def _usual(self) -> float:
        """The marks' mean squared distance, without a table of all pairs."""
        spread = self.estimator.transform(self.X).var(axis=0).sum()
        return float(2 * (spread + self.estimator.spread(self.X).mean())) or 1.0

    def _raw(self, X: Floats) -> Floats:
        bad, good = self._soft_distances(X, (-1, 1), self.softness * self._usual).T
        return np.asarray(bad - good)


class KindsModel(MarksModel):
    """One metric, so one set of intervals, for several kinds of good: its classes from 1 up."""

    def __init__(self, kinds: Rows, coder: OrdinalCoder, estimator: Any, X: Floats, y: Floats):
        self._kinds = kinds
        super().__init__(coder, estimator, X, y)

    def nearest_kind(self, features: Features) -> Rows:
        return np.asarray(self._kinds[self._leads(self._coder.code(features)).argmax(axis=1)])

    def _raw(self, X: Floats) -> Floats:
        return np.asarray(self._leads(X).max(axis=1))

    def _leads(self, X: Floats) -> Floats:
        """How much nearer each kind is than the nearest of the bad marks and the other kinds."""
        classes = [-1, *range(1, len(self._kinds) + 1)]
        distances = self._soft_distances(X, classes, self.softness * self._usual)
        rivals = [np.delete(distances, own, axis=1).min(axis=1) for own in range(1, len(classes))]
        return np.asarray(np.column_stack(rivals) - distances[:, 1:])


class ClassesModel(OrdinalModel):
    """The classes' mean position, weighted by the inverse square of their soft expected distance.

    Weights that fell off exponentially would leave the sites deep inside a class tied.
    """

    # In margins. A class may have any shape, so only its nearest members count.
    softness = 0.1

    def _raw(self, X: Floats) -> Floats:
        classes = np.unique(self.y)
        distances = self._soft_distances(X, classes.tolist(), self.softness * self.estimator.margin)
        weights = np.maximum(distances, 1e-12) ** -2.0
        return np.asarray(weights @ classes / weights.sum(axis=1))
