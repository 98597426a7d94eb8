"""Digits that measure nothing, such as postcodes, telephone numbers and dates."""

from collections.abc import Iterable
from enum import Enum, auto

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.reading import headings, words
from ordmetric_core.reading.cells import holds_numbers
from ordmetric_core.reading.numbers import numbers_of

_FEWEST_ROWS, _SAMPLE_ROWS = 8, 5_000
# Seconds since 1970, from 1980 to 2040.
_EPOCH = (3e8, 2.2e9)


class Digits(Enum):
    AMOUNT = auto()
    LIKELY_AMOUNT = auto()
    LIKELY_CODE = auto()
    CODE = auto()


def judge_digits(cells: pd.Series) -> Digits:
    """Amounts vary in length, or are rounded. Codes have one length and use every last digit."""
    name, values = str(cells.name), _whole_numbers(cells)
    if len(values) < _FEWEST_ROWS:
        return Digits.AMOUNT
    widths = np.floor(np.log10(np.maximum(values, 1))).astype(int) + 1
    width = int(np.bincount(widths).argmax())
    is_named = headings.names_an_amount(name)
    if _are_times(values) and (not is_named or words.mentions(name, "hints", "date")):
        return Digits.CODE
    if not is_named and _names_an_area(name) and 1 < len(np.unique(values)) <= len(values) / 2:
        return Digits.CODE
    # A spreadsheet drops the zero that some postcodes begin with.
    is_fixed = (widths == width).mean() >= 0.8 and widths.max() - widths.min() <= 1 + (width > 8)
    if is_named or not is_fixed:
        return Digits.AMOUNT
    if width >= 4 and words.mentions(name, "hints", "code"):
        return Digits.CODE
    if width >= 5 and words.mentions(name, "hints", "date"):
        return Digits.CODE
    is_round = (values % 10 == 0).mean() > 0.6
    if width < 5 or is_round or (width < 9 and (widths != width).any()):
        return Digits.AMOUNT
    is_unique = len(np.unique(values)) >= 0.8 * len(values)
    # An amount that spreads so widely would spill over into another length.
    is_spread = values.max() > 4 * values.min() and len(values) >= 2 * _FEWEST_ROWS
    return Digits.LIKELY_CODE if width >= 9 or (is_unique and is_spread) else Digits.LIKELY_AMOUNT


def _names_an_area(heading: str) -> bool:
    """As in "county", "WARD_NO" and "cod_mun"."""
    own = words.english_words(heading)
    rest = [word for word in own if word not in ("no", "nr", "num", "number", "cd")]
    return "code" in own[:1] or (len(rest) == 1 and words.mentions(rest[0], "hints", "area"))


def grades_matches(cells: pd.Series, headings: Iterable[str]) -> bool:
    """Whether this is a geocoder's score: full marks for many rows, and nearly so for the rest."""
    if not {"score", "confidence", "relevance"}.intersection(words.english_words(str(cells.name))):
        return False
    values = numbers_of(cells)
    if len(values := values[values > 0]) < _FEWEST_ROWS or (top := values.max()) not in (1, 100):
        return False
    is_geocoded = any(words.mentions(name, "hints", "geocoder") for name in headings)
    return bool(
        values.min() >= top / 2
        and np.median(values) >= 0.85 * top
        and (values == top).mean() >= (0.1 if is_geocoded else 0.25)
        and values.min() < top
    )


def counts_rows(cells: pd.Series) -> bool:
    """Whether the cells go up by one from row to row, or nearly always do."""
    if cells.dtype.kind not in "iu" or len(cells) < _FEWEST_ROWS or cells.hasnans:
        return False
    steps = np.diff(cells.to_numpy(np.int64))
    is_counter = (steps > 0).all() and (steps == 1).mean() >= 0.8
    return bool(is_counter) and not headings.names_an_amount(str(cells.name))


def _whole_numbers(cells: pd.Series) -> Floats:
    """A sample that the rows' order does not change, or none unless all cells are bare digits."""
    top = cells.dropna().head(50)
    is_bare = holds_numbers(cells) or top.astype("str").str.fullmatch(r"\s*[0-9]+\s*").mean() > 0.9
    if not is_bare or (numbers_of(top) % 1 > 0).any():
        return np.empty(0)
    values = np.sort(numbers_of(cells))
    values = values[np.isfinite(values)][:: len(values) // _SAMPLE_ROWS + 1]
    return values if ((values >= 0) & (values % 1 == 0)).all() else np.empty(0)


def _are_times(values: Floats) -> bool:
    low, high = _EPOCH
    in_milliseconds = ((values > low * 1000) & (values < high * 1000)).all()
    on_the_hour = ((values > low) & (values < high) & (values % 1800 == 0)).all()
    return bool(in_milliseconds or on_the_hour)
