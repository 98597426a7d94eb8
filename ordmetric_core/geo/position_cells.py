"""Whole positions inside one column: "25.03, 121.5", WKT or GeoJSON."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.geo.positions import degrees_of, name_hemisphere, standard_spelling
from ordmetric_core.reading import headings
from ordmetric_core.reading.cells import distinct, filled, holds_numbers

_SAMPLE = 100
_SRID = r"(?i)^SRID=([0-9]+); ?"
_WKT = r"(?i)(?:SRID=[0-9]+; ?)?(?:MULTI)?(?:POINT|POLYGON|LINESTRING) ?Z?M? ?(?:\(|EMPTY)"
_GEOJSON = r"(?s)\{.*coordinates"
_PRECISE = r"[0-9][.,][0-9]{3,}[ ,;/|]+-?[0-9]+[.,][0-9]|°.*°|[NS].*[0-9].*[EW]|[EW].*[0-9].*[NS]"
# The first that fits a cell splits it.
_PAIRS = (
    r"^([-+0-9][^NSEW]*[NSEW])[ ,;/|]*([-+0-9][^NSEW]*[NSEW])$",
    r"^([NSEW][^NSEW]*?)[ ,;/|]*([NSEW][^NSEW]*)$",
    r"^([^;/|]+)[;/|]([^;/|]+)$",
    r"^(.+?) ?, (.+?)(?:, .*)?$",
    r"^([^ ]+) ([^ ]+)$",
    r"^([^,.]+,[0-9]+),([^,.]+,[0-9]+)$",
    r"^([^,]+),([^,]+)(?:,[^,]+)?$",
    r"^([^°]+°[^°]*?) ([-+]?[0-9]+°[^°]*)$",
)


@dataclass(frozen=True)
class CoordinatePairs:
    """Two numbers for each cell, with the order and the system where the cells state them."""

    pairs: Floats
    east_first: bool | None
    crs: str | None = None


def holds_points(cells: pd.Series) -> bool:
    """Whether most cells are positions. Rough pairs count only under a heading that says so."""
    if holds_numbers(cells) or cells.dtype.kind in "mM":
        return False
    texts = filled(cells.dropna().head(_SAMPLE))[0]
    if texts.empty or not texts.str.contains("[0-9]").any():
        return False
    if _are_shapes(texts).mean() > 0.5:
        return True
    # 25,03 and 1,250.50 are one number each.
    if texts.str.fullmatch(r"-?[0-9.]+,[0-9]+|-?[0-9]{1,3}([, ][0-9]{3})+([.,][0-9]+)?").all():
        return False
    is_named = headings.names_a_position(str(cells.name))
    if not is_named and standard_spelling(texts).str.contains(_PRECISE).mean() <= 0.5:
        return False
    pairs = np.abs(_plain_pairs(texts))
    in_degrees = (pairs.min(axis=1) <= 90) & (pairs.max(axis=1) <= 360)
    in_metres = is_named & (pairs.min(axis=1) > 1000)
    # "3/12" and "12 4" under "location" are more likely a floor and a unit.
    is_fine = (pairs % 1 > 0).any()
    return bool(((in_degrees & is_fine) | in_metres).mean() > 0.5)


def points_of(cells: pd.Series) -> CoordinatePairs:
    """The cells' positions, NaN where there is none. A line or an area gives a point on it."""
    codes, texts = distinct(cells)
    if _are_shapes(texts).any():
        systems = texts.str.extract(_SRID)[0].dropna().unique()
        crs = f"EPSG:{systems[0]}" if len(systems) == 1 else None
        return CoordinatePairs(_shape_pairs(texts)[codes], True, crs)
    has_letters = name_hemisphere(standard_spelling(texts), "NSEW").sum() > len(texts) / 2
    east_first = False if has_letters else headings.puts_east_first(str(cells.name))
    return CoordinatePairs(_plain_pairs(texts)[codes], east_first)


def _are_shapes(texts: pd.Series) -> Mask:
    return (texts.str.match(_WKT) | texts.str.match(_GEOJSON)).to_numpy(dtype=bool)


def _shape_pairs(texts: pd.Series) -> Floats:
    import shapely

    is_json = texts.str.startswith("{").to_numpy(dtype=bool)
    # Python prints a geometry's dict with single quotes and round brackets.
    as_json = texts[is_json].str.translate(str.maketrans("'()", '"[]'))
    as_wkt = texts[~is_json].str.replace(_SRID, "", regex=True)
    as_wkt = as_wkt.str.replace(r"(?i)^(POINT ?\([^ ,]+), ?([^ ,]+\))$", r"\1 \2", regex=True)
    shapes = np.empty(len(texts), dtype=object)
    with np.errstate(invalid="ignore", over="ignore"):
        shapes[is_json] = shapely.from_geojson(as_json.to_numpy(object), on_invalid="ignore")
        shapes[~is_json] = shapely.from_wkt(as_wkt.to_numpy(object), on_invalid="ignore")
        shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = None
        return np.asarray(shapely.bounds(shapely.point_on_surface(shapes))[:, :2])


def _plain_pairs(texts: pd.Series) -> Floats:
    """Pairs as written, but with the latitude first where hemispheres are named."""
    texts = standard_spelling(texts).str.replace(r"^.*[(\[] ?| ?[)\]]$|^GEO:", "", regex=True)
    pairs = np.full((len(texts), 2), np.nan)
    unsplit = np.ones(len(texts), dtype=bool)
    for pattern in _PAIRS:
        fits = unsplit & texts.str.match(pattern).to_numpy(dtype=bool)
        if not fits.any():
            continue
        halves = texts[fits].str.extract(pattern)
        first, second = halves[0].str.strip(), halves[1].str.strip()
        found = np.column_stack([degrees_of(first), degrees_of(second)])
        pairs[fits] = np.where(name_hemisphere(first, "EW")[:, None], found[:, ::-1], found)
        unsplit &= np.isnan(pairs).any(axis=1)
    pairs[unsplit] = np.nan
    return pairs
