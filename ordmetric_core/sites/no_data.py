"""Values such as -9999 that stand for "no data"."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import as_text, distinct, holds_numbers
from ordmetric_core.reading.numbers import likely_mark, numbers_of, parse_numbers
from ordmetric_core.wording import column_notice, counted, listed

# Runs of one digit, the US census's codes, and the ends of what a raster's cell can hold.
_CODE = re.compile(
    r"-?(?:9+[789]|7{3,}|8{3,})(?:\.9+)?|-([2-6])\1{3,}|-?3276[78]|65535|-?21474836.."
)
_HUGE, _LARGEST_FLOAT32 = 1e30, 3.41e38
# How many times the range of the other values a code must lie away from them.
_GAP, _GAP_OF_ANY_VALUE = 3, 10
_FEWEST_OTHERS = 8


def without(cells: pd.Series, missing: Collection[str]) -> pd.Series:
    """The cells, with those that hold one of these values emptied."""
    if not missing:
        return cells
    given = pd.Series(list(missing), dtype="str")
    is_missing = np.isin(numbers_of(cells, likely_mark(cells, None)), parse_numbers(given))
    if not holds_numbers(cells):
        codes, texts = distinct(cells)
        is_missing |= texts.str.lower().isin(given.str.lower()).to_numpy()[codes]
    return cells.mask(is_missing)


def find_codes(cells: pd.Series) -> tuple[str, ...]:
    """The values that lie too far from the rest of a column to be measurements."""
    if cells.dtype.kind in "bmM":
        return ()
    if not holds_numbers(cells) and np.isnan(numbers_of(cells.dropna().head(20))).all():
        return ()
    values = numbers_of(cells, likely_mark(cells.head(2000), None))
    values = values[np.isfinite(values)]
    codes: list[float] = []
    for sign in (-1, 1):
        found = _codes_at_the_top(sign * values, sign)
        codes += [sign * code for code in found]
        values = values[~np.isin(values, codes)] if found else values
    return tuple(f"{code:.17g}" if abs(code) >= _HUGE else as_text(code) for code in codes)


def code_notice(cells: pd.Series, codes: tuple[str, ...]) -> list[Message]:
    count = counted(cells.count() - without(cells, codes).count(), "cell")
    fact = (
        f'Column "{cells.name}" holds {listed(codes)} in {count}, far from its other values. '
        "That is taken as a code for missing."
    )
    hint = f'If it is a true value, say --missing "{cells.name}=".'
    name, value = str(cells.name), "; ".join(codes)
    return [Message(fact, hint, code="no_data_code", column=name, value=value, dashboard_hint="")]


def known_code_notice(cells: pd.Series, codes: tuple[str, ...]) -> list[Message]:
    count = cells.count() - without(cells, codes).count()
    fact = f"holds {listed(codes)} in {counted(count, 'cell')}. As before, that means missing."
    return [column_notice(str(cells.name), fact, code="known_code")] if count else []


def _is_code(value: float) -> bool:
    return _HUGE <= abs(value) <= _LARGEST_FLOAT32 or bool(_CODE.fullmatch(as_text(value)))


def _codes_at_the_top(values: Floats, sign: int) -> list[float]:
    tops, rest = list[float](), values
    while len(rest) and (not tops or (_is_code(sign * tops[-1]) and len(tops) < 4)):
        top = float(rest.max())
        if tops and not _is_code(sign * top):
            break
        tops.append(top)
        before, rest = len(rest), rest[rest < top]
        if len(rest) > 2 and _lies_apart(sign * top, before - len(rest), sign * rest):
            return tops
    return []


def _lies_apart(value: float, count: int, rest: Floats) -> bool:
    low, high = float(rest.min()), float(rest.max())
    if value == 0 or low == high:
        return False
    gap = max(low - value, value - high) / (high - low)
    if not _is_code(value):
        # A floor can be -1, but not a footfall.
        is_flag = value in (-1, -9) and low >= 0 and np.median(rest) >= 20
        is_far = count > 1 and gap > _GAP_OF_ANY_VALUE
        return bool(is_flag or is_far) and len(np.unique(rest[:1000])) >= _FEWEST_OTHERS
    if value < 0:
        return bool(low >= 0 or gap > (0.5 if value <= -999 else _GAP))
    return bool(gap > _GAP and (count > 1 or value >= 999))
