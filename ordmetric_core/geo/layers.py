"""A layer of shapes with attributes, from any GIS format, becomes a table with positions."""

import numpy as np
import pandas as pd
import pyproj
import shapely

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading.frames import Table, unique_headings
from ordmetric_core.reading.headings import coordinate_pairs
from ordmetric_core.wording import counted, quoted


def with_positions(layer: Table, crs: str | None) -> Table:
    """The attributes with latitude and longitude. `crs` serves where the file's own fails."""
    if layer.shapes is None or not len(layer.shapes):
        fact = "The layer is empty."
        raise InputError(fact, "Export it again, with one shape for each site.", code="no_sites")
    points = shapely.point_on_surface(layer.shapes)
    given = ~(shapely.is_missing(points) | shapely.is_empty(points))
    frame, notices = layer.frame.copy(deep=False), list(layer.messages)
    if not given.any():
        return Table(frame, notices)
    degrees = np.full((len(points), 2), np.nan)
    degrees[given] = _in_degrees(shapely.get_coordinates(points[given]), layer.crs, crs)
    if others := int((shapely.get_type_id(layer.shapes[given]) != 0).sum()):
        fact = f"A point inside the shape stands for {counted(others, 'site')}."
        notices.append(Message(fact, code="shapes_as_points"))

    # The shapes outrank any coordinates among the attributes, so their columns come first.
    headings = list(frame.columns)
    rivals = [headings.index(name) for pair in coordinate_pairs(headings) for name in pair]
    frame.columns = pd.Index(unique_headings(["latitude", "longitude", *headings])[2:])
    place = min(rivals, default=len(headings))
    frame.insert(place, "longitude", degrees[:, 0])
    frame.insert(place, "latitude", degrees[:, 1])
    return Table(frame, notices, crs="EPSG:4326")


def _in_degrees(coordinates: Floats, own: str | None, chosen: str | None) -> Floats:
    for system in filter(None, [own, chosen] if own or chosen else ["EPSG:4326"]):
        try:
            transformer = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True)
            degrees = np.column_stack(transformer.transform(*coordinates.T))
        except pyproj.exceptions.ProjError:
            continue
        if (np.abs(degrees) <= [360, 90]).all(axis=1).mean() >= 0.5:
            degrees[(degrees[:, 0] > 180) & (degrees[:, 0] <= 360), 0] -= 360
            return degrees
    example = ", ".join(f"{value:.8g}" for value in coordinates[0])
    fact = f"Positions like {example} come with no usable coordinate system."
    if chosen:
        fact = f"{quoted(chosen)} is no coordinate system that fits positions like {example}."
    hint = "Name their coordinate system with --crs, such as --crs EPSG:3857."
    no_flag = "Name their coordinate system, such as EPSG:3857."
    code = "crs_does_not_fit" if chosen else "crs_needed"
    question = Message(fact, hint, code=code, value=chosen, dashboard_hint=no_flag)
    raise OpenQuestionError(question, "crs", free_text=True)
