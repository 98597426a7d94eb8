"""XLSX, XLS and ODS workbooks. A sheet becomes a grid of text, and is then read like a CSV file."""

import datetime
import io
import re
import warnings
import zipfile
from decimal import Decimal
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading import limits
from ordmetric_core.reading.cells import holds_numbers
from ordmetric_core.reading.containers import choose_part, member_bytes, members
from ordmetric_core.reading.frames import Table, unique_headings
from ordmetric_core.reading.grid import holds_ids, table_from_grid
from ordmetric_core.reading.header import SAMPLE_ROWS_FOR_HEADER, find_header
from ordmetric_core.reading.headings import coordinate_pairs
from ordmetric_core.reading.numbers import (
    ambiguity,
    ambiguous_example,
    decimal_mark,
    likely_mark,
    table_decimal_mark,
)
from ordmetric_core.reading.schema import Schema
from ordmetric_core.wording import column_notice

_PASSWORD = Message(
    "The workbook has a password.",
    "Open it, and save a copy without the password.",
    code="password",
)
_DOMINANT_RATIO = 10


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()))


def read_workbook(data: bytes, archive: zipfile.ZipFile | None, schema: Schema) -> Table:
    """The table in a workbook, and notices. `archive` is the same file, if it is a zip archive."""
    if archive is None and "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError(_PASSWORD)
    try:
        if archive:
            _check_extents(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_ods = bool(archive and "content.xml" in archive.namelist())
        chosen, parts, notices = _chosen_sheet(book, schema, loads_merged=not is_ods)
        limits.check_shape(chosen.height, chosen.width)
        rows: list[list[Any]] = chosen.to_python(skip_empty_area=False)
        if archive and _has_zero_formats(archive):
            _restore_zeros(data, chosen.name, rows)
    except PasswordError:
        raise InputError(_PASSWORD) from None
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        # Damage surfaces as errors of any type, among them Rust panics, which are no Exception.
        fact = "The file is a damaged workbook, or another kind of document."
        raise InputError(fact, "Save it again as XLSX.", code="damaged_file") from None
    for (top, left), (bottom, _) in [] if is_ods else chosen.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    top = (chosen.start or (0, 0))[0]
    sample = [list(map(_text, row)) for row in rows[: top + SAMPLE_ROWS_FOR_HEADER]]
    header = find_header(sample, schema)
    rows, earlier = rows[header.last + 1 :], schema.replayed(header.names)
    body, remarks, examples = [], [], {}
    for column, heading in enumerate(unique_headings(header.names)):
        cells = [row[column] for row in rows]
        is_id = holds_ids(heading, schema.id or earlier.id)
        write = _text if is_id else _unambiguous_text
        body.append(pd.Series([write(cell) or None for cell in cells], dtype="str"))
        remarks += _cut_digits(heading, cells)
        is_settled = is_id or schema.mark_of(heading) or heading in earlier.roles
        if not is_settled and (example := _ambiguous_text(cells)):
            examples[heading] = example
    del rows
    table = table_from_grid(header, body, schema, point_is_usual=True)
    table.messages += remarks
    table_mark = table_decimal_mark(table.frame) if examples else None
    for heading, example in examples.items():
        if heading in table.frame:
            own = table.frame[heading]
            mark = "." if holds_numbers(own) else likely_mark(own, table_mark)
            table.messages.append(ambiguity(heading, example, mark))
    return table.after(notices, parts=parts, part=chosen.name)


def _is_long(cell: object) -> bool:
    return isinstance(cell, float) and 1e15 <= cell < 1e25


def _cut_digits(heading: str, cells: list[object]) -> list[Message]:
    fact = "holds numbers of over 15 digits, and Excel keeps only the first 15 of each."
    hint = "If they are ids or codes, export them again as text."
    is_cut = any(map(_is_long, cells))
    return [column_notice(heading, fact, hint, code="digits_cut")] if is_cut else []


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{Decimal(repr(cell)):.0f}" if _is_long(cell) else repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _unambiguous_text(cell: object) -> str:
    """A fourth decimal keeps a true number like 1.234 from being taken for thousands."""
    text = _text(cell)
    is_like_thousands = text[-4:-3] == "." and isinstance(cell, float) and 1 <= abs(cell) < 1000
    return f"{text}0" if is_like_thousands else text


def _ambiguous_text(cells: list[object]) -> str | None:
    """True numbers have no decimal mark, so they say nothing about numbers that are text."""
    texts = pd.Series([cell for cell in cells if isinstance(cell, str)], dtype="str")
    example = ambiguous_example(texts)
    return example if example and not decimal_mark(texts) else None


def _chosen_sheet(
    book: CalamineWorkbook, schema: Schema, loads_merged: bool
) -> tuple[CalamineSheet, list[str], list[Message]]:
    """Plainly the table is the only visible sheet with positions, or else by far the largest."""
    listing = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    sheets = {
        about.name: book.get_sheet_by_name(about.name, load_merged_cells=loads_merged)
        for about in listing
    }
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    sizes = {
        about.name: (sheets[about.name].height - 1) * (sheets[about.name].width - 1)
        for about in listing
        if about.name in sheets and about.visible == SheetVisibleEnum.Visible
    }
    large = [name for name in sizes if sizes[name] * _DOMINANT_RATIO > max(sizes.values())]
    placed = [name for name in sizes if sizes[name] and _has_positions(sheets[name])]
    likely = placed if set(placed) & set(large) else placed + large
    if {"Ranking", "Scorecard", "Method"} <= sheets.keys():  # one of Ordmetric's own
        likely = ["Ranking"]
    name, notices = choose_part(sheets, likely, schema.part_among(sheets), "sheet")
    return sheets[name], list(sheets), notices


def _has_positions(sheet: CalamineSheet) -> bool:
    top = sheet.to_python(nrows=20)
    return any(coordinate_pairs([cell for cell in row if isinstance(cell, str)]) for row in top)


def _check_extents(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, so one stray cell far away could use up the memory."""
    from openpyxl.utils.cell import column_index_from_string

    def shape(corners: list[tuple[bytes, bytes]]) -> tuple[int, int]:
        letters = {column.decode() for column, _ in corners}
        rows = max((int(row) for _, row in corners), default=0)
        return rows, max(map(column_index_from_string, letters), default=0)

    for name in members(archive, "xml"):
        if not name.startswith("xl/worksheets/"):
            continue
        with archive.open(name) as file:
            chunk = file.read(2**22)
            stated = re.findall(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', chunk[:4096])
            rows, columns = shape(stated)
            if stated and rows * columns <= limits.MOST_CELLS:
                continue
            # The stated size includes cells that have only a colour or a border.
            rows = columns = 0
            while chunk:
                found = shape(re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*><(?!/)', chunk))
                rows, columns = max(rows, found[0]), max(columns, found[1])
                limits.check_shape(rows, columns)
                chunk = file.read(2**22)


def _has_zero_formats(archive: zipfile.ZipFile) -> bool:
    if "xl/styles.xml" not in archive.namelist():
        return False
    return bool(re.search(rb'formatCode="00+"', member_bytes(archive, "xl/styles.xml")))


def _restore_zeros(data: bytes, sheet: str, rows: list[list[Any]]) -> None:
    """Write 103 as 00103 where its format shows it so. Only the slower openpyxl sees formats."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        cells = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet]
        cells.reset_dimensions()
        for row, formatted in zip(rows, cells.iter_rows(), strict=False):
            for place, (value, cell) in enumerate(zip(row, formatted, strict=False)):
                is_whole = type(value) in (int, float) and value >= 0 and value % 1 == 0
                if is_whole and re.fullmatch("00+", cell.number_format or ""):
                    row[place] = str(int(value)).zfill(len(cell.number_format))
