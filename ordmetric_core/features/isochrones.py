"""Which of a layer's areas make up each site's own catchment."""

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.geo.catchments import Isochrones, Shapes
from ordmetric_core.reading.cells import rows_by_key, texts_of
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites

# In degrees, about 300 m: an isochrone starts at the street, and may miss a site that lies off it.
_NEAR = 0.003
_MOST_BANDS = 12


def isochrones_of(table: pd.DataFrame, areas: Shapes, known: Sites | None) -> Isochrones:
    """Bands are joined. A column holds the sites' ids only if most sites lie in their own area."""
    owned: dict[tuple[float, float], shapely.Geometry] = {}
    if known is not None and known.column_for(Role.ID):
        points, best = shapely.points(known.positions[:, ::-1]), (0, 0)
        for _, cells in table.items():
            # ArcGIS names a band as in "A : 0 - 5".
            texts = texts_of(cells).str.replace(r" : [0-9.]+ - [0-9.]+$", "", regex=True)
            for names in (known.keys, known.names):
                rows = names.get_indexer(texts) if names.is_unique else np.full(len(texts), -1)
                if 2 * (rows >= 0).sum() < min(len(rows), len(names)):
                    continue
                groups = rows_by_key(rows)
                wholes = {
                    row: shapely.union_all(areas[own]) for row, own in groups.items() if row >= 0
                }
                pairs = list(wholes.values()), points[list(wholes)]
                merit = (
                    int(shapely.intersects(*pairs).sum()),
                    int(shapely.dwithin(*pairs, _NEAR).sum()),
                )
                if 2 * merit[0] > len(wholes) and merit > best:
                    best = merit
                    owned = {tuple(known.positions[row].tolist()): it for row, it in wholes.items()}
    return Isochrones(_outermost(table, areas), owned)


def _outermost(table: pd.DataFrame, areas: Shapes) -> Shapes:
    """If a column gives each band's time, the longest bands with those inside them."""
    parts, owners = shapely.get_parts(areas, return_index=True)
    solid = shapely.polygons(shapely.get_exterior_ring(parts))
    inner = shapely.point_on_surface(areas)
    for _, times in table.select_dtypes("number").items():
        if not 1 < times.nunique() <= _MOST_BANDS:
            continue
        is_outer = (times == times.max()).to_numpy()
        around, held = shapely.STRtree(inner).query(solid[is_outer[owners]], "contains")
        outer = owners[is_outer[owners]][around]
        is_band = np.isin(np.flatnonzero(~is_outer), held).mean() > 0.9
        if is_band and abs(is_outer.mean() * times.nunique() - 1) < 0.2:
            wholes = []
            for row in np.flatnonzero(is_outer):
                within = shapely.union_all(areas[held[(outer == row) & ~is_outer[held]]])
                wholes.append(areas[row] | (within & shapely.union_all(solid[owners == row])))
            return np.array(wholes, dtype=object)
    return areas
