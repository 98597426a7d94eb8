"""CSV, for Excel and for other programs.

Cells are spelt as pandas spells them, but a column at a time, which takes a third of its time
(benchmarks/library_calls.py). Arrow quotes all text and writes 1.0 as 1.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordmetric_core.arrays import Floats
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.order import free_name
from ordmetric_core.reporting.lists.listings import Listing, row_chunks
from ordmetric_core.reporting.lists.typed_columns import written_numbers
from ordmetric_core.results.notices import warning_texts
from ordmetric_core.sites.table import Sites

# Spreadsheets skip leading blanks, and East Asian editions accept the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A signed number or a lone dash starts like a formula, but has nothing in it to run.
_HARMLESS = re.compile(r" *(-|[+-][.,]?\d[\d., ]*([eE][+-]?\d+)?%?) *")
# Between these sizes Arrow spells a number as Python does, but for the ".0" of a whole one.
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-4, 1e9
_TEXT = pa.large_string()


def is_formula(cell: Any) -> bool:
    return bool(isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell))


def csv_chunks(
    table: pd.DataFrame, line_end: str, progress: Progress = no_progress
) -> Iterator[bytes]:
    """The headings, then the rows. Text that a spreadsheet would run gets an apostrophe."""
    yield _lines([_texts(pd.Series([str(name)])) for name in table.columns], line_end)
    # Whether dates show a time of day depends on the whole column.
    columns = [c.astype("str") if c.dtype.kind == "M" else c for _, c in table.items()]
    for rows in row_chunks(table, progress):
        yield _lines([_texts(cells.iloc[rows]) for cells in columns], line_end)


def _lines(columns: list[pa.Array], line_end: str) -> bytes:
    if len(columns) == 1:
        # An empty line would be no row at all.
        columns = [pc.replace_substring_regex(columns[0], "^$", '""')]
    lines = _joined(_joined(*columns, between=","), line_end)
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    return bytes(pc.binary_join(whole, pa.scalar("", _TEXT))[0].as_buffer())


def _joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    texts = [pa.scalar(p, _TEXT) if isinstance(p, str) else p for p in (*parts, between)]
    return pc.binary_join_element_wise(*texts)


def _texts(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.StringDtype):
        texts = _quoted(_guarded(_array(cells, _TEXT)))
    elif cells.dtype == np.float64:
        texts = _decimals(cells.to_numpy())
    elif cells.dtype.kind in "iu":
        texts = _array(cells).cast(_TEXT)
    elif cells.dtype.kind in "bfm":
        texts = _array(cells.astype("str"), _TEXT)
    else:
        spelt = [_safe(cell) for cell in cells.to_numpy(dtype=object)]
        texts = _quoted(pa.array(spelt, _TEXT, mask=cells.isna().to_numpy()))
    return texts.fill_null("")


def _array(cells: pd.Series, kind: pa.DataType | None = None) -> pa.Array:
    array = pa.array(cells, kind)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _safe(cell: Any) -> str:
    return f"'{cell}" if is_formula(cell) else str(cell)


def _guarded(texts: pa.Array) -> pa.Array:
    suspect = pc.match_substring_regex(texts, "^[^0-9A-Za-z]").fill_null(False)
    safe = [_safe(text) for text in texts.filter(suspect).to_pylist()]
    return pc.replace_with_mask(texts, suspect, pa.array(safe, _TEXT))


def _quoted(texts: pa.Array) -> pa.Array:
    quoted = _joined('"', pc.replace_substring(texts, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(texts, '[,"\r\n]'), quoted, texts)


def _decimals(numbers: Floats) -> pa.Array:
    texts = pa.array(numbers, from_pandas=True).cast(_TEXT)
    is_whole = numbers == np.trunc(numbers)
    if is_whole.any():
        texts = pc.if_else(is_whole, _joined(texts, ".0"), texts)
    sizes = np.abs(numbers)
    is_odd = (sizes >= _LARGEST_PLAIN) | ((sizes < _SMALLEST_PLAIN) & (sizes > 0))
    spelt = pa.array(map(repr, numbers[is_odd].tolist()), _TEXT)
    return pc.replace_with_mask(texts, pa.array(is_odd), spelt)


def with_origin(
    table: pd.DataFrame,
    sites: Sites,
    made_with: str,
    messages: Iterable[Message],
    is_top: bool = True,
) -> pd.DataFrame:
    """With what other formats keep as metadata.

    Warnings stand once, in the file's top row: a line of comment would break other programs, and a
    second file would get lost.
    """
    added = pd.DataFrame({free_name(sites, "made_with"): made_with}, table.index)
    if texts := warning_texts(messages):
        cells = pd.Series(" ".join(texts) if is_top else "", table.index[:1], dtype="str")
        added[free_name(sites, "warnings_for_all_rows")] = cells
    return pd.concat([table, added], axis=1)


def excel_csv_chunks(listing: Listing, progress: Progress = no_progress) -> Iterator[bytes]:
    table = listing.table.copy(deep=False)
    for name, numbers in written_numbers(listing).items():
        # Beside a score of 0.25, Excel would misread 1,250. And "-€5" would be taken for a formula.
        if numbers.has_decimal_comma or any(map(is_formula, listing.sites.frame[name].unique())):
            table[name] = numbers.cells.astype(object).where(numbers.cells.notna(), table[name])
    if listing.study:
        table = with_origin(table, listing.sites, listing.study.made_with, listing.messages)
    # Without the byte order mark, Excel reads UTF-8 as the system's older encoding.
    yield codecs.BOM_UTF8
    yield from csv_chunks(table, "\r\n", progress)
