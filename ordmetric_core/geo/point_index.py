"""Counts and nearest distances for one category of points, from KD-trees in space."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.earth import chord, in_space, metres_between, offsets

_MOST_PAIRS = 500_000


class PointIndex:
    """Every object is found by its position. An area's outline can then only bring it nearer."""

    def __init__(self, positions: Floats, outlines: NDArray[np.object_]) -> None:
        self._positions = positions
        self._tree = KDTree(in_space(positions))
        is_area = ~shapely.is_missing(outlines)
        self._areas = list(_areas_by_size(positions[is_area], outlines[is_area]))

    def count(self, sites: Floats, radius: float) -> Floats:
        places, limit = in_space(sites), chord(radius)
        counts = np.asarray(self._tree.query_ball_point(places, limit, return_length=True))
        for areas in self._areas:
            for rows, metres in areas.distances(sites, np.full(len(sites), radius), beyond=limit):
                counts += np.bincount(rows[metres <= radius], minlength=len(sites))
        return counts.astype(np.float64)

    def nearest(self, sites: Floats) -> Floats:
        places = in_space(sites)
        chords, closest = self._tree.query(places)
        nearest = metres_between(sites, self._positions[closest])
        for areas in self._areas:
            for rows, metres in areas.distances(sites, np.minimum(chords, nearest)):
                np.minimum.at(nearest, rows, metres)
        return nearest


class _Areas:
    """Areas of like size, each drawn in metres around its own position."""

    def __init__(self, positions: Floats, drawn: NDArray[np.object_], spans: Floats) -> None:
        self._positions, self._drawn, self._spans = positions, drawn, spans
        self._tree = KDTree(in_space(positions))

    def distances(
        self, sites: Floats, reach: Floats, beyond: float = -1
    ) -> Iterator[tuple[Rows, Floats]]:
        """Batches of sites' rows and metres to each outline that may lie within their reach.

        Areas whose position is within the chord `beyond` are skipped.
        """
        places = in_space(sites)
        search = reach + self._spans.max()
        sizes = self._tree.query_ball_point(places, search, return_length=True)
        busy = np.flatnonzero(sizes)
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes[busy]) // _MOST_PAIRS)) + 1
        for batch in filter(len, np.split(busy, cuts)):
            areas = np.concatenate(list(self._tree.query_ball_point(places[batch], search[batch])))
            rows = np.repeat(batch, sizes[batch])
            chords = np.linalg.norm(places[rows] - self._tree.data[areas], axis=1)
            undecided = (chords > beyond) & (chords <= reach[rows] + self._spans[areas])
            rows, areas = rows[undecided], areas[undecided]
            seen_from_area = shapely.points(offsets(self._positions[areas], sites[rows]))
            yield rows, shapely.distance(self._drawn[areas], seen_from_area)


def _areas_by_size(positions: Floats, outlines: NDArray[np.object_]) -> Iterator[_Areas]:
    """Sizes are kept apart so that one forest does not widen the search for every kiosk."""
    corners, owners = shapely.get_coordinates(outlines, return_index=True)
    metres = offsets(positions[owners], corners[:, ::-1])
    drawn = shapely.set_coordinates(outlines.copy(), metres)
    spans = np.ones(len(outlines))
    np.maximum.at(spans, owners, np.linalg.norm(metres, axis=1))
    sizes = np.log2(np.maximum(spans, 64)) // 2
    for size in np.unique(sizes):
        alike = sizes == size
        yield _Areas(positions[alike], drawn[alike], spans[alike])
