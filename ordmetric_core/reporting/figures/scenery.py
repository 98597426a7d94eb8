"""Streets, water and names beneath a Plotly map."""

import numpy as np
import plotly.graph_objects as go
import shapely

from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.geo.scenery import FILLED, Scenery, paths_of, scenery_in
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
    figure: go.Figure, view: Frame, around: Surroundings | None, most_corners: int, spare: float = 0
) -> None:
    """``spare`` is how much wider than the view the figure may be shown, as a share of it."""
    room = (view.high - view.low) * [spare + 0.01, 0.01]
    scenery = scenery_of(Frame(view.low - room, view.high + room), around, most_corners)
    quiet = {"hoverinfo": "skip", "showlegend": False}
    for kind, shapes in scenery.shapes.items():
        colour, width = _LOOKS[kind]
        x, y = paths_of(_without_holes(shapes) if kind in FILLED else shapes).T.astype(np.float32)
        fill = {"fill": "toself", "fillcolor": colour} if kind in FILLED else {}
        line = {"color": colour, "width": width}
        figure.add_scatter(x=x, y=y, mode="lines", line=line, **fill, **quiet)
    taken: list[np.ndarray] = []
    for name, lat, lon in scenery.labels:
        share = (np.array([lon, lat]) - view.low) / (view.high - view.low)
        is_free = all((np.abs(share - other) > [0.25, 0.08]).any() for other in taken)
        if is_free and (np.abs(share - 0.5) < [0.4, 0.46]).all() and len(taken) < _MOST_LABELS:
            taken.append(share)
            figure.add_annotation(x=lon, y=lat, text=f"<i>{plain(name)}</i>", **_PLACE_NAME)
    if scenery.shapes:
        corner = {"x": 1, "y": 0, "xref": "x domain", "yref": "y domain"}
        figure.add_annotation(
            text=scenery.credit, showarrow=False, font_size=8, opacity=0.7, **corner
        )


def add_shading(
    figure: go.Figure, view: Frame, data: LayerData, column: str, is_count: bool
) -> None:
    shading, outlines = shaded_areas(data, column, is_count, view)
    group = {
        "legendgroup": "shading",
        "legendgrouptitle_text": axis_label(shading.title, 22),
        "legendrank": 2000,
    }
    for label, colour, shapes in zip(shading.labels, shading.colours, outlines, strict=True):
        if len(shapes):
            x, y = paths_of(_without_holes(shapes)).T.astype(np.float32)
            look = {"fill": "toself", "fillcolor": faded(colour, 0.6), "line_width": 0}
            figure.add_scatter(
                x=x, y=y, mode="lines", name=plain(label), hoverinfo="skip", **look, **group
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
