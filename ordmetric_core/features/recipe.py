"""Which features to make from the surroundings. Reading it needs no heavy library."""

import math
from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator, StrictBool

from ordmetric_core.errors import InputError
from ordmetric_core.geo.speeds import Speeds, checked_speeds
from ordmetric_core.spec_part import SpecPart

NEAREST = "metres to nearest "
SQUARE_KM_RADIUS = math.sqrt(1e6 / math.pi)
LARGEST_RADIUS = 100_000
MOST_RADII = 10
LONGEST_MINUTES = 120


def _checked_radii(radii: Iterable[float]) -> tuple[float, ...]:
    try:
        metres = sorted({float(radius) for radius in radii})
    except (TypeError, ValueError, OverflowError):
        metres = [math.nan]
    if isinstance(radii, str) or not all(1 <= radius <= LARGEST_RADIUS for radius in metres):
        fact = (
            f"Give the radii as a list of metres from 1 to {LARGEST_RADIUS:,}, such as 250 and 500."
        )
        raise InputError(fact, code="bad_radii")
    if len(metres) > MOST_RADII:
        fact = f"There are {len(metres)} radii."
        raise InputError(fact, f"Choose at most {MOST_RADII}.", code="too_many_radii")
    return tuple(metres)


def _checked_minutes(times: Iterable[float]) -> tuple[float, ...]:
    try:
        minutes = sorted({float(time) for time in times})
    except (TypeError, ValueError, OverflowError):
        minutes = [math.nan]
    if len(minutes) > MOST_RADII or not all(0 < time <= LONGEST_MINUTES for time in minutes):
        fact = (
            f"Give up to {MOST_RADII} times of up to {LONGEST_MINUTES} minutes, such as 5 and 10."
        )
        raise InputError(fact, code="bad_minutes")
    return tuple(minutes)


_Minutes = Annotated[tuple[float, ...], BeforeValidator(_checked_minutes)]


class Recipe(SpecPart):
    """Which features to make. `radii` are in metres, and `walks` and `drives` in minutes."""

    radii: Annotated[tuple[float, ...], BeforeValidator(_checked_radii)] = ()
    square_km: StrictBool = True
    nearest: StrictBool = True
    shares: StrictBool = True
    walks: _Minutes = ()
    drives: _Minutes = ()
    own_stores: StrictBool = False
    speeds: Annotated[Speeds, BeforeValidator(checked_speeds)] = ()
    expected_demand: StrictBool = False

    def model_post_init(self, _context: object) -> None:
        if not (self.catchments or self.nearest or self.walks or self.drives or self.own_stores):
            hint = "Choose a catchment, or the distance to the nearest."
            raise InputError("No features are chosen.", hint, code="no_features_chosen")

    @property
    def catchments(self) -> dict[str, float]:
        """Each circle's words in a column name, and its radius in metres."""
        paper = {"in 1 sq km": SQUARE_KM_RADIUS} if self.square_km else {}
        return paper | {f"within {radius:.12g} m": radius for radius in self.radii}
