"""Catchments, and the share of each point or area of a layer that lies in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.earth import chord, circles, in_space
from ordmetric_core.geo.network import Network, Pairs, Reach

Shapes = NDArray[np.object_]
_SITES_AT_ONCE = 256
# For travel times, areas are cut into about this many points, but none finer than this.
_MOST_SAMPLES, _FINEST_METRES = 200_000, 80
_METRES_A_DEGREE = 111_195


def equal_area(shapes: Shapes) -> Shapes:
    """Shapes in degrees, drawn so that their areas compare as they do on the ground."""

    def project(points: Floats) -> Floats:
        return np.column_stack([points[:, 0], np.degrees(np.sin(np.radians(points[:, 1])))])

    return np.asarray(shapely.transform(shapes, project))


class Items:
    """A layer's points, or its areas with a point in each."""

    def __init__(self, positions: Floats, areas: Shapes | None = None) -> None:
        self.positions, self.has_areas = positions, areas is not None
        self._areas = areas
        self._reaches: dict[Network, Reach] = {}

    @cached_property
    def _shapes(self) -> Shapes:
        given = shapely.points(self.positions[:, ::-1]) if self._areas is None else self._areas
        return equal_area(given)

    @cached_property
    def sizes(self) -> Floats:
        return (
            np.asarray(shapely.area(self._shapes))
            if self.has_areas
            else np.ones(len(self.positions))
        )

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self._shapes)

    @cached_property
    def _point_tree(self) -> KDTree:
        return KDTree(in_space(self.positions))

    def holding(self, sites: Floats) -> Rows:
        """The smallest area that each site lies in, or -1."""
        rows, areas = self._tree.query(equal_area(shapely.points(sites[:, ::-1])), "intersects")
        order, found = np.argsort(-self.sizes[areas], kind="stable"), np.full(len(sites), -1)
        found[rows[order]] = areas[order]
        return found

    def in_circles(self, sites: Floats, metres: float) -> Iterator[Pairs]:
        for start in range(0, len(sites), _SITES_AT_ONCE):
            part = sites[start : start + _SITES_AT_ONCE]
            if self.has_areas:
                rows, items, shares = self._overlaps(shapely.polygons(circles(part, metres)))
            else:
                near = KDTree(in_space(part)).sparse_distance_matrix(
                    self._point_tree, chord(metres), output_type="ndarray"
                )
                rows, items, shares = near["i"], near["j"], np.ones(len(near))
            yield rows + start, items, shares

    def in_shapes(self, shapes: Shapes) -> Iterator[Pairs]:
        for start in range(0, len(shapes), _SITES_AT_ONCE):
            rows, items, shares = self._overlaps(shapes[start : start + _SITES_AT_ONCE])
            yield rows + start, items, shares

    def in_time(self, sites: Floats, network: Network, minutes: float) -> Iterator[Pairs]:
        positions, owners, shares = self.samples
        if network not in self._reaches:
            self._reaches[network] = Reach(network, network.locate(positions))
        for rows, samples, _ in self._reaches[network].pairs(network.locate(sites), minutes):
            yield rows, owners[samples], shares[samples]

    def _overlaps(self, shapes: Shapes) -> Pairs:
        shapes = equal_area(shapes)
        shapely.prepare(shapes)
        rows, items = self._tree.query(shapes, "intersects")
        shares = np.ones(len(rows))
        if self.has_areas:
            cut = np.flatnonzero(~shapely.contains_properly(shapes[rows], self._shapes[items]))
            parts = shapely.intersection(shapes[rows[cut]], self._shapes[items[cut]])
            shares[cut] = shapely.area(parts) / self.sizes[items[cut]]
        return rows, items, shares

    @cached_property
    def samples(self) -> tuple[Floats, Rows, Floats]:
        """Points on a grid in each area, with their area and their share of it."""
        everyone = np.arange(len(self.positions))
        if self._areas is None:
            return self.positions, everyone, np.ones(len(everyone))
        bounds = shapely.bounds(self._areas)
        spans = bounds[:, 2:] - bounds[:, :2]
        metres = spans * _METRES_A_DEGREE
        metres[:, 0] *= np.cos(np.radians(self.positions[:, 0]))
        finest = max(2, int(np.sqrt(2 * _MOST_SAMPLES / len(everyone))))
        steps = np.clip(np.ceil(metres / _FINEST_METRES), 1, finest).astype(np.intp)
        counts = steps.prod(axis=1)
        owners = np.repeat(everyone, counts)
        places = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        cells = np.column_stack(np.divmod(places, steps[owners, 1]))
        points = bounds[owners, :2] + spans[owners] * (cells + 0.5) / steps[owners]
        shapely.prepare(self._areas)
        is_inside = shapely.contains_xy(self._areas[owners], *points.T)
        missed = np.setdiff1d(everyone, owners[is_inside])
        owners = np.append(owners[is_inside], missed)
        positions = np.vstack([points[is_inside, ::-1], self.positions[missed]])
        return positions, owners, 1 / np.bincount(owners)[owners]


@dataclass(frozen=True, eq=False)
class Circle:
    metres: float

    def shares(self, sites: Floats, items: Items) -> Iterator[Pairs]:
        """Batches of sites' rows, items, and the item's share in the site's catchment."""
        return items.in_circles(sites, self.metres)

    def outline(self, site: Floats) -> shapely.Geometry:
        return shapely.Polygon(circles(site[None], self.metres)[0])


@dataclass(frozen=True, eq=False)
class Journey:
    network: Network
    minutes: float
    # About how far it reaches as the crow flies.
    metres: float

    def shares(self, sites: Floats, items: Items) -> Iterator[Pairs]:
        return items.in_time(sites, self.network, self.minutes)

    def outline(self, site: Floats) -> shapely.Geometry:
        return self.network.outline(site, self.minutes)


@dataclass(frozen=True, eq=False)
class OwnHexagon:
    resolution: int
    metres = 0.0

    def shares(self, sites: Floats, items: Items) -> Iterator[Pairs]:
        return items.in_shapes(np.array([self.outline(site) for site in sites], dtype=object))

    def outline(self, site: Floats) -> shapely.Geometry:
        import h3

        corners = np.array(h3.cell_to_boundary(h3.latlng_to_cell(*site, self.resolution)))[:, ::-1]
        corners[:, 0] = site[1] + (corners[:, 0] - site[1] + 180) % 360 - 180
        return shapely.Polygon(corners)


@dataclass(frozen=True, eq=False)
class Isochrones:
    """Catchments that were made elsewhere. `owners` are their sites' positions.

    A site that owns none takes, of those that it lies in, the one whose middle is nearest.
    """

    areas: Shapes
    owners: dict[tuple[float, float], int]
    metres = 0.0

    def shares(self, sites: Floats, items: Items) -> Iterator[Pairs]:
        return items.in_shapes(self.shapes(sites))

    def outline(self, site: Floats) -> shapely.Geometry:
        return self.shapes(site[None])[0]

    def shapes(self, sites: Floats) -> Shapes:
        points, found = shapely.points(sites[:, ::-1]), np.full(len(sites), None, dtype=object)
        rows, areas = shapely.STRtree(self.areas).query(points, "intersects")
        order = np.argsort(-shapely.distance(points[rows], shapely.centroid(self.areas)[areas]))
        found[rows[order]] = self.areas[areas[order]]
        for row, (lat, lon) in enumerate(sites.tolist()):
            if (lat, lon) in self.owners:
                found[row] = self.areas[self.owners[lat, lon]]
        return found


Catchment = Circle | Journey | OwnHexagon | Isochrones
