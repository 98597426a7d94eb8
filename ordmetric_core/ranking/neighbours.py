"""Exact nearest neighbours, whose answer for one point does not depend on the others asked.

On encoded sites, SciPy's KD-tree and scikit-learn's search take several times as long (see
``python -m benchmarks.library_calls``), and neither gives ties to the earlier row. This search
skips the leaves of a KD-tree on the principal axes, filters the rest in single precision, and
measures only what is left exactly.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.rows import distinct_rows

Singles = NDArray[np.float32]

_LEAF_ROWS, _TILE_ROWS, _CHUNK_ROWS = 1024, 256, 16_384
_TREE_AXES, _AXES_SAMPLE = 8, 5000
# Squared distances that agree to this share of the points' variance are ties.
_TIE = 2.0**-32


@dataclass(frozen=True, eq=False)
class _Leaf:
    """``factors`` turns a point with a 1 appended into squared distances, less its own square."""

    rows: Rows
    factors: Singles
    low: Singles
    high: Singles

    def gaps(self, on_axes: Singles) -> Singles:
        """The squared distance to the leaf's box, for points given as columns."""
        beyond = on_axes - np.clip(on_axes, self.low[:, None], self.high[:, None])
        return np.asarray(np.einsum("ij,ij->j", beyond, beyond))


class Neighbours:
    """Finds the ``count`` nearest of some known points. Of equally near ones, the earlier wins."""

    def __init__(self, points: Floats, count: int) -> None:
        self._points, self._count = np.ascontiguousarray(points), min(count, len(points))
        self._centre = points.mean(axis=0)
        sample = points[:: len(points) // _AXES_SAMPLE + 1] - self._centre
        self._axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :_TREE_AXES]
        self._unit = _TIE * (float((sample**2).sum()) / len(sample) or 1.0)
        # Further copies of a point can never be among the nearest.
        copy_of = pd.Series(distinct_rows(points)[1])
        rows = np.flatnonzero(copy_of.groupby(copy_of).cumcount() < count)
        on_axes = points @ self._axes - self._centre @ self._axes
        # A point's own leaf must be able to give all its neighbours.
        parts = _split(rows, on_axes, max(_LEAF_ROWS, 2 * count))
        self._leaves = [self._leaf(part, on_axes[part]) for part in parts]
        self._largest = max(float(leaf.factors[-1].max()) for leaf in self._leaves)

    def nearest(self, points: Floats) -> tuple[Rows, Floats]:
        """For each point, the nearest known rows and their distances, nearest first."""
        parts = np.split(points, range(_CHUNK_ROWS, len(points), _CHUNK_ROWS))
        rows, steps = map(np.concatenate, zip(*map(self._search, parts), strict=True))
        return rows, np.sqrt(steps * self._unit)

    def _leaf(self, rows: Rows, on_axes: Floats) -> _Leaf:
        centred = self._points[rows] - self._centre
        factors = np.vstack([-2 * centred.T, (centred**2).sum(axis=1)]).astype(np.float32, "C")
        return _Leaf(rows, factors, *np.array([on_axes.min(0), on_axes.max(0)], np.float32))

    def _search(self, points: Floats) -> tuple[Rows, Floats]:
        points = np.ascontiguousarray(points)
        centred = points - self._centre
        squares = (centred**2).sum(axis=1)
        singles = np.column_stack([centred, np.ones(len(points))]).astype(np.float32, "C")
        on_axes = (centred @ self._axes).T.astype(np.float32, "C")
        # The most by which single precision can misjudge a squared distance.
        slack = 2.0**-22 * (singles.shape[1] + _TREE_AXES) * (squares + self._largest)
        slack += 2 * self._unit
        rows = np.zeros((len(points), self._count), dtype=np.intp)
        steps = np.full(rows.shape, np.inf)

        def visit(leaf: _Leaf, asked: Rows) -> None:
            if len(asked):
                reach = steps[asked, -1] * self._unit - squares[asked]
                near, found = _filter(leaf, singles[asked], reach, slack[asked], self._count)
                for start in range(0, len(near), _CHUNK_ROWS):
                    owners, known = (a[start : start + _CHUNK_ROWS] for a in (asked[near], found))
                    exact = ((points[owners] - self._points[known]) ** 2).sum(axis=1)
                    _keep_nearest(rows, steps, owners, known, np.rint(exact / self._unit))

        # A point's own leaf comes first, as what it finds there rules out most others.
        own_leaf, least = np.zeros(len(points), np.intp), np.full(len(points), np.inf, np.float32)
        for number, leaf in enumerate(self._leaves):
            gaps = leaf.gaps(on_axes)
            own_leaf[gaps < least] = number
            np.minimum(least, gaps, out=least)
        for number, leaf in enumerate(self._leaves):
            visit(leaf, np.flatnonzero(own_leaf == number))
        for number, leaf in enumerate(self._leaves):
            in_reach = leaf.gaps(on_axes) <= steps[:, -1] * self._unit + slack
            visit(leaf, np.flatnonzero(in_reach & (own_leaf != number)))
        return rows, steps


def _split(rows: Rows, on_axes: Floats, most: int) -> list[Rows]:
    if len(rows) <= most:
        return [rows]
    own = on_axes[rows]
    halves = np.array_split(rows[np.argsort(own[:, own.var(axis=0).argmax()])], 2)
    return [leaf for half in halves for leaf in _split(half, on_axes, most)]


def _filter(leaf: _Leaf, points: Singles, reach: Floats, slack: Floats, count: int) -> list[Rows]:
    """The pairs of a point's place and a known row that may belong among its nearest."""
    pairs = []
    for start in range(0, len(points), _TILE_ROWS):
        tile = slice(start, start + _TILE_ROWS)
        rough, limit = points[tile] @ leaf.factors, reach[tile] + slack[tile]
        if np.isinf(limit).any():
            last = np.partition(rough, count - 1, axis=1)[:, count - 1]
            limit = np.minimum(limit, last + 2 * slack[tile])
        hit = np.flatnonzero(rough.min(axis=1) <= limit)
        within = np.flatnonzero(rough[hit] <= limit[hit, None].astype(np.float32))
        places, columns = np.divmod(within, len(leaf.rows))
        pairs.append((start + hit[places], leaf.rows[columns]))
    return [np.concatenate(side) for side in zip(*pairs, strict=True)]


def _keep_nearest(rows: Rows, steps: Floats, owners: Rows, found: Rows, measured: Floats) -> None:
    """Merge newly measured pairs into each owner's nearest so far, in place."""
    touched, count = np.unique(owners), rows.shape[1]
    owners = np.concatenate([touched.repeat(count), owners])
    found = np.concatenate([rows[touched].ravel(), found])
    measured = np.concatenate([steps[touched].ravel(), measured])
    order = np.lexsort((found, measured, owners))
    best = order[np.searchsorted(owners[order], touched)[:, None] + np.arange(count)]
    rows[touched], steps[touched] = found[best], measured[best]
