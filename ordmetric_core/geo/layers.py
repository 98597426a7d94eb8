"""A layer of shapes with attributes, from any GIS format, becomes a table with positions."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import shapely
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.geo import systems
from ordmetric_core.geo.positions import are_given, holds_points, shapes_of
from ordmetric_core.messages import Message
from ordmetric_core.reading.frames import Table, unique_headings
from ordmetric_core.reading.headings import coordinate_pairs
from ordmetric_core.wording import counted, quoted


def with_positions(layer: Table, crs: str | None) -> Table:
    """The attributes with latitude and longitude. `crs` serves where the file's own fails."""
    if layer.shapes is None or not len(layer.shapes):
        fact = "The layer is empty."
        raise InputError(fact, "Export it again, with one shape for each site.", code="no_sites")
    # A KML's area may come with a pin.
    pins = shapely.get_geometry(layer.shapes, 0)
    is_pinned = (shapely.get_type_id(layer.shapes) == 7) & (shapely.get_type_id(pins) == 0)
    points = np.where(is_pinned, pins, shapely.point_on_surface(layer.shapes))
    given = ~(shapely.is_missing(points) | shapely.is_empty(points))
    frame, notices = layer.frame.copy(deep=False), list(layer.messages)
    coordinates = shapely.get_coordinates(points[given])
    if not given.any() or (found := find_system(coordinates, layer.crs, crs)) is None:
        return replace(layer, shapes=None, crs=None)
    system, is_exchanged = found
    notices += [systems.exchange_notice(system)] if is_exchanged else []
    degrees = np.full((len(points), 2), np.nan)
    degrees[given] = in_degrees(coordinates, system, is_exchanged)
    if others := int((shapely.get_type_id(layer.shapes[given & ~is_pinned]) != 0).sum()):
        fact = f"A point inside the shape stands for {counted(others, 'site')}."
        notices.append(Message(fact, code="shapes_as_points"))

    # The shapes outrank any coordinates among the attributes, so their columns come first.
    headings = list(frame.columns)
    rivals = [headings.index(name) for pair in coordinate_pairs(headings) for name in pair]
    frame.columns = pd.Index(unique_headings(["latitude", "longitude", *headings])[2:])
    place = min(rivals, default=len(headings))
    added = pd.DataFrame(degrees[:, ::-1], frame.index, ["latitude", "longitude"])
    frame = pd.concat([frame.iloc[:, :place], added, frame.iloc[:, place:]], axis=1)
    return replace(layer, frame=frame, messages=notices, shapes=None, crs="EPSG:4326")


def with_geometry_as_positions(
    table: Any, shapes: Any, crs: str | None
) -> tuple[pd.DataFrame, list[Message]]:
    """A GeoDataFrame as a plain one with latitude and longitude, and the notices on that."""
    frame = pd.DataFrame(table.drop(columns=shapes.name))
    own = shapes.crs.to_wkt() if shapes.crs else None
    layer = with_positions(Table(frame, [], shapes.to_numpy(object), own), crs)
    return layer.frame, layer.messages


def find_system(
    coordinates: Floats, own: str | None, chosen: str | None
) -> tuple[pyproj.CRS, bool] | None:
    """The system that fits, and whether x is its northing. None to go on without a map."""
    chosen = (chosen or "").strip()
    example = ", ".join(f"{value:.8g}" for value in coordinates[0])
    fact = f"Positions like {example} come with no usable coordinate system."
    problem = systems.ask_for_system(fact, "crs_needed")
    are_small = bool((np.abs(coordinates) <= [360, 90]).all(axis=1).mean() >= 0.5)
    stated = None
    with suppress(OpenQuestionError):
        stated = systems.system_named(own) if own else None
    if stated and stated.is_projected and are_small:
        fact = (
            f"Positions like {example} look like degrees, but the file says {quoted(stated.name)}."
        )
        problem = systems.ask_for_system(fact, "crs_does_not_fit")
        problem.choices = {"They are degrees": "EPSG:4326"} | problem.choices
    elif stated and (are_small or stated.is_projected):
        try:
            return stated, _is_exchanged(coordinates, stated)
        except OpenQuestionError as misfit:
            problem = misfit
    if chosen.lower() == systems.NO_MAP:
        return None
    if chosen:
        system = systems.system_named(chosen)
        # Whoever confirms the file's own system knows that it is used outside its area.
        is_confirmed = system.is_projected and stated and system.name == stated.name
        return system, not is_confirmed and _is_exchanged(coordinates, system)
    if are_small and not stated:
        return systems.system_named("EPSG:4326"), False
    raise problem


