"""Positions for postcodes, places and street addresses, from files of the user's own."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.geo.earth import in_space
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.reading.words import by_key, words_of

# Rows of one name that lie farther apart than this are different places.
_ONE_PLACE_METRES, _ONE_STREET_METRES, _ONE_HOUSE_METRES = 25_000, 5_000, 300
_LONGEST_STREET_NAME = 7
# Britain's, Canada's and the Netherlands' files hold only the first half of a postcode.
_POSTCODE_START = re.compile(
    r"(?i)\s*([a-z0-9]*[0-9][a-z0-9]*?)[ -]?(?:[0-9][a-z][a-z0-9]|[a-z]{2}|(?<=-)[0-9]{3,4})\s*$"
)
_ABBREVIATIONS = by_key("streets")
SEVERAL, UNKNOWN, EMPTY = "several places have this name", "not found", "no address"


@dataclass(frozen=True, eq=False)
class Matches:
    """For each text, its position or NaN, and how exact that is or why there is none."""

    positions: Floats
    how: list[str]


def _register(keys: pd.Series, positions: Floats, widest: float) -> dict[str, Floats]:
    """The middle of all positions that share a key, or NaN if they lie too far apart."""
    columns = np.column_stack([positions, in_space(positions)])
    groups = pd.DataFrame(columns).groupby(keys.to_numpy())
    spans = np.linalg.norm((groups.max() - groups.min()).to_numpy()[:, 2:], axis=1)
    middles = groups.median()
    found = np.where((spans <= widest)[:, None], middles.to_numpy()[:, :2], np.nan)
    return {key: place for key, place in zip(middles.index, found, strict=True) if key}


def match_places(texts: list[str], names: pd.DataFrame, positions: Floats) -> Matches:
    """Look each text up in the columns of `names`, whole or else by its parts."""
    registers = {
        str(column): _register(cells.map(_place_key), positions, _ONE_PLACE_METRES)
        for column, cells in names.items()
    }

    def match(text: str) -> tuple[Floats | None, str]:
        parts = [text, *reversed(text.split(",")), *re.findall(r"\b[0-9][0-9-]{3,}", text)]
        tries = [(part, "by {}") for part in parts]
        if start := _POSTCODE_START.match(text):
            tries.append((start[1], "by the start of its {}"))
        found = [
            (register[key], how.format(column))
            for part, how in tries
            for column, register in registers.items()
            if (key := _place_key(part)) in register
        ]
        sure = [pair for pair in found if np.isfinite(pair[0][0])]
        return sure[0] if sure else (None, SEVERAL if found else UNKNOWN)

    return _match_each(texts, match)


def match_streets(texts: list[str], streets: StreetMap) -> Matches:
    """By street and number, by the nearest number on that side, or else by the street alone."""
    import shapely

    houses = streets.addresses.assign(key=streets.addresses["street"].map(_street_key))
    houses = houses.assign(
        number=houses["number"].str.lower().str.replace(" ", "").str.split("[;,]")
    ).explode("number")
    places = houses[["lat", "lon"]].to_numpy(np.float64)
    exact = _register(houses["key"] + "|" + houses["number"], places, _ONE_HOUSE_METRES)
    numbers = houses["number"].str.extract("^([0-9]{1,6})")[0].astype(float).to_numpy()
    by_street = houses.reset_index().groupby("key").indices
    ways = streets.ways[streets.ways["name"] != ""]
    middles = shapely.get_coordinates(shapely.point_on_surface(ways["shape"].to_numpy()))[:, ::-1]
    keys = pd.concat([ways["name"].map(_street_key), houses["key"]])
    whole = _register(keys, np.vstack([middles, places]), _ONE_STREET_METRES)

    def match(text: str) -> tuple[Floats | None, str]:
        words = _street_words(text)
        spans = [
            (at, at + size)
            for size in range(_LONGEST_STREET_NAME, 0, -1)
            for at in range(len(words) - size + 1)
        ]
        span = next((span for span in spans if "".join(words[slice(*span)]) in whole), None)
        if span is None:
            return None, UNKNOWN
        street, (start, end) = "".join(words[slice(*span)]), span
        beside = [words[start - 1 : start] if start else [], words[end : end + 2]]
        for number, *rest in (side for side in beside if side and side[0][0].isdigit()):
            for spelt in (number + "".join(rest), number):
                if np.isfinite(place := exact.get(f"{street}|{spelt}", np.full(2, np.nan))).all():
                    return place, "by house number"
            rows = by_street.get(street, np.empty(0, dtype=int))
            apart = np.abs(numbers[rows] - float(re.findall("[0-9]+", number)[0]))
            apart = np.nan_to_num(apart + 10 * (apart % 2), nan=np.inf)
            if np.isfinite(whole[street][0]) and apart.min(initial=np.inf) <= 20:
                return places[rows[apart.argmin()]], "by a nearby house number"
        is_one_street = np.isfinite(whole[street][0])
        return (whole[street], "by street only") if is_one_street else (None, SEVERAL)

    return _match_each(texts, match)


def _match_each(texts: list[str], match: Callable[[str], tuple[Floats | None, str]]) -> Matches:
    found = [match(text) if text else (None, EMPTY) for text in texts]
    positions = [(np.nan, np.nan) if place is None else place for place, _ in found]
    return Matches(np.array(positions, dtype=np.float64).reshape(-1, 2), [how for _, how in found])


def _place_key(text: str) -> str:
    """A spreadsheet drops the zeros that a postcode begins with."""
    return "".join(words_of(text.casefold())).lstrip("0")


def _street_words(text: str) -> list[str]:
    words = words_of(re.sub(r"str\b", "strasse", text.casefold()))
    return [_ABBREVIATIONS.get(word, word) for word in words]


def _street_key(name: str) -> str:
    return "".join(_street_words(name))
