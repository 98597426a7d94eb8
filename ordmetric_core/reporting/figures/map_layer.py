"""The arrays that feed the canvas layer in assets/web/site_layer.js."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordmetric_core.arrays import Floats
from ordmetric_core.features.hexagons import corner_offsets
from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.geo.scenery import paths_of
from ordmetric_core.reporting.figures.map_frame import Frame
from ordmetric_core.reporting.figures.palette import CATEGORY_COLOURS
from ordmetric_core.reporting.figures.scenery import scenery_of
from ordmetric_core.reporting.figures.shading import shaded_areas
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import Sites, display_names

_MOST_OUTLINES = 50_000
_MOST_POINTS = 100_000
_MOST_CORNERS = 120_000


def packed(values: ArrayLike, dtype: str) -> str:
    """Numbers as base64, to be read as a JavaScript typed array."""
    return base64.b64encode(np.asarray(values, dtype=dtype).tobytes()).decode("ascii")


def site_arrays(sites: Sites, around: Surroundings | None = None) -> dict[str, Any]:
    """Positions and names, which stay the same from click to click."""
    # Through the frame, a table across the date line stays in one piece.
    positions = Frame.around(sites.positions).points(sites.positions)[:, ::-1]
    origin = np.nanmean(positions, axis=0)
    corners = corner_offsets(sites) if len(sites) <= _MOST_OUTLINES else None
    layers = around.layers if around else ()
    shown = [data.points for layer, data in layers if layer.is_shown and data.points]
    return {
        "scenery": scenery_arrays(sites, around),
        "corners": None if corners is None else packed(corners, "<f4"),
        "points": _point_arrays(shown, origin) if shown else None,
        "origin": origin.tolist(),
        "offsets": packed(positions - origin, "<f4"),
        "names": display_names(sites).tolist(),
    }


def scenery_arrays(sites: Sites, around: Surroundings | None) -> dict[str, Any]:
    """For assets/web/scenery.js, with room to pan and zoom out a little."""
    frame = Frame.around(sites.positions)
    room = 1.2 * frame.size.max() / frame.stretch
    scenery = scenery_of(Frame(frame.low - room, frame.high + room), around, _MOST_CORNERS)
    return {
        "origin": frame.centre.tolist(),
        "paths": {
            kind: packed(paths_of(shapes) - frame.centre, "<f4")
            for kind, shapes in scenery.shapes.items()
        },
        "labels": scenery.labels,
        "credit": scenery.credit,
    }


def shading_arrays(study: StudyResults) -> dict[str, Any] | None:
    """For assets/web/outlines.js."""
    if not (shading := study.shading):
        return None
    frame = Frame.around(study.sites.positions)
    room = 0.3 * frame.size.max() / frame.stretch
    classes, outlines = shaded_areas(*shading, Frame(frame.low - room, frame.high + room))
    title = classes.title.replace(
        shading[1], study.spec.delivery.labels.get(shading[1], shading[1]), 1
    )
    shown = [it for it in zip(classes.labels, classes.colours, outlines, strict=True) if len(it[2])]
    return {
        "title": title,
        "labels": [label for label, _, _ in shown],
        "colours": [colour for _, colour, _ in shown],
        "outlines": [outline_arrays(list(shapes)) for _, _, shapes in shown],
    }


def outline_arrays(shapes: list[Any]) -> list[list[float | None]]:
    """Outlines as longitudes and latitudes, with None after each ring."""
    rows = paths_of(np.array(shapes, dtype=object)).round(6).tolist() if shapes else []
    return [[None if np.isnan(degrees) else degrees for degrees in row] for row in rows]


def _point_arrays(layers: list[PointsOfInterest], origin: Floats) -> dict[str, Any]:
    """Points of interest: the commonest categories by name, and an even sample of a great many."""
    positions = np.vstack([points.positions for points in layers])
    categories = np.concatenate([points.categories for points in layers])
    shown = slice(None, None, -(-len(positions) // _MOST_POINTS))
    names, groups, counts = np.unique(categories[shown], return_inverse=True, return_counts=True)
    common_first = np.argsort(-counts, kind="stable")
    labels = names[common_first].tolist()
    if len(labels) > len(CATEGORY_COLOURS):
        labels[len(CATEGORY_COLOURS) - 1 :] = ["Other"]
    return {
        "offsets": packed((positions[shown] - origin + 180) % 360 - 180, "<f4"),
        "groups": packed(np.argsort(common_first)[groups].clip(max=len(labels) - 1), "u1"),
        "title": "Points of interest" + (" (a sample)" if shown.step > 1 else ""),
        "labels": labels,
        "colours": CATEGORY_COLOURS[: len(labels)],
    }
