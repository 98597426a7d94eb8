"""Notices about the cells that could not be used as they stand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.positions import degrees_of, run_to_360
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import level_key, texts_of
from ordmetric_core.reading.numbers import (
    ambiguity,
    ambiguous_example,
    capped_texts,
    decimal_mark,
    likely_mark,
    units_of,
)
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import level_positions
from ordmetric_core.wording import MOST_LISTED, column_notice, counted, listed, quoted


@dataclass(frozen=True)
class FoundRows:
    """How many rows something was found in, and the first few, as '6 (site A, "n/a")'."""

    count: int = 0
    first: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, rows: Rows, cells: pd.DataFrame, keys: pd.Index | pd.Series | None, start: int = 0
    ) -> "FoundRows":
        """Some rows of `cells`, with what they hold. `start` counts the rows of earlier batches."""
        first, top = [], rows[:MOST_LISTED]
        ids = [""] * len(top) if keys is None else texts_of(pd.Series(keys.take(top)))
        shown = [texts_of(column) for _, column in cells.iloc[top].items()]
        for number, key, *texts in zip(start + top + 1, ids, *shown, strict=True):
            details = [] if key in ("", str(number)) else [f"site {key}"]
            details += [quoted(", ".join(text or "empty" for text in texts))] if texts else []
            first.append(f"{number} ({', '.join(details)})" if details else str(number))
        return cls(len(rows), tuple(first))

    def __add__(self, later: "FoundRows") -> "FoundRows":
        return FoundRows(self.count + later.count, (self.first + later.first)[:MOST_LISTED])

    def __str__(self) -> str:
        return f"{'rows' if self.count > 1 else 'row'} {listed(self.first, self.count)}"


def missing_rows(cells: pd.Series, values: Floats) -> tuple[Rows, Rows]:
    """The rows whose cell could not be read, and those whose cell is empty."""
    rows = np.flatnonzero(np.isnan(values))
    is_written = np.asarray(texts_of(cells.iloc[rows]) != "")
    return rows[is_written], rows[~is_written]


def missing_cells(column: Column, unread: FoundRows, empty: FoundRows) -> list[Message]:
    fault = "is numeric except in" if column.role is Role.NUMERIC else "has no known level in"
    notices = []
    for code, words, rows in (
        ("unread_cells", fault, unread),
        ("empty_cells", "is empty in", empty),
    ):
        if rows.count:
            cells = "That cell counts" if rows.count == 1 else f"Those {rows.count:,} cells count"
            fact = f"{words} {rows}. {cells} as missing."
            notices.append(column_notice(column.name, fact, code=code))
    return notices


def respelt_levels(column: Column, cells: pd.Series) -> list[Message]:
    if not isinstance(cells.dtype, pd.StringDtype):
        return []
    texts = cells.dropna().drop_duplicates()
    changes = sorted(
        {
            f"{quoted(text)} as {quoted(level)}"
            for text, value in zip(texts, level_positions(texts, column), strict=True)
            if not np.isnan(value)
            and text.strip() != (level := column.levels[int(value)])
            and not (level.isdigit() and level_key(text) == level)
        }
    )
    fact = f"is read with {listed(changes)}."
    return [column_notice(column.name, fact, code="levels_respelt")] if changes else []


def ambiguous_numbers(cells: pd.Series, table_mark: str | None) -> list[Message]:
    name, notices = str(cells.name), []
    if len(units := units_of(cells)) > 1:
        mixed = listed(map(quoted, units))
        fact = f"mixes {mixed}. Its numbers are used as they stand, with no conversion."
        notices.append(column_notice(name, fact, "Put them in one unit.", code="mixed_units"))
    if capped := capped_texts(cells):
        fact = f"holds the limits {listed(map(quoted, capped))}. Each counts as its number."
        notices.append(column_notice(name, fact, code="capped_values"))
    example = None if decimal_mark(cells) else ambiguous_example(cells)
    if example and not table_mark == (mark := likely_mark(cells, table_mark)) == ".":
        notices.append(ambiguity(name, example, mark))
    return notices


def unmapped_sites(coordinates: list[str], rows: FoundRows) -> list[Message]:
    fact = (
        f"{counted(rows.count, 'site')} cannot be drawn on the map, as "
        f"{listed(map(quoted, coordinates))} give no usable position in {rows}. "
        "Such sites are still ranked."
    )
    return [Message(fact, code="sites_without_position")] if rows.count else []


def wrapped_longitudes(cells: pd.Series) -> list[Message]:
    if not run_to_360(degrees_of(cells)):
        return []
    fact = "counts longitudes from 0 to 360, so those above 180 are read as west of Greenwich."
    return [column_notice(str(cells.name), fact, code="longitudes_to_360")]
