"""The table in a file. Its content decides the format, since endings are often wrong."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading import containers, limits
from ordmetric_core.reading.delimited import read_delimited
from ordmetric_core.reading.frames import Table, first_words
from ordmetric_core.reading.grid import settle_decimals
from ordmetric_core.reading.limits import ENDINGS
from ordmetric_core.reading.rows import chosen_rows
from ordmetric_core.reading.schema import Schema
from ordmetric_core.reading.text import as_utf8, telling_words
from ordmetric_core.reading.workbooks import is_workbook, read_workbook
from ordmetric_core.wording import listed, quoted

Source = str | PathLike[str] | bytes

SIGNATURE_BYTES = 1000
_SAVE_AS = "Save the table of sites as CSV or XLSX."
_ZIP_THEM = "Zip its .shp, .shx, .dbf and .prj together."
_REFUSED = {
    b"%PDF": ("The file is a PDF document.", _SAVE_AS),
    b"SQLite format 3": ("The file is a database or a project file.", _SAVE_AS),
    b"\0\0\x27\x0a": ("A shapefile is several files.", _ZIP_THEM),
}


def source_name(source: Source, name: str | None) -> str:
    return name or ("the file" if isinstance(source, bytes) else str(fspath(source)))


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        is_question = isinstance(error, OpenQuestionError)
        error.message = error.message.after(
            f"{'About' if is_question else 'Cannot read'} {name}{':' if is_question else '.'}"
        )
        raise


def read_file(source: Source, name: str, schema: Schema) -> Table:
    with naming_errors(name):
        table = _read_bytes(load_bytes(source), schema)
        if table.rows is None:
            settle_decimals(table.frame, schema)
            table = _without(table, schema)
    if unknown := sorted(set(schema.leave_out) - table.left_out.keys()):
        fact = f"There is no site in row {listed(unknown)} of {name}."
        raise InputError(fact, "Count the rows as a spreadsheet does.", code="unknown_rows")
    if chosen := [row for row in table.chosen.index if row in table.left_out]:
        rows = listed(f"{quoted(table.left_out[row])} (row {row})" for row in chosen)
        table.messages.append(Message(f"Left out by choice: {rows}.", code="rows_left_out"))
    return table


def _without(table: Table, schema: Schema) -> Table:
    keep = ~chosen_rows(table.frame, table.row_numbers, schema)[0]
    if keep.all():
        return table
    starts = map(first_words, table.frame[~keep].to_numpy())
    return replace(
        table,
        frame=table.frame[keep].reset_index(drop=not any(table.frame.index.names)),
        shapes=None if table.shapes is None else table.shapes[keep],
        rows=table.row_numbers[keep],
        left_out=dict(zip(table.row_numbers[~keep].tolist(), starts, strict=True)),
        chosen=table.frame[~keep].set_axis(table.row_numbers[~keep]),
    )


def load_bytes(source: Source) -> bytes:
    if isinstance(source, bytes):
        return source
    if "://" in str(source):
        fact = "Web addresses are not opened."
        raise InputError(fact, "Download the file, and give its path.", code="web_address")
    try:
        file = Path(source).expanduser()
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


def _read_bytes(data: bytes, schema: Schema, *, is_packed: bool = False) -> Table:
    if not is_packed:
        limits.check_bytes(len(data))
        data = containers.gunzipped(data) if data.startswith(b"\x1f\x8b") else data
    archive = containers.open_zip(data) if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) else None
    if archive and not is_workbook(archive):
        if is_packed and not containers.members(archive, "kml"):
            fact = "The archive holds another archive."
            raise InputError(fact, "Unpack it, and give that one.", code="nested_archive")
        return _read_archive(archive, schema, is_packed)
    if archive or data.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(data, archive, schema)
    if starts_as_parquet(data):
        from ordmetric_core.reading.parquet import read_parquet

        return read_parquet(data)
    if data.startswith(b"SQLite format 3\0") and data[68:70] == b"GP":
        from ordmetric_core.reading.gis_binary import read_geopackage

        return read_geopackage(data, schema)
    for start, refusal in _REFUSED.items():
        if data.startswith(start):
            raise InputError(*refusal, code="unsupported_format")
    undecoded = telling_words(data)
    data, notices = as_utf8(data, schema.encoding, schema.earlier)
    # Fixed-width exports pad a text with NULs; anywhere else they mean a binary or damaged file.
    if b"\0" in data:
        data = re.sub(rb'\0{1,255}(?=["\t;|,\r\n])', b"", data)
    with suppress(UnicodeError):
        if b"\0" not in data:
            table = _read_text(data.removesuffix(b"\x1a"), schema)
            return table.after(notices, undecoded=undecoded)
    fact = "The file is not a table of text, or is damaged."
    raise InputError(fact, "Save it again as CSV (UTF-8).", code="not_text")


def _read_text(text: bytes, schema: Schema) -> Table:
    if re.match(rb'[\s\x1e]*(\[\s*)?\{\s*"', text):
        from ordmetric_core.reading.gis_text import read_geojson

        return read_geojson(text)
    if re.match(rb"(?i)\s*<(\?xml|!|html|table|kml|OGRVRT)", text):
        from ordmetric_core.reading.gis_text import read_kml

        if not re.search(rb"<(\w+:)?kml\b", text[:5000]):
            raise InputError("The file is XML or a web page.", _SAVE_AS, code="unsupported_format")
        return read_kml(text, schema)
    return read_delimited(text, schema)


def _read_archive(archive: zipfile.ZipFile, schema: Schema, is_packed: bool) -> Table:
    endings = {"kml"} if is_packed else {*ENDINGS, "shp"} - {"zip", "gz"}
    names = containers.members(archive, *endings)
    if not names:
        raise InputError("The archive or document holds no table.", _SAVE_AS, code="no_table")
    likely = [name for name in names if not name.lower().endswith((".txt", ".json"))]
    # With one table in the archive, `sheet` can only mean a part of that table.
    wanted = schema.part_among(names)
    is_for_member = len(likely or names) == 1 and wanted not in names
    name, notices = containers.choose_part(names, likely, None if is_for_member else wanted, "file")
    if name.lower().endswith(".shp"):
        from ordmetric_core.reading.gis_binary import read_shapefile

        table = read_shapefile(archive, name, schema)
    else:
        inner = schema if is_for_member else schema.changed(sheet=None)
        try:
            table = _read_bytes(containers.member_bytes(archive, name), inner, is_packed=True)
        except OpenQuestionError as error:
            if error.argument != "sheet" or is_for_member:
                raise
            fact = f"Unpack {name} first, as it holds several tables."
            raise InputError(fact, code="nested_archive") from None
    return table.after(notices) if is_for_member else table.after(notices, parts=names, part=name)


def starts_as_parquet(data: bytes) -> bool:
    """A text's first heading could be PAR1 too, but no text holds a zero byte."""
    return data.startswith(b"PAR1") and b"\0" in data[:SIGNATURE_BYTES]
