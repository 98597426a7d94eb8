"""Candidate sites where there is no list: H3 hexagons that cover an area."""

import math

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import Box
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites

ID_COLUMN = "hexagon"
RESOLUTIONS = range(4, 13)
MOST_HEXAGONS = 1_000_000
_KM_A_DEGREE = 111.2
_USUAL_COUNT = 5_000


def hexagon_width(resolution: int) -> float:
    """The mean distance between neighbouring centres, in metres."""
    import h3

    return float(h3.average_hexagon_edge_length(resolution, "m")) * math.sqrt(3)


def expected_count(box: Box, resolution: int) -> int:
    import h3

    south, west, north, east = box
    area = (north - south) * _span(west, east) * math.cos(math.radians((south + north) / 2))
    return round(area * _KM_A_DEGREE**2 / float(h3.average_hexagon_area(resolution)))


def usual_resolution(box: Box) -> int:
    """The finest that gives a few thousand hexagons at most, and none smaller than a city block."""
    fitting = [r for r in RESOLUTIONS if r <= 10 and expected_count(box, r) <= _USUAL_COUNT]
    return max(fitting, default=RESOLUTIONS[0])


def cover(box: Box, resolution: int) -> Sites:
    """One site for each hexagon whose centre is in the box. Its id is its H3 index."""
    import h3

    south, west, north, east = box
    if not (-90 <= south < north <= 90 and 0 < _span(west, east) < 180):
        hint = "Give its south, west, north and east edges in degrees, less than 180 apart."
        raise InputError("The area is empty or too wide.", hint, code="bad_area")
    if resolution not in RESOLUTIONS:
        hint = f"Give {RESOLUTIONS[0]} to {RESOLUTIONS[-1]}."
        raise InputError(f"The H3 resolution is {resolution}.", hint, code="bad_resolution")
    if (count := expected_count(box, resolution)) > MOST_HEXAGONS:
        fact = f"That would be about {count:,} hexagons, and the limit is {MOST_HEXAGONS:,}."
        hint = "Choose larger hexagons or a smaller area."
        raise InputError(fact, hint, code="too_many_hexagons")
    corners = [(south, west), (south, east), (north, east), (north, west)]
    try:
        cells = sorted(h3.polygon_to_cells(h3.LatLngPoly(corners), resolution))
    except h3.H3BaseException:
        fact = "The area is too wide for how near a pole it lies."
        raise InputError(fact, "Choose a smaller area.", code="bad_area") from None
    if len(cells) < 2:
        fact = "The area holds fewer than two hexagons."
        raise InputError(fact, "Choose smaller hexagons.", code="too_few_hexagons")
    lat, lon = np.round([h3.cell_to_latlng(cell) for cell in cells], 7).T
    names = [f"Hexagon {number}" for number in range(1, len(cells) + 1)]
    frame = pd.DataFrame({ID_COLUMN: cells, "name": names, "lat": lat, "lon": lon})
    roles = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)
    return Sites(frame, tuple(map(Column, frame.columns, roles)))


def corner_offsets(sites: Sites) -> Floats | None:
    """If the sites are hexagons, their corners less their positions: (n, 6, 2) degrees."""
    if sites.ids.name != ID_COLUMN:
        return None
    import h3

    if not all(map(h3.is_valid_cell, sites.keys)):
        return None
    # A pentagon repeats a corner, and the few cells with more corners lose some.
    corners = np.array([(2 * h3.cell_to_boundary(key))[:6] for key in sites.keys])
    return (corners - sites.positions[:, None] + 180) % 360 - 180


def _span(west: float, east: float) -> float:
    return (east - west) % 360
