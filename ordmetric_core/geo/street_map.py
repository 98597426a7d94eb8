"""An OpenStreetMap extract's streets, water, parks, addresses and place names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import Box, box_around

MOST_EXTRACT_BYTES = 500_000_000
ROADS = (
    *("motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential"),
    *("living_street", "service"),
)
_PATHS = ("pedestrian", "footway", "path", "steps", "track", "cycleway", "corridor", "bridleway")
_SHUT = {"no", "private", "agricultural", "forestry", "emergency", "military", "use_sidepath"}
_WATER = {("natural", "water"), ("waterway", "riverbank"), ("landuse", "reservoir")}
_PARKS = {("leisure", "park"), ("landuse", "forest"), ("natural", "wood"), ("landuse", "cemetery")}
_PLACES = ("city", "town", "suburb", "village", "quarter", "neighbourhood", "hamlet")
_KM_A_MILE = 1.609344


@dataclass(frozen=True, eq=False)
class StreetMap:
    """Tables whose column `shape` holds shapely geometries, with x as the longitude.

    Attributes
    ----------
    ways : DataFrame
        shape, kind, name, limit (km/h), oneway (1, -1 or 0), and whether to walk and to drive.
    grounds : DataFrame
        shape, and its kind: water or park.
    addresses, places : DataFrame
        street, number, lat and lon; name, lat and lon, with the largest places first.
    """

    ways: pd.DataFrame
    grounds: pd.DataFrame
    addresses: pd.DataFrame
    places: pd.DataFrame
    box: Box


def is_extract(data: bytes) -> bool:
    return data[4:15] == b"\n\tOSMHeader"


@contextmanager
def scanning(data: bytes) -> Iterator[Any]:
    """An osmium reader, whose failures get plain words."""
    import osmium

    if len(data) > MOST_EXTRACT_BYTES:
        fact = f"The extract is larger than the limit of {MOST_EXTRACT_BYTES // 10**6} MB."
        raise InputError(fact, "Use an extract of the city or the region.", code="over_limit")
    try:
        yield osmium.FileProcessor(osmium.io.FileBuffer(data, "pbf"))
    except (RuntimeError, ValueError, IndexError):
        fact = "The OpenStreetMap extract is damaged, cut off or not sorted."
        raise InputError(fact, "Download it again.", code="damaged_file") from None


def stated_box(file: Any) -> Box | None:
    if not ((box := file.header.box()).valid() and box.size() > 0):
        return None
    return box.bottom_left.lat, box.bottom_left.lon, box.top_right.lat, box.top_right.lon


def read_street_map(data: bytes, only_streets: bool = False) -> StreetMap | None:
    """None if the extract has no streets."""
    import osmium

    found = _Found()
    with scanning(data) as file:
        box = stated_box(file)
        if only_streets:
            file.with_locations().with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
            file.with_filter(osmium.filter.KeyFilter("highway"))
        else:
            keys = {"highway", "addr:housenumber", "place", *(key for key, _ in _WATER | _PARKS)}
            file.with_areas(osmium.filter.TagFilter(*_WATER, *_PARKS))
            file.with_filter(osmium.filter.KeyFilter(*keys))
        for item in file:
            found.add(item)
    if not found.ways:
        return None
    ways = pd.DataFrame(
        found.ways, columns=["shape", "kind", "name", "limit", "oneway", "walk", "drive"]
    )
    ways["shape"] = shapely.from_wkb(ways["shape"].to_numpy(object))
    box = box or box_around(shapely.get_coordinates(shapely.get_point(ways["shape"], 0))[:, ::-1])
    grounds = found.grounds + [(sea, "water") for sea in _sea(found.coasts, box)]
    return StreetMap(
        ways,
        pd.DataFrame(grounds, columns=["shape", "kind"]),
        pd.DataFrame(found.addresses, columns=["street", "number", "lat", "lon"]),
        pd.DataFrame([place[1:] for place in sorted(found.places)], columns=["name", "lat", "lon"]),
        box,
    )


class _Found:
    def __init__(self) -> None:
        import osmium

        self._factory = osmium.geom.WKBFactory()
        self.ways: list[tuple[Any, ...]] = []
        self.grounds: list[tuple[Any, str]] = []
        self.addresses: list[tuple[str, str, float, float]] = []
        self.places: list[tuple[int, str, float, float]] = []
        self.coasts: list[str] = []

    def add(self, item: Any) -> None:
        tags = item.tags
        if item.is_area():
            kinds = {"water": _WATER, "park": _PARKS}
            kind = next((k for k in kinds if any(tags.get(a) == b for a, b in kinds[k])), None)
            if kind and item.num_rings()[0]:
                self.grounds.append(
                    (shapely.from_wkb(self._factory.create_multipolygon(item)), kind)
                )
            return
        if item.is_way() and "highway" in tags and (about := _street(tags)):
            self.ways += [(line, *about) for line in self._lines(item)]
        elif item.is_way() and tags.get("natural") == "coastline":
            self.coasts += self._lines(item)
        elif item.is_node() and tags.get("place") in _PLACES and "name" in tags:
            self.places.append((_PLACES.index(tags["place"]), tags["name"], item.lat, item.lon))
        street = "addr:housenumber" in tags and (tags.get("addr:street") or tags.get("addr:place"))
        if street and not item.is_relation():
            nodes = [item] if item.is_node() else item.nodes
            if known := [(node.lat, node.lon) for node in nodes if node.location.valid()]:
                lat, lon = (sum(part) / len(known) for part in zip(*known, strict=True))
                self.addresses.append((street, tags["addr:housenumber"], lat, lon))

    def _lines(self, way: Any) -> list[str]:
        """As hexadecimal WKB. An extract may hold only parts of a way that leaves its area."""
        import osmium

        try:
            return [self._factory.create_linestring(way)]
        except (osmium.InvalidLocationError, RuntimeError):
            runs: list[list[tuple[float, float]]] = [[]]
            for node in way.nodes:
                if node.location.valid():
                    runs[-1].append((node.lon, node.lat))
                else:
                    runs.append([])
            return [shapely.LineString(run).wkb_hex for run in runs if len(set(run)) > 1]


def _street(tags: Any) -> tuple[Any, ...] | None:
    kind = tags["highway"].removesuffix("_link")
    kind = "unclassified" if kind == "road" else kind
    if kind not in ROADS and kind not in _PATHS:
        return None
    # The most particular tag decides.
    general = tags.get("access")
    foot = tags.get("foot") or general
    car = tags.get("motorcar") or tags.get("motor_vehicle") or tags.get("vehicle") or general
    is_fast = kind == "motorway" or tags.get("motorroad") == "yes"
    walk = foot not in _SHUT and (not is_fast or "foot" in tags)
    drive = kind in ROADS and car not in _SHUT and tags.get("area") != "yes"
    is_implied = tags["highway"] == "motorway" or tags.get("junction") in ("roundabout", "circular")
    oneway = tags.get("oneway", "yes" if is_implied else "no")
    direction = 1 if oneway in ("yes", "true", "1") else -1 if oneway in ("-1", "reverse") else 0
    limit = re.match(r"([1-9][0-9]*) ?(mph)?", tags.get("maxspeed", ""))
    speed = int(limit[1]) * (_KM_A_MILE if limit[2] else 1) if limit else np.nan
    return kind, tags.get("name", ""), speed, direction, walk, drive


def _sea(coasts: list[str], box: Box) -> list[Any]:
    """The parts of the box that lie to the right of the coastline, as OpenStreetMap draws it."""
    if not coasts:
        return []
    south, west, north, east = box
    lines = shapely.from_wkb(coasts)
    edges = shapely.union_all([*lines, shapely.box(west, south, east, north).exterior])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    start, end = (shapely.get_coordinates(shapely.get_point(lines, at)) for at in (0, 1))
    right = (end - start)[:, ::-1] * [1e-3, -1e-3]
    tree = shapely.STRtree(faces)
    wet, dry = (
        np.bincount(
            tree.query(shapely.points((start + end) / 2 + side), "within")[1], minlength=len(faces)
        )
        for side in (right, -right)
    )
    return list(faces[wet > 3 * dry])
