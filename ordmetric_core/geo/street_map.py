"""An OpenStreetMap extract's streets, water, parks, addresses and place names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import Box, box_around, in_space
from ordmetric_core.geo.shores import cut_lake, sea
from ordmetric_core.geo.street_tags import FERRY, Way, delay, minutes_of, passage, way_from

MOST_EXTRACT_BYTES = 500_000_000
_WATER = {("natural", "water"), ("waterway", "riverbank"), ("landuse", "reservoir")}
_PARKS = {("leisure", "park"), ("landuse", "forest"), ("natural", "wood"), ("landuse", "cemetery")}
_PLACES = ("city", "town", "suburb", "village", "quarter", "neighbourhood", "hamlet")
_MOST_BETWEEN = 1000
_ADDRESS = ["street", "number", "lat", "lon", "postcode", "town", "is_between"]
_BARRIER = ["lat", "lon", "walk", "drive", "seconds"]


@dataclass(frozen=True, eq=False)
class StreetMap:
    """Tables whose column `shape` holds shapely geometries, with x as the longitude.

    Attributes
    ----------
    ways : DataFrame
        shape, and the fields of `Way`.
    grounds : DataFrame
        shape, and its kind: water or park.
    addresses : DataFrame
        street, number, lat, lon, postcode, town, and whether it only ``is_between`` two houses.
    places : DataFrame
        name, lat and lon, with the largest places first.
    barriers : DataFrame
        lat, lon, whether to walk and to drive through, and the seconds that a car loses there.
    """

    ways: pd.DataFrame
    grounds: pd.DataFrame
    addresses: pd.DataFrame
    places: pd.DataFrame
    barriers: pd.DataFrame
    box: Box

    @classmethod
    def from_stored(cls, tables: Mapping[str, pd.DataFrame], box: Box) -> Self:
        """Projects of format 1 kept fewer tags."""
        ways = tables["ways"]
        if "is_sealed" not in ways:
            is_sealed = ways["kind"] == "motorway"
            ways = ways.assign(back_limit=ways["limit"], is_sealed=is_sealed, share=1.0)
        addresses = tables["addresses"].reindex(columns=_ADDRESS)
        barriers = tables.get("barriers", pd.DataFrame(columns=_BARRIER))
        return cls(ways, tables["grounds"], addresses, tables["places"], barriers, box)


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
        keys = {"highway", "route", "barrier"}
        if only_streets:
            file.with_locations()
        else:
            keys |= {"addr:housenumber", "addr:interpolation", "place"}
            keys |= {key for key, _ in _WATER | _PARKS}
            file.with_areas(osmium.filter.TagFilter(*_WATER, *_PARKS))
        for item in file.with_filter(osmium.filter.KeyFilter(*keys)):
            found.add(item)
    if not found.ways:
        return None
    ways = pd.DataFrame(found.ways, columns=["shape", *Way._fields])
    ways["shape"] = shapely.from_wkb(ways["shape"].to_numpy(object))
    box = box or box_around(shapely.get_coordinates(shapely.get_point(ways["shape"], 0))[:, ::-1])
    water: list[Any] = []
    if found.coasts or found.lakes:
        on_land = ways["shape"][~ways["is_sealed"]].to_numpy()
        streets = shapely.points(shapely.get_coordinates(on_land))
        water = sea(list(shapely.from_wkb(found.coasts)), box, streets)
        water += [part for it in found.lake_shores(data) for part in cut_lake(it, box, streets)]
    return StreetMap(
        ways,
        pd.DataFrame(found.grounds + [(it, "water") for it in water], columns=["shape", "kind"]),
        pd.DataFrame(found.addresses, columns=_ADDRESS),
        pd.DataFrame([place[1:] for place in sorted(found.places)], columns=["name", "lat", "lon"]),
        pd.DataFrame(found.barriers, columns=_BARRIER),
        box,
    )


class _Found:
    """``lakes`` holds the ids of the outer ways of each water whose outline is not whole."""

    def __init__(self) -> None:
        import osmium

        self._factory = osmium.geom.WKBFactory()
        self.ways: list[tuple[Any, ...]] = []
        self.grounds: list[tuple[Any, str]] = []
        self.addresses: list[tuple[Any, ...]] = []
        self.places: list[tuple[int, str, float, float]] = []
        self.barriers: list[tuple[float, float, bool, bool, float]] = []
        self.coasts: list[str] = []
        self.lakes: dict[tuple[bool, int], list[int]] = {}
        self._houses: dict[int, tuple[Any, ...]] = {}
        self._whole: set[tuple[bool, int]] = set()

    def add(self, item: Any) -> None:
        tags = dict(item.tags)
        is_water = any(tags.get(key) == value for key, value in _WATER)
        if item.is_area():
            is_park = any(tags.get(key) == value for key, value in _PARKS)
            if (is_water or is_park) and item.num_rings()[0]:
                shape = shapely.from_wkb(self._factory.create_multipolygon(item))
                self.grounds.append((shape, "water" if is_water else "park"))
                self._whole.add((item.from_way(), item.orig_id()))
            return
        if item.is_relation():
            if is_water:
                outer = [it.ref for it in item.members if it.type == "w" and it.role != "inner"]
                self.lakes[False, item.id] = outer
            return
        if item.is_way():
            self._add_way(item, tags, is_water)
        elif not all(passes := passage(tags)) or delay(tags):
            self.barriers.append((item.lat, item.lon, *passes, delay(tags)))
        elif tags.get("place") in _PLACES and "name" in tags:
            self.places.append((_PLACES.index(tags["place"]), tags["name"], item.lat, item.lon))
        if "addr:housenumber" in tags:
            self._add_house(item, tags)

    def _add_way(self, way: Any, tags: dict[str, str], is_water: bool) -> None:
        if about := way_from(tags):
            lines = self._lines(way)
            if about.kind == FERRY and len(lines) == 1:
                corners = in_space(shapely.get_coordinates(shapely.from_wkb(lines))[:, ::-1])
                metres = np.linalg.norm(np.diff(corners, axis=0), axis=1).sum()
                speed = 0.06 * metres / minutes_of(tags.get("duration", ""))
                about = about._replace(limit=speed, back_limit=speed)
            self.ways += [(line, *about) for line in lines]
        elif tags.get("natural") == "coastline":
            self.coasts += self._lines(way)
        elif is_water:
            self.lakes[True, way.id] = [way.id]
        elif "addr:interpolation" in tags:
            self._add_between(way, tags)

    def _add_house(self, item: Any, tags: dict[str, str]) -> None:
        nodes = [item] if item.is_node() else item.nodes
        if known := [(node.lat, node.lon) for node in nodes if node.location.valid()]:
            lat, lon = (sum(part) / len(known) for part in zip(*known, strict=True))
            street = tags.get("addr:street") or tags.get("addr:place")
            whereabouts = tags.get("addr:postcode", ""), tags.get("addr:city", "")
            house = street, tags["addr:housenumber"], lat, lon, *whereabouts, False
            self.addresses += [house] if street else []
            if item.is_node():
                self._houses[item.id] = house

    def _add_between(self, way: Any, tags: dict[str, str]) -> None:
        if not all(node.location.valid() for node in way.nodes):
            return
        step = {"odd": 2, "even": 2}.get(tags["addr:interpolation"], 1)
        corners = [(node.lon, node.lat) for node in way.nodes]
        ends = [(at, self._houses.get(node.ref)) for at, node in enumerate(way.nodes)]
        for (start, first), (end, last) in pairwise((at, it) for at, it in ends if it):
            street = first[0] or tags.get("addr:street")
            if street and first[1].isdecimal() and last[1].isdecimal():
                low, high = sorted((int(first[1]), int(last[1])))
                numbers = np.arange(low + step, min(high, low + _MOST_BETWEEN), step)
                shares = (numbers - int(first[1])) / ((int(last[1]) - int(first[1])) or 1)
                line = shapely.LineString(corners[start : end + 1])
                points = shapely.line_interpolate_point(line, shares, normalized=True)
                self.addresses += [
                    (street, str(number), point.y, point.x, *first[4:6], True)
                    for number, point in zip(numbers, points, strict=True)
                ]

    def lake_shores(self, data: bytes) -> list[list[Any]]:
        """A relation comes after its ways, so those take a second pass."""
        import osmium

        if not (lakes := [ids for key, ids in self.lakes.items() if key not in self._whole]):
            return []
        with scanning(data) as file:
            file.with_locations().with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
            file.with_filter(osmium.filter.IdFilter([it for ids in lakes for it in ids]))
            lines = {way.id: shapely.from_wkb(self._lines(way)) for way in file}
        shores = ([line for it in ids for line in lines.get(it, ())] for ids in lakes)
        return list(filter(None, shores))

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
