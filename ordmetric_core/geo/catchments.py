"""Catchments, and the share of each point or area of a layer that lies in them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.cores import on_all_cores
from ordmetric_core.geo.earth import chord, circles, in_space
from ordmetric_core.geo.network import OUT_OF_REACH_METRES, Network, Pairs, Reach
from ordmetric_core.geo.samples import METRES_A_DEGREE, sample_areas, tiles_around

Shapes = NDArray[np.object_]
_SITES_AT_ONCE = 256
# An outline with more corners is cut into pieces, so that a catchment meets only those near it.
_MOST_CORNERS = 250
# For travel times, areas are sampled so many times along the catchment's radius.
_SAMPLES_A_RADIUS = 20
_PROBES = np.array([[0.17, 0.23], [0.81, 0.19], [0.77, 0.83], [0.21, 0.79]])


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
    def square_metres(self) -> Floats:
        return self.sizes * METRES_A_DEGREE**2

    @cached_property
    def _pieces(self) -> tuple[shapely.STRtree, Rows, Floats]:
        """A tree of them, with each one's item and its share of that."""
        pieces, owners = _in_pieces(self._shapes)
        shares = shapely.area(pieces) / self.sizes[owners] if self.has_areas else self.sizes
        return shapely.STRtree(pieces), owners, shares

    def _meeting(self, shapes: Shapes) -> tuple[Rows, Rows, Shapes]:
        """Rows, the pieces that they touch, and the shapes on the pieces' side of the date line."""
        tree, _, _ = self._pieces
        shapes, rows = equal_area(shapes), np.arange(len(shapes))
        bounds = shapely.bounds(shapes)
        for turn, is_over in ((360, bounds[:, 0] < -170), (-360, bounds[:, 2] > 180)):
            moved = shapely.transform(shapes[: len(bounds)][is_over], partial(np.add, [turn, 0]))
            shapes, rows = np.r_[shapes, moved], np.r_[rows, np.flatnonzero(is_over)]
        shapely.prepare(shapes)
        own, pieces = tree.query(shapes, "intersects")
        return rows[own], pieces, shapes[own]

    @cached_property
    def overlapping(self) -> Pairs:
        """Smaller areas, larger ones, and the share of the first that lies in the second.

        A few points of each area are looked up, so a thin overlap may pass.
        """
        assert self._areas is not None
        bounds, rows = shapely.bounds(self._areas), np.arange(len(self._areas))
        points, owners = [self.positions[:, ::-1]], [rows]
        for share in _PROBES:
            probes = bounds[:, :2] + share * (bounds[:, 2:] - bounds[:, :2])
            is_in = shapely.contains_xy(self._areas, *probes.T)
            points.append(probes[is_in])
            owners.append(rows[is_in])
        own, pieces = self._pieces[0].query(
            equal_area(shapely.points(np.vstack(points))), "intersects"
        )
        pairs = np.column_stack([np.concatenate(owners)[own], self._pieces[1][pieces]])
        places = np.argsort(np.argsort(self.sizes, kind="stable"))
        pairs = np.take_along_axis(pairs, places[pairs].argsort(axis=1), 1)[
            pairs[:, 0] != pairs[:, 1]
        ]
        small, large = np.unique(pairs, axis=0).T
        shares, shapes = np.ones(len(small)), self._shapes
        shapely.prepare(shapes[large])
        cut = np.flatnonzero(~shapely.covers(shapes[large], shapes[small]))
        common = shapely.intersection(shapes[small[cut]], shapes[large[cut]])
        shares[cut] = shapely.area(common) / self.sizes[small[cut]]
        return small, large, shares

    def touched(self, shapes: Shapes) -> Mask:
        """Which items meet any of these shapes."""
        found = np.zeros(len(self.positions), dtype=bool)
        for part in np.array_split(shapes, 1 + len(shapes) // _SITES_AT_ONCE):
            found[self._pieces[1][self._meeting(part)[1]]] = True
        return found

    @cached_property
    def _point_tree(self) -> KDTree:
        return KDTree(in_space(self.positions))

    def holding(self, sites: Floats) -> Rows:
        """The smallest area that each site lies in, or -1."""
        rows, pieces, _ = self._meeting(shapely.points(sites[:, ::-1]))
        areas = self._pieces[1][pieces]
        order, found = np.argsort(-self.sizes[areas], kind="stable"), np.full(len(sites), -1)
        found[rows[order]] = areas[order]
        return found

    def in_circles(self, sites: Floats, metres: float, amounts: Floats) -> Floats:
        """For each site, the sum of the items' rows of ``amounts``, by their shares."""
        if self.has_areas:
            return _added(
                lambda it: self.overlaps(shapely.polygons(circles(it, metres))), sites, amounts
            )

        def pairs(part: Floats) -> Pairs:
            near = KDTree(in_space(part)).sparse_distance_matrix(
                self._point_tree, chord(metres), output_type="ndarray"
            )
            return near["i"], near["j"], np.ones(len(near))

        return _added(pairs, sites, amounts)

    def in_shapes(self, shapes: Shapes, amounts: Floats) -> Floats:
        return _added(self.overlaps, shapes, amounts)

    def in_time(
        self, sites: Floats, network: Network, minutes: float, metres: float, amounts: Floats
    ) -> Floats:
        """``metres`` is about how far that time takes one."""
        if self.has_areas:
            farthest = min(minutes * network.top_speed, 1e6)
            positions, owners, shares = self.samples(
                sites, farthest, metres / _SAMPLES_A_RADIUS, network
            )
            reach, amounts = (
                Reach(network, network.locate(positions)),
                amounts[owners] * shares[:, None],
            )
        else:
            if network not in self._reaches:
                self._reaches[network] = Reach(network, network.locate(self.positions))
            reach = self._reaches[network]
        return reach.totals(network.locate(sites), minutes, amounts)

    def overlaps(self, shapes: Shapes) -> Pairs:
        """Rows, items, and shares of those items. A pair may come in several parts."""
        tree, owners, of_owners = self._pieces
        rows, pieces, shapes = self._meeting(shapes)
        shares = of_owners[pieces]
        if self.has_areas:
            cut = np.flatnonzero(~shapely.contains_properly(shapes, tree.geometries[pieces]))
            parts = shapely.intersection(shapes[cut], tree.geometries[pieces[cut]])
            shares[cut] = shapely.area(parts) / self.sizes[owners[pieces[cut]]]
        return rows, owners[pieces], shares

    def samples(
        self, sites: Floats, metres: float, spacing: float, network: Network | None = None
    ) -> tuple[Floats, Rows, Floats]:
        """Points in the areas within these metres of the sites, with their areas and shares."""
        assert self._areas is not None
        tiles = tiles_around(sites, metres)
        if network:  # nothing off its streets can be reached
            margin = 1.2 * OUT_OF_REACH_METRES / METRES_A_DEGREE / np.cos(np.radians(tiles[:, [1]]))
            corners = network.positions[:, ::-1]
            tiles[:, :2] = np.maximum(tiles[:, :2], corners.min(axis=0) - margin)
            tiles[:, 2:] = np.minimum(tiles[:, 2:], corners.max(axis=0) + margin)
            tiles = tiles[(tiles[:, :2] < tiles[:, 2:]).all(axis=1)]
        own, near = self._area_tree.query(shapely.box(*tiles.T))
        positions, owners, shares = sample_areas(
            self._areas, near, tiles[own], self.square_metres, spacing
        )
        missed = np.setdiff1d(near, owners)
        missed = missed[self.square_metres[missed] < 100 * spacing**2]
        whole = self.positions[missed], missed, np.ones(len(missed))
        return np.r_[positions, whole[0]], np.r_[owners, whole[1]], np.r_[shares, whole[2]]

    @cached_property
    def _area_tree(self) -> shapely.STRtree:
        assert self._areas is not None
        return shapely.STRtree(self._areas)


def _added(pairs: Callable[[Any], Pairs], sites: np.ndarray, amounts: Floats) -> Floats:
    def add(part: np.ndarray) -> Floats:
        rows, items, shares = pairs(part)
        return np.asarray(
            sparse.coo_array((shares, (rows, items)), (len(part), len(amounts))) @ amounts
        )

    parts = np.array_split(sites, 1 + len(sites) // _SITES_AT_ONCE)
    # The first part builds the trees.
    return np.vstack([add(parts[0]), *on_all_cores(add, parts[1:])]).reshape(
        len(sites), amounts.shape[1]
    )


def _in_pieces(shapes: Shapes) -> tuple[Shapes, Rows]:
    is_large = shapely.get_num_coordinates(shapes) > _MOST_CORNERS
    waiting = [(shapes[row], row, 0) for row in np.flatnonzero(is_large).tolist()]
    pieces, owners = [], []
    while waiting:
        shape, owner, depth = waiting.pop()
        if shapely.get_num_coordinates(shape) <= _MOST_CORNERS or depth > 30:
            pieces.append(shape)
            owners.append(owner)
            continue
        west, south, east, north = shape.bounds
        halves = [[west - 1, south - 1, east + 1, north + 1] for _ in range(2)]
        axis = int(north - south > east - west)
        # Off the middle, where a regular outline would have corners.
        halves[0][axis + 2] = halves[1][axis] = (
            shape.bounds[axis] * 0.4937 + shape.bounds[axis + 2] * 0.5063
        )
        parts = (shapely.clip_by_rect(shape, *half) for half in halves)
        waiting += [(part, owner, depth + 1) for part in parts if not part.is_empty]
    cut = np.array(pieces, dtype=object)
    is_broken = ~shapely.is_valid(cut)
    cut[is_broken] = shapely.make_valid(cut[is_broken], method="structure", keep_collapsed=False)
    return np.r_[shapes[~is_large], cut], np.r_[np.flatnonzero(~is_large), owners].astype(np.intp)


@dataclass(frozen=True, eq=False)
class Circle:
    metres: float

    def totals(self, sites: Floats, items: Items, amounts: Floats) -> Floats:
        """For each site, the sum of the items' rows of ``amounts``, by their shares in it."""
        return items.in_circles(sites, self.metres, amounts)

    def outline(self, site: Floats) -> shapely.Geometry:
        return shapely.Polygon(circles(site[None], self.metres)[0])


@dataclass(frozen=True, eq=False)
class Journey:
    network: Network
    minutes: float
    # About how far it reaches as the crow flies.
    metres: float

    def totals(self, sites: Floats, items: Items, amounts: Floats) -> Floats:
        found = items.in_time(sites, self.network, self.minutes, self.metres, amounts)
        return np.where(self.network.locate(sites).are_in_reach[:, None], found, np.nan)

    def outline(self, site: Floats) -> shapely.Geometry:
        return self.network.outline(site, self.minutes)


@dataclass(frozen=True, eq=False)
class OwnHexagon:
    resolution: int
    metres = 0.0

    def totals(self, sites: Floats, items: Items, amounts: Floats) -> Floats:
        return items.in_shapes(np.array(list(map(self.outline, sites)), dtype=object), amounts)

    def outline(self, site: Floats) -> shapely.Geometry:
        import h3

        corners = np.array(h3.cell_to_boundary(h3.latlng_to_cell(*site, self.resolution)))[:, ::-1]
        corners[:, 0] = site[1] + (corners[:, 0] - site[1] + 180) % 360 - 180
        return shapely.Polygon(corners)


@dataclass(frozen=True, eq=False)
class Isochrones:
    """Catchments that were made elsewhere. `owned` holds those of known sites, by position.

    A site that owns none takes, of those that it lies in, the one whose middle is nearest.
    """

    areas: Shapes
    owned: dict[tuple[float, float], Any]
    metres = 0.0

    def totals(self, sites: Floats, items: Items, amounts: Floats) -> Floats:
        found = items.in_shapes(shapes := self.shapes(sites), amounts)
        return np.where(shapely.is_missing(shapes)[:, None], np.nan, found)

    def outline(self, site: Floats) -> shapely.Geometry:
        return self.shapes(site[None])[0]

    def shapes(self, sites: Floats) -> Shapes:
        points, found = shapely.points(sites[:, ::-1]), np.full(len(sites), None, dtype=object)
        rows, areas = shapely.STRtree(self.areas).query(points, "intersects")
        order = np.argsort(-shapely.distance(points[rows], shapely.centroid(self.areas)[areas]))
        found[rows[order]] = self.areas[areas[order]]
        for row, (lat, lon) in enumerate(sites.tolist()):
            found[row] = self.owned.get((lat, lon), found[row])
        return found


Catchment = Circle | Journey | OwnHexagon | Isochrones
