"""GeoJSON points, as in RFC 7946. `json` writes them, since GDAL rounds numbers' last digits."""

import json
import math
from collections.abc import Iterator
from itertools import starmap
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.lists.listings import Listing, record_of, row_chunks
from ordmetric_core.reporting.lists.typed_columns import RECORD_KEY
from ordmetric_core.sites.table import Sites


def geojson_chunks(listing: Listing, progress: Progress = no_progress) -> Iterator[bytes]:
    table = listing.table
    empty = {"type": "FeatureCollection", RECORD_KEY: record_of(listing), "features": []}
    yield _encoded(empty).removesuffix(b"]}")
    for rows in row_chunks(table, progress):
        features = _features(listing.sites, table.iloc[rows], listing.order[rows])
        yield (b", " if rows.start else b"") + _encoded(features)[1:-1]
    yield b"]}"


def _encoded(value: object) -> bytes:
    # Times and durations are the only cells of a plain table that JSON has no type for.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=methodcaller("isoformat"))
    return text.encode()


def _features(sites: Sites, table: pd.DataFrame, order: Rows) -> list[dict[str, Any]]:
    # Programs rely on getting each cell as it was written, so "€4,000" stays text here.
    cells, names = table.astype(object).to_numpy(copy=True), table.columns.tolist()
    cells[table.isna().to_numpy()] = None
    cells[(cells == np.inf) | (cells == -np.inf)] = None
    records = (dict(zip(names, row, strict=True)) for row in cells.tolist())
    keys, points = sites.keys[order].tolist(), starmap(_point, sites.positions[order].tolist())
    return [
        {"type": "Feature", "id": key, "geometry": point, "properties": record}
        for key, point, record in zip(keys, points, records, strict=True)
    ]


def _point(latitude: float, longitude: float) -> dict[str, Any] | None:
    if math.isnan(latitude) or math.isnan(longitude):
        return None
    return {"type": "Point", "coordinates": [longitude, latitude]}
