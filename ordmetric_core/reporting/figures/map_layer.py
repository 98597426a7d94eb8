"""The arrays that feed the canvas layer in assets/web/site_layer.js."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordmetric_core.arrays import Floats
from ordmetric_core.features.hexagons import corner_offsets
from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.reporting.figures.palette import CATEGORY_COLOURS
from ordmetric_core.sites.table import Sites, display_names

_MOST_OUTLINES = 50_000
_MOST_POINTS = 100_000


def packed(values: ArrayLike, dtype: str) -> str:
    """Numbers as base64, to be read as a JavaScript typed array."""
    return base64.b64encode(np.asarray(values, dtype=dtype).tobytes()).decode("ascii")


def drawn_positions(sites: Sites) -> Floats:
    """Positions for drawing: a table across the date line stays in one chunk."""
    positions = sites.positions.copy()
    longitudes = positions[:, 1]
    eastward = longitudes % 360
    if (
        np.nanmax(eastward) - np.nanmin(eastward)
        < np.nanmax(longitudes) - np.nanmin(longitudes) - 1
    ):
        positions[:, 1] = eastward
    return positions


def site_arrays(sites: Sites, points: PointsOfInterest | None = None) -> dict[str, Any]:
    """Positions and names, which stay the same from click to click."""
    positions = drawn_positions(sites)
    origin = np.nanmean(positions, axis=0)
    corners = corner_offsets(sites) if len(sites) <= _MOST_OUTLINES else None
    return {
        "corners": None if corners is None else packed(corners, "<f4"),
        "points": None if points is None else _point_arrays(points, origin),
        "origin": origin.tolist(),
        "offsets": packed(positions - origin, "<f4"),
        "names": display_names(sites).tolist(),
    }


def _point_arrays(points: PointsOfInterest, origin: Floats) -> dict[str, Any]:
    """Points of interest: the commonest categories by name, and an even sample of a great many."""
    shown = slice(None, None, -(-len(points) // _MOST_POINTS))
    names, groups, counts = np.unique(
        points.categories[shown], return_inverse=True, return_counts=True
    )
    common_first = np.argsort(-counts, kind="stable")
    labels = names[common_first].tolist()
    if len(labels) > len(CATEGORY_COLOURS):
        labels[len(CATEGORY_COLOURS) - 1 :] = ["Other"]
    return {
        "offsets": packed((points.positions[shown] - origin + 180) % 360 - 180, "<f4"),
        "groups": packed(np.argsort(common_first)[groups].clip(max=len(labels) - 1), "u1"),
        "title": "Points of interest" + (" (a sample)" if shown.step > 1 else ""),
        "labels": labels,
        "colours": CATEGORY_COLOURS[: len(labels)],
    }
