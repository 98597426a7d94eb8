"""Positions from cells: two columns of degrees, or one of "25.03, 121.5", WKT, WKB or GeoJSON."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.reading import headings, words
from ordmetric_core.reading.cells import distinct, filled, holds_numbers
from ordmetric_core.reading.numbers import numbers_of, parse_numbers

_LIMITS = np.array([90.0, 180.0])
_PART = r"[0-9]{1,2}(?:[.,][0-9]+)?"
_SEXAGESIMAL = (
    rf"^([-+]?)([0-9]{{1,3}})(?: ?[°:] ?|[ -])({_PART})"
    rf"(?: ?'|(?: ?[':] ?|[ -])({_PART}) ?(?:\"|'')?)?$"
)
_SPELLINGS = (
    (r"\s+", " "),
    ("[\u2212\u2013]", "-"),
    ("[\u2032\u2019\u2018\u00b4`分]", "'"),
    ("[\u2033\u201d\u201c秒]", '"'),
    ("DEG(?:REES?)?|[º˚度]", "°"),
    # In 25d 1m 28s the last letter stands for seconds, not for south.
    (r"([0-9]) ?[D°] ?([0-9]+) ?M ?([0-9.,]+)S", r"""\1°\2'\3" """),
    (r"([0-9]) ?[D°] ?([0-9.,]+) ?M", r"\1°\2'"),
    (r"(N)ORTH|(S)OUTH|(E)AST|(W)EST", r"\1\2\3\4"),
)
_LETTER = "(?:^|[^A-Z]){}(?:$|[^A-Z])"
_SAMPLE = 100
_WKB = r"(?i)(?:\\x|0x)?(?:010[1-7]0000[02468ace]0|00[02468ace]000000[1-7])[0-9a-f]{32,}$"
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
    are_shapes: bool = False


def _standard_spelling(texts: pd.Series, heading: str = "") -> pd.Series:
    """Angles in capitals, with one sign each for degrees, minutes, seconds and the hemispheres."""
    texts = texts.str.upper()
    for pattern, replacement in _SPELLINGS:
        texts = texts.str.replace(pattern, replacement, regex=True)
    texts = texts.str.strip()
    if texts.str.contains(_LETTER.format("[OLZ]")).any():
        for letter, english in (("O", meaning_of_o(texts, heading)), ("L", "E"), ("Z", "S")):
            texts = texts.str.replace(
                f"(^|[^A-Z]){letter}($|[^A-Z])", rf"\1{english}\2", regex=True
            )
    return texts


def meaning_of_o(texts: pd.Series, heading: str) -> str:
    """O is west in the Romance languages, and east in German and Dutch."""
    is_east = texts.str.contains(_LETTER.format("W")).any() or (
        not texts.str.contains(_LETTER.format("[EL]")).any()
        and words.mentions(heading, "hints", "o_is_east")
    )
    return "E" if is_east else "W"


def guessed_o(cells: pd.Series) -> str | None:
    """What the letter O in a column of angles was taken for, if it has one."""
    if holds_numbers(cells):
        return None
    texts = distinct(cells.dropna().head(_SAMPLE))[1].str.upper()
    has_o = texts.str.contains(_LETTER.format("O")).any()
    return {"E": "east", "W": "west"}[meaning_of_o(texts, str(cells.name))] if has_o else None


def _name_hemisphere(texts: pd.Series, letters: str) -> Mask:
    """Which angles, in standard spelling, start or end with one of these letters."""
    return texts.str.contains(f"^[{letters}] ?[-+0-9]|[0-9°'\" ][{letters}]$").to_numpy(dtype=bool)


def degrees_of(cells: pd.Series) -> Floats:
    """Degrees from -33.87, "-33,87", "33.87° S" or 33°52'12"S; NaN for anything else."""
    if holds_numbers(cells):
        return numbers_of(cells)
    codes, texts = distinct(cells)
    texts = _standard_spelling(texts, str(cells.name))
    south_or_west = _name_hemisphere(texts, "SW")
    texts = texts.str.replace("^[NSEW] ?| ?°? ?[NSEW]?$", "", regex=True)
    # Degrees have no thousands, so a lone comma is always the decimal mark.
    values = parse_numbers(texts.str.replace(r"^([^.,]*),([^.,]*)$", r"\1.\2", regex=True))
    if (in_parts := texts.str.match(_SEXAGESIMAL).to_numpy(dtype=bool)).any():
        values[in_parts] = _from_parts(texts[in_parts])
    return np.where(south_or_west, -np.abs(values), values)[codes]


def are_given(pairs: Floats) -> Mask:
    """Which pairs say something. 0, 0 does not: it is a geocoder's way to say "unknown"."""
    return np.asarray(np.isfinite(pairs).all(axis=1) & pairs.any(axis=1))


def run_to_360(longitudes: Floats) -> bool:
    """Whether longitudes are counted eastwards all the way round, with none negative."""
    return bool(((longitudes > 180) & (longitudes <= 360)).any() and not (longitudes < 0).any())


def positions_of(latitudes: pd.Series, longitudes: pd.Series, wraps: bool | None = None) -> Floats:
    """(n, 2) positions with longitudes from -180 to 180. Unknown and impossible ones are NaN.

    `wraps` says whether the longitudes run to 360, where these cells alone should not decide.
    """
    positions = _pairs(latitudes, longitudes, wraps)
    positions[~(are_given(positions) & (np.abs(positions) <= _LIMITS).all(axis=1))] = np.nan
    return positions


def holds_coordinates(latitudes: pd.Series, longitudes: pd.Series) -> bool:
    """Whether any site has two numbers, be they degrees or not."""
    return bool(are_given(_pairs(latitudes, longitudes)).any())


