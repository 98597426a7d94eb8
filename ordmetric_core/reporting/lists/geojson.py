"""GeoJSON points, as in RFC 7946."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.lists.chunks import row_batches
from ordmetric_core.reporting.lists.listings import Listing
from ordmetric_core.reporting.lists.typed_columns import RECORD_KEY, record_of
from ordmetric_core.sites.table import Sites


def write_geojson(listing: Listing) -> bytes:
    return b"".join(geojson_chunks(listing))


def geojson_chunks(listing: Listing, progress: Progress = no_progress) -> Iterator[bytes]:
    table = listing.table
    empty = {"type": "FeatureCollection", RECORD_KEY: record_of(listing), "features": []}
    yield _encoded(empty).removesuffix(b"]}")
    for rows in row_batches(table, progress):
        features = _features(listing.sites, table.iloc[rows], listing.order[rows])
        yield (b", " if rows.start else b"") + _encoded(features)[1:-1]
    yield b"]}"


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode()


def _features(sites: Sites, table: pd.DataFrame, order: Rows) -> list[dict[str, Any]]:
    # Programs rely on getting each cell as it was written, so "€4,000" stays text here.
    names = [str(name) for name in table.columns]
    columns = [[_json_value(cell) for cell in cells.tolist()] for _, cells in table.items()]
    keys = sites.keys[order].tolist()
    positions = sites.positions[order].tolist()
    return [
        {
            "type": "Feature",
            "id": key,
            "geometry": _point(*position),
            "properties": dict(zip(names, cells, strict=True)),
        }
        for key, position, *cells in zip(keys, positions, *columns, strict=True)
    ]


def _point(latitude: float, longitude: float) -> dict[str, Any] | None:
    if math.isnan(latitude) or math.isnan(longitude):
        return None
    return {"type": "Point", "coordinates": [longitude, latitude]}


def _json_value(cell: Any) -> Any:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, str | int):
        return cell
    if isinstance(cell, np.bool_ | np.integer | np.floating):
        return _json_value(cell.item())
    if isinstance(cell, list | tuple | np.ndarray):
        return [_json_value(item) for item in cell]
    if isinstance(cell, dict):
        return {str(name): _json_value(item) for name, item in cell.items()}
    if pd.isna(cell):
        return None
    return cell.isoformat() if hasattr(cell, "isoformat") else str(cell)
