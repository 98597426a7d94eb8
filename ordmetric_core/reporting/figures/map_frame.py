"""The geometry of a map without tiles: its extent, grid lines, scale and room for labels."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.geo.earth import box_around, metres_between

# In degrees of latitude, about 200 m: sites on one spot still need a map around them.
_LEAST_SPAN = 0.002
_PADDING = 0.07
# Label places, in pixels from their site: rings, each tried from the upper right.
_TURNS = np.radians([-45, -135, 45, 135, -90, 0, 180, 90, -22, -68, -112, -158, 22, 68, 112, 158])
_RINGS = np.array([19, 30, 42, 56, 72, 90, 110, 135, 165, 200])
_OFFSETS = (_RINGS[:, None, None] * np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])).reshape(
    -1, 2
)
_DOT = 4


@dataclass(frozen=True)
class Frame:
    """A box of (longitude, latitude) points. Across the date line, longitudes run on past 180."""

    low: Floats
    high: Floats

    @classmethod
    def around(cls, positions: Floats) -> Self:
        """All these positions but far strays, with a margin."""
        south, west, north, east = box_around(positions[np.isfinite(positions).all(axis=1)])
        tight = cls(np.array([west, south]), np.array([west + (east - west) % 360, north]))
        margin = _PADDING * max(tight.size.max(), _LEAST_SPAN) / tight.stretch
        return cls(tight.low - margin, tight.high + margin)

    @property
    def centre(self) -> Floats:
        return (self.low + self.high) / 2

    @property
    def stretch(self) -> Floats:
        """The lengths of a degree east and of one north, against each other, at the centre."""
        return np.array([max(math.cos(math.radians(self.centre[1])), 0.01), 1.0])

    @property
    def size(self) -> Floats:
        return (self.high - self.low) * self.stretch

    def filling(self, pixels: Floats) -> Self:
        """Widened about its centre to the shape of a plot of this size."""
        half = pixels * (self.size / pixels).max() / self.stretch / 2
        return type(self)(self.centre - half, self.centre + half)

    def points(self, positions: Floats) -> Floats:
        east = (positions[:, 1] - self.centre[0] + 180) % 360 - 180 + self.centre[0]
        return np.column_stack([east, positions[:, 0]])

    def holds(self, points: Floats) -> Mask:
        return np.asarray(((points >= self.low) & (points <= self.high)).all(axis=1))

    def thinned(self, points: Floats, rows: Rows, most: int) -> Rows:
        """At most this many rows: from each cell of a grid, the middle one in their order."""
        if len(rows) <= most:
            return rows
        shares = (points[rows] - self.low) * self.stretch / self.size.max()
        cells = 3 * math.sqrt(most)
        while True:
            keys = (shares * cells).astype(np.int64) @ [1 << 20, 1]
            order = np.argsort(keys, kind="stable")
            _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
            if len(starts) <= most:
                return rows[np.sort(order[starts + counts // 2])]
            cells *= 0.85

    def scale_bar(self) -> tuple[float, float]:
        """A round length in metres, and the degrees of longitude that it spans at the centre."""
        step = np.array([[0, 0.01]])
        start = self.centre[None, ::-1]
        a_degree = max(100 * float(metres_between(start, start + step)[0]), 1.0)
        metres = _round_below(a_degree * (self.high - self.low)[0] / 4)
        return metres, metres / a_degree

    def grid(self, axis: int) -> tuple[list[float], list[str]]:
        """Round degrees and their labels, also to each side, since a wide window shows more."""
        step = _round_below(self.size.max() / self.stretch[axis] / 3)
        middle, decimals = round(self.centre[axis] / step), max(-math.floor(math.log10(step)), 0)
        values = [step * place for place in range(middle - 20, middle + 21)]
        values = [value for value in values if axis == 0 or abs(value) <= 90]
        letters = ("EW", "NS")[axis]
        wrapped = [round((value + 180) % 360 - 180, decimals) for value in values]
        return values, [f"{abs(value):.{decimals}f}°{letters[value < 0]}" for value in wrapped]


def label_offsets(dots: Floats, sizes: Floats, room: Floats) -> Floats:
    """For each dot, the nearest place for a label that covers no dot, label or edge. In pixels.

    Where there is none, the place that covers least is taken.
    """
    centres, halves = list(dots), [np.full(2, _DOT)] * len(dots)
    for dot, half in zip(dots, sizes / 2, strict=True):
        places = dot + _OFFSETS
        overlaps = half + np.array(halves) + 1 - np.abs(places[:, None] - np.array(centres))
        covered = overlaps.clip(0).prod(axis=2).sum(axis=1)
        is_cut = ((places < half) | (places > room - half)).any(axis=1)
        centres.append(places[np.argmin(covered + 1e6 * is_cut)])
        halves.append(half)
    return np.reshape(centres[len(dots) :], (-1, 2)) - dots


def _round_below(number: float) -> float:
    """The greatest of 1, 2 and 5 times a power of ten that is not above this number.

    >>> [_round_below(number) for number in (1, 4.9, 730)]
    [1.0, 2.0, 500.0]
    """
    power = 10.0 ** math.floor(math.log10(number))
    return max((step * power for step in (2, 5) if step * power <= number), default=power)
