"""Reading a file of sites. Its content decides the format, since endings are often wrong."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading import limits
from ordmetric_core.reading.archives import gunzipped, member_bytes, members, open_zip
from ordmetric_core.reading.delimited import read_delimited
from ordmetric_core.reading.frames import frame_from_arrow
from ordmetric_core.reading.grid import settle_decimals
from ordmetric_core.reading.limits import ENDINGS as ENDINGS
from ordmetric_core.reading.parts import choose_part
from ordmetric_core.reading.text import as_utf8
from ordmetric_core.reading.workbooks import is_workbook, read_workbook
from ordmetric_core.sites.describing import IdChoice, LevelOrders, describe_sites
from ordmetric_core.sites.table import Sites

if TYPE_CHECKING:
    from ordmetric_core.reading.layer import Layer

DECIMAL_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}
TELLING_BYTES = 1000
_SAVE_AS = "Save the table of sites as CSV or XLSX."
_REFUSED = {
    b"%PDF": ("The file is a PDF document.", _SAVE_AS),
    b"SQLite format 3": ("The file is a database or a project file.", _SAVE_AS),
    b"\0\0\x27\x0a": (
        "A shapefile is several files.",
        "Zip its .shp, .shx, .dbf and .prj together.",
    ),
}


@dataclass(frozen=True)
class _Choices:
    id: IdChoice
    sheet: str | None
    crs: str | None
    decimal: str | None
    encoding: str | None


@dataclass
class _Table:
    frame: pd.DataFrame
    notices: list[Message]
    is_in_degrees: bool = False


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
    table = _read(source, name, _Choices(id, sheet, crs, decimal, encoding))
    frame, notices, crs = table.frame, table.notices, None if table.is_in_degrees else crs
    sites = describe_sites(
        frame, id=id, lat=lat, lon=lon, features=features, ordinal=ordinal, outcome=outcome, crs=crs
    )
    # Arrow would hold on to the room that the file's text took, which NumPy cannot use.
    pa.default_memory_pool().release_unused()
    return replace(sites, source_messages=(*notices, *sites.source_messages)) if notices else sites


def read_table(
    source: str | PathLike[str] | bytes,
    *,
    name: str | None = None,
    id: IdChoice = None,
    sheet: str | None = None,
    crs: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, list[Message]]:
    """The table in a file, given by its path or as its bytes, and notices. No role is guessed.

    `name` is what messages call the file, and `id` a column to keep as written. `sheet` names a
    sheet, a layer or a file in an archive. The shapes of a GIS file become the columns latitude
    and longitude, with `crs` as their system if the file states none. `decimal` is "." or ",".
    """
    table = _read(source, name, _Choices(id, sheet, crs, decimal, encoding))
    return table.frame, table.notices


def _read(source: str | PathLike[str] | bytes, name: str | None, choices: _Choices) -> _Table:
    name = name or ("the file" if isinstance(source, bytes) else str(fspath(source)))
    if choices.decimal and choices.decimal not in DECIMAL_MARKS:
        hint, no_flag = '--decimal must be "." or ",".', 'The decimal mark must be "." or ",".'
        question = Message(f"Cannot read {name}.", hint, code="bad_decimal", dashboard_hint=no_flag)
        offered = {"Point (1,234.5)": ".", "Comma (1.234,5)": ","}
        raise OpenQuestionError(question, "decimal", offered)
    try:
        choices = replace(choices, decimal=DECIMAL_MARKS.get(choices.decimal or ""))
        return _read_bytes(source if isinstance(source, bytes) else _load(source), choices)
    except InputError as error:
        error.message = error.message.after(f"Cannot read {name}.")
        raise


def _load(path: str | PathLike[str]) -> bytes:
    if "://" in str(path):
        fact = "Web addresses are not opened."
        raise InputError(fact, "Download the file, and give its path.", code="web_address")
    try:
        file = Path(path).expanduser()
        limits.check_bytes(file.stat().st_size)
        return file.read_bytes()
    except InputError:
        raise
    except FileNotFoundError:
        fact = "There is no such file."
        raise InputError(fact, "Check its name and its folder.", code="no_such_file") from None
    except IsADirectoryError:
        raise InputError("It is a folder.", "Name a file inside it.", code="is_folder") from None
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "Check the path, and that you may open the file."
        raise InputError(f"{reason}.", hint, code="cannot_open") from None


def _read_bytes(data: bytes, choices: _Choices, *, is_packed: bool = False) -> _Table:
    if not is_packed:
        limits.check_bytes(len(data))
        data = gunzipped(data) if data.startswith(b"\x1f\x8b") else data
    archive = open_zip(data) if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) else None
    if archive and not is_workbook(archive):
        if is_packed and not members(archive, "kml"):
            fact = "The archive holds another archive."
            raise InputError(fact, "Unpack it, and give that one.", code="nested_archive")
        return _read_archive(archive, choices, is_packed)
    if archive or data.startswith(b"\xd0\xcf\x11\xe0"):
        return _Table(*read_workbook(data, archive, choices.id, choices.sheet, choices.decimal))
    if starts_as_parquet(data):
        frame = _read_parquet(data)
        settle_decimals(frame, choices.id, choices.decimal)
        return _Table(frame, [])
    if data.startswith(b"SQLite format 3\0") and data[68:70] == b"GP":
        from ordmetric_core.reading.gis_binary import read_geopackage

        return _placed(read_geopackage(data, choices.sheet), choices)
    for start, refusal in _REFUSED.items():
        if data.startswith(start):
            raise InputError(*refusal, code="unsupported_format")
    data, notices = as_utf8(data, choices.encoding)
    # Fixed-width exports pad a text with NULs; anywhere else they mean a binary or damaged file.
    if b"\0" in data:
        data = re.sub(rb'\0{1,255}(?=["\t;|,\r\n])', b"", data)
    try:
        table = None if b"\0" in data else _read_text(data.removesuffix(b"\x1a"), choices)
    except UnicodeError:
        table = None
    if table is None:
        fact = "The file is not a table of text, or is damaged."
        raise InputError(fact, "Save it again as CSV (UTF-8).", code="not_text")
    return replace(table, notices=notices + table.notices)


def _read_text(text: bytes, choices: _Choices) -> _Table:
    if re.match(rb'\s*(\[\s*)?\{\s*"', text):
        from ordmetric_core.reading.gis_text import read_geojson

        return _placed(read_geojson(text), choices)
    if re.match(rb"(?i)\s*<(\?xml|!|html|table|kml|OGRVRT)", text):
        from ordmetric_core.reading.gis_text import read_kml

        if not re.search(rb"<(\w+:)?kml\b", text[:5000]):
            raise InputError("The file is XML or a web page.", _SAVE_AS, code="unsupported_format")
        return _placed(read_kml(text, choices.id, choices.decimal), choices)
    return _Table(*read_delimited(text, choices.id, choices.decimal))


def _read_archive(archive: zipfile.ZipFile, choices: _Choices, is_packed: bool) -> _Table:
    endings = {"kml"} if is_packed else {*ENDINGS, "shp"} - {"zip", "gz"}
    names = members(archive, *endings)
    if not names:
        raise InputError("The archive or document holds no table.", _SAVE_AS, code="no_table")
    likely = [name for name in names if not name.lower().endswith((".txt", ".json"))]
    # With one table in the archive, `sheet` can only mean a part of that table.
    is_for_member = len(likely or names) == 1 and choices.sheet not in names
    name, notices = choose_part(names, likely, None if is_for_member else choices.sheet, "file")
    if name.lower().endswith(".shp"):
        from ordmetric_core.reading.gis_binary import read_shapefile

        table = _placed(read_shapefile(archive, name, choices.encoding), choices)
    else:
        inner = choices if is_for_member else replace(choices, sheet=None)
        try:
            table = _read_bytes(member_bytes(archive, name), inner, is_packed=True)
        except OpenQuestionError as error:
            if error.argument != "sheet" or is_for_member:
                raise
            fact = f"Unpack {name} first, as it holds several tables."
            raise InputError(fact, code="nested_archive") from None
    return replace(table, notices=notices + table.notices)


def _placed(layer: "Layer", choices: _Choices) -> _Table:
    from ordmetric_core.geo.layers import table_from_layer

    settle_decimals(layer.attributes, choices.id, choices.decimal)
    frame, notices = table_from_layer(layer, choices.crs)
    return _Table(frame, notices, is_in_degrees=frame.shape != layer.attributes.shape)


def starts_as_parquet(data: bytes) -> bool:
    """A text's first heading could be PAR1 too, but no text holds a zero byte."""
    return data.startswith(b"PAR1") and b"\0" in data[:TELLING_BYTES]


def _read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
        return frame_from_arrow(file.read())
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        fact = "The Parquet file is damaged or cut off."
        raise InputError(fact, "Copy or save it again.", code="damaged_file") from None
