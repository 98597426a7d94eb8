"""Streets, water and names beneath a Plotly map."""

import numpy as np
import shapely

from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.geo.scenery import FILLED, Scenery, scenery_in
from ordmetric_core.reporting.figures.map_canvas import MapCanvas
from ordmetric_core.reporting.figures.map_frame import Frame
from ordmetric_core.reporting.figures.palette import MUTED
from ordmetric_core.reporting.figures.shading import shaded_areas
from ordmetric_core.reporting.figures.style import axis_label, faded, plain

_WATER = faded("#5b9bd5", 0.24)
# Each kind's colour, and the width of its lines. They let a light or a dark page show through.
_LOOKS = {
    "sea": (_WATER, 0),
    "water": (_WATER, 0),
    "park": (faded("#58a55c", 0.2), 0),
    "border": (faded(MUTED, 0.8), 1),
    "area": (faded(MUTED, 0.22), 0.5),
    "path": (faded(MUTED, 0.25), 0.5),
    "street": (faded(MUTED, 0.5), 0.9),
    "main": (faded(MUTED, 0.7), 1.8),
}
_PLACE_NAME = {
    "showarrow": False,
    "font": {"size": 11, "color": "#5f6b7a"},
    "bgcolor": faded("#ffffff", 0.6),
}
_MOST_LABELS = 8


def scenery_of(view: Frame, around: Surroundings | None, most_corners: int) -> Scenery:
    (west, south), (east, north) = view.low.tolist(), view.high.tolist()
    box = max(south, -85), max(west, east - 360), min(north, 85), east
    streets, areas = (around.streets, around.shown_areas) if around else (None, None)
    return scenery_in(box, streets, areas, most_corners)


def add_scenery(
    canvas: MapCanvas, around: Surroundings | None, most_corners: int, spare: float = 0
) -> None:
    """``spare`` is how much wider than the view the figure may be shown, as a share of it."""
    view = canvas.view
    room = (view.high - view.low) * [spare + 0.01, 0.01]
    scenery = scenery_of(Frame(view.low - room, view.high + room), around, most_corners)
    for kind, shapes in scenery.shapes.items():
        colour, width = _LOOKS[kind]
        is_filled = kind in FILLED
        canvas.paths(
            _without_holes(shapes) if is_filled else shapes,
            colour,
            width,
            colour if is_filled else "",
        )
    taken: list[np.ndarray] = []
    for name, lat, lon in scenery.labels:
        share = (np.array([lon, lat]) - view.low) / (view.high - view.low)
        is_free = all((np.abs(share - other) > [0.25, 0.08]).any() for other in taken)
        if is_free and (np.abs(share - 0.5) < [0.4, 0.46]).all() and len(taken) < _MOST_LABELS:
            taken.append(share)
            canvas.annotations.append(
                {"x": lon, "y": lat, "text": f"<i>{plain(name)}</i>", **_PLACE_NAME}
            )
    if scenery.shapes and scenery.credit:
        corner = {"x": 1, "y": 0, "xref": "x domain", "yref": "y domain", "showarrow": False}
        canvas.annotations.append(
            {"text": scenery.credit, "font": {"size": 8}, "opacity": 0.7, **corner}
        )


def add_shading(
    canvas: MapCanvas, data: LayerData, column: str, is_count: bool, label: str = ""
) -> None:
    shading, outlines = shaded_areas(data, column, is_count, canvas.view)
    title = shading.title.replace(column, label or column, 1)
    group = {
        "legendgroup": "shading",
        "legendgrouptitle": {"text": axis_label(title, 22)},
        "legendrank": 2000,
    }
    for name, colour, shapes in zip(shading.labels, shading.colours, outlines, strict=True):
        canvas.paths(
            _without_holes(shapes), colour, 0, faded(colour, 0.5), name=plain(name), **group
        )


def _without_holes(shapes: np.ndarray) -> np.ndarray:
    """Plotly fills every ring, so an area is cut through its islands."""
    parts = shapely.get_parts(shapely.make_valid(shapes))
    parts = shapely.get_parts(parts[shapely.get_dimensions(parts) == 2])
    parts = parts[shapely.get_type_id(parts) == 3]
    has_holes = shapely.get_num_interior_rings(parts) > 0
    pieces = list(parts[~has_holes])
    for part in parts[has_holes]:
        west, south, east, north = part.bounds
        cuts = sorted({west, east, *(hole.centroid.x for hole in part.interiors)})
        strips = shapely.box(cuts[:-1], south, cuts[1:], north)
        pieces += list(shapely.intersection(part, strips))
    return np.array(pieces, dtype=object)
