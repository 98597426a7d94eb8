"""Rows that sum up other rows, known by their numbers. A word such as "total" is only a hint."""

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.reading import words
from ordmetric_core.reading.numbers import likely_mark, numbers_of

# In a longer table, only rows with gaps or a telling word are checked.
_SHORT, _MOST_CHECKED = 300, 2_000
# Up to this length the last rows are checked too, though that means reading each number twice.
_LONG = 50_000
_MOST_COLUMNS = 30
_ROWS_AT_AN_END = 6
# How unlikely by chance a match must be, in powers of ten.
_EVIDENCE, _EVIDENCE_WITH_HINT, _LEAST_IN_A_COLUMN = 7.0, 3.0, 1.0


def find_totals(body: pd.DataFrame, is_filled: Mask, is_open: Mask) -> Mask:
    """Which of the rows that are still open are totals, subtotals or means."""
    rows, found = np.flatnonzero(is_open), np.zeros(len(body), dtype=bool)
    if len(rows) < 2:
        return found
    filled = is_filled if len(rows) == len(body) else is_filled[rows]
    is_usual = filled.mean(axis=0) >= min(0.8, 1 - 1.5 / len(rows))
    gaps = (~filled[:, is_usual]).sum(axis=1)
    is_last = np.arange(len(rows)) >= len(rows) - _ROWS_AT_AN_END
    is_short = len(rows) <= _SHORT
    suspects = np.flatnonzero(is_short | is_last | (gaps >= max(2, is_usual.sum() / 5)))
    suspects = suspects[-_MOST_CHECKED:]
    labels = _labels(body, rows[suspects], filled[suspects])
    is_named, is_hinted = np.zeros((2, len(rows)), dtype=bool)
    is_named[suspects] = [words.starts_with(label, "cells", "total") for label in labels]
    is_hinted[suspects] = [words.mentions(label, "cells", "total") for label in labels]

    # "Total" is also a chain of filling stations, whose rows have no gaps and do not add up.
    is_total = is_named & (gaps > 0)
    suspects = suspects[(len(rows) <= _LONG) | is_hinted[suspects] | (gaps[suspects] > 0)]
    if len(suspects):
        values = _numbers(body, rows)
        hints = is_hinted.astype(int) + (gaps > 0)
        hints[[0, -1]] += 1
        is_total[-1] |= is_named[-1] and _Block.of(values[:-1][~is_total[:-1]]).fits(values[-1])
        is_total |= _adding_up(values, suspects, hints, is_total)
        # A pivot table puts each total above its rows.
        above = (len(rows) - 1 - suspects[hints[suspects] > 0])[::-1]
        is_total |= _adding_up(values[::-1], above, hints[::-1], is_total[::-1])[::-1]
    for place, label in zip(np.flatnonzero(is_last)[::-1], labels[::-1], strict=False):
        is_statistic = len(label.split()) < 3 and words.starts_with(label, "cells", "statistic")
        is_total[place] |= (is_statistic or is_named[place]) and is_total[is_last].any()
    found[rows] = is_total & ~is_total.all()
    return found


def _labels(body: pd.DataFrame, rows: Rows, filled: Mask) -> list[str]:
    labels = np.empty(len(rows), dtype=object)
    firsts = filled.argmax(axis=1)
    for place in np.unique(firsts).tolist():
        labels[firsts == place] = body.iloc[rows[firsts == place], place].tolist()
    return list(map(str, labels))


def _numbers(body: pd.DataFrame, rows: Rows) -> Floats:
    columns = []
    for _, cells in body.items():
        sample = cells.iloc[rows[:50]].dropna()
        if sample.str.contains("^[^0-9]{0,4}[0-9]").sum() > len(sample) / 2:
            values = numbers_of(cells, likely_mark(sample, None))[rows]
            columns += [values] if np.isfinite(values).any() else []
        if len(columns) == _MOST_COLUMNS:
            break
    return np.column_stack(columns) if columns else np.empty((len(rows), 0))


def _adding_up(values: Floats, suspects: Rows, hints: Rows, known: Mask) -> Mask:
    """The suspects that sum up the sites since the last total, or all sites above."""
    found = np.zeros(len(values), dtype=bool)
    since, above, done = _Block(values.shape[1]), _Block(values.shape[1]), 0
    for row in np.union1d(suspects, np.flatnonzero(known)).tolist():
        if row > done:
            since.add(values[done:row])
            above.add(values[done:row])
        needed = _EVIDENCE_WITH_HINT if hints[row] else _EVIDENCE
        fewest = 2 if hints[row] > 1 else 3
        blocks = (since, above) if since.rows < above.rows else (above,)
        is_total = known[row] or any(
            block.rows >= fewest and block.evidence(values[row]) >= needed for block in blocks
        )
        # The total of a group of one repeats it.
        is_given = np.isfinite(values[row])
        if hints[row] > 1 and since.rows == 1 and found.any() and is_given.sum() > 0:
            is_total |= (values[row] == since.total)[is_given].all()
        found[row], done = is_total, row + bool(is_total)
        since = _Block(values.shape[1]) if is_total else since
    return found


class _Block:
    """Some rows' sums and ranges."""

    def __init__(self, width: int) -> None:
        self.rows = 0
        self.total, self.count = np.zeros((2, width))
        self.low, self.high = np.full((2, width), np.nan)

    @classmethod
    def of(cls, values: Floats) -> "_Block":
        block = cls(values.shape[1])
        if len(values):
            block.add(values)
        return block

    def fits(self, row: Floats) -> bool:
        """Whether any cell is its column's sum or mean."""
        summaries = [self.total, self.total / np.maximum(self.count, 1)]
        return bool((np.isclose(row, summaries, rtol=1e-4) & (self.high > self.low)).any())

    def add(self, values: Floats) -> None:
        self.rows += len(values)
        self.total += np.nansum(values, axis=0)
        self.count += np.isfinite(values).sum(axis=0)
        self.low = np.fmin(self.low, np.fmin.reduce(values))
        self.high = np.fmax(self.high, np.fmax.reduce(values))

    def evidence(self, row: Floats) -> float:
        """How unlikely it is that so many cells equal their column's sum or mean by chance."""
        # What a cell may have been rounded to, as far as its digits show.
        units = 10.0 ** np.arange(-6, 1)[:, None]
        is_whole = np.abs(row / units - np.round(row / units)) < 1e-6
        unit = np.where(is_whole, units, 1e-6).max(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            is_sum = np.abs(row - self.total) <= unit / 2 + 1e-6 * np.abs(row)
            # One huge value is the sum of its column too.
            is_sum &= (row != self.low) & (row != self.high)
            is_mean = np.abs(row - self.total / self.count) <= unit / 2
            # Round numbers agree more easily.
            steps = 10.0 ** np.arange(1, 7)[:, None]
            coarse = np.where((self.low % steps == 0) & (self.high % steps == 0), steps, 0)
            unit = np.maximum(unit, np.where(is_sum, coarse.max(axis=0) / 10, 0))
            odds = np.log10(np.where(is_sum, np.abs(row), (self.high - self.low) / 4) / unit)
        is_telling = (self.high > self.low) & (odds >= _LEAST_IN_A_COLUMN)
        is_match = is_telling & (is_sum | is_mean)
        return float(odds[is_match].sum()) if is_match.sum() >= is_telling.sum() / 2 else 0.0
