"""Many sites with a known result, pooled into few, so that all have a say and scoring is quick."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances

from ordmetric_core.arrays import Floats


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
    seed_groups = seeds[1] * by_class
    sums = np.zeros((len(centres), centres.shape[1] + 3))
    for X, y in batches:
        points, groups = estimator.transform(X), y * by_class
        cells = np.column_stack([points, estimator.spread(X), y, np.ones(len(y))])
        for group in np.unique(groups):
            members, own = groups == group, np.flatnonzero(seed_groups == group)
            nearest = own[pairwise_distances_argmin(points[members], centres[own])]
            np.add.at(sums, nearest, cells[members])
    sums = sums[sums[:, -1] > 0]
    means = sums / sums[:, -1:]
    return Pools(means[:, :-3], means[:, -3], means[:, -2], sums[:, -1])
