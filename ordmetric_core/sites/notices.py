"""Notices about the cells that could not be used as they stand."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.sites.cells import texts_of
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import level_key
from ordmetric_core.sites.numbers import ambiguous_example, decimal_mark, units_of
from ordmetric_core.sites.positions import degrees_of, run_to_360
from ordmetric_core.sites.wording import MOST_LISTED, about_column, counted, listed, quoted


def missing_cells(
    column: Column, cells: pd.Series, values: NDArray[np.float64], keys: pd.Index
) -> list[str]:
    rows = np.flatnonzero(np.isnan(values))
    if not len(rows):
        return []
    texts = texts_of(cells.iloc[rows])
    start, notices = about_column(column.name), []
    written = np.asarray(texts != "")
    if written.any():
        kind = "is numeric except in" if column.role is Role.NUMERIC else "has no known level in"
        where = _places(rows[written], keys, texts[written])
        notices.append(f"{start}{kind} {where}. {_count_as_missing(written.sum())}")
    if not written.all():
        where = _places(rows[~written], keys)
        notices.append(f"{start}is empty in {where}. {_count_as_missing((~written).sum())}")
    return notices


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
    if not len(rows):
        return []
    shown = coordinates.iloc[rows[:MOST_LISTED]]
    pairs = zip(texts_of(shown.iloc[:, 0]), texts_of(shown.iloc[:, 1]), strict=True)
    texts = pd.Index([f"{north or 'empty'}, {east or 'empty'}" for north, east in pairs])
    return [
        f"{counted(len(rows), 'site')} cannot be drawn on the map, as "
        f"{listed(map(quoted, coordinates.columns))} give no usable position in "
        f"{_places(rows, keys, texts)}. Such sites are still ranked."
    ]


def wrapped_longitudes(cells: pd.Series) -> list[str]:
    if not run_to_360(degrees_of(cells)):
        return []
    return [
        f"{about_column(str(cells.name))}counts longitudes from 0 to 360, so those above 180 are "
        "read as west of Greenwich."
    ]


def _places(rows: NDArray[np.intp], keys: pd.Index, texts: pd.Index | None = None) -> str:
    """Rows as 'rows 6 (site A, "n/a") and 9 (site B, "-")', counted from the first site."""
    places = []
    for place, row in enumerate(rows[:MOST_LISTED]):
        details = [] if keys[row] == str(row + 1) else [f"site {keys[row]}"]
        details += [] if texts is None else [quoted(texts[place])]
        places.append(f"{row + 1} ({', '.join(details)})" if details else f"{row + 1}")
    return f"row{'s' * (len(rows) > 1)} {listed(places, len(rows))}"


def _count_as_missing(count: int) -> str:
    if count == 1:
        return "That cell counts as missing."
    return f"Those {count:,} cells count as missing."
