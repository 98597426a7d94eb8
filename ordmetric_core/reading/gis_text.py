"""GeoJSON and KML, through the JSON and XML parsers and shapely.

Not through GDAL: it fetches the address that a GeoJSON gives for its coordinate system, and in a
KML's numeric fields it reads "on request" as 0 and "1,250.5" as 1.
"""

import json
import re
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading import limits
from ordmetric_core.reading.balloons import with_balloons
from ordmetric_core.reading.frames import Table, plain_cells
from ordmetric_core.reading.grid import typed_columns
from ordmetric_core.reading.schema import Schema
from ordmetric_core.wording import counted

_MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, ShapelyError)


_NEXT_RECORD = re.compile(r"[^\s\x1e,]")


def read_geojson(text: bytes) -> Table:
    try:
        document = _json_document(text.decode())
    except (ValueError, RecursionError) as error:
        fact = f"The JSON is damaged or cut off ({error})."
        raise InputError(fact, "Export it again.", code="damaged_file") from None
    try:
        features = [document] if document["type"] == "Feature" else document["features"]
        rows = [dict(feature.get("properties") or {}) for feature in features]
        system = str(((document.get("crs") or {}).get("properties") or {}).get("name", ""))
    except _MALFORMED:
        fact = "The file is JSON, but no GeoJSON with features."
        hint = "Save the table as GeoJSON or CSV."
        raise InputError(fact, hint, code="unsupported_format") from None
    if not any("id" in row for row in rows) and all("id" in feature for feature in features):
        # Many programs fill in a mere count, which must not displace the user's own ids.
        ids = [feature["id"] for feature in features]
        if [str(key) for key in ids] != [str(place) for place in range(len(ids))]:
            rows = [{**row, "feature_id": key} for row, key in zip(rows, ids, strict=True)]
    shapes = [_geojson_shape(feature.get("geometry")) for feature in features]
    code = re.search(r"EPSG\b.*?(\d+)$", system, re.IGNORECASE)
    return Table(_table(rows), [], np.array(shapes, dtype=object), code and f"EPSG:{code[1]}")


def _json_document(text: str) -> Any:
    """Features that follow one another, a line or a record each, count as a collection."""
    decoder, parts, place = json.JSONDecoder(strict=False), [], 0
    while start := _NEXT_RECORD.search(text, place):
        part, place = decoder.raw_decode(text, start.start())
        parts.append(part)
    is_sequence = len(parts) > 1 and all(
        isinstance(own, dict) and "geometry" in own for own in parts
    )
    return {"type": "", "features": parts} if is_sequence else parts[0] if len(parts) == 1 else None


def _geojson_shape(geometry: Any) -> Any:
    try:
        return shape(geometry)
    except _MALFORMED:
        return None


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    names = dict.fromkeys(name for row in rows for name in row)
    limits.check_shape(len(rows), len(names))
    columns = {name: pd.Series([row.get(name) for row in rows], dtype=object) for name in names}
    return pd.DataFrame(
        {name: plain_cells(cells) for name, cells in columns.items()}, index=range(len(rows))
    )


def read_kml(text: bytes, schema: Schema) -> Table:
    """Every placemark, from all folders. `text` is UTF-8, whatever it declares."""
    if b"<!ENTITY" in text:
        fact = "The KML defines XML entities, which are not read."
        raise InputError(fact, "Export it again.", code="xml_entities")
    try:
        root = ElementTree.fromstring(text.decode().lstrip())
    except ElementTree.ParseError as error:
        fact = f"The KML is damaged or cut off ({error})."
        raise InputError(fact, "Export it again.", code="damaged_file") from None
    marks, links = root.findall(".//{*}Placemark"), root.findall(".//{*}NetworkLink")
    if links and not marks:
        fact = "The KML only links to data elsewhere, and links are not followed."
        raise InputError(fact, "Export it again with the places themselves.", code="only_links")
    fact = f"Left out {counted(len(links), 'link')} to data elsewhere."
    notices = [Message(fact, code="links_left_out")] if links else []
    folders = [f for f in root.findall(".//{*}Folder") if f.find("{*}Placemark") is not None]
    folder_of = {mark: f.findtext("{*}name") for f in folders for mark in f.findall("{*}Placemark")}
    rows = with_balloons([_kml_attributes(mark) for mark in marks])
    if len(folders) > 1:
        rows = [{"folder": folder_of.get(m), **row} for m, row in zip(marks, rows, strict=True)]
        fact = f'Read the places of all {len(folders)} folders; see the column "folder".'
        notices.append(Message(fact, code="folders_joined"))
    table = typed_columns(dict(_table(rows)), schema, point_is_usual=True)
    shapes = np.array([_kml_shape(mark) for mark in marks], dtype=object)
    return Table(table.reindex(range(len(rows))), notices, shapes)


def _kml_attributes(mark: ElementTree.Element) -> dict[str, str | None]:
    row = {tag: mark.findtext(f"{{*}}{tag}") for tag in ("name", "address", "description")}
    row = {tag: text.strip() for tag, text in row.items() if text}
    row |= {d.get("name", ""): d.findtext("{*}value") for d in mark.iterfind(".//{*}Data")}
    return row | {data.get("name", ""): data.text for data in mark.iterfind(".//{*}SimpleData")}


def _kml_shape(mark: ElementTree.Element) -> Any:
    def paths(element: ElementTree.Element, within: str) -> list[list[list[float]]]:
        texts = (found.text or "" for found in element.iterfind(f"{within}//{{*}}coordinates"))
        return [
            [list(map(float, at.split(",")[:2])) for at in re.sub(r"\s*,\s*", ",", text).split()]
            for text in texts
        ]

    try:
        areas = [
            shapely.Polygon(paths(area, "{*}outerBoundaryIs")[0], paths(area, "{*}innerBoundaryIs"))
            for area in mark.iterfind(".//{*}Polygon")
        ]
        if points := paths(mark, ".//{*}Point"):
            pin = shapely.Point(points[0][0])
            return shapely.GeometryCollection([pin, *areas]) if areas else pin
        return shapely.MultiPolygon(areas) if areas else shapely.MultiLineString(paths(mark, "."))
    except _MALFORMED:
        return None
