"""What the maps on the page and in print both show: stores by size, and zones as outlines."""

import numpy as np
import shapely

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.hexagons import corner_offsets
from ordmetric_core.planning.totals import has_amounts
from ordmetric_core.results.results import StudyResults

_CLASSES = 5


def store_sizes(study: StudyResults, stores: Rows) -> tuple[Floats, Rows]:
    """Each store's size, from 0.6 to 2 times the usual, and the sign of its gap if that is shown.

    There are only five sizes, so that none gives a result away.
    """
    by, values = study.spec.delivery.size_stores, np.full(len(study.sites), np.nan)
    if by and study.target and not study.target.classes:
        if by == "result":
            values = study.target.values
        elif has_amounts(study.ranking):
            values[study.store_performance.index] = study.store_performance["gap"]
    amounts = np.abs(values[stores])
    if not np.isfinite(amounts).any():
        return np.ones(len(stores)), np.zeros(len(stores), dtype=np.intp)
    classes = np.searchsorted(
        np.nanquantile(amounts, np.arange(1, _CLASSES) / _CLASSES), np.nan_to_num(amounts)
    )
    signs = np.sign(np.nan_to_num(values[stores])).astype(np.intp) * (by == "gap")
    return 0.6 + 0.35 * classes, signs


def zone_outlines(study: StudyResults) -> np.ndarray:
    if not (zones := [] if study.is_unranked or study.spec.has_plan else study.zones):
        return np.array([], dtype=object)

    def outlines() -> np.ndarray:
        positions = study.sites.positions
        corners = corner_offsets(study.sites) if len(positions) <= 50_000 else None
        found = []
        for zone in zones:
            if corners is None:
                found.append(
                    shapely.multipoints(positions[zone.rows, ::-1]).convex_hull.buffer(3e-4)
                )
            else:
                cells = shapely.polygons(
                    (positions[zone.rows, None] + corners[zone.rows])[..., ::-1]
                )
                found.append(shapely.union_all(shapely.buffer(cells, 1e-6, quad_segs=1)))
        return np.array(found, dtype=object)

    return study.cached("zone outlines", tuple(zones), outlines)
