"""CSV files, with whatever separator they come.

Arrow parses regular files, ten times as fast as the csv module, but cannot fill up a short row.
The csv module takes the others: pandas' parser joins two rows at a stray quotation mark, silently.
"""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, takewhile

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading import limits
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.grid import table_from_grid
from ordmetric_core.reading.header import SAMPLE_ROWS_FOR_HEADER, find_header
from ordmetric_core.reading.schema import Schema
from ordmetric_core.wording import listed

_SEPARATORS = ("\t", ";", "|", ",")
_SAMPLE_BYTES = 500_000
# One cell may hold a whole outline.
csv.field_size_limit(2**31 - 1)


def read_delimited(data: bytes, schema: Schema) -> Table:
    """The table in a CSV file in UTF-8, and notices about what was left out."""
    if data.startswith(b"```"):  # pasted with its Markdown fence
        data = re.sub(rb"(?m)^```\w*\r?$", b"", data)
    declared = re.match(rb'"?sep=([\t;|,])"?[\t;|,]*\r?\n', data)
    data = data[declared.end() :] if declared else data
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    lines = io.StringIO(sample, newline="").readlines()
    try:
        separator = declared[1].decode() if declared else _separator(lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        records = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS_FOR_HEADER)]
    except csv.Error:
        hint = "Check it for a quotation mark that is not closed."
        raise InputError("The file has a cell with no end.", hint, code="unclosed_quote") from None
    header = find_header([row for row, _ in records], schema)
    width, header_lines = len(header.names), records[header.last][1]
    limits.check_shape(max(data.count(b"\n"), data.count(b"\r")) - header_lines, width)
    start = len("".join(lines[:header_lines]).encode())
    body, repairs = _regular_body(data, start, separator, width), list[Message]()
    if body is None:
        body, repairs = _irregular_body(data[start:], separator, width, header_lines)
    del data
    header = replace(header, messages=header.messages + repairs)
    columns = [cells for _, cells in body.items()]
    del body
    return table_from_grid(header, columns, schema, point_is_usual=separator == ",")


def _separator(lines: list[str]) -> str:
    """The separator that cuts most rows into the same number of cells."""

    def fitting_rows(separator: str) -> int:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = list(islice(reader, SAMPLE_ROWS_FOR_HEADER))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        width, count = widths.most_common(1)[0]
        # A mark inside the cells of every site is no separator if the headings go without it.
        above = takewhile(lambda row: len(row) != width, rows)
        uncut = [row[0] for row in above if len(row) == 1][-1:]
        is_inside = any(
            text.count(other) >= max(width, 3) for text in uncut for other in _SEPARATORS
        )
        return 1 if is_inside else count + 1

    # In a tie the comma loses, as it is the likeliest to stand inside cells.
    best = max(_SEPARATORS, key=fitting_rows)
    return best if fitting_rows(best) else ","


def _regular_body(data: bytes, start: int, separator: str, width: int) -> pd.DataFrame | None:
    """The fast way, for files whose rows all have the headings' width and sound quoting."""
    has_quotes = data.find(b'"', start) >= 0
    spaced = f'{separator} "'.encode()
    if has_quotes and (data.count(b'"', start) % 2 or data.find(spaced, start) >= 0):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(memoryview(data)[start:]),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    frame: pd.DataFrame = table.to_pandas()
    return frame


def _irregular_body(
    data: bytes, separator: str, width: int, lines_above: int
) -> tuple[pd.DataFrame, list[Message]]:
    text = io.StringIO(data.decode(), newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    rows, short_lines, line = [], [], lines_above + 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row[width:]):
                fact = f"Line {line} has {len(row)} cells, but there are {width} headings."
                hint = (
                    f'Put quotation marks around any cell that holds "{separator}", or add the '
                    "missing heading."
                )
                raise InputError(fact, hint, code="too_many_cells")
            if 1 < len(row) < width and any(row):
                short_lines.append(line)
            rows.append([cell or None for cell in row[:width]] + [None] * (width - len(row)))
            last_line, line = line, lines_above + reader.line_num + 1
    except csv.Error:
        fact = (
            f"Line {line} has a quotation mark that is not closed where its cell ends, or the file "
            "is cut off there."
        )
        hint = "Correct that line, or save the file again as CSV."
        raise InputError(fact, hint, code="unclosed_quote") from None
    is_truncated = (
        bool(rows) and width > 1 and bool(re.fullmatch(r"\w+", "".join(row))) and len(row) == 1
    )
    if rows and (short_lines == [last_line] or is_truncated) and not data.endswith((b"\n", b"\r")):
        fact = f"The file stops in the middle of line {last_line}, so it seems to be cut off."
        hint = "Save or copy it again; if it is whole, end that line with a line break."
        raise InputError(fact, hint, code="cut_off")
    where = f"{'lines' if len(short_lines) > 1 else 'line'} {listed(short_lines)} of the file"
    fact = f"There are fewer cells than headings in {where}. The last columns count as empty there."
    notices = [Message(fact, code="short_lines")] if short_lines else []
    return pd.DataFrame(rows, columns=range(width), dtype="str"), notices
