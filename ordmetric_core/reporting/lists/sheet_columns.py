"""How a column's cells are stored in a workbook, and how they look there."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.reporting.lists.typed_columns import TOO_LONG, WrittenNumbers, has_times
from ordmetric_core.reporting.prose.chances import LEAST_SAID, MOST_SAID, chance_text
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.values import around_number
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import quoted

TEXT = "@"
_LONGEST_CELL = 32_767
# Excel has no days before 1900, and it counts a 29 February in that year.
_FIRST_DAY = datetime(1900, 3, 1)
_MOST_DECIMALS = 6
_NARROWEST, _WIDEST, _WIDEST_HEADING = 7, 44, 22
_SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """``words`` stand in where ``cells`` are empty, as "on request" does among rents."""

    heading: str
    cells: pd.Series
    number_format: str
    longest: int
    words: pd.Series | None = None

    @property
    def width(self) -> int:
        heading = min(shown_length(self.heading), _WIDEST_HEADING) + 3
        return max(_NARROWEST, heading, min(self.longest + 3, _WIDEST))

    @property
    def wraps(self) -> bool:
        return self.longest + 3 > _WIDEST

    def values(self, rows: slice) -> list[Any]:
        """Each is None, a text, a truth value, a number or a date that Excel can hold."""
        cells = self.cells.iloc[rows].astype(object)
        if self.words is not None:
            cells = cells.where(cells.notna(), self.words.iloc[rows].astype(object))
        return [self._storable(cell) for cell in cells.where(cells.notna(), None).tolist()]

    def _storable(self, cell: Any) -> Any:
        if cell is None or (isinstance(cell, float) and math.isfinite(cell)):
            return cell
        if isinstance(cell, int) and abs(cell) < TOO_LONG:
            return cell
        if isinstance(cell, datetime) and cell >= _FIRST_DAY:
            return cell
        text = str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)
        return storable_text(text, self.heading, column=self.heading) or None


def storable_text(text: str, place: str, column: str | None = None) -> str:
    # Excel counts UTF-16 units, of which a character takes two at most.
    if 2 * len(text) > _LONGEST_CELL and len(text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        limit = f"the {_LONGEST_CELL:,} characters of an Excel cell"
        fact = f"{quoted(place)} holds a text longer than {limit}: {quoted(text)}."
        hint = "Shorten it, or export Parquet."
        raise InputError(fact, hint, code="text_too_long_for_excel", column=column)
    return text


def sheet_column(heading: str, cells: pd.Series, is_amount: bool = False) -> SheetColumn:
    """Only amounts get thousands separators: ids, years and postcodes must not."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = pd.Series(np.asarray(cells))
    if cells.dtype.kind == "M":
        return _date_column(heading, cells)
    if cells.dtype.kind == "b":
        return SheetColumn(heading, cells, "General", len("FALSE"))
    if cells.dtype.kind not in "iuf":
        return SheetColumn(heading, cells, TEXT, _longest(cells))
    if str(cells.dtype).lower() == "float32":
        # Widened as it is, a single-precision 0.1 would read 0.100000001.
        cells = cells.astype("str").astype("float64")
    return SheetColumn(heading, cells, *_number_format(cells, is_amount))


def amount_column(heading: str, cells: pd.Series, numbers: WrittenNumbers) -> SheetColumn:
    """Numbers that the table keeps as text. Their unit becomes part of the format."""
    number_format, longest = _number_format(numbers.cells, is_amount=True)
    before, after = around_number(numbers.unit, numbers.unit_is_first)
    number_format, longest = with_unit(number_format, before, after), longest + len(before + after)
    longest = max(longest, _longest(cells[numbers.cells.isna()]))
    return SheetColumn(heading, numbers.cells, number_format, longest, cells)


def result_column(heading: str, cells: pd.Series, units: Units) -> SheetColumn:
    """Forecasts or results, in the client's unit and with no more decimals than mean something."""
    if cells.dtype.kind != "f":
        return sheet_column(heading, cells)
    decimals = max(units.most_decimals, 0)
    longest = len(f"{units.before}{-cells.abs().max():,.{decimals}f}{units.after}")
    return SheetColumn(heading, cells, amount_format(units), longest)


def amount_format(units: Units) -> str:
    decimals = "." + "0" * units.most_decimals if units.most_decimals > 0 else ""
    return with_unit(f"#,##0{decimals}", units.before, units.after)


def about_sites(sites: Sites, rows: Rows, added: Mapping[str, Any]) -> list[SheetColumn]:
    """The sites' ids and names under the client's headings, and then the added columns."""
    cells = {str(sites.ids.name or "row"): sites.ids[rows]}
    if name := sites.column_for(Role.NAME):
        cells[name.name] = pd.Index(sites.frame[name.name].iloc[rows])
    columns = [*cells.items(), *added.items()]
    return [sheet_column(heading, pd.Series(values)) for heading, values in columns]


def chance_column(heading: str, cells: pd.Series) -> SheetColumn:
    under, over = chance_text(0), chance_text(1)
    number_format = f'[<{LEAST_SAID}]"{under}";[>{MOST_SAID}]"{over}";0%'
    return SheetColumn(heading, cells, number_format, len(over))


def with_unit(digits: str, before: str, after: str) -> str:
    before, after = before.replace('"', "″"), after.replace('"', "″")
    return (before and f'"{before}"') + digits + (after and f'"{after}"')


def _date_column(heading: str, cells: pd.Series) -> SheetColumn:
    """Excel knows no time zones, so a time is the local one, and its zone is part of the format."""
    zone = f' "{cells.dt.tz}"' if cells.dt.tz else ""
    cells = cells.dt.tz_localize(None)
    number_format = ("yyyy-mm-dd hh:mm:ss" if has_times(cells) else "yyyy-mm-dd") + zone
    return SheetColumn(heading, cells, number_format, len(number_format))


def _number_format(cells: pd.Series, is_amount: bool) -> tuple[str, int]:
    """A format with the decimals that were given, or with four digits, and its longest result."""
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    largest, usual = (sizes.max(), np.median(sizes)) if len(sizes) else (0, 1)
    exact = (d for d in range(_MOST_DECIMALS + 1) if (sizes.round(d) == sizes).all())
    if cells.dtype.kind == "f" and (largest >= TOO_LONG or usual < 10**-_MOST_DECIMALS):
        return "0.000E+00", 11
    decimals = next(exact, int(np.clip(3 - np.floor(np.log10(usual)), 2, _MOST_DECIMALS)))
    # Whole numbers of four digits may be years.
    grouped = is_amount and largest >= (1_000 if decimals else 10_000)
    number_format = ("#,##0" if grouped else "0") + ("." + "0" * decimals if decimals else "")
    return number_format, len(f"{-largest:{',' if grouped else ''}.{decimals}f}")


def _longest(cells: pd.Series) -> int:
    """A text of several lines counts as one that has to be wrapped."""
    texts = cells.dropna().astype("str")
    if texts.str.contains("\n", regex=False).any():
        return _WIDEST
    longest = texts.loc[texts.str.len().nlargest(_SAMPLE).index]
    return max(map(shown_length, longest), default=0)


def shown_length(text: str) -> int:
    """East Asian characters take two places."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
