"""The numbers and dates that a table keeps as text, such as "€4,361.88" and "2024-03-31"."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.reading.cells import distinct, filled, says_missing
from ordmetric_core.reading.numbers import decimal_mark, units_of
from ordmetric_core.reporting.lists.listings import Listing, record_of
from ordmetric_core.reporting.prose.values import is_unit_first
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.roles import guess_column

# The name under which a file's metadata holds the record.
RECORD_KEY = "ordmetric"
# Whole numbers from here on have more digits than Excel keeps.
TOO_LONG = 10**15
_PLAIN = r"-?(?:0|[1-9]\d*)(?:\.\d+)?"
_DAY = r"\d{4}-\d\d-\d\d"
_TIME = r"[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?"


@dataclass(frozen=True, eq=False)
class WrittenNumbers:
    """A column's numbers in a listing's order. ``has_words`` means cells such as "on request"."""

    cells: pd.Series
    has_words: bool
    has_decimal_comma: bool
    unit: str
    unit_is_first: bool


def written_numbers(listing: Listing) -> dict[str, WrittenNumbers]:
    """The columns of amounts that are kept as text. One that mixes units is not among them."""
    sites, found = listing.sites, {}
    for column in _text_columns(listing):
        cells = sites.frame[column.name]
        if not _holds_amounts(column, cells) or len(units := units_of(cells)) > 1:
            continue
        numbers, (codes, texts) = numbers_in(sites, column.name), distinct(cells)
        is_number = np.isfinite(numbers)
        if not is_number.any() or np.abs(numbers[is_number]).max() >= TOO_LONG:
            continue
        is_whole = not (numbers[is_number] % 1).any()
        found[column.name] = WrittenNumbers(
            pd.Series(numbers[listing.order]).astype("Int64" if is_whole else "float64"),
            has_words=bool((~is_number & ~says_missing(texts)[codes]).any()),
            has_decimal_comma=(decimal_mark(cells) or sites.decimal_mark) == ",",
            unit="".join(units),
            unit_is_first=is_unit_first("".join(units), texts),
        )
    return found


def written_dates(listing: Listing) -> dict[str, pd.Series]:
    """The columns of year-month-day, in the listing's order. A workbook's dates are kept so."""
    found = {}
    for column in _text_columns(listing):
        cells = listing.sites.frame[column.name]
        # Most columns can be ruled out by their first cells.
        if column.role in (Role.ID, Role.NAME) or not _are_dates(filled(cells.head(20))[0]):
            continue
        codes, texts = distinct(cells)
        known = texts.mask(says_missing(texts))
        if known.notna().any() and _are_dates(known.dropna()):
            dates = pd.to_datetime(known, format="ISO8601", errors="coerce")
            if dates.count() == known.count():
                found[column.name] = dates.take(codes[listing.order]).reset_index(drop=True)
    return found


def has_times(dates: pd.Series) -> bool:
    return bool((dates.dropna() != dates.dropna().dt.normalize()).any())


def typed_table(listing: Listing) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table for a format with one type a column, and its record with the units left behind."""
    table = listing.table.copy(deep=False)
    units: dict[str, str] = {}
    for name, numbers in written_numbers(listing).items():
        if not numbers.has_words:
            table[name] = numbers.cells
            units |= {name: numbers.unit} if numbers.unit else {}
    for name, dates in written_dates(listing).items():
        table[name] = dates if has_times(dates) else dates.dt.date.where(dates.notna(), None)
    return table, record_of(listing) | {"units": units}


def _text_columns(listing: Listing) -> list[Column]:
    frame = listing.sites.frame
    return [c for c in listing.sites.columns if isinstance(frame[c.name].dtype, pd.StringDtype)]


def _holds_amounts(column: Column, cells: pd.Series) -> bool:
    if column.role is Role.IGNORED:
        # Plain digits are stored as numbers, unless their file declared them to be text.
        is_declared_text = cells.dropna().str.fullmatch(_PLAIN).all()
        return not is_declared_text and guess_column(cells).role is Role.NUMERIC
    if column.levels:
        return all(re.fullmatch(_PLAIN, level) for level in column.levels)
    return column.role not in (Role.ID, Role.NAME)


def _are_dates(texts: pd.Series) -> bool:
    return bool(texts.str.fullmatch(f"{_DAY}(?:{_TIME})?").all())
