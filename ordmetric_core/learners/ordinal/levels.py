"""Which columns are ordinal, and how their cells become positions among levels."""

import numpy as np
from numpy.typing import ArrayLike

from ordmetric_core.arrays import Floats, Rows

# Whole numbers over a wider span are taken as measurements.
MOST_LEVELS = 32
# In spreads. Beyond it, a new row's squared distances would lose all their digits.
_FARTHEST = 1e6


def equal_cuts(values: Floats, n_bins: int) -> Floats:
    """Cuts between distinct values that fill up to ``n_bins`` levels as equally as ties allow.

    >>> equal_cuts(np.array([0.0, 0, 0, 0, 0, 0, 1, 2, 3, 4]), 3)
    array([0.5, 2.5])
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    below = np.cumsum(counts)[:-1]
    cuts: list[int] = []
    for levels_left in range(n_bins, 1, -1):
        first = cuts[-1] + 1 if cuts else 0
        if first >= len(below):
            break
        used = below[first - 1] if cuts else 0
        wanted = used + (counts.sum() - used) / levels_left
        cuts.append(first + int(np.abs(below[first:] - wanted).argmin()))
    places = np.array(cuts, dtype=np.intp)
    return distinct[places] / 2 + distinct[places + 1] / 2


class LevelCoder:
    """Learns each column's kind and scale from training rows.

    Attributes
    ----------
    n_levels : ndarray of shape (n_features,)
        Each column's number of levels; 0 for a numeric one.
    lowest : ndarray of shape (n_features,)
        What is subtracted from each column: its first level's number, or a numeric one's median.
    weights : ndarray of shape (n_features,)
        The diagonal of the factor L that learning starts from.
    """

    def __init__(
        self, X: Floats, levels: str | ArrayLike, scales: ArrayLike | None, n_bins: int | None
    ) -> None:
        known = [column[~np.isnan(column)] for column in X.T]
        known = [column if len(column) else np.zeros(1) for column in known]
        self.n_levels, self.lowest = _count_levels(known, levels)
        self._cuts: dict[int, Floats] = {}
        for index in np.flatnonzero(self.n_levels == 0).tolist():
            if n_bins is None:
                self.lowest[index] = np.median(known[index])
            else:
                self._cuts[index] = equal_cuts(known[index], n_bins)
                self.n_levels[index] = len(self._cuts[index]) + 1
        known = [self._positions(index, column) for index, column in enumerate(known)]
        self._fill = np.array([np.quantile(column, 0.5, method="lower") for column in known])
        if scales is None:
            self.weights = self._usual_weights(known)
        else:
            self.weights = 1 / _checked("scales", scales, len(known), least=np.finfo(float).tiny)
            for index in self._cuts:
                self.weights[index] = 1 / _spread(known[index])

    def code(self, X: Floats) -> Floats:
        """Level positions from 0, and centred numbers. A missing cell takes its column's median."""
        coded = np.column_stack([self._positions(*column) for column in enumerate(X.T)])
        reach = _FARTHEST / self.weights
        return np.where(np.isnan(X), self._fill, np.clip(coded, -reach, reach))

    def _positions(self, index: int, cells: Floats) -> Floats:
        if index in self._cuts:
            return np.searchsorted(self._cuts[index], cells).astype(np.float64)
        return cells - self.lowest[index]

    def _usual_weights(self, columns: list[Floats]) -> Floats:
        """1 for levels, as in the paper. Numbers get the spread of a typical ordinal column."""
        spreads = np.array([_spread(column) for column in columns])
        ordinal = self.n_levels > 0
        return np.where(ordinal, 1.0, (spreads[ordinal].mean() if ordinal.any() else 1) / spreads)


def _spread(column: Floats) -> float:
    span = float(np.ptp(column))
    if span == 0:
        return 1.0
    # A rare indicator's small deviation would blow it up.
    if np.all((column == column.min()) | (column == column.max())):
        return span / 2
    return span * float(np.std(column / span))


def _count_levels(columns: list[Floats], levels: str | ArrayLike) -> tuple[Rows, Floats]:
    whole = np.array([np.all(column == np.round(column)) for column in columns])
    low = np.array([column.min() for column in columns])
    high = np.array([column.max() for column in columns])
    if isinstance(levels, str):
        if levels != "auto":
            raise ValueError(f'levels must be "auto" or one count a column; got {levels!r}.')
        ordinal = whole & (high - low < MOST_LEVELS)
        return np.where(ordinal, high - low + 1, 0).astype(np.intp), np.where(ordinal, low, 0.0)
    counts = _checked("levels", levels, len(columns), least=0).astype(np.intp)
    wrong = np.flatnonzero((counts > 0) & (~whole | (low < 0) | (high >= counts)))
    if len(wrong):
        raise ValueError(
            f"Column {wrong[0]} has {counts[wrong[0]]} levels, so it must hold whole numbers from "
            f"0 to {counts[wrong[0]] - 1}. Give it 0 levels if it is numeric."
        )
    return counts, np.zeros(len(columns))


def _checked(name: str, values: ArrayLike, count: int, least: float) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    if array.shape != (count,) or not np.all(np.isfinite(array) & (array >= least)):
        kind = "positive number" if least else "count of 0 or more"
        raise ValueError(
            f"{name} must hold one {kind} for each of {count} columns; got {values!r}."
        )
    return array
