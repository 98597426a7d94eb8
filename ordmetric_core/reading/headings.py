"""What a column's heading says about its role."""

import re
import unicodedata
from collections.abc import Sequence

from ordmetric_core.reading.words import english_words


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SITE = _set(
    "site store shop location branch outlet property candidate unit parcel listing place row"
    " record object point restaurant"
)
_ID = _set("id uid uuid guid fid gid oid objectid identifier pid")
_NUMBER = _set("no nr num number code ref reference key index idx serial pin")
_NAME = _set("name title")
_LABEL = _set(
    "zip zipcode postcode postal plz phone telephone tel fax email url website address addr note"
    " notes comment comments remark remarks description date datetime timestamp geometry geom wkt"
    " coordinates coords latlon latlng geohash h3 fips geoid easting northing eastings northings"
    " lat latitude lon lng longitude"
)
_WHOLE_LABELS = _set("mobile mobilenumber mark marks verdict")
_MEASURE = _set("count distance dist share density per rate days years since signal coverage shops")
_RESULT = _set("price prices revenue revenues sales turnover profit ebitda saleprice")
_NOT_RESULT = _set(
    "rent rental lease staff employee tax level band tier area floor space competitor competitors"
    " parking fuel assistants people date year type"
)
_VERDICT = _set("target class rank ranking score outcome label performance success value")
_VERDICT_PREFIX = _SITE | _set("final total overall actual house home market sale")
_COUNT = _set(
    "n no num number count nb qty total age km m min bath bedroom room kitchen floor storey"
)
# As in "zip_income".
_OF_AN_AREA = _set("population pop income value rent price households jobs median mean average")
_AMOUNT = _set(
    "population pop income rent footfall traffic aadt visits visitors customers households"
    " residents people jobs workers employees spend spending budget cost value amount size area"
    " sqft sqm ft m2 volume mean median average avg sum salary wage deposits passengers flow eur"
    " usd gbp annual monthly weekly daily catchment length width height elevation percent pct"
    " ratio index score temperature capacity demand"
)
_AXES = (
    (_set("lat latitude"), _set("lon lng long longitude")),
    (
        _set("y ycoord ycoordinate ycord ypos coordy posy pointy utmy northing northings"),
        _set("x xcoord xcoordinate xcord xpos coordx posx pointx utmx easting eastings"),
    ),
)
_POSITION = _set(
    "coord coords coordinate coordinates pos position gps geo geolocation geopoint geom geometry"
    " wkt wkb centroid"
)
_SYSTEMS = _set("utm wgs twd tm epsg etrs nad osgb bng os rd lambert l lv gk mga svy sweref grid")
_AXIS_NOISE = (
    _SITE
    | _POSITION
    | _SYSTEMS
    | _set("center centre mp sw koord m ft feet metres meters proj map")
)
_KINDS = _set(
    "type kind category district region city town country county state province borough ward"
    " neighbourhood neighborhood brand chain owner landlord manager agent format colour color"
)


def _stems(heading: str) -> set[str]:
    """The words, also without a counter or a year: "fax1" and "GEOID20"."""
    words = english_words(heading)
    return {*words, *(word.rstrip("0123456789") for word in words)} - {""}


def id_likeness(heading: str) -> int:
    """3 for the site's own id, 2 for any id, 1 for what may be one, and 0 for other headings."""
    words = english_words(heading)
    joined = "".join(words)
    if joined == "id" or (joined.endswith("id") and joined[:-2] in _SITE):
        return 3
    if not words:
        return 0
    if words[0] in _ID or words[-1] in _ID:
        return 2
    if words[-1] in _NUMBER and set(words[:-1]) <= _SITE | _NUMBER:
        return 2
    return int(joined in _SITE or words[0] == "unnamed" or joined == "level0")


def ends_like_a_code(heading: str) -> bool:
    return bool(set(english_words(heading)[-1:]) & _NUMBER - {"index", "num"})


