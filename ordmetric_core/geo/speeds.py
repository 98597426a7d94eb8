"""The speeds on streets with no posted limit, in km/h."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ordmetric_core.errors import InputError
from ordmetric_core.resources import ASSETS
from ordmetric_core.wording import listed, quoted

if TYPE_CHECKING:
    import pandas as pd

MODES = ("walk", "drive")
# About how far a minute takes one, as the crow flies.
METRES_A_MINUTE = {"walk": 65, "drive": 450}
# A kind of street, with its speeds in town and in the country.
Speeds = tuple[tuple[str, float, float], ...]


def speed_table(changes: Speeds) -> "pd.DataFrame":
    import pandas as pd

    table = pd.read_csv(ASSETS / "speeds.csv", index_col="street").astype(float)
    for street, *speeds in changes:
        if street not in table.index:
            hint = f"The kinds are {listed(table.index)}."
            raise InputError(f"{quoted(street)} is no kind of street.", hint, code="bad_speed")
        table.loc[street] = speeds
    return table


def checked_speeds(rows: Iterable[Any]) -> Speeds:
    try:
        speeds = tuple((str(street), float(town), float(country)) for street, town, country in rows)
    except (TypeError, ValueError):
        speeds = (("", math.nan, math.nan),)
    if not all(0 < speed <= 300 for row in speeds for speed in row[1:]):
        fact = "Each kind of street needs two speeds, in town and in the country."
        raise InputError(fact, "Give them in km/h, above 0 and up to 300.", code="bad_speed")
    return speeds


def check_travel(travel: str) -> None:
    """One of ``MODES``, or "" for a straight line."""
    if travel not in ("", *MODES):
        fact = f"Distances cannot be measured by {quoted(travel)}."
        raise InputError(fact, 'Give "walk" or "drive".', code="bad_mode")


def within(minutes: float, mode: str) -> str:
    """
    >>> within(10, "walk")
    "within 10 minutes' walk"
    """
    return f"within {journey(minutes, mode)}"


def journey(minutes: float, mode: str) -> str:
    return f"1 minute's {mode}" if minutes == 1 else f"{minutes:.12g} minutes' {mode}"
