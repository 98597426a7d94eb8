"""Points of interest from an OpenStreetMap extract, grouped by their tags."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pandas as pd
import shapely

from ordmetric_core.errors import InputError
from ordmetric_core.features.categories import MOST_CATEGORIES, category_name
from ordmetric_core.geo.earth import Box
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.resources import ASSETS
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.wording import listed, quoted

Groups = pd.DataFrame | str | PathLike[str] | None

_HEADINGS = ["key", "value", "group"]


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


def is_extract(data: bytes) -> bool:
    return data[4:15] == b"\n\tOSMHeader"


def read_extract(data: bytes, groups: pd.DataFrame) -> Extract:
    """The nodes, closed ways and multipolygons that a checked tag table puts in a group."""
    try:
        return _scan(data, _Rules(groups))
    except (RuntimeError, ValueError, IndexError):
        fact = "The OpenStreetMap extract is damaged, cut off or not sorted."
        raise InputError(fact, "Download it again.", code="damaged_file") from None


class _Rules:
    def __init__(self, groups: pd.DataFrame) -> None:
        self.groups = list(groups["group"])
        self.rows: dict[str, dict[str, int]] = {}
        for row, (key, value) in enumerate(zip(groups["key"], groups["value"], strict=True)):
            self.rows.setdefault(key.lower(), {}).setdefault(value.lower(), row)

    def group(self, tags: Iterable[tuple[str, str]]) -> str:
        matches = []
        for key, text in tags:
            if rows := self.rows.get(key.lower()):
                values = [value.strip() for value in text.lower().split(";")]
                # shop=no says that something is not a shop.
                values += ["*"] * (values != ["no"])
                matches += [rows[value] for value in values if value in rows]
        return self.groups[min(matches)] if matches else ""


def _scan(data: bytes, rules: _Rules) -> Extract:
    import osmium

    tagged = osmium.filter.KeyFilter(*rules.rows)
    file = osmium.FileProcessor(osmium.io.FileBuffer(data, "pbf"))
    file.with_areas(tagged).with_filter(tagged)
    extract, factory = Extract(), osmium.geom.WKBFactory()
    if (box := file.header.box()).valid() and box.size() > 0:
        low, high = box.bottom_left, box.top_right
        extract.box = (low.lat, low.lon, high.lat, high.lon)

    # An area arrives twice: as its way or relation, and assembled if its outline is whole.
    found: dict[tuple[str, int], tuple[Any, str, str]] = {}
    item: Any
    for item in file:
        if not (group := rules.group(item.tags)):
            continue
        about = (group, item.tags.get("name", ""))
        if item.is_area():
            if item.num_rings()[0]:
                outline = shapely.from_wkb(factory.create_multipolygon(item))
                found["w" if item.from_way() else "r", item.orig_id()] = (outline, *about)
        elif item.is_node():
            found["n", item.id] = (_middle([item]), *about)
        elif item.is_way():
            if len(item.nodes) > 3 and item.is_closed() and ("w", item.id) not in found:
                found["w", item.id] = (_middle(item.nodes), *about)
        elif item.tags.get("type") in ("multipolygon", "boundary"):
            found.setdefault(("r", item.id), (None, *about))

    for (kind, _), entry in found.items():
        if entry[0] is None:
            extract.left_out += 1
        else:
            extract.objects.append(entry)
            extract.without_outline += kind != "n" and isinstance(entry[0], shapely.Point)
    return extract


def _middle(nodes: Iterable[Any]) -> Any:
    """The most central of the nodes that the extract locates, or None."""
    known = [(node.lon, node.lat) for node in nodes if node.location.valid()]
    if len(known) > 1:
        return shapely.multipoints(known).point_on_surface()
    return shapely.Point(known[0]) if known else None
