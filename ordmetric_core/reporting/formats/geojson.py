"""GeoJSON points, as in RFC 7946."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.reporting.delivered_list import Listing
from ordmetric_core.reporting.formats.typed_columns import RECORD_KEY, record_of


def write_geojson(listing: Listing) -> bytes:
    # Programs rely on getting each cell as it was written, so "€4,000" stays text here.
    sites, table, record = listing.sites, listing.table, record_of(listing)
    names = [str(name) for name in table.columns]
    columns = [[_json_value(cell) for cell in cells.tolist()] for _, cells in table.items()]
    keys = np.asarray(sites.keys, dtype=object)[listing.order]
    positions = sites.positions[listing.order].tolist()
    features = [
        {
            "type": "Feature",
            "id": key,
            "geometry": _point(*position),
            "properties": dict(zip(names, cells, strict=True)),
        }
        for key, position, *cells in zip(keys, positions, *columns, strict=True)
    ]
    collection = {"type": "FeatureCollection", RECORD_KEY: record, "features": features}
    return json.dumps(collection, ensure_ascii=False, allow_nan=False).encode()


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
