"""Reading a file of sites. Its content decides the format, since endings are often wrong."""

import gzip
import zlib
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ordmetric_core.errors import InputError
from ordmetric_core.sites.delimited import read_delimited
from ordmetric_core.sites.describing import IdChoice, LevelOrders, describe_sites
from ordmetric_core.sites.table import Sites

ENDINGS = ("csv", "tsv", "txt", "gz", "parquet")

_MOST_UNPACKED_BYTES = 2 * 1024**3
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"%PDF": "a PDF document",
    b"SQLite format 3": "a database or a project file",
    b'{"': "JSON",
    b"{\n": "JSON",
    b"{\r": "JSON",
    b"[{": "JSON",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
}


def read_sites(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    id: IdChoice = None,
    lat: str | None = None,
    lon: str | None = None,
    features: Iterable[str] | None = None,
    ordinal: LevelOrders | None = None,
    outcome: str | None = None,
    sheet: str | None = None,
    crs: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Sites:
    """Read a file of sites. The choices are those of `read_table` and `describe_sites`."""
    frame, notices = read_table(
        source, name=name, id=id, sheet=sheet, crs=crs, decimal=decimal, encoding=encoding
    )
    sites = describe_sites(
        frame, id=id, lat=lat, lon=lon, features=features, ordinal=ordinal, outcome=outcome, crs=crs
    )
    return replace(sites, source_notices=(*notices, *sites.source_notices)) if notices else sites


def read_table(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    id: IdChoice = None,
    sheet: str | None = None,
    crs: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """The table in a file, given by its path or as its bytes, and notices. No role is guessed."""
    name = name or ("the file" if isinstance(source, bytes) else str(fspath(source)))
    try:
        return _read_table(source if isinstance(source, bytes) else _load(source), id)
    except InputError as error:
        error.args = (f"Cannot read {name}. {error}",)
        raise


def _load(path: str | PathLike[str]) -> bytes:
    if "://" in str(path):
        raise InputError("Web addresses are not opened. Download the file, and give its path.")
    try:
        return Path(path).expanduser().read_bytes()
    except FileNotFoundError:
        raise InputError("There is no such file. Check its name and its folder.") from None
    except IsADirectoryError:
        raise InputError("It is a folder. Name a file inside it.") from None
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{reason}. Check the path, and that you may open the file.") from None


def _read_table(data: bytes, id: IdChoice) -> tuple[pd.DataFrame, list[str]]:
    if data.startswith(b"\x1f\x8b"):
        data = _unpacked(data)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return _read_parquet(data), []
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"The file is {kind}. Save the table of sites as CSV or Parquet.")
    return read_delimited(data, id)


def _unpacked(data: bytes) -> bytes:
    pieces, size = [], 0
    try:
        with gzip.open(pa.BufferReader(data)) as file:
            while size <= _MOST_UNPACKED_BYTES and (piece := file.read(2**24)):
                pieces.append(piece)
                size += len(piece)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut off. Copy or pack it again.") from None
    if size > _MOST_UNPACKED_BYTES:
        raise InputError("The file unpacks to more than 2 GB. Leave out some rows or columns.")
    return b"".join(pieces)


def _read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
        frame: pd.DataFrame = table.to_pandas()
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise InputError("The Parquet file is damaged or cut off. Copy or save it again.") from None
    for name, cells in zip(table.column_names, table.columns, strict=True):
        # pandas would turn whole numbers with gaps into floats, and round the long ones.
        if pa.types.is_signed_integer(cells.type) and cells.null_count and name in frame.columns:
            frame[name] = pd.array(cells.to_pandas(integer_object_nulls=True), dtype="Int64")
    return frame
