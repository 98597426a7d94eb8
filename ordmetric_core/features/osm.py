"""Points of interest from an OpenStreetMap extract, grouped by their tags."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.errors import InputError
from ordmetric_core.features.categories import MOST_CATEGORIES, category_name
from ordmetric_core.geo.earth import Box
from ordmetric_core.geo.street_map import scanning, stated_box
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.resources import ASSETS
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.wording import listed, quoted

Groups = pd.DataFrame | str | PathLike[str] | None

_HEADINGS = ["key", "value", "group"]
_OUT_OF_USE = {"disused": ("yes",), "abandoned": ("yes",), "access": ("private", "no")}
_STOP = "stop"
# About 50 m.
_STOP_DEGREES = 0.0005


@dataclass
class Extract:
    """An extract's box, and (shape, group, name) of each object that belongs to a group."""

    box: Box | None = None
    objects: list[tuple[Any, str, str]] = field(default_factory=list)
    without_outline: int = 0
    left_out: int = 0


def default_groups() -> pd.DataFrame:
    """The table from tags to the housing paper's five groups."""
    return pd.read_csv(ASSETS / "osm_groups.csv", dtype=str, keep_default_na=False)


def checked_groups(groups: Groups) -> pd.DataFrame:
    """A user's tag table, or else the default, as trimmed text without empty rows."""
    if groups is None:
        return default_groups()
    frame = groups if isinstance(groups, pd.DataFrame) else read_sites(groups, id=False).frame
    cells = {category_name(str(heading)): column for heading, column in frame.items()}
    if absent := [heading for heading in _HEADINGS if heading not in cells]:
        fact = f"The tag table lacks {listed(map(quoted, absent))}."
        hint = "Give it the columns key, value and group, as in: shop, *, commerce."
        raise InputError(fact, hint, code="tag_columns_missing")
    table = pd.DataFrame({heading: texts_of(cells[heading]) for heading in _HEADINGS})
    table["group"] = table["group"].map(category_name)
    table = table[(table != "").any(axis=1)]
    if len(unfinished := table.index[(table["key"] == "") | (table["value"] == "")]):
        fact = f"Row {unfinished[0] + 1} of the tag table lacks a key or a value."
        hint = "Fill in both; the value * stands for any."
        raise InputError(fact, hint, code="tag_row_incomplete")
    if not 0 < (count := len(set(table["group"]) - {""})) <= MOST_CATEGORIES:
        fact = f"The tag table names {count} groups."
        raise InputError(fact, f"Name from 1 to {MOST_CATEGORIES}.", code="bad_group_count")
    return table.reset_index(drop=True)


def read_extract(data: bytes, groups: pd.DataFrame) -> Extract:
    """The nodes, closed ways and multipolygons that a checked tag table puts in a group."""
    with scanning(data) as file:
        return _scan(file, _Rules(groups))


class _Rules:
    def __init__(self, groups: pd.DataFrame) -> None:
        self.groups, self.keys = list(groups["group"]), list(groups["key"].str.lower())
        self.rows: dict[str, dict[str, int]] = {}
        for row, (key, value) in enumerate(zip(groups["key"], groups["value"], strict=True)):
            self.rows.setdefault(key.lower(), {}).setdefault(value.lower(), row)

    def row(self, tags: Any) -> int | None:
        """The first row that matches, unless it has no group or the place is out of use."""
        if any(tags.get(key) in values for key, values in _OUT_OF_USE.items()):
            return None
        matches = []
        for key, text in tags:
            if rows := self.rows.get(key.lower()):
                values = [value.strip() for value in text.lower().split(";")]
                # shop=no says that something is not a shop.
                if values != ["no"]:
                    values.append("*")
                matches += [rows[value] for value in values if value in rows]
        return min(matches) if matches and self.groups[min(matches)] else None

    def kind(self, row: int, tags: Any) -> str:
        """What two objects must share to be the same place."""
        if "public_transport" in tags or tags.get("highway") == "bus_stop" or "railway" in tags:
            return _STOP + (
                "station"
                if "station" in (tags.get("public_transport"), tags.get("railway"))
                else ""
            )
        return f"{self.keys[row]}={tags.get(self.keys[row])}"


class _Place(NamedTuple):
    shape: Any
    group: str
    name: str
    kind: str
    # A stop's point on the road or the rails, which its platform usually repeats.
    is_on_track: bool


def _scan(file: Any, rules: _Rules) -> Extract:
    import osmium

    tagged = osmium.filter.KeyFilter(*rules.rows)
    file.with_areas(tagged).with_filter(tagged)
    extract, factory = Extract(stated_box(file)), osmium.geom.WKBFactory()

    # An area arrives twice: as its way or relation, and assembled if its outline is whole.
    found: dict[tuple[str, int], _Place] = {}
    for item in file:
        if (row := rules.row(tags := item.tags)) is None:
            continue
        is_on_track = (
            tags.get("public_transport") == "stop_position" or tags.get("railway") == "tram_stop"
        )
        about = (rules.groups[row], tags.get("name", ""), rules.kind(row, tags), is_on_track)
        if item.is_area():
            if item.num_rings()[0]:
                outline = shapely.from_wkb(factory.create_multipolygon(item))
                found["w" if item.from_way() else "r", item.orig_id()] = _Place(outline, *about)
        elif item.is_node():
            found["n", item.id] = _Place(_middle([item]), *about)
        elif item.is_way():
            if len(item.nodes) > 3 and item.is_closed():
                found.setdefault(("w", item.id), _Place(_middle(item.nodes), *about))
            elif tags.get("public_transport") == "platform":
                found["line", item.id] = _Place(_middle(item.nodes), *about)
        elif tags.get("type") in ("multipolygon", "boundary"):
            found.setdefault(("r", item.id), _Place(None, *about))

    places = [place for place in found.values() if place.shape is not None]
    extract.left_out = len(found) - len(places)
    extract.without_outline = sum(
        kind in "wr" and isinstance(place.shape, shapely.Point)
        for (kind, _), place in found.items()
    )
    repeats = _repeats(places)
    extract.objects = [place[:3] for row, place in enumerate(places) if row not in repeats]
    return extract


def _repeats(places: list[_Place]) -> set[int]:
    """The nodes that stand for an area around them, or for a stop's platform beside them."""
    shapes = np.array([place.shape for place in places], dtype=object)
    nodes = np.flatnonzero(shapely.get_dimensions(shapes) == 0)
    tree, repeats = shapely.STRtree(shapes), set()
    stops = [row for row in nodes.tolist() if places[row].kind == _STOP]
    for rows, reach in ((nodes.tolist(), 0.0), (stops, _STOP_DEGREES)):
        for node, other in tree.query(shapes[rows], "dwithin", reach).T.tolist():
            own, its = places[rows[node]], places[other]
            is_alike = own.kind == its.kind and (own.name == its.name or "" in (own.name, its.name))
            is_area = not isinstance(its.shape, shapely.Point)
            is_beside = own.is_on_track and not its.is_on_track
            if is_alike and (
                is_beside or (is_area and shapely.dwithin(own.shape, its.shape, reach / 5))
            ):
                repeats.add(rows[node])
    return repeats


def _middle(nodes: Iterable[Any]) -> Any:
    """The most central of the nodes that the extract locates, or None."""
    known = [(node.lon, node.lat) for node in nodes if node.location.valid()]
    if len(known) > 1:
        return shapely.multipoints(known).point_on_surface()
    return shapely.Point(known[0]) if known else None
