"""Positions for postcodes, places and street addresses, from files of the user's own."""

import re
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


class _Register:
    """The middle of all positions that share a key, unless they lie too far apart."""

    def __init__(self, keys: pd.Series, positions: Floats, widest: float) -> None:
        columns = np.column_stack([positions, in_space(positions)])
        groups = pd.DataFrame(columns).groupby(keys.to_numpy())
        spans = np.linalg.norm((groups.max() - groups.min()).to_numpy()[:, 2:], axis=1)
        middles = groups.median()
        found = np.where((spans <= widest)[:, None], middles.to_numpy()[:, :2], np.nan)
        self.places: dict[str, Floats] = dict(zip(middles.index, found, strict=True))
        self.places.pop("", None)


def match_places(texts: list[str], names: pd.DataFrame, positions: Floats) -> Matches:
    """Look each text up in the columns of `names`, whole or else by its parts."""
    registers = {
        str(column): _Register(cells.map(_place_key), positions, _ONE_PLACE_METRES)
        for column, cells in names.items()
    }

    def match(text: str) -> tuple[Floats | None, str]:
        parts = [text, *reversed(text.split(",")), *re.findall(r"\b[0-9][0-9-]{3,}", text)]
        start = _POSTCODE_START.match(text)
        tries = [(part, "by {}") for part in parts] + (
            [(start[1], "by the start of its {}")] if start else []
        )
        found = [
            (register.places[key], how.format(column))
            for part, how in tries
            for column, register in registers.items()
            if (key := _place_key(part)) in register.places
        ]
        sure = [pair for pair in found if np.isfinite(pair[0][0])]
        return sure[0] if sure else (None, SEVERAL if found else UNKNOWN)

    return _gathered([match(text) if text else (None, EMPTY) for text in texts])


def match_streets(texts: list[str], streets: StreetMap) -> Matches:
    """By street and number, by the nearest number on that side, or else by the street alone."""
    import shapely

    houses = streets.addresses.assign(key=streets.addresses["street"].map(_street_key))
    houses = houses.assign(
        number=houses["number"].str.lower().str.replace(" ", "").str.split("[;,]")
    ).explode("number")
    places = houses[["lat", "lon"]].to_numpy(np.float64)
    exact = _Register(houses["key"] + "|" + houses["number"], places, _ONE_HOUSE_METRES).places
    numbers = houses["number"].str.extract("^([0-9]{1,6})")[0].astype(float).to_numpy()
    by_street = houses.reset_index().groupby("key").indices
    ways = streets.ways[streets.ways["name"] != ""]
    middles = shapely.get_coordinates(shapely.point_on_surface(ways["shape"].to_numpy()))[:, ::-1]
    keys = pd.concat([ways["name"].map(_street_key), houses["key"]])
    whole = _Register(keys, np.vstack([middles, places]), _ONE_STREET_METRES).places

    def match(text: str) -> tuple[Floats | None, str]:
        words = _street_words(text)
        spans = [
            (at, at + size)
            for size in range(_LONGEST_STREET_NAME, 0, -1)
            for at in range(len(words) - size + 1)
        ]
        span = next((it for it in spans if "".join(words[slice(*it)]) in whole), None)
        if span is None:
            return None, UNKNOWN
        street, (start, end) = "".join(words[slice(*span)]), span
        beside = [words[start - 1 : start] if start else [], words[end : end + 2]]
        for number, *rest in (it for it in beside if it and it[0][0].isdigit()):
            for spelt in (number + "".join(rest), number):
                if np.isfinite(place := exact.get(f"{street}|{spelt}", np.full(2, np.nan))).all():
                    return place, "by house number"
            rows = by_street.get(street, np.empty(0, dtype=int))
            apart = np.abs(numbers[rows] - float(re.findall("[0-9]+", number)[0]))
            apart = np.nan_to_num(apart + 10 * (apart % 2), nan=np.inf)
            if np.isfinite(whole[street][0]) and apart.min(initial=np.inf) <= 20:
                return places[rows[apart.argmin()]], "by a nearby house number"
        return (
            (whole[street], "by street only") if np.isfinite(whole[street][0]) else (None, SEVERAL)
        )

    return _gathered([match(text) if text else (None, EMPTY) for text in texts])


def _gathered(found: list[tuple[Floats | None, str]]) -> Matches:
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
