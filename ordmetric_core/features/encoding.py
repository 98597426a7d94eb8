"""A table's features as finite numbers on one scale, free of units and outliers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.wording import column_notice

# Keeps the matrix narrow when a column has hundreds of categories.
MOST_CATEGORIES = 32
_GRADES = 8


@dataclass(frozen=True, eq=False)
class Features:
    """Some sites' features, as given and as encoded.

    Attributes
    ----------
    columns : tuple of Column, length d
        Every feature column, including those left out of ``matrix``.
    values : ndarray of shape (n, d)
        Numbers and level positions as given; NaN where missing.
    matrix : ndarray of shape (n, p)
        The encoded features: finite, and centred on the table that the encoder learned from.
    sources : ndarray of shape (p,)
        For each column of ``matrix``, the index in ``columns`` that it came from. The features
        come in an order that follows from their contents, and not from the table's.
    positions : ndarray of shape (n, 2)
        Latitude and longitude; NaN where unknown.
    """

    columns: tuple[Column, ...]
    values: Floats
    matrix: Floats
    sources: Rows
    positions: Floats

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def used(self) -> Rows:
        """The indices in ``columns`` of the features that ``matrix`` holds, in its order."""
        return self.sources[np.diff(self.sources, prepend=-1) != 0]

    def take(self, rows: ArrayLike | slice) -> Features:
        """The given rows only: row numbers, a mask or a slice."""
        if not isinstance(rows, slice):
            rows = np.asarray(rows) if np.size(rows) else np.empty(0, dtype=np.intp)
        return Features(
            self.columns, self.values[rows], self.matrix[rows], self.sources, self.positions[rows]
        )


class Encoder:
    """Learns each column's encoding from a table, then applies it to any rows.

    Ordered columns become mid-ranks, and nominal columns become indicators. Either way a column's
    total variance is at most 1. A missing cell is encoded as 0, the column's mean.

    Attributes
    ----------
    messages : tuple of Message
        What was left out.
    """

    def __init__(self, columns: tuple[Column, ...], values: Floats) -> None:
        self._columns = columns
        self._codes: dict[int, _Ranks | _Indicators] = {}
        notices = []
        for index, column in enumerate(self._columns):
            cells = np.ascontiguousarray(values[:, index])
            distinct, counts = np.unique(cells[np.isfinite(cells)], return_counts=True)
            if len(distinct) < 2:
                fault = "has only one value" if len(distinct) else "is empty"
                fact = f"{fault}, so it is left out of the ranking."
                notices.append(column_notice(column.name, fact, code="constant_feature"))
            elif column.role is Role.NOMINAL:
                self._codes[index] = _Indicators(distinct, counts, column.levels)
                if len(distinct) > MOST_CATEGORIES:
                    kept = f"The {MOST_CATEGORIES} most common are told apart"
                    fact = f"has {len(distinct):,} categories. {kept}; the rest count as one."
                    notices.append(column_notice(column.name, fact, code="categories_merged"))
            else:
                self._codes[index] = _Ranks(distinct, counts)
        if not self._codes:
            fact = "No feature differs from site to site, so there is nothing to rank by."
            hint = "Choose as a feature at least one column whose values vary."
            raise InputError(fact, hint, code="no_varying_features")
        self.messages = tuple(notices)
        self._codes = {index: self._codes[index] for index in self._by_content(values)}
        self._sources = np.repeat(list(self._codes), [code.width for code in self._codes.values()])

    def _by_content(self, values: Floats) -> list[int]:
        """The features in an order that units, and the table's own orders, cannot change.

        Seeded draws, trees and the hashes of rows all go by a feature's place. The key is a whole
        number, so that rounding plays no part, and headings only settle its ties.
        """
        grades = {index: code.grades(values[:, index]) for index, code in self._codes.items()}
        weights = np.square(sum(grades.values(), np.zeros(len(values), dtype=np.int64)))
        return sorted(
            grades, key=lambda index: (int(weights @ grades[index]), self._columns[index].name)
        )

    def encode(self, values: ArrayLike, positions: ArrayLike) -> Features:
        """Encode rows that have the table's feature columns, whether seen before or not.

        A category that was not seen counts as missing.
        """
        values = np.asarray(values, dtype=np.float64)
        # Column-major, because it is filled a column at a time.
        matrix = np.empty((len(values), len(self._sources)), order="F")
        start = 0
        for index, code in self._codes.items():
            cells = np.ascontiguousarray(values[:, index])
            block = matrix[:, start : start + code.width]
            code.fill(block, cells)
            block[~code.knows(cells)] = 0.0
            start += code.width
        return Features(
            self._columns, values, matrix, self._sources, np.asarray(positions, dtype=np.float64)
        )

    def gaps(self, values: Floats) -> Mask:
        """The cells that count as missing, in the features that are encoded."""
        found = np.zeros(values.shape, dtype=bool)
        for index, code in self._codes.items():
            found[:, index] = ~code.knows(values[:, index])
        return found


class _Ranks:
    """Mid-ranks, interpolated between known values and held level beyond them."""

    width = 1

    def __init__(self, distinct: Floats, counts: Rows) -> None:
        total = int(counts.sum())
        self._distinct = distinct
        # Sites below minus sites above: a whole number, so it is exact and compact.
        self._balance = (2 * np.cumsum(counts) - counts - total).astype(np.int32)
        self._scale = np.sqrt(3.0) / total
        shares = np.arange(1, _GRADES) / _GRADES
        self._cuts = distinct[np.searchsorted(np.cumsum(counts), total * shares)]

    def knows(self, cells: Floats) -> Mask:
        return np.isfinite(cells)

    def grades(self, cells: Floats) -> NDArray[np.int8]:
        return np.searchsorted(self._cuts, cells).astype(np.int8)

    def fill(self, block: Floats, cells: Floats) -> None:
        # Looking values up in order is several times faster on a large table.
        order = np.argsort(cells)
        block[order, 0] = self._scale * np.interp(cells[order], self._distinct, self._balance)


class _Indicators:
    """One centred indicator for each common category; their variances sum to less than 1."""

    def __init__(self, distinct: Floats, counts: Rows, levels: tuple[str, ...]) -> None:
        # Names break ties, because the order of a nominal column's levels is arbitrary.
        names = np.array([levels[int(position)] for position in distinct])
        common = np.lexsort((names, -counts))[:MOST_CATEGORIES]
        self._distinct, self._categories = distinct, distinct[common]
        self._shares = counts[common] / counts.sum()
        self.width = len(common)

    def knows(self, cells: Floats) -> Mask:
        return np.isin(cells, self._distinct)

    def grades(self, cells: Floats) -> NDArray[np.int8]:
        return (cells == self._categories[0]).astype(np.int8)

    def fill(self, block: Floats, cells: Floats) -> None:
        for target, category, share in zip(block.T, self._categories, self._shares, strict=True):
            np.subtract(cells == category, share, out=target)
