"""Tests on one column of a table, such as "rent is at most 4,000"."""

import math
import operator
import re
from collections.abc import Iterable
from enum import StrEnum

import numpy as np
import pandas as pd
from pydantic import ValidationInfo, field_validator

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.reading.cells import distinct, filled, holds_numbers, level_key, says_missing
from ordmetric_core.reading.numbers import parse_numbers
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import found_levels, level_positions
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec_part import SpecPart
from ordmetric_core.wording import listed, quoted


class Check(StrEnum):
    """The values are stored in project files, so they never change."""

    AT_LEAST = ">="
    AT_MOST = "<="
    ABOVE = ">"
    BELOW = "<"
    ONE_OF = "="
    NONE_OF = "!="
    CONTAINS = "~"
    FILLED = "filled"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def compares(self) -> bool:
        return self in _COMPARISONS

    @property
    def takes_several(self) -> bool:
        return self in (Check.ONE_OF, Check.NONE_OF)

    @property
    def takes_values(self) -> bool:
        return self is not Check.FILLED


_LABELS = {
    Check.AT_LEAST: "is at least",
    Check.AT_MOST: "is at most",
    Check.ABOVE: "is above",
    Check.BELOW: "is below",
    Check.ONE_OF: "is",
    Check.NONE_OF: "is not",
    Check.CONTAINS: "contains",
    Check.FILLED: "is filled",
}
_COMPARISONS = {
    Check.AT_LEAST: operator.ge,
    Check.AT_MOST: operator.le,
    Check.ABOVE: operator.gt,
    Check.BELOW: operator.lt,
}


class Condition(SpecPart):
    """``values`` are as the user typed them. Only "is" and "is not" take several, "is filled" none.

    An empty cell meets "is not", and no other condition.
    """

    column: str
    check: Check
    values: tuple[str, ...] = ()

    @field_validator("values", mode="before")
    @classmethod
    def _as_texts(cls, values: Iterable[object], info: ValidationInfo) -> list[str]:
        is_bare = info.data.get("check") is Check.FILLED
        return [] if is_bare else [str(value).strip() for value in values]

    def model_post_init(self, _context: object) -> None:
        if not self.check.takes_values:
            return
        several = self.check.takes_several
        if not self.values or "" in self.values or (len(self.values) > 1 and not several):
            needed = "a value" if several else "one value"
            fact = f'The condition "{self.column} {self.check.label} …" needs {needed}.'
            hint = "Give what the column is compared with."
            raise InputError(fact, hint, code="condition_needs_value", column=self.column)

    def __str__(self) -> str:
        return f"{self.column} {self.check.label} {self.wanted}".rstrip()

    @property
    def wanted(self) -> str:
        """The values for a reader. A long limit gets its thousands marked."""
        if self.check.compares and re.fullmatch(r"-?[1-9][0-9]{4,17}", self.values[0]):
            return f"{int(self.values[0]):,}"
        return " or ".join(self.values)

    def holds(self, sites: Sites) -> Mask:
        """Which sites meet the condition."""
        column = sites.column(self.column)
        if self.check is Check.FILLED:
            return _has_value(sites, column)
        if self.check.compares:
            cells, limit = self._scale(sites)
            return np.asarray(_COMPARISONS[self.check](cells, limit))
        if self.check is Check.CONTAINS:
            codes, texts = distinct(sites.frame[column.name])
            needle = self.values[0].casefold()
            return np.array([needle in text.casefold() for text in texts], dtype=bool)[codes]
        equal = np.logical_or.reduce([matching(sites, self.column, text) for text in self.values])
        return np.asarray(equal if self.check is Check.ONE_OF else ~equal)

    def _scale(self, sites: Sites) -> tuple[Floats, float]:
        """The cells and the limit as numbers: an ordered column's are places among its levels."""
        column, cells, text = sites.column(self.column), sites.frame[self.column], self.values[0]
        if column.levels and column.role is not Role.NOMINAL:
            place = level_positions(pd.Series([text], dtype="str"), column)[0]
            if not math.isnan(place):
                return sites.values(column.name), place
            if np.isnan(numbers_in(sites, column.name)).all():
                fact = f"{quoted(column.name)} has no level {quoted(text)}."
                hint = f"Choose one of {listed(map(quoted, column.levels))}."
                raise InputError(fact, hint, code="unknown_levels", column=column.name)
        if (dates := _dates(cells)) is not None:
            day = _dates(pd.Series([text], dtype="str"))
            if day is None:
                fact = f"{quoted(column.name)} holds dates, and {quoted(text)} is none."
                hint = "Write it as year-month-day, such as 2024-03-31."
                raise InputError(fact, hint, code="not_a_date", column=column.name)
            return dates, day[0]
        numbers = numbers_in(sites, column.name)
        if np.isnan(numbers).all():
            kinds = "neither numbers nor ordered levels"
            fact = f'{quoted(column.name)} holds {kinds}, so "{self}" cannot be checked.'
            hint = 'Use "is", "is not" or "contains".'
            raise InputError(fact, hint, code="not_comparable", column=column.name)
        return numbers, typed_number(sites, text)


