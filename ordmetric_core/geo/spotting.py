"""Coordinates under headings that say nothing, known by their numbers."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.geo.positions import degrees_of
from ordmetric_core.reading import headings, words
from ordmetric_core.reading.cells import holds_numbers
from ordmetric_core.reading.numbers import likely_mark, numbers_of

_SAMPLE_ROWS, _FEWEST_ROWS = 500, 10
# In degrees, between the first and the last tenth of the sites.
_CITY, _COUNTRY = 1.5, 60.0
_EXPLAINED = 0.9995


def unnamed_pair(frame: pd.DataFrame, names: Sequence[str]) -> tuple[str, str] | None:
    """Two neighbouring columns of finely resolved degrees, the likely latitude first."""
    sample = _sample(frame)
    fine = {name: _fine_degrees(sample[name]) for name in names}
    found = []
    for pair in pairwise(names):
        if any(fine[name] is None for name in pair):
            continue
        north, east = pair[::-1] if _is_hinted(*pair[::-1]) else pair
        low, middle, high = np.nanquantile([fine[north], fine[east]], [0.1, 0.5, 0.9], axis=1)
        spreads, sizes = high - low, np.abs(middle)
        if sizes.min() > 90 or spreads.max() > min(_COUNTRY, 8 * spreads.min()):
            continue
        # Measurements vary by a good part of their size, and places do not.
        is_city = spreads.max() < _CITY and sizes.max() > 10 * max(spreads.max(), 0.3)
        is_country = (spreads < sizes / 2).any() and sizes.max() > 10
        if _is_hinted(north, east) or is_city or is_country:
            found.append((not _is_hinted(north, east), not is_city, north, east))
    return min(found, key=lambda candidate: candidate[:2])[2:] if found else None


def copies_of_positions(
    frame: pd.DataFrame, pair: Sequence[str], names: Iterable[str]
) -> list[str]:
    """The columns that repeat a coordinate, shifted a little or in another system."""
    sample = _sample(frame)
    places = np.column_stack([degrees_of(sample[name]) for name in pair])
    is_placed = np.isfinite(places).all(axis=1) & places.any(axis=1)
    return [
        name
        for name in names
        if not headings.names_an_amount(name)
        and (holds_numbers(sample[name]) or sample[name].nunique() >= _FEWEST_ROWS)
        and _is_copy(
            numbers_of(sample[name], likely_mark(sample[name], None))[is_placed], places[is_placed]
        )
    ]


def _sample(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:: len(frame) // _SAMPLE_ROWS + 1]


def _is_hinted(north: str, east: str) -> bool:
    return words.mentions(north, "hints", "north") and words.mentions(east, "hints", "east")


def _fine_degrees(cells: pd.Series) -> Floats | None:
    if cells.dtype.kind in "biumM" or headings.names_an_amount(str(cells.name)):
        return None
    values = degrees_of(cells)
    given = values[np.isfinite(values) & (values != 0)]
    if len(given) < max(3, len(values) / 2):
        return None
    is_fine = np.abs(given * 1000 - np.round(given * 1000)) > 1e-6
    return values if is_fine.mean() > 0.7 and (np.abs(given) <= 180).mean() > 0.95 else None


def _is_copy(values: Floats, places: Floats) -> bool:
    places, values = places[np.isfinite(values)], values[np.isfinite(values)]
    if len(np.unique(values)) < 3:
        return False
    away = np.median(np.abs(places - values[:, None]), axis=0)
    if (away < np.clip(places.std(axis=0) / 20, 0.02, 0.25)).any():
        return True
    centred = places - places.mean(axis=0)
    # Along one line of sites, any trend would pass for a coordinate.
    spread = np.linalg.svd(centred, compute_uv=False)
    if len(np.unique(values)) < _FEWEST_ROWS or spread[1] < spread[0] / 20:
        return False
    fitted = centred @ np.linalg.lstsq(centred, values - values.mean())[0]
    return bool(fitted.var() > _EXPLAINED * values.var() and np.abs(values).min() > 1000)
