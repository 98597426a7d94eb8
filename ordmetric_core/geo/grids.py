"""Official grids, whose tables give each cell by a code or by one point."""

import numpy as np
import pandas as pd
import pyproj
import shapely
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats
from ordmetric_core.geo import systems
from ordmetric_core.reading.cells import texts_of

Cells = NDArray[np.object_]

_INSPIRE = r"^(?:CRS(?P<crs>[0-9]+)RES)?(?P<size>[0-9]+)(?P<unit>k?m)N(?P<y>[0-9]+)E(?P<x>[0-9]+)$"
_DUTCH = r"^E(?P<x>[0-9]{4})N(?P<y>[0-9]{4})$"
# The sides of cells: in metres, and in seconds of arc for the global population rasters.
_METRES = (50, 100, 125, 200, 250, 500, 1000, 2000, 2500, 5000, 10_000)
_SECONDS = (1, 3, 7.5, 9, 15, 30, 150)
_FEWEST_CELLS = 9


def coded_cells(frame: pd.DataFrame) -> tuple[Cells, str] | None:
    """The cells of the first column of INSPIRE, Dutch, Japanese or H3 codes, and their system."""
    for name, cells in frame.items():
        top = texts_of(cells.dropna().head(20)).to_series()
        if top.empty:
            continue
        if top.str.match(_INSPIRE).all():
            return _inspire(texts_of(cells).str.extract(_INSPIRE))
        if top.str.match(_DUTCH).all():
            corners = 100 * texts_of(cells).str.extract(_DUTCH).to_numpy(float, na_value=np.nan)
            size = 500 if "500" in str(name) else 100
            return shapely.box(*corners.T, *(corners + size).T), "EPSG:28992"
        if top.str.fullmatch("8[0-9a-f]{14}").all():
            return np.array(list(map(_hexagon, texts_of(cells))), dtype=object), "EPSG:4326"
        is_mesh = any(word in str(name).lower() for word in ("mesh", "メッシュ", "key_code"))
        if is_mesh and top.str.fullmatch("[3-6][0-9][2-5][0-9][0-7]{2}[0-9]{2}[1-4]{0,3}").all():
            return np.array(list(map(_mesh, texts_of(cells))), dtype=object), "EPSG:4326"
    return None


def _inspire(parts: pd.DataFrame) -> tuple[Cells, str]:
    size, y, x = parts[["size", "y", "x"]].to_numpy(float, na_value=np.nan).T
    size = size * np.where(parts["unit"] == "km", 1000, 1)
    # The short form leaves out the zeros that the cell's size ends in.
    zeros = sum(size % 10**power == 0 for power in range(1, 6))
    unit = np.where(parts["crs"].isna(), 10.0**zeros, 1)
    crs = next(iter(parts["crs"].dropna()), "3035")
    return shapely.box(x * unit, y * unit, x * unit + size, y * unit + size), f"EPSG:{crs}"


def _hexagon(code: str) -> shapely.Polygon | None:
    import h3

    if not h3.is_valid_cell(code):
        return None
    return shapely.Polygon([corner[::-1] for corner in h3.cell_to_boundary(code)])


def _mesh(code: str) -> shapely.Polygon | None:
    """JIS X 0410."""
    if not (code.isdecimal() and len(code) >= 8):
        return None
    digits, size = np.array(list(map(int, code))), np.array([1 / 80, 1 / 120])
    steps = 80 * np.array([100 + int(code[2:4]), int(code[:2])])
    corner = size * (steps + 10 * digits[[5, 4]] + digits[[7, 6]])
    for quarter in digits[8:]:
        size = size / 2
        corner = corner + size * divmod(quarter - 1, 2)[::-1]
    return shapely.box(*corner, *(corner + size))


def cells_around(positions: Floats, crs: str | None) -> Cells | None:
    """In degrees, the cells whose centres or south-western corners these are, if they are."""
    if len(positions) < _FEWEST_CELLS:
        return None
    system = systems.system_named(crs) if crs and crs.lower() != systems.NO_MAP else None
    if not (system and system.is_projected):
        return _squares(positions[:, ::-1], np.array(_SECONDS) / 3600)
    projection = pyproj.Transformer.from_crs(4326, system, always_xy=True)
    cells = _squares(np.column_stack(projection.transform(*positions.T[::-1])), np.array(_METRES))
    if cells is None:
        return None
    return np.asarray(shapely.transform(cells, lambda it: systems.converted(it, system)[:, ::-1]))


def _squares(points: Floats, sides: Floats) -> Cells | None:
    for side in sides[::-1]:
        steps = (points - points[0]) / side
        if not (np.abs(steps - steps.round()) < 0.02).all():
            continue
        keys = steps.round() @ [1, 1e7]
        if min(np.isin(keys + step, keys).mean() for step in (1, 1e7)) < 0.25:
            return None
        is_corner = side > 1 and (np.abs((points[0] / side + 0.5) % 1 - 0.5) < 0.02).all()
        low = points[0] + side * (steps.round() - (0 if is_corner else 0.5))
        return np.asarray(shapely.box(*low.T, *(low + side).T))
    return None
