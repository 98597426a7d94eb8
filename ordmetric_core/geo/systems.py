"""Coordinate systems: from a table's own numbers to latitude and longitude in WGS84."""

import re
from typing import TYPE_CHECKING

import numpy as np

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.geo.positions import are_given
from ordmetric_core.messages import Message
from ordmetric_core.wording import quoted

if TYPE_CHECKING:
    from pyproj import CRS

NO_MAP = "none"

_WGS84 = "EPSG:4326"
_DECIMALS = 7  # about a centimetre
_MARGIN = 1.0
# Whole countries, such as Norway, are kept in one UTM zone that is far narrower than they are.
_UTM_MARGIN = 9.0


def ask_for_system(fact: str, code: str) -> OpenQuestionError:
    give, who = "Give the coordinate system's code", "Whoever made the file will know the code."
    hint = f"{give}, as in --crs EPSG:27700, or --crs {NO_MAP} to go on without a map. {who}"
    no_flag = f"{give}, such as EPSG:27700, or go on without a map. {who}"
    question = Message(fact, hint, code=code, dashboard_hint=no_flag)
    return OpenQuestionError(question, "crs", {"Go on without a map": NO_MAP}, free_text=True)


def system_named(text: str) -> "CRS":
    """The system with this code, exact name, PROJ string or WKT."""
    import pyproj

    unknown = ask_for_system(
        f"{quoted(text)} is no known coordinate system for maps.", "unknown_crs"
    )
    code = re.fullmatch(r"(?i)(?:epsg[ :_-]*)?([0-9]+)", text)
    try:
        system = pyproj.CRS.from_user_input(f"EPSG:{code[1]}" if code else text)
    except (pyproj.exceptions.CRSError, ValueError):
        raise unknown from None
    # PROJ takes any part of a name for the whole: "foo" finds Amersfoort.
    is_exact = code or re.search(r"[:=\[]", text) or _letters(text) == _letters(system.name)
    if not is_exact or not (system.is_projected or system.is_geographic):
        raise unknown
    return system


def is_wgs84(system: "CRS") -> bool:
    return bool(system.to_2d().equals(_WGS84, ignore_axis_order=True))


def calls_northing_x(system: "CRS") -> bool:
    first = system.to_json_dict().get("coordinate_system", {}).get("axis", [{}])[0]
    return first.get("direction") == "north" and first.get("abbreviation", "").upper() == "X"


def fits(pairs: Floats, system: "CRS") -> bool:
    """Whether these (east, north) pairs lie well inside the area that the system is made for."""
    return bool(_inside(converted(pairs[are_given(pairs)], system), system, 0, 0).mean() >= 0.9)


def to_degrees(pairs: Floats, system: "CRS") -> tuple[Floats, bool]:
    """Latitudes and longitudes for (east, north) pairs, and whether those had to be exchanged.

    Some countries call the northing x. A system that fits in neither order is refused.
    """
    given = are_given(pairs)
    positions = converted(np.where(given[:, None], pairs, np.nan), system)
    east_margin = _UTM_MARGIN if system.utm_zone else _MARGIN
    if _inside(positions[given], system, _MARGIN, east_margin).mean() >= 0.5:
        return positions, False
    if fits(pairs[:, ::-1], system):
        return converted(np.where(given[:, None], pairs[:, ::-1], np.nan), system), True
    landed = positions[np.isfinite(positions).all(axis=1)]
    where = "nowhere on Earth"
    if len(landed):
        north, east = np.median(landed, axis=0)
        where = f"near latitude {north:.1f}, longitude {east:.1f}, outside the area it is made for"
    fact = f"The coordinate system {quoted(system.name)} does not fit: it puts the sites {where}."
    raise ask_for_system(fact, "crs_does_not_fit")


def converted(pairs: Floats, system: "CRS") -> Floats:
    import pyproj

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        transformer = pyproj.Transformer.from_crs(system, _WGS84, always_xy=True)
        east, north = transformer.transform(pairs[:, 0], pairs[:, 1])
    except pyproj.exceptions.ProjError:
        fact = f"The coordinate system {quoted(system.name)} cannot be converted to degrees."
        raise ask_for_system(fact, "crs_not_convertible") from None
    positions = np.column_stack([north, east])
    positions[~(np.abs(positions) <= (90, 360)).all(axis=1)] = np.nan
    return positions.round(_DECIMALS)


def exchange_notice(system: "CRS") -> Message:
    fact = (
        f"The sites lie in the area of {quoted(system.name)} only with easting and northing the "
        "other way round, so the two were exchanged."
    )
    return Message(fact, "Check the map.", code="axes_exchanged")


def _inside(positions: Floats, system: "CRS", north_margin: float, east_margin: float) -> Mask:
    west, south, east, north = (
        system.area_of_use.bounds if system.area_of_use else (-180, -90, 180, 90)
    )
    # An area across the date line ends at a smaller longitude than it starts at.
    width = east - west if east >= west else east - west + 360
    latitudes, longitudes = positions.T
    return np.asarray(
        (latitudes >= south - north_margin)
        & (latitudes <= north + north_margin)
        & ((longitudes - west + east_margin) % 360 <= width + 2 * east_margin)
    )


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).lower()
