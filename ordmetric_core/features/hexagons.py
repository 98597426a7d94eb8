"""Candidate sites where there is no list: H3 hexagons that cover an area."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.features.layers import LayerData
from ordmetric_core.geo.catchments import OwnHexagon
from ordmetric_core.geo.earth import Box, outside
from ordmetric_core.geo.naming import place_names
from ordmetric_core.geo.scenery import is_far_at_sea
from ordmetric_core.geo.street_map import StreetMap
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


def cover(box: Box, resolution: int, layers: Sequence[LayerData] = ()) -> Sites:
    """One site for each hexagon on land in the box. Its id is its H3 index.

    With a layer of areas, these are the hexagons that overlap an area.
    """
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
        if areas := [data.items for data in layers if data.areas is not None]:
            edge = (h3.latlng_to_cell(*corner, resolution) for corner in corners)
            cells = sorted(
                {
                    near
                    for cell in {*cells, *edge}
                    for near in h3.grid_disk(cell, 2 if len(cells) < 100_000 else 1)
                }
            )
    except h3.H3BaseException:
        fact = "The area is too wide for how near a pole it lies."
        raise InputError(fact, "Choose a smaller area.", code="bad_area") from None
    streets = next((data.streets for data in reversed(layers) if data.streets), None)
    positions = np.round([h3.cell_to_latlng(cell) for cell in cells], 7).reshape(-1, 2)
    is_kept = np.zeros(len(cells), dtype=bool)
    if areas:
        is_near = ~outside(positions, box, hexagon_width(resolution))
        for items in areas:
            each = np.ones((len(items.positions), 1))
            is_kept |= OwnHexagon(resolution).totals(positions, items, each)[:, 0] > 0
        is_kept &= is_near
    elif cells:
        is_kept = ~_is_on_water(positions, streets)
    if is_kept.sum() < 2:
        fact = "The area holds fewer than two hexagons on land."
        raise InputError(fact, "Choose smaller hexagons.", code="too_few_hexagons")
    lat, lon = positions[is_kept].T
    names = place_names(positions[is_kept], streets, hexagon_width(resolution))
    frame = pd.DataFrame(
        {ID_COLUMN: np.array(cells)[is_kept].tolist(), "name": names, "lat": lat, "lon": lon}
    )
    roles = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)
    return Sites(frame, tuple(map(Column, frame.columns, roles)))


def named_by_streets(sites: Sites, streets: StreetMap | None) -> Sites:
    """Hexagons that were laid out before there were streets get those streets' names."""
    if streets is None or (resolution := resolution_of(sites)) is None or "name" not in sites.frame:
        return sites
    width = hexagon_width(resolution)
    if sites.frame["name"].tolist() != place_names(sites.positions, None, width):
        return sites
    return replace(
        sites, frame=sites.frame.assign(name=place_names(sites.positions, streets, width))
    )


def resolution_of(sites: Sites) -> int | None:
    """None unless the sites are hexagons."""
    if sites.ids.name != ID_COLUMN:
        return None
    import h3

    return h3.get_resolution(sites.keys[0]) if h3.is_valid_cell(sites.keys[0]) else None


def _is_on_water(positions: Floats, streets: StreetMap | None) -> Mask:
    if streets is None:
        return is_far_at_sea(positions)
    water = streets.grounds["shape"][streets.grounds["kind"] == "water"].to_numpy()
    wet = shapely.STRtree(shapely.points(positions[:, ::-1])).query(water, "contains")[1]
    return np.isin(np.arange(len(positions)), wet) | is_far_at_sea(positions)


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
