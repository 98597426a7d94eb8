"""Parquet, and GeoParquet with its shapes."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import shapely

from ordmetric_core.errors import InputError
from ordmetric_core.reading import limits
from ordmetric_core.reading.frames import Table, frame_from_arrow


def read_parquet(data: bytes) -> Table:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
        if b"geo" in (about.metadata or {}):
            return _with_shapes(file.read(), json.loads(about.metadata[b"geo"]))
        return Table(frame_from_arrow(file.read()), [])
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        fact = "The Parquet file is damaged or cut off."
        raise InputError(fact, "Copy or save it again.", code="damaged_file") from None


def _with_shapes(table: pa.Table, geo: dict[str, Any]) -> Table:
    name = geo["primary_column"]
    about = geo["columns"][name]
    cells = table[name].combine_chunks()
    cells = getattr(cells, "storage", cells)
    if about.get("encoding", "WKB") == "WKB":
        shapes = shapely.from_wkb(cells.to_numpy(zero_copy_only=False), on_invalid="fix")
    else:
        shapes = np.array([_nested_shape(about["encoding"], cell) for cell in cells.to_pylist()])
    boxes = {path[0] for path in about.get("covering", {}).get("bbox", {}).values()}
    table = table.drop_columns(
        [own for own in table.column_names if own in {*geo["columns"], *boxes}]
    )
    # With no entry the system is WGS84, and with an empty one it is not known.
    crs = about.get("crs", "EPSG:4326")
    frame = frame_from_arrow(table).reset_index(drop=True).reindex(range(len(shapes)))
    return Table(frame, [], shapes, json.dumps(crs) if isinstance(crs, dict) else crs)


def _nested_shape(kind: str, cell: Any) -> Any:
    """A shape from GeoArrow's lists of x and y."""

    def coordinates(part: Any) -> Any:
        return (part["x"], part["y"]) if isinstance(part, dict) else list(map(coordinates, part))

    return cell and shapely.geometry.shape({"type": kind, "coordinates": coordinates(cell)})
