"""The arrays that feed the canvas layer in assets/web/site_layer.js."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordmetric_core.ranking.methods.base import Floats
from ordmetric_core.reporting.wording import display_names
from ordmetric_core.sites.table import Sites


def packed(values: ArrayLike, dtype: str) -> str:
    """Numbers as base64, to be read as a JavaScript typed array."""
    return base64.b64encode(np.asarray(values, dtype=dtype).tobytes()).decode("ascii")


def drawn_positions(sites: Sites) -> Floats:
    """Positions for drawing: a table across the date line stays in one piece."""
    positions = sites.positions.copy()
    longitudes = positions[:, 1]
    eastward = longitudes % 360
    if (
        np.nanmax(eastward) - np.nanmin(eastward)
        < np.nanmax(longitudes) - np.nanmin(longitudes) - 1
    ):
        positions[:, 1] = eastward
    return positions


def site_arrays(sites: Sites) -> dict[str, Any]:
    """Positions and names, which stay the same from click to click."""
    positions = drawn_positions(sites)
    origin = np.nanmean(positions, axis=0)
    return {
        "origin": origin.tolist(),
        "offsets": packed(positions - origin, "<f4"),
        "names": display_names(sites).tolist(),
    }
