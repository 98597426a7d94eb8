"""Each row's target neighbours and near impostors, in memory linear in the rows."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from joblib import cpu_count

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.ordinal.compiled import Indices, scan_rows, triplet_loss

T = TypeVar("T")
R = TypeVar("R")

_THREADS = cpu_count()
_POOL = ThreadPoolExecutor(_THREADS, thread_name_prefix="lmnn")
# Handing less work than this to a thread costs more than it saves.
_LEAST_WORK = 400_000
# Distances are held for this many pairs at a time, which fits a processor's cache.
_BLOCK_PAIRS = 400_000
# Every row keeps its nearest impostors, however far, or the metric would shrink unopposed.
_LEAST_IMPOSTORS = 6
_MOST_IMPOSTORS = 1000
_SINGLE_PRECISION_ROWS = 500


def _map_parts(work: Callable[[T], R], parts: Iterable[T], parallel: bool) -> list[R]:
    return list(_POOL.map(work, parts) if parallel else map(work, parts))


class Triplets:
    """The triplets of the paper's equation 7 that can matter, for rows sorted by class.

    A row with more than ``n_impostors`` impostors keeps about the nearest.

    Attributes
    ----------
    targets : ndarray of shape (n_rows, n_targets)
        Each row's target neighbours, padded with -1 where its class is small.
    offsets, impostors : ndarray
        Row ``i``'s impostors are ``impostors[offsets[i]:offsets[i + 1]]``.
    """

    def __init__(
        self,
        labels: Rows,
        n_targets: int,
        push_weight: float,
        margin: float,
        n_impostors: int | None = None,
    ) -> None:
        self._room = min(n_impostors or _MOST_IMPOSTORS, len(labels))
        self.push_weight, self.margin = float(push_weight), float(margin)
        ranges = [np.searchsorted(labels, labels, side) for side in ("left", "right")]
        self._class_ranges = np.column_stack(ranges).astype(np.int32)
        self.targets = np.full((len(labels), n_targets), -1, dtype=np.int32)
        self.offsets = np.zeros(len(labels) + 1, dtype=np.int64)
        self.impostors = np.empty(0, dtype=np.int32)

    def search(self, points: Floats, spreads: Floats, retarget: bool, slack: float = 0.5) -> int:
        """List the impostors within ``slack`` margins of mattering, over all pairs of rows.

        With ``retarget``, choose the targets first. Without, keep the listed impostors too, and
        return how many that violate the margin were not listed.
        """
        n_rows = len(points)
        dtype: type[np.floating] = np.float32 if n_rows > _SINGLE_PRECISION_ROWS else np.float64
        centred = points - points.mean(axis=0)
        # A row's own length and spread add the same to all its distances, so they are left out.
        lengths = (centred**2).sum(axis=1) + spreads
        # Ties go by row, rather than by a processor's rounding.
        lengths += np.linspace(0, 1e-10 * lengths.mean(), n_rows)
        queries = np.column_stack([-2 * centred, np.ones(n_rows)]).astype(dtype)
        stored = np.ascontiguousarray(np.column_stack([centred, lengths]).T, dtype=dtype)
        counts = np.zeros(n_rows, dtype=np.int64)
        block = max(_BLOCK_PAIRS // n_rows, 16)

        def scan(first: int) -> tuple[int, Indices]:
            lines = queries[first : first + block] @ stored
            found = np.empty((len(lines), self._room), dtype=np.int32)
            missed = scan_rows(
                *(lines, first, self._class_ranges, retarget, self.targets),
                *(self.offsets, self.impostors, self.margin, slack * self.margin),
                *(_LEAST_IMPOSTORS, found, counts),
            )
            sizes = counts[first : first + block, None]
            widest = sizes.max()
            return missed, found[:, :widest][np.arange(widest) < sizes]

        results = _map_parts(scan, range(0, n_rows, block), parallel=n_rows > block)
        self.offsets = np.concatenate([[0], np.cumsum(counts)])
        self.impostors = np.concatenate([found for _, found in results])
        return sum(missed for missed, _ in results)

    def loss(
        self, points: Floats, spreads: Floats, smoothing: float = 0.0
    ) -> tuple[float, Floats, Floats]:
        """The objective over the listed triplets, and its gradients. Smoothing is in margins."""
        pairs_before = self.offsets + self.targets.shape[1] * np.arange(len(self.offsets))
        n_parts = int(np.clip(pairs_before[-1] * (points.shape[1] + 8) // _LEAST_WORK, 1, _THREADS))
        ends = np.searchsorted(pairs_before, np.linspace(0, pairs_before[-1], n_parts + 1))

        def part(index: int) -> tuple[float, Floats, Floats]:
            by_points, by_spreads = np.zeros_like(points), np.zeros_like(spreads)
            value = triplet_loss(
                *(points, spreads, self.targets, self.offsets, self.impostors),
                *(self.push_weight, self.margin, smoothing * self.margin),
                *(ends[index], ends[index + 1], by_points, by_spreads),
            )
            return value, by_points, by_spreads

        (value, by_points, by_spreads), *others = _map_parts(part, range(n_parts), n_parts > 1)
        for more_value, more_points, more_spreads in others:
            value += more_value
            by_points += more_points
            by_spreads += more_spreads
        return value, by_points, by_spreads
