"""Values, as a reader should see them."""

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
