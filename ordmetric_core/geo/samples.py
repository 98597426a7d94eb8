"""Points that stand for areas, where distances follow streets or demand must be shared out.

They lie on one lattice for the whole world. So a point does not depend on where areas' borders
run, nor on any other area.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows

METRES_A_DEGREE = 111_195
# A larger area is sampled only where it is needed.
_MOST_CELLS_OF_WHOLE = 40_000
_CELLS_AT_ONCE = 1_000_000
# Each cell's point is shifted by irrational steps, so that no straight border meets a whole row.
_SHIFTS = np.array([[0.754877666, 0.569840291], [0.414213562, 0.618033989]])


def tiles_around(sites: Floats, metres: float) -> Floats:
    """West, south, east and north of tiles that do not overlap, and cover this far around."""
    size = metres / METRES_A_DEGREE
    wide = int(np.ceil(1 / np.cos(np.radians(min(np.abs(sites[:, 0]).max(initial=0) + size, 85)))))
    own = np.unique(np.floor(sites[:, ::-1] / size), axis=0)
    steps = np.mgrid[-wide : wide + 1, -1:2].reshape(2, -1).T
    corners = np.unique((own[:, None] + steps).reshape(-1, 2), axis=0)
    return np.hstack([corners, corners + 1]) * size


def sample_areas(
    areas: NDArray[np.object_], owners: Rows, tiles: Floats, sizes: Floats, spacing: float
) -> tuple[Floats, Rows, Floats]:
    """Positions, their areas, and their shares of those. Each owner comes with a tile it touches.

    ``sizes`` are all areas' square metres. A small area may get no point.
    """
    bounds = shapely.bounds(areas[owners])
    steps = np.full((len(owners), 2), spacing / METRES_A_DEGREE)
    steps[:, 0] /= np.cos(np.radians(np.round(bounds[:, 1::2].mean(axis=1)).clip(-85, 85)))
    is_whole = ((bounds[:, 2:] - bounds[:, :2]) / steps).prod(axis=1) <= _MOST_CELLS_OF_WHOLE
    boxes = np.hstack([np.fmax(bounds, tiles)[:, :2], np.fmin(bounds, tiles)[:, 2:]])
    boxes[is_whole] = bounds[is_whole]
    jobs = np.r_[
        np.flatnonzero(~is_whole),
        np.flatnonzero(is_whole)[np.unique(owners[is_whole], return_index=True)[1]],
    ]
    low = np.floor(boxes[:, :2] / steps)
    spans = (np.floor(boxes[:, 2:] / steps) - low + 1).clip(0).astype(np.intp)
    counts, found = spans.prod(axis=1), [(np.empty((0, 2)), np.arange(0))]
    shapely.prepare(areas[owners[jobs]])
    for batch in np.split(
        jobs, np.flatnonzero(np.diff(counts[jobs].cumsum() // _CELLS_AT_ONCE)) + 1
    ):
        job = np.repeat(batch, counts[batch])
        places = np.arange(len(job)) - np.repeat(
            counts[batch].cumsum() - counts[batch], counts[batch]
        )
        cells = low[job] + np.column_stack(np.divmod(places, spans[job, 1]))
        points = (cells + (cells @ _SHIFTS) % 1) * steps[job]
        is_in = ((points >= boxes[job, :2]) & (points < boxes[job, 2:])).all(axis=1)
        is_in[is_in] = shapely.contains_xy(areas[owners[job[is_in]]], *points[is_in].T)
        found.append((points[is_in, ::-1], job[is_in]))
    positions, job = map(np.concatenate, zip(*found, strict=True))
    own = owners[job]
    cell = steps[job].prod(axis=1) * METRES_A_DEGREE**2 * np.cos(np.radians(positions[:, 0]))
    return positions, own, np.where(is_whole[job], 1 / np.bincount(own)[own], cell / sizes[own])
