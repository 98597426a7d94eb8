"""How large a file may be. Each limit is checked before the work that it guards against."""

from ordmetric_core.errors import InputError

MOST_BYTES = 2 * 10**9
MOST_UNPACKED_BYTES = 4 * 10**9
MOST_ROWS = 5_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 200_000_000


def check_bytes(size: int) -> None:
    _check(size, MOST_BYTES, "The file has", "bytes")


def check_unpacked(size: int) -> None:
    _check(size, MOST_UNPACKED_BYTES, "The file unpacks to", "bytes")


def check_shape(rows: int, columns: int) -> None:
    _check(rows, MOST_ROWS, "The table has", "rows")
    _check(columns, MOST_COLUMNS, "The table has", "columns")
    _check(rows * columns, MOST_CELLS, "The table spans", "cells")


def _check(count: int, limit: int, start: str, unit: str) -> None:
    if count > limit:
        fact = f"{start} more than the limit of {limit:,} {unit}."
        raise InputError(fact, "Leave out some rows or columns.", code="over_limit")


ENDINGS = (
    *("csv", "tsv", "txt", "gz", "zip", "parquet", "xlsx", "xlsm", "xls", "ods"),
    *("geojson", "json", "geojsonl", "geojsons", "jsonl", "ndjson", "geoparquet"),
    *("gpkg", "kml", "kmz"),
)
