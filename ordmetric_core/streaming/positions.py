"""Positions that are read in the same way in every batch.

The readers of positions decide by majority: which way round the columns are, and whether
longitudes run to 360. Here the way that gave the sample's positions is found, and then kept.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import (
    are_given,
    degrees_of,
    holds_points,
    points_of,
    positions_of,
)
from ordmetric_core.geo.systems import system_named, to_degrees
from ordmetric_core.reading.headings import coordinate_pairs
from ordmetric_core.reading.numbers import numbers_of


@dataclass(frozen=True, eq=False)
class PositionReader:
    """One way from a column of points, or a pair of columns, to latitudes and longitudes.

    ``anchor`` is a row of the sample that has a position. ``mark`` is the decimal mark of projected
    coordinates, and None for degrees.
    """

    anchor: pd.DataFrame
    mark: str | None
    is_exchanged: bool
    system: str | None
    may_wrap: bool = False

    @property
    def sources(self) -> list[str]:
        return list(self.anchor.columns)

    def positions(self, frame: pd.DataFrame) -> Floats:
        pairs = self._pairs(frame)
        if self.system is None:
            return pairs
        # With as many copies of the anchor as rows, the batch's own cannot sway the conversion.
        padding = self._pairs(self.anchor).repeat(len(pairs), axis=0)
        if not are_given(padding).all():
            return np.full(pairs.shape, np.nan)
        both = np.vstack([pairs, padding])[:, ::-1]
        positions, was_exchanged = to_degrees(both, system_named(self.system))
        return np.full(pairs.shape, np.nan) if was_exchanged else positions[: len(pairs)]

    def wrapping_like(self, sample: pd.DataFrame) -> "PositionReader":
        return replace(self, may_wrap=not (self._numbers(sample)[:, 1] < 0).any())

    def _pairs(self, frame: pd.DataFrame) -> Floats:
        """North and east, in the coordinates' own system."""
        pairs = self._numbers(frame)
        return pairs if self.mark else _on_earth(pairs, self.may_wrap)

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        first, *second = (frame[name] for name in self.sources)
        if not second:
            # The anchor shows whether the column holds shapes.
            pairs = points_of(pd.concat([first, self.anchor.iloc[:, 0]])).pairs[:-1]
        elif self.mark:
            pairs = np.column_stack([numbers_of(cells, self.mark) for cells in (first, *second)])
        else:
            pairs = np.column_stack([degrees_of(cells) for cells in (first, *second)])
        return pairs[:, ::-1] if self.is_exchanged else pairs


def likely_sources(sample: pd.DataFrame) -> list[list[str]]:
    """The pairs of columns, and the columns of points, that positions may have been read from."""
    pairs = [list(pair) for pair in coordinate_pairs(list(sample.columns))]
    return pairs + [[name] for name in sample.columns if holds_points(sample[name])]


def find_reader(
    sample: pd.DataFrame, positions: Floats, sources: list[list[str]], systems: Iterable[str]
) -> PositionReader:
    """The way that gives the sample these positions, from one of these sets of columns."""
    is_placed = np.isfinite(positions).all(axis=1)
    away = np.zeros(len(sample))
    if is_placed.any():
        away = np.abs(positions - np.median(positions[is_placed], axis=0)).sum(axis=1)
    anchor = sample.iloc[[int(np.where(is_placed, away, np.inf).argmin())]]
    for reader in _candidates(sample, anchor, sources, list(systems)):
        try:
            # Trying the anchor first rules out most ways cheaply.
            if all(
                np.array_equal(reader.positions(rows), positions[rows.index], equal_nan=True)
                for rows in (anchor, sample)
            ):
                return reader
        except InputError:
            continue
    fact = "These positions cannot be read batch by batch."
    hint = 'Store them as two columns of degrees, "latitude" and "longitude".'
    raise InputError(fact, hint, code="positions_not_streamable")


def _candidates(
    sample: pd.DataFrame, anchor: pd.DataFrame, sources: list[list[str]], systems: list[str]
) -> Iterator[PositionReader]:
    readings: list[tuple[str | None, str | None]] = [(None, None)]
    readings += [(mark, system) for system in systems for mark in (None, ".", ",")]
    for names, (mark, system), is_exchanged in product(sources, readings, (False, True)):
        yield PositionReader(anchor[names], mark, is_exchanged, system).wrapping_like(sample)


def _on_earth(pairs: Floats, may_wrap: bool) -> Floats:
    # Longitudes are taken to run to 360 unless one is negative, so that is put beyond doubt.
    is_apart = may_wrap & (pairs[:, 1] >= 0)
    positions = np.empty(pairs.shape)
    for rows, last in ((is_apart, 1.0), (~is_apart, -1.0)):
        north, east = map(pd.Series, np.vstack([pairs[rows], [last, last]]).T)
        positions[rows] = positions_of(north, east)[:-1]
    return positions
