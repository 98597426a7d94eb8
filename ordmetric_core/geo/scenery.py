"""What a map shows beneath the sites, with no tiles: streets, or the world's coasts."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.arrays import Floats
from ordmetric_core.geo.catchments import Shapes
from ordmetric_core.geo.earth import Box
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.geo.street_tags import ROADS
from ordmetric_core.resources import ASSETS

OPENSTREETMAP, NATURAL_EARTH = "© OpenStreetMap contributors", "Made with Natural Earth"
# From the bottom up. The first three are filled, and the others are lines.
KINDS = ("sea", "water", "park", "border", "area", "path", "street", "main")
FILLED = KINDS[:3]
_KIND_OF_WAY = dict.fromkeys(ROADS[:5], "main") | dict.fromkeys(
    (*ROADS[5:8], "pedestrian"), "street"
)
# Natural Earth's coasts are good to about a kilometre, so a closer view goes without.
_LEAST_DEGREES_FOR_COASTS = 0.08
_MOST_LABELS = 150


@dataclass(frozen=True, eq=False)
class Scenery:
    """Shapes by kind, and names with their latitudes and longitudes, the most important first."""

    shapes: dict[str, Shapes] = field(default_factory=dict)
    labels: list[tuple[str, float, float]] = field(default_factory=list)
    credit: str = ""


def scenery_in(
    box: Box, streets: StreetMap | None, areas: Shapes | None, most_corners: int
) -> Scenery:
    """The box's east edge may lie beyond 180."""
    south, west, north, east = box
    window, size = (west, south, east, north), max(north - south, east - west)
    shapes: dict[str, Shapes] = {}
    places, credits = [], []
    frame, covered = shapely.box(*window), 0.0
    if streets is not None and frame.intersects(extract := _frame_of(streets.box)):
        covered = extract.area
    else:
        streets = None
    if covered <= frame.area / 30 and size >= _LEAST_DEGREES_FOR_COASTS:
        land, borders = (_clipped(part, window, around_the_world=True) for part in _outlines())
        # A continent's islands would take minutes to join and smooth, and most are under a pixel.
        tolerance = min(size / 2000, _tolerance(size, most_corners))
        land = shapely.simplify(
            land[shapely.area(land) > 4 * tolerance**2], tolerance, preserve_topology=False
        )
        # A layer of areas knows the coast better.
        dry = shapely.union_all(shapely.make_valid(land))
        if areas is not None and len(areas) <= 10_000:
            dry = dry.union(shapely.union_all(shapely.make_valid(_clipped(areas, window))))
        shapes = {"sea": shapely.get_parts(frame.difference(dry)), "border": borders}
        places, credits = [towns()], [NATURAL_EARTH]
    if streets is not None:
        kinds = streets.ways["kind"].map(_KIND_OF_WAY).fillna("path")
        for table, names in ((streets.grounds, streets.grounds["kind"]), (streets.ways, kinds)):
            for kind, part in table.groupby(names):
                shapes[str(kind)] = _clipped(part["shape"].to_numpy(), window)
        places, credits = [*places, streets.places], [*credits, OPENSTREETMAP]
    if areas is not None:
        shapes["area"] = shapely.boundary(_clipped(areas, window))
    labels: list[tuple[str, float, float]] = []
    for table in places:
        lon = (table["lon"].to_numpy(float) - west) % 360 + west
        is_inside = (lon <= east) & table["lat"].between(south, north).to_numpy()
        named = table[is_inside]
        labels += zip(named["name"], named["lat"], lon[is_inside].tolist(), strict=True)
    return Scenery(_thinned(shapes, size, most_corners), labels[:_MOST_LABELS], ". ".join(credits))


def is_far_at_sea(positions: Floats) -> np.ndarray:
    """Whether the world's coasts, rough as they are, leave no doubt."""
    south, west = positions.min(axis=0) - 0.1
    north, east = positions.max(axis=0) + 0.1
    land = shapely.union_all(
        shapely.make_valid(_clipped(_outlines()[0], (west, south, east, north)))
    )
    # A small island may be missing altogether.
    if land.is_empty:
        return np.zeros(len(positions), dtype=bool)
    return ~shapely.contains_xy(land.buffer(0.03), *positions.T[::-1])


@cache
def towns() -> pd.DataFrame:
    """The largest first."""
    return pd.read_csv(ASSETS / "world" / "towns.csv.gz", keep_default_na=False)


@cache
def _outlines() -> tuple[Shapes, Shapes]:
    """Land and borders. They are stored as steps of a thousandth of a degree."""
    with np.load(ASSETS / "world" / "outlines.npz") as file:

        def read(name: str, kind: shapely.GeometryType) -> Shapes:
            corners = np.ascontiguousarray(file[name].cumsum(axis=1).T / 1000)
            keys = [key for key in sorted(file) if key.startswith(f"{name}_")]
            offsets = tuple(file[key].astype(np.int64) for key in keys)
            return shapely.from_ragged_array(kind, corners, offsets)

        kinds = shapely.GeometryType
        return read("land", kinds.POLYGON), read("borders", kinds.LINESTRING)


def _frame_of(box: Box) -> shapely.Geometry:
    return shapely.box(box[1], box[0], box[3], box[2])


def _clipped(shapes: Shapes, window: Box, around_the_world: bool = False) -> Shapes:
    west, south, east, north = window
    parts = []
    for turn in (-360, 0, 360) if around_the_world else (0,):
        low_x, low_y, high_x, high_y = shapely.bounds(shapes).T
        is_near = (
            (high_x > west - turn) & (low_x < east - turn) & (high_y > south) & (low_y < north)
        )
        cut = shapely.clip_by_rect(shapes[is_near], west - turn, south, east - turn, north)
        parts.append(shapely.transform(cut, lambda points, turn=turn: points + np.array([turn, 0])))
    found = np.concatenate(parts)
    return np.asarray(found[~shapely.is_empty(found)])


def _tolerance(size: float, most_corners: int) -> float:
    return size / most_corners * 8


def _thinned(shapes: dict[str, Shapes], size: float, most: int) -> dict[str, Shapes]:
    """Smooth the lines, and if that is not enough, leave the least important out."""
    tolerance = _tolerance(size, most)
    shapes = {kind: shapely.simplify(shapes[kind], tolerance) for kind in KINDS if kind in shapes}
    for kind in ("path", "street", "area", "park", "main", "water", "sea"):
        excess = sum(shapely.get_num_coordinates(drawn).sum() for drawn in shapes.values()) - most
        if excess > 0 and kind in shapes:
            largest = shapes[kind][np.argsort(-shapely.length(shapes[kind]))]
            corners = np.cumsum(shapely.get_num_coordinates(largest))
            if kind in ("path", "street", "area") or not len(corners):
                shapes[kind] = largest[:0]
            else:
                shapes[kind] = largest[: max(1, np.searchsorted(corners, corners[-1] - excess))]
    return {kind: found for kind, found in shapes.items() if len(found)}


def paths_of(shapes: Shapes) -> Floats:
    """All rings and lines as rows of longitude and latitude, each followed by a row of NaN."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    kinds = shapely.get_type_id(parts)
    lines = np.append(shapely.get_rings(parts[kinds == 3]), parts[(kinds == 1) | (kinds == 2)])
    corners = shapely.get_coordinates(lines)
    return np.insert(corners, np.cumsum(shapely.get_num_coordinates(lines)), np.nan, axis=0)
