"""CSV, for Excel and for other programs."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.ranking.ranking import free_name
from ordmetric_core.reporting.delivered_list import DeliveredList, Listing, ScoredList
from ordmetric_core.reporting.formats.typed_columns import written_numbers

# Spreadsheets skip leading blanks, and East Asian editions accept the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A signed number or a lone dash starts like a formula, but has nothing in it to run.
_HARMLESS = re.compile(r" *(-|[+-][.,]?\d[\d., ]*([eE][+-]?\d+)?%?) *")


def plain_csv(listing: Listing) -> bytes:
    """CSV for other programs: no byte order mark, and rows that end in a bare line feed."""
    return plain_table_csv(listing.table)


def plain_table_csv(table: pd.DataFrame) -> bytes:
    # Pieces at even places lie outside quotes, where a line end is not part of a cell.
    pieces = _csv_text(table).split('"')
    pieces[::2] = [piece.replace("\r\n", "\n") for piece in pieces[::2]]
    return '"'.join(pieces).encode()


def write_csv(listing: Listing) -> bytes:
    table = listing.table.copy(deep=False)
    for name, numbers in written_numbers(listing).items():
        # Beside a score of 0.25, Excel would misread 1,250. And "-€5" would be taken for a formula.
        if numbers.has_decimal_comma or any(map(_is_formula, listing.sites.frame[name].unique())):
            table[name] = numbers.cells.astype(object).where(numbers.cells.notna(), table[name])
    if isinstance(listing, DeliveredList | ScoredList):
        table[free_name(listing.sites, "made_with")] = listing.engagement.made_with
    # Without the byte order mark, Excel reads UTF-8 as the system's older encoding.
    return _csv_text(table).encode("utf-8-sig")


def _csv_text(table: pd.DataFrame) -> str:
    safe = table.copy()
    for place, (_, cells) in enumerate(table.items()):
        if cells.dtype.kind not in "biufmM":
            safe.isetitem(place, np.frompyfunc(_as_text, 1, 1)(cells.to_numpy(dtype=object)))
    header = [_as_text(str(name)) for name in table.columns]
    # Only with this line end does the csv module quote cells that hold a lone carriage return.
    return safe.to_csv(index=False, header=header, lineterminator="\r\n")


def _as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _is_formula(cell) else cell


def _is_formula(cell: Any) -> bool:
    return bool(isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell))
