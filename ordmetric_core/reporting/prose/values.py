"""Values, as a reader should see them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.features.recipe import NEAREST
from ordmetric_core.reading.numbers import units_of
from ordmetric_core.sites.table import Sites


def readable(value: Any) -> str:
    """A cell as text. Four-digit numbers get no comma, since many are years.

    >>> [readable(value) for value in (1955, 221900.0, 0.123456, 4361.88, None, "Poor")]
    ['1955', '221,900', '0.123', '4361.88', '–', 'Poor']
    """
    if pd.isna(value):
        return "–"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    # More decimals than cents come from a calculation, and three digits of that are enough.
    if math.isfinite(number) and abs(round(number, 2) - number) > 1e-9 * abs(number):
        number = round(number) if abs(number) >= 100 else float(f"{number:.3g}")
    if abs(number) < 10:
        return f"{number:.3g}"
    return f"{number:{',' if abs(number) >= 10_000 else ''}.2f}".rstrip("0").rstrip(".")


def feature_text(sites: Sites, name: str, value: float) -> str:
    """A column's number, in the unit that its cells are written in."""
    if np.isnan(value):
        return readable(None)
    if name.startswith(NEAREST):
        return f"{value:,.0f} m"
    before, after = unit_of(sites, name, 200)
    if not (before or after):
        return readable(value)
    digits = f"{abs(value):,.0f}" if abs(value) >= 1000 else readable(abs(value))
    return f"{'-' if value < 0 else ''}{before}{digits}{after}"


def unit_of(sites: Sites, name: str, rows: int | None = None) -> tuple[str, str]:
    """What stands before a column's numbers and after: its given unit, or that of its cells."""
    if unit := sites.column(name).unit:
        return around_unit(unit)
    cells = sites.frame[name].iloc[:rows]
    units = units_of(cells) if isinstance(cells.dtype, pd.StringDtype) else ()
    return around_number(units[0], is_unit_first(units[0], cells)) if len(units) == 1 else ("", "")


def level_or_number(sites: Sites, name: str, value: float) -> str:
    """One of ``sites.values(name)``."""
    levels = sites.column(name).levels
    return (
        levels[int(value)] if levels and not np.isnan(value) else feature_text(sites, name, value)
    )


def is_unit_first(unit: str, texts: pd.Series) -> bool:
    return bool(unit and texts.str.match(rf"\D*{re.escape(unit)}\D*\d").any())


def around_unit(unit: str) -> tuple[str, str]:
    """A currency's sign stands first."""
    return around_number(unit, unicodedata.category(unit[-1]) == "Sc")


def around_number(unit: str, is_first: bool) -> tuple[str, str]:
    """What stands before a number in this unit, and what after it.

    >>> around_number("€", True), around_number("kr", False), around_number("%", False)
    (('€', ''), ('', ' kr'), ('', '%'))
    """
    gap = " " if unit and (unit.isalpha() or not (is_first or unit == "%")) else ""
    return (unit + gap, "") if is_first else ("", gap + unit)


def told_apart(values: Sequence[float]) -> list[str]:
    """As :func:`readable`, but with as many digits as different values need to look so.

    >>> told_apart([60.1641, 60.1792]), told_apart([3, 221900.0])
    (['60.16', '60.18'], ['3', '221,900'])
    """
    texts, decimals = list(map(readable, values)), 0
    while len(set(texts)) < len(set(values)) and decimals < 12:
        texts, decimals = [f"{value:,.{decimals}f}" for value in values], decimals + 1
    return texts
