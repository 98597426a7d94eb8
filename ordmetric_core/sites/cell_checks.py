"""Notices about the cells that could not be used as they stand."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.geo.positions import degrees_of, run_to_360
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.numbers import ambiguous_example, decimal_mark, units_of
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import level_key
from ordmetric_core.wording import MOST_LISTED, about_column, counted, listed, quoted


@dataclass(frozen=True)
class FoundRows:
    """How many rows something was found in, and the first few, as '6 (site A, "n/a")'."""

    count: int = 0
    first: tuple[str, ...] = ()

    @classmethod
    def of(cls, rows: NDArray[np.intp], keys: Iterable[str], cells: pd.DataFrame) -> "FoundRows":
        """``keys`` are the first rows' ids, and ``cells`` what to show of them, if anything."""
        first = []
        shown = [texts_of(column) for _, column in cells.items()]
        for number, key, *texts in zip(rows[:MOST_LISTED] + 1, keys, *shown, strict=True):
            details = [] if key in ("", str(number)) else [f"site {key}"]
            details += [quoted(", ".join(text or "empty" for text in texts))] if texts else []
            first.append(f"{number} ({', '.join(details)})" if details else str(number))
        return cls(len(rows), tuple(first))

    def __add__(self, later: "FoundRows") -> "FoundRows":
        return FoundRows(self.count + later.count, (self.first + later.first)[:MOST_LISTED])

    def __str__(self) -> str:
        return f"row{'s' * (self.count > 1)} {listed(self.first, self.count)}"


def missing_cells(
    column: Column, cells: pd.Series, values: NDArray[np.float64], keys: pd.Index
) -> list[str]:
    if not np.isnan(values).any():
        return []
    unread, empty = missing_rows(cells, values)
    return missing_in(
        column, _places(unread, keys, cells.to_frame()), _places(empty, keys, cells.to_frame()[[]])
    )


def missing_rows(
    cells: pd.Series, values: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows whose cell could not be read, and those whose cell is empty."""
    rows = np.flatnonzero(np.isnan(values))
    is_written = np.asarray(texts_of(cells.iloc[rows]) != "")
    return rows[is_written], rows[~is_written]


def missing_in(column: Column, unread: FoundRows, empty: FoundRows) -> list[str]:
    fault = "is numeric except in" if column.role is Role.NUMERIC else "has no known level in"
    return [
        f"{about_column(column.name)}{words} {places}. {_count_as_missing(places.count)}"
        for words, places in ((fault, unread), ("is empty in", empty))
        if places.count
    ]


def respelt_levels(column: Column, cells: pd.Series, values: NDArray[np.float64]) -> list[str]:
    if not isinstance(cells.dtype, pd.StringDtype):
        return []
    first = ~cells.duplicated().to_numpy() & cells.notna().to_numpy() & ~np.isnan(values)
    changes = sorted(
        {
            f"{quoted(text)} as {quoted(level)}"
            for text, value in zip(cells[first], values[first], strict=True)
            if text.strip() != (level := column.levels[int(value)])
            and not (level.isdigit() and level_key(text) == level)
        }
    )
    return [f"{about_column(column.name)}is read with {listed(changes)}."] if changes else []


def doubtful_numbers(cells: pd.Series, table_mark: str | None) -> list[str]:
    start, notices = about_column(str(cells.name)), []
    if len(units := units_of(cells)) > 1:
        notices.append(
            f"{start}mixes {listed(map(quoted, units))}. Its numbers are used as they stand, "
            "with no conversion. Put them in one unit."
        )
    example = None if decimal_mark(cells) else ambiguous_example(cells)
    if example and table_mark != ".":
        thousands = "." if table_mark == "," else ","
        reading = "separates thousands" if thousands in example else "is a decimal point"
        notices.append(
            f"{start}holds numbers like {example}, read as if the mark {reading}. If that is "
            "wrong, save the column with no thousands marks and a point for decimals."
        )
    return notices


def undrawn_sites(
    coordinates: pd.DataFrame, positions: NDArray[np.float64], keys: pd.Index
) -> list[str]:
    rows = np.flatnonzero(np.isnan(positions[:, 0]))
    return undrawn_in(list(coordinates.columns), _places(rows, keys, coordinates))


def undrawn_in(coordinates: list[str], places: FoundRows) -> list[str]:
    if not places.count:
        return []
    return [
        f"{counted(places.count, 'site')} cannot be drawn on the map, as "
        f"{listed(map(quoted, coordinates))} give no usable position in {places}. "
        "Such sites are still ranked."
    ]


def wrapped_longitudes(cells: pd.Series) -> list[str]:
    if not run_to_360(degrees_of(cells)):
        return []
    return [
        f"{about_column(str(cells.name))}counts longitudes from 0 to 360, so those above 180 are "
        "read as west of Greenwich."
    ]


def _places(rows: NDArray[np.intp], keys: pd.Index, cells: pd.DataFrame) -> FoundRows:
    return FoundRows.of(rows, keys[rows[:MOST_LISTED]], cells.iloc[rows[:MOST_LISTED]])


def _count_as_missing(count: int) -> str:
    if count == 1:
        return "That cell counts as missing."
    return f"Those {count:,} cells count as missing."