def name_likeness(heading: str) -> int:
    """3 for the site's own name, 2 for "store" and the like, 1 for other names and addresses."""
    words = set(english_words(heading))
    joined = "".join(english_words(heading))
    if (words & _NAME and words <= _NAME | _SITE) or joined.removesuffix("name") in _SITE - words:
        return 3
    return 2 if joined in _SITE else int(bool(words & (_NAME | {"address", "label"})))


def is_label(heading: str) -> bool:
    """Whether the column holds postcodes, telephone numbers, dates, notes or the like."""
    words, joined = _stems(heading), "".join(english_words(heading))
    named = bool(words & _LABEL) or joined in _LABEL or joined in _WHOLE_LABELS
    return named and not words & (_MEASURE | _OF_AN_AREA)


def names_an_amount(heading: str) -> bool:
    """Whether the column measures or counts something, so that its digits are no code."""
    has_unit = any(unicodedata.category(c) == "Sc" or c in "%²" for c in heading)
    return has_unit or bool(_stems(heading) & (_AMOUNT | _MEASURE | _RESULT | _COUNT - _NUMBER))


def names_degrees(heading: str) -> bool:
    return bool(set(english_words(heading)) & (_AXES[0][0] | _AXES[0][1]))


def is_bare_x(heading: str) -> bool:
    """Whether the heading says x, which is the easting in some countries and not in others."""
    return any("x" in word and word in _AXES[1][1] for word in english_words(heading))


def outcome_likeness(heading: str) -> int:
    """2 for a result in money, 1 for a verdict such as "class" or "score", and otherwise 0."""
    words = english_words(heading)
    measured = set(words[: words.index("per")] if "per" in words else words)
    if measured & _RESULT and not measured & _NOT_RESULT:
        return 2
    measured = {word for word in measured if not word.isdigit()}
    if measured & _VERDICT_PREFIX:
        measured -= {"median", "mean", "average"}
    return int(bool(measured & _VERDICT) and measured <= _VERDICT | _VERDICT_PREFIX)


def is_count(heading: str) -> bool:
    """Whether the column counts things, so that a larger number may always turn up."""
    words = english_words(heading)
    plural = any(re.search(r"[^sui]s$", word) and word != "stars" for word in words)
    return plural or bool(set(words) & _COUNT)


def names_a_kind(heading: str) -> bool:
    """Whether the column holds places, brands or types, which have no order."""
    return bool(set(english_words(heading)[-1:]) & _KINDS)


def names_a_position(heading: str) -> bool:
    """Whether the column may hold both of a site's coordinates."""
    words = set(english_words(heading))
    return bool(words & (_POSITION | {"location", "point"})) or puts_east_first(heading) is not None


def puts_east_first(heading: str) -> bool | None:
    """True for "lon, lat" or "XY", False for "latlng", and None if the heading gives no order."""
    text = " ".join(english_words(heading))
    north, east = r"(?:lat(?:itude)?|northing|y)", r"(?:lo?ng?(?:itude)?|easting|x)"
    if re.search(rf"\b{east} ?(?:and )?{north}\b", text):
        return True
    return False if re.search(rf"\b{north} ?(?:and )?{east}\b", text) else None


def coordinate_pairs(headings: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of headings like (lat, lon) or (y, x), the likeliest first."""
    pairs = []
    words = {heading: set(english_words(heading)) for heading in headings}
    for place, (north_words, east_words) in enumerate(_AXES):
        norths = [heading for heading in headings if words[heading] & north_words]
        easts = [heading for heading in headings if words[heading] & east_words]
        for north, east in ((n, e) for n in norths for e in easts if n != e):
            rest, other_rest = words[north] - north_words, words[east] - east_words
            # "x" and "y" turn up in many headings that are no coordinates.
            plain = all(re.sub("[0-9]", "", word) in _AXIS_NOISE | {""} for word in rest)
            alike = rest - {"y", "n"} == other_rest - {"x", "e", "w"}
            only_pair = len(norths) == len(easts) == 1 and "long" not in words[east]
            if (alike or only_pair) if place == 0 else (alike and plain):
                pairs.append((place, len(rest), north, east))
    return [(north, east) for _, _, north, east in sorted(pairs, key=lambda pair: pair[:2])]
