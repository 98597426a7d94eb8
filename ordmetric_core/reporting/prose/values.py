"""Values, as a reader should see them."""

import re
from numbers import Real
from typing import Any

import pandas as pd


def readable(value: Any) -> str:
    """A cell as text. Four-digit numbers get no comma, since many are years.

    >>> [readable(value) for value in (1955, 221900.0, 0.123456, 4361.88, None, "Poor")]
    ['1955', '221,900', '0.1235', '4361.88', '–', 'Poor']
    """
    if pd.isna(value):
        return "–"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if abs(number) < 10:
        return f"{number:.4g}"
    return f"{number:{',' if abs(number) >= 10_000 else ''}.2f}".rstrip("0").rstrip(".")


def is_unit_first(unit: str, texts: pd.Series) -> bool:
    return bool(unit and texts.str.match(rf"\D*{re.escape(unit)}\D*\d").any())


def around_number(unit: str, is_first: bool) -> tuple[str, str]:
    """What stands before a number in this unit, and what after it.

    >>> around_number("€", True), around_number("kr", False), around_number("%", False)
    (('€', ''), ('', ' kr'), ('', '%'))
    """
    gap = " " if unit and (unit.isalpha() or not (is_first or unit == "%")) else ""
    return (unit + gap, "") if is_first else ("", gap + unit)
