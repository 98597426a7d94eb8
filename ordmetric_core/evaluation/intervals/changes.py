"""A change of worth, in the outcome's own terms and with its range."""

from collections.abc import Iterable

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.wording import quoted


def change_between(steps: Steps, start: Floats, end: Floats) -> str:
    """A clause, from draws of the worth at two places. Marks and classes give no amount."""
    if not (outcome := steps.outcome):
        return f"sites do {'better' if np.median(end - start) > 0 else 'worse'}"
    change = outcome.change(start, end)
    way = "higher" if change[0] >= 0 else "lower"
    size = change if change[0] >= 0 else -change[[0, 2, 1]]
    amount, reach = amounts(size, outcome.is_relative, sign="-")
    return f"{quoted(outcome.name)} is about {amount} {way} ({reach})"


def amounts(change: Iterable[float], is_share: bool, sign: str = "+") -> tuple[str, str]:
    """An estimate and its range, with the digits that the range leaves worth giving.

    ``sign`` is as in a format: with "-", only amounts below zero have one.

    >>> amounts([0.183, 0.124, 0.243], True), amounts([4312.0, -2950.0, 8120.0], False)
    (('+18%', '+12% to +25%'), ('+4,000', '-3,000 to +9,000'))
    """
    middle, low, high = change
    factor, unit = (100, "%") if is_share else (1, "")
    width = factor * (high - low) or 1.0
    digits = 1 - int(np.floor(np.log10(width)))
    if is_share:
        digits = max(digits - 1, 0) if factor * abs(middle) < 10 else 0
    tens = factor * 10.0**digits
    whole = np.round(middle * tens), np.floor(round(low * tens, 6)), np.ceil(round(high * tens, 6))
    shown = [f"{units / 10.0**digits:{sign}z,.{max(digits, 0)}f}{unit}" for units in whole]
    return shown[0], f"{shown[1]} to {shown[2]}"


def share_range(low: float, high: float) -> str:
    """Rounded outwards.

    >>> share_range(0.678, 0.812)
    '67% to 82%'
    """
    return f"{np.floor(round(100 * low, 6)):.0f}% to {np.ceil(round(100 * high, 6)):.0f}%"