def in_degrees(coordinates: Floats, system: pyproj.CRS, is_exchanged: bool) -> Floats:
    """Longitudes from -180 to 180, and latitudes."""
    pairs = coordinates[:, ::-1] if is_exchanged else coordinates
    degrees = (
        pairs.copy() if systems.is_wgs84(system) else systems.converted(pairs, system)[:, ::-1]
    )
    degrees[(degrees[:, 0] > 180) & (degrees[:, 0] <= 360), 0] -= 360
    return degrees


def _is_exchanged(coordinates: Floats, system: pyproj.CRS) -> bool:
    sample = coordinates[:: len(coordinates) // 1000 + 1]
    return bool(are_given(sample).any()) and systems.to_degrees(sample, system)[1]


def areas_of(layer: Table, crs: str | None) -> tuple[NDArray[np.object_] | None, list[Message]]:
    """Sound polygons in degrees, with None for other rows. None if most rows are no polygons."""
    shapes, own = layer.shapes, layer.crs
    if shapes is None:
        written = (shapes_of(cells) for _, cells in layer.frame.items() if holds_points(cells))
        shapes, own = next(filter(None, written), (None, None))
    if shapes is None or not len(shapes) or (shapely.get_dimensions(shapes) == 2).mean() < 0.5:
        return None, []
    inside = shapely.get_coordinates(shapely.centroid(shapes))
    if (found := find_system(inside, own, crs)) is None:
        raise systems.ask_for_system("Areas need their coordinate system.", "crs_needed")
    shapes = shapely.transform(shapes, lambda points: in_degrees(points, *found))
    shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = None
    for row in np.flatnonzero(np.ptp(shapely.bounds(shapes)[:, ::2], axis=1) > 180):
        shapes[row] = _cut_at_date_line(shapes[row])
    is_broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes[is_broken] = shapely.make_valid(
        shapes[is_broken], method="structure", keep_collapsed=False
    )
    is_mixed = shapely.get_type_id(shapes) == 7
    shapes[is_mixed] = shapely.buffer(shapes[is_mixed], 0)
    is_lost = ~(shapely.area(shapes) > 0)
    shapes[is_lost] = None
    facts = {
        "areas_repaired": (
            "Repaired: {} whose outline crosses itself.",
            (is_broken & ~is_lost).sum(),
        ),
        "areas_left_out": ("Left out, with its figures: {} that has no extent.", is_lost.sum()),
    }
    return shapes, [
        Message(fact.format(counted(count, "area")), code=code)
        for code, (fact, count) in facts.items()
        if count
    ]


def _cut_at_date_line(shape: shapely.Geometry) -> shapely.Geometry:
    """An outline that leaps from 179° to -179° goes the short way."""
    whole = shapely.transform(shape, lambda points: points + [360, 0] * (points[:, :1] < 0))
    if not whole.area or whole.bounds[2] - whole.bounds[0] > 90:
        return shape
    whole = shapely.make_valid(whole, method="structure", keep_collapsed=False)
    west, east = (whole & shapely.box(edge, -90, edge + 180, 90) for edge in (0, 180))
    return west | shapely.transform(east, lambda points: points - [360, 0])