def typed_number(sites: Sites | None, text: str) -> float:
    """A number as the user wrote it, read as the table's cells are."""
    mark = sites.decimal_mark if sites else None
    number = parse_numbers(pd.Series([text.strip()], dtype="str"), mark or ".")[0]
    if not math.isfinite(number):
        fact = f"{quoted(text)} is not a number."
        raise InputError(fact, "Write one such as 4000 or 2.5.", code="not_a_number")
    return float(number)


def numbers_in(sites: Sites, name: str) -> Floats:
    """A column's cells as numbers, also where its role makes levels of them."""
    column = sites.column(name)
    if not column.levels:
        return sites.values(name)
    codes, texts = distinct(sites.cells(name))
    return parse_numbers(texts, sites.decimal_mark or ".")[codes]


def costs_in(sites: Sites, name: str) -> Floats:
    costs = numbers_in(sites, name)
    if not np.isfinite(costs).any():
        fact = f"{quoted(name)} holds no numbers."
        raise InputError(fact, "Choose a column of costs.", code="not_numeric", column=name)
    return costs


def groups_in(sites: Sites, name: str) -> tuple[Rows, tuple[str, ...]]:
    """Each site's place among a column's values, or -1 if it has none, and those values.

    Case and spacing do not part two values.
    """
    column, cells = sites.column(name), sites.frame[name]
    if column.levels:
        return np.nan_to_num(sites.values(name), nan=-1).astype(np.intp), column.levels
    values = found_levels(cells)
    places = {level_key(value): place for place, value in enumerate(values)}
    codes, texts = distinct(cells)
    found = np.array([places.get(level_key(text), -1) for text in texts], dtype=np.intp)
    return np.where(says_missing(texts), -1, found)[codes], values


def matching(sites: Sites, name: str, text: str) -> Mask:
    """Which sites have this value. "Y" matches "yes", and 4000 matches "€4,000"."""
    column, typed = sites.column(name), pd.Series([text], dtype="str")
    if column.levels and not math.isnan(place := level_positions(typed, column)[0]):
        return np.asarray(sites.values(name) == place)
    codes, texts = distinct(sites.frame[name])
    if column.role is Role.ID:
        return np.asarray(texts == text)[codes]
    same = np.array([level_key(cell) == level_key(text) for cell in texts], dtype=bool)[codes]
    if column.role is Role.NUMERIC:
        same |= sites.values(name) == parse_numbers(typed, sites.decimal_mark or ".")[0]
    return same


def _has_value(sites: Sites, column: Column) -> Mask:
    """In a column of numbers, a remark such as "not open yet" is no value."""
    cells = sites.frame[column.name]
    if column.role.is_feature or column.role is Role.OUTCOME or holds_numbers(cells):
        return np.asarray(np.isfinite(sites.values(column.name)))
    codes, texts = distinct(cells)
    return np.asarray(~says_missing(texts)[codes])


def _dates(cells: pd.Series) -> Floats | None:
    """Days since 1970, if the cells are dates or all look like 2024-03-31."""
    if cells.dtype.kind in "biuf":
        return None
    if cells.dtype.kind != "M":
        texts = filled(cells)[0]
        if texts.empty or not texts.str.match(r"\d{4}-\d\d-\d\d(?:$|[ T])").all():
            return None
    dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
    days = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(np.float64) // 86_400
    return None if np.isnan(days).all() else np.asarray(days, dtype=np.float64)