def share_on_earth(latitudes: pd.Series, longitudes: pd.Series) -> float:
    """The share of the given positions that are possible; 1 if none is given."""
    positions = _pairs(latitudes, longitudes)
    given = positions[are_given(positions)]
    return float((np.abs(given) <= _LIMITS).all(axis=1).mean()) if len(given) else 1.0


def are_exchanged(latitudes: pd.Series, longitudes: pd.Series) -> bool:
    """Whether the hemispheres say so, or most positions are possible only the other way round."""
    if _mostly_name(latitudes, "EW") and _mostly_name(longitudes, "NS"):
        return True
    return share_on_earth(latitudes, longitudes) < 0.5 <= share_on_earth(longitudes, latitudes)


def _pairs(latitudes: pd.Series, longitudes: pd.Series, wraps: bool | None = None) -> Floats:
    east = degrees_of(longitudes)
    if run_to_360(east) if wraps is None else wraps:
        east = np.where((east > 180) & (east <= 360), np.round(east - 360, 10), east)
    return np.column_stack([degrees_of(latitudes), east])


def _mostly_name(cells: pd.Series, letters: str) -> bool:
    if holds_numbers(cells):
        return False
    texts = _standard_spelling(distinct(cells.dropna().head(200))[1])
    return bool(_name_hemisphere(texts, letters).sum() > len(texts) / 2)


def _from_parts(texts: pd.Series) -> Floats:
    parts = texts.str.replace(",", ".").str.extract(_SEXAGESIMAL)
    degrees, minutes, seconds = (
        parts[place].fillna("0").replace("", "0").to_numpy(dtype=np.float64) for place in (1, 2, 3)
    )
    # Rounding makes 60 seconds, which people leave as they are.
    size = np.where(
        (minutes <= 60) & (seconds <= 60), degrees + minutes / 60 + seconds / 3600, np.nan
    )
    return np.asarray(np.where(parts[0] == "-", -size, size).round(10), dtype=np.float64)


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
    if not is_named and _standard_spelling(texts).str.contains(_PRECISE).mean() <= 0.5:
        return False
    pairs = np.abs(_plain_pairs(texts))
    in_degrees = (pairs.min(axis=1) <= 90) & (pairs.max(axis=1) <= 360)
    in_metres = is_named & (pairs.min(axis=1) > 1000)
    # "3/12" and "12 4" under "location" are more likely a floor and a unit.
    is_fine = (pairs % 1 > 0).any()
    return bool(((in_degrees & is_fine) | in_metres).mean() > 0.5)


def points_of(cells: pd.Series, are_shapes: bool = False) -> CoordinatePairs:
    """The cells' positions, NaN where there is none. A line or an area gives a point on it."""
    codes, texts = distinct(cells)
    if are_shapes or _are_shapes(texts).any():
        import shapely

        shapes, crs = _shapes(texts)
        with np.errstate(invalid="ignore", over="ignore"):
            pairs = shapely.bounds(shapely.point_on_surface(shapes))[:, :2]
        return CoordinatePairs(pairs[codes], True, crs, are_shapes=True)
    texts = _standard_spelling(texts, str(cells.name))
    has_letters = _name_hemisphere(texts, "NSEW").sum() > len(texts) / 2
    east_first = False if has_letters else headings.puts_east_first(str(cells.name))
    return CoordinatePairs(_plain_pairs(texts)[codes], east_first)


def _are_shapes(texts: pd.Series) -> Mask:
    is_shape = texts.str.match(_WKT) | texts.str.match(_GEOJSON) | texts.str.match(_WKB)
    return is_shape.to_numpy(bool)


def shapes_of(cells: pd.Series) -> tuple[np.ndarray, str | None] | None:
    """The cells' shapes and their coordinate system, if they are written as shapes."""
    codes, texts = distinct(cells)
    if not _are_shapes(texts).any():
        return None
    shapes, crs = _shapes(texts)
    return shapes[codes], crs


def _shapes(texts: pd.Series) -> tuple[np.ndarray, str | None]:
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
        is_hex = texts.str.match(_WKB).to_numpy(dtype=bool)
        as_wkb = texts[is_hex].str.replace(r"^(?:\\x|0x)", "", regex=True)
        shapes[is_hex] = shapely.from_wkb(as_wkb.to_numpy(object), on_invalid="ignore")
        systems = {*map(int, texts.str.extract(_SRID)[0].dropna()), *shapely.get_srid(shapes)}
        shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = None
    systems -= {0, -1}
    return shapes, f"EPSG:{systems.pop()}" if len(systems) == 1 else None


def _plain_pairs(texts: pd.Series) -> Floats:
    """Pairs as written, but with the latitude first where hemispheres are named."""
    texts = _standard_spelling(texts).str.replace(r"^.*[(\[] ?| ?[)\]]$|^GEO:", "", regex=True)
    pairs = np.full((len(texts), 2), np.nan)
    unsplit = np.ones(len(texts), dtype=bool)
    for pattern in _PAIRS:
        fits = unsplit & texts.str.match(pattern).to_numpy(dtype=bool)
        if not fits.any():
            continue
        halves = texts[fits].str.extract(pattern)
        first, second = halves[0].str.strip(), halves[1].str.strip()
        found = np.column_stack([degrees_of(first), degrees_of(second)])
        pairs[fits] = np.where(_name_hemisphere(first, "EW")[:, None], found[:, ::-1], found)
        unsplit &= np.isnan(pairs).any(axis=1)
    pairs[unsplit] = np.nan
    return pairs
