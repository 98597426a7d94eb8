"""Parquet, GeoParquet and GeoPackage, which are all written from an Arrow table."""

import io
import json
from collections.abc import Collection, Iterator
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.lists.listings import DeliveredList, Listing, row_chunks
from ordmetric_core.reporting.lists.typed_columns import RECORD_KEY, typed_table

# SQLite's limit, less the columns for the row number and the point.
_MOST_FIELDS = 1998
# A larger GeoPackage is built in a scratch file.
_MOST_CELLS_IN_MEMORY = 2_000_000


def write_parquet(listing: Listing, with_points: bool = False) -> bytes:
    import pyarrow.parquet

    frame, record = typed_table(listing)
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = {**table.schema.metadata, RECORD_KEY: json.dumps(record)}
    if with_points:
        name = _unused(["geometry"], {name.lower() for name in frame.columns})
        table = table.append_column(name, _points(listing.sites.positions[listing.order]))
        columns = {name: {"encoding": "WKB", "geometry_types": ["Point"]}}
        metadata["geo"] = json.dumps(
            {"version": "1.1.0", "primary_column": name, "columns": columns}
        )
    table = table.replace_schema_metadata(metadata)
    file = io.BytesIO()
    pyarrow.parquet.write_table(table, file)
    return file.getvalue()


def geopackage_chunks(listing: Listing, progress: Progress = no_progress) -> Iterator[bytes]:
    if listing.table.size <= _MOST_CELLS_IN_MEMORY:
        _write_layer(listing, memory := io.BytesIO(), progress)
        yield memory.getvalue()
        return
    with TemporaryDirectory() as folder:
        scratch = Path(folder, "list.gpkg")
        try:
            _write_layer(listing, scratch, progress)
        except RuntimeError as error:
            raise InputError(
                f"The GeoPackage could not be built in the folder for temporary files ({error}).",
                "Free some space there, or export Parquet.",
                code="geopackage_not_built",
            ) from error
        with scratch.open("rb") as file:
            yield from iter(lambda: file.read(2**24), b"")


def _write_layer(listing: Listing, file: io.BytesIO | Path, progress: Progress) -> None:
    import pyogrio

    frame, record = typed_table(listing)
    if frame.shape[1] > _MOST_FIELDS:
        raise InputError(
            f"A GeoPackage holds at most {_MOST_FIELDS:,} columns, and this list has "
            f"{frame.shape[1]:,}.",
            "Export GeoJSON or Parquet.",
            code="too_many_columns_for_geopackage",
        )
    # To SQLite, names that differ only in case are the same.
    fields: dict[str, pa.Array] = {}
    taken: set[str] = set()
    headings = {name.lower() for name in frame.columns}
    for name in frame.columns:
        free = _unused([name], taken | headings) if name.lower() in taken else name
        taken.add(free.lower())
        fields[free] = _field(frame[name])
    row_number, point = _unused(["fid", "ogc_fid"], taken), _unused(["geom"], taken)
    positions = listing.sites.positions[listing.order]
    points = [_points(positions[rows]) for rows in row_chunks(frame, no_progress)]
    fields[point] = pa.chunked_array(points, pa.binary())
    table = pa.table(fields)
    batches = (b for rows in row_chunks(frame, progress) for b in table[rows].to_batches())

    is_shortlist = isinstance(listing, DeliveredList) and listing.only_shortlist
    pyogrio.write_arrow(
        pa.RecordBatchReader.from_batches(table.schema, batches),
        file,
        layer="shortlist" if is_shortlist else "sites",
        driver="GPKG",
        geometry_name=point,
        geometry_type="Point",
        crs="EPSG:4326",
        dataset_metadata={RECORD_KEY: json.dumps(record)},
        # Later versions add nothing for points, and make older releases of QGIS warn.
        dataset_options={"VERSION": "1.2"},
        layer_options={"FID": row_number, "GEOMETRY_NAME": point},
    )


def _points(positions: Floats) -> pa.Array:
    import shapely

    points = np.where(np.isfinite(positions).all(axis=1), shapely.points(positions[:, ::-1]), None)
    return pa.array(shapely.to_wkb(points), pa.binary())


def _unused(wishes: list[str], taken: Collection[str]) -> str:
    names = chain(wishes, (f"{wishes[0]}_{number}" for number in count(2)))
    return next(name for name in names if name.lower() not in taken)


def _field(cells: pd.Series) -> pa.Array:
    """The column in a type that a GeoPackage holds without loss."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return pa.array(cells).dictionary_decode()
    if cells.dtype.kind == "u":
        return pa.array(cells.astype("Int64" if not (cells >= 2**63).any() else "str"))
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return pa.array(cells.dt.tz_convert("UTC"))
    array = pa.array(cells.astype("str") if cells.dtype.kind == "m" else cells)
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array
