"""Where demand lives, and how far it is from any outlet. Only pairs within reach are kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import arc, chord, in_space
from ordmetric_core.geo.network import Network, Reach

MOST_PAIRS = 30_000_000
# Nobody is nearer to a store than about this share of the reach, so no pull is infinite.
_DOORSTEP = 0.03
_OUTLETS_AT_ONCE = 250


@dataclass(frozen=True, eq=False)
class Demand:
    """Points with their amounts, neighbours in a row. ``name`` says what is counted."""

    name: str
    positions: Floats
    amounts: Floats

    @classmethod
    def of(cls, name: str, positions: Floats, amounts: Floats, cell: float = 0.0) -> Self:
        """With a ``cell`` in metres, the points in each cell are merged at their centre."""
        is_kept = (amounts > 0) & np.isfinite(amounts) & np.isfinite(positions).all(axis=1)
        if not is_kept.any():
            fact = f'The demand, "{name}", has no amount above 0.'
            raise InputError(fact, "Choose another column or layer.", code="no_demand")
        positions, amounts = positions[is_kept], amounts[is_kept]
        if cell:
            positions, cells = merged(positions, amounts, cell)
            amounts = np.bincount(cells, amounts).astype(np.float64)
        order = KDTree(in_space(positions)).indices
        return cls(name, positions[order], amounts[order])


def merged(positions: Floats, weights: Floats, cell: float) -> tuple[Floats, Rows]:
    """The centre of weight in each cell of so many metres, and each position's cell."""
    corners = np.floor(in_space(positions) / cell)
    cells = np.unique(corners, axis=0, return_inverse=True)[1].ravel()
    # From one point of the cell, so that the date line splits none.
    anchors = np.empty((cells.max() + 1, 2))
    anchors[cells] = positions
    steps = (positions - anchors[cells] + 180) % 360 - 180
    sums = np.column_stack([np.bincount(cells, weights * step) for step in steps.T])
    return anchors + sums / np.bincount(cells, weights)[:, None], cells


@dataclass(frozen=True, eq=False)
class TripCosts:
    """Lengths are metres in a straight line, or minutes along the ``network``."""

    demand: Demand
    reach: float
    network: Network | None = None

    def distances(self, outlets: Floats, limit: float | None = None) -> sparse.csc_array:
        """(points, outlets) for the pairs within the limit, by default the reach."""
        limit, size = limit or self.reach, len(self.demand.amounts)
        parts, pairs = [sparse.csc_array((size, 0), dtype=np.float32)], 0
        for start in range(0, len(outlets), _OUTLETS_AT_ONCE):
            part = outlets[start : start + _OUTLETS_AT_ONCE]
            columns, points, lengths = self._pairs(part, limit)
            pairs += len(lengths)
            # Judged early, by the first twentieth.
            done = max((start + len(part)) / len(outlets), 0.05)
            if pairs > MOST_PAIRS * min(3 * done, 1):
                fact = f"Sites and demand make more than {MOST_PAIRS:,} pairs within reach."
                hint = "Shorten the reach, or add a condition that leaves fewer candidates."
                raise InputError(fact, hint, code="over_limit")
            cells = np.maximum(lengths, 1e-6).astype(np.float32)
            places = points.astype(np.int32), columns.astype(np.int32)
            parts.append(sparse.csc_array((cells, places), shape=(size, len(part))))
        return sparse.csc_array(sparse.hstack(parts, format="csc"))

    def pulls(self, distances: sparse.csc_array, decay: float) -> sparse.csc_array:
        """Those of typical stores. At the edge of the reach, the pull is 1."""
        return with_cells(distances, self.softened(distances.data) ** np.float32(-decay))

    def softened(self, lengths: np.ndarray) -> np.ndarray:
        """As shares of the reach."""
        return np.asarray(np.hypot(lengths / np.float32(self.reach), np.float32(_DOORSTEP)))

    def _pairs(self, outlets: Floats, limit: float) -> tuple[Rows, Rows, Floats]:
        placed = np.flatnonzero(np.isfinite(outlets).all(axis=1))
        if not len(placed):
            return placed, placed, np.empty(0)
        if self.network:
            columns, points, minutes = self._homes.pairs(
                self.network.locate(outlets[placed]), limit
            )
            return placed[columns], points, minutes
        near = KDTree(in_space(outlets[placed])).sparse_distance_matrix(
            self._tree, chord(limit), output_type="ndarray"
        )
        return placed[near["i"]], near["j"], arc(near["v"])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(in_space(self.demand.positions))

    @cached_property
    def _homes(self) -> Reach:
        assert self.network
        return Reach(self.network, self.network.locate(self.demand.positions), back=True)


def with_cells(pattern: sparse.csc_array, cells: np.ndarray) -> sparse.csc_array:
    """Other numbers for the same pairs."""
    return sparse.csc_array((cells, pattern.indices, pattern.indptr), shape=pattern.shape)


def by_column(pattern: sparse.csc_array, values: Floats) -> np.ndarray:
    """Each pair's column's value."""
    return np.repeat(values.astype(pattern.dtype), np.diff(pattern.indptr))


def usual_reach(stores: Floats) -> float:
    """In metres: four times the usual gap between stores, from 1 to 50 km."""
    places = np.unique(in_space(stores[np.isfinite(stores).all(axis=1)]), axis=0)
    if len(places) < 3:
        return 5000.0
    gaps = np.asarray(KDTree(places).query(places, [2])[0])
    return float(f"{np.clip(4 * np.median(gaps), 1000, 50_000):.1e}")
