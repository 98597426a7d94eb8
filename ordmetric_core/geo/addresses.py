"""Positions for street addresses and postcodes, from files of the user's own.

An address is split into its number, street, postcode and town. A match is accepted only if no part
that is given disagrees with what the file knows.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.geo.earth import in_space
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.reading.cells import rows_by_key
from ordmetric_core.reading.words import by_key, english_words, words_of

POSTCODE_WORDS = frozenset({"postcode", "zip", "zipcode", "postal", "plz", "outcode", "pcd"})
SEVERAL, UNKNOWN, EMPTY = "several places have this name", "not found", "no address"
# Rows of one name that lie farther apart than this are different places.
_ONE_PLACE_METRES, _ONE_STREET_METRES, _ONE_HOUSE_METRES = 25_000, 5_000, 300
# A house with no town or postcode of its own is in those of its nearest neighbours.
_NEIGHBOURS, _NEIGHBOUR_METRES, _PLACE_METRES = 8, 1_500, 8_000
_LONGEST_NAME, _NEAREST_NUMBERS = 7, 20
_ABBREVIATIONS = by_key("streets")
_FILLERS = {"no", "nr", "n", "num", "unit", "flat", "apt", "suite", "ste", "shop", "bis", "ter"}
_NUMBER = r"[0-9]+(?: ?[a-z](?![a-z]))?(?: ?[-/\u2013] ?[0-9]+[a-z]?)*(?![a-z0-9])"
# With the start that some files hold alone: British, Canadian, Irish, Dutch, Maltese, and digits.
_POSTCODE = re.compile(
    r"\b(?:([a-z]{1,2}[0-9][a-z0-9]?) ?[0-9][a-z]{2}|([a-z][0-9][a-z]) ?[0-9][a-z][0-9]"
    r"|([a-z][0-9][0-9w]) ?(?=[a-z0-9]*[0-9])[a-z0-9]{4}|([0-9]{4}) ?[a-z]{2}(?= |,|$)"
    r"|([a-z]{3}) ?[0-9]{4}(?=,|$)|([0-9]{2,5})-[0-9]{3,4}|[0-9]{3} [0-9]{2}|[0-9]{4,8})\b"
)


@dataclass(frozen=True, eq=False)
class Matches:
    """For each text, its position or NaN, and how exact that is or why there is none."""

    positions: Floats
    how: list[str]


Match = tuple[Floats | None, str]
Finder = Callable[[list[str]], Matches]


def first_matches(texts: list[str], finders: Sequence[Finder]) -> Matches:
    """Each text's match by the first finder that has one."""
    found = finders[0](texts)
    for find in finders[1:]:
        rows = np.flatnonzero(np.isnan(found.positions[:, 0])).tolist()
        more = find([texts[row] for row in rows])
        found.positions[rows] = more.positions
        for row, how in zip(rows, more.how, strict=True):
            found.how[row] = how
    return found


def _match_each(texts: list[str], match: Callable[[str], Match]) -> Matches:
    known = {text: match(text) if text else (None, EMPTY) for text in set(texts)}
    found = [known[text] for text in texts]
    positions = [(np.nan, np.nan) if place is None else place for place, _ in found]
    return Matches(np.array(positions, dtype=np.float64).reshape(-1, 2), [how for _, how in found])


def _middle(positions: Floats, widest: float) -> Floats | None:
    """None if they lie too far apart to be one place."""
    is_one = np.linalg.norm(np.ptp(in_space(positions), axis=0)) <= widest
    return np.median(positions, axis=0) if is_one else None


def _key(text: str) -> str:
    """A spreadsheet drops the zeros that a postcode begins with."""
    return "".join(words_of(text.casefold())).lstrip("0")


def _postcodes(text: str) -> list[tuple[str, str]]:
    """Each one's key and that of its start, the last first."""
    found = list(_POSTCODE.finditer(text.casefold()))[::-1]
    return [(_key(it[0]), _key(next(filter(None, it.groups()), ""))) for it in found]


def _phrases(text: str) -> list[str]:
    """The keys of all runs of words, the longest first."""
    runs = [words_of(part) for part in re.split(r"[,;]|\S*[0-9]\S*", text.casefold())][::-1]
    return [
        "".join(words[at : at + size])
        for size in range(_LONGEST_NAME, 0, -1)
        for words in runs
        for at in range(len(words) - size + 1)
    ]


def match_places(texts: list[str], names: pd.DataFrame, positions: Floats) -> Matches:
    """By postcode, or else by the name of a place. `names` holds a table's columns as text."""
    registers = {
        str(name): rows_by_key(cells.map(_key).to_numpy()) for name, cells in names.items()
    }
    is_coded = {name: names[name].str.contains("[0-9]").mean() > 0.5 for name in registers}

    def by_code(text: str, column: str) -> Iterator[tuple[Rows, str]]:
        # A number that opens a street's name is a house's.
        has_street = "," in text or len(_postcodes(text)) > 1
        rest = re.sub(r"^\s*[0-9]+\s+(?=\D)(?![a-zA-Z]{2}\b)", "", text) if has_street else text
        register = registers[column]
        keys = [(_key(part), "") for part in (text, *rest.split(",")[::-1])] + _postcodes(rest)
        for key, _ in keys:
            if key and key in register:
                yield register[key], f"by {column}"
        for _, start in keys:
            # GeoNames ends Brazil's codes with zeros.
            for key in filter(register.__contains__, (start, f"{start}000") if start else ()):
                yield register[key], f"by the start of its {column}"

    def by_name(text: str) -> Iterator[tuple[Rows, str]]:
        parts = [_key(re.sub(r"\S*[0-9]\S*", "", it)) for it in (text, *text.split(",")[::-1])]
        # Words inside a street's name are no town.
        parts += (
            _phrases(text.partition(",")[2] or re.split("[0-9]", text)[-1]) if " " in text else []
        )
        for key in filter(None, parts):
            for column, register in registers.items():
                if key in register and not is_coded[column]:
                    yield register[key], f"by {column}"

    def merit(column: str) -> tuple[bool, int]:
        hits = sum(any(by_code(text, column)) for text in texts[:500])
        return bool(hits and POSTCODE_WORDS & set(english_words(column))), hits

    coded = max((name for name in registers if is_coded[name]), key=merit, default=None)

    def match(text: str) -> Match:
        towns = list(by_name(text))
        named = in_space(positions[np.concatenate([rows for rows, _ in towns])]) if towns else None
        codes = list(by_code(text, coded)) if coded else []
        for rows, how in codes:
            own = [both for town, _ in towns if len(both := np.intersect1d(rows, town))]
            if (place := _middle(positions[own[0] if own else rows], _ONE_PLACE_METRES)) is None:
                continue
            away = 0 if named is None else np.linalg.norm(named - in_space(place[None]), axis=1)
            if np.min(away) <= _ONE_PLACE_METRES:
                return place, how
            return None, "its postcode and its town disagree"
        for rows, how in towns:
            if (place := _middle(positions[rows], _ONE_PLACE_METRES)) is not None:
                return place, how
        return None, SEVERAL if towns or codes else UNKNOWN

    return _match_each(texts, match)


def match_streets(texts: list[str], streets: StreetMap) -> Matches:
    """By street and number, by the numbers beside it, or else by the street alone."""
    return _match_each(texts, _Gazetteer(streets).match)


class _Gazetteer:
    """A row for each house, and one with no number for each named way."""

    def __init__(self, streets: StreetMap) -> None:
        self._streets = streets
        houses = streets.addresses.assign(number=streets.addresses["number"].str.split("[;,]"))
        houses = houses.explode("number")
        ways = streets.ways[streets.ways["name"] != ""]
        east, north = shapely.get_coordinates(shapely.point_on_surface(ways["shape"].to_numpy())).T
        lines = pd.DataFrame({"street": ways["name"].to_numpy(), "lat": north, "lon": east})
        rows = pd.concat([houses, lines], ignore_index=True)
        self._positions = rows[["lat", "lon"]].to_numpy(np.float64)
        self._is_between = (rows["is_between"] == 1).to_numpy()
        texts = rows[["number", "postcode", "town"]].fillna("").astype("str")
        self._numbers = _each(texts["number"], _number_key)
        self._postcodes, self._towns = (_each(texts[it], _key) for it in ("postcode", "town"))
        keys = _each(rows["street"], lambda name: "".join(_tokens(name)))
        self._by_street = rows_by_key(keys)
        self._places = _each(streets.places["name"], _key)
        self._known_towns = {*self._towns, *self._places} - {""}

    def match(self, text: str) -> Match:
        reason = UNKNOWN
        for street, number, rest in self._readings(text):
            rows = self._by_street[street]
            if len(rows := rows[self._agree(rows, rest)]):
                place, reason = self._place(rows, number)
                if place is not None:
                    return place, reason
        return None, reason

    def _readings(self, text: str) -> Iterator[tuple[str, str, str]]:
        """Each known street that is named whole, with the house number and all that follows."""
        parts = text.split(",")
        for place, part in enumerate(parts):
            words = _tokens(part)
            spans = ((at, at + n) for n in range(_LONGEST_NAME, 0, -1) for at in range(len(words)))
            for start, end in spans:
                street, before, after = "".join(words[start:end]), words[:start], words[end:]
                if end > len(words) or street not in self._by_street:
                    continue
                before = [it for it in before if it not in _FILLERS or it == before[-1] == "n"]
                after = after[1:] if after[1:] and after[0] in _FILLERS else after
                if not all(it[0].isdigit() for it in before):
                    continue
                later = parts[place + 1 :]
                if (
                    not (before or after)
                    and later
                    and re.fullmatch(_NUMBER, later[0].strip().lower())
                ):
                    after, later = _tokens(later[0]), later[1:]
                elif not (before or after) and place:
                    before = [it for it in _tokens(parts[place - 1])[-1:] if it[0].isdigit()]
                # After a street with no number, five digits before a town are its postcode.
                is_postcode = after[1:] and len(after[0]) >= 5 and after[0].isdigit()
                if not before and after and after[0][0].isdigit() and not is_postcode:
                    before, after = after[:1], after[1:]
                elif after and after[0].isalpha() and not self._names_a_place(" ".join(after)):
                    continue  # The name goes on, as in Elm Street North.
                yield street, "".join(before[-1:]), ", ".join([" ".join(after), *later])

    def _names_a_place(self, text: str) -> bool:
        return bool(self._known_towns.intersection(_phrases(text)) or _postcodes(text))

    def _agree(self, rows: Rows, rest: str) -> Mask:
        codes, phrases = _postcodes(rest)[:1], {it for it in _phrases(rest) if len(it) > 2}
        named = phrases & self._known_towns
        found = np.ones(len(rows), dtype=bool)
        for place, row in enumerate(rows.tolist() if codes or phrases else ()):
            postcodes, towns = self._whereabouts(row)
            is_coded = bool(codes and postcodes)
            if is_coded:
                found[place] = any(it in codes[0] or it.startswith(codes[0][0]) for it in postcodes)
            # A town that the extract does not know may be another name for the postcode's.
            if towns and (named or (phrases and not is_coded)):
                found[place] &= bool(towns & phrases)
        return found

    def _whereabouts(self, row: int) -> tuple[set[str], set[str]]:
        """The postcodes and the towns that a row may be in."""
        here, found = in_space(self._positions[[row]])[0], []
        for names, (tree, rows) in zip((self._postcodes, self._towns), self._tagged, strict=True):
            gaps, near = tree.query(here, _NEIGHBOURS, distance_upper_bound=_NEIGHBOUR_METRES)
            near = np.asarray(near)[np.asarray(gaps) <= min(2 * np.min(gaps) + 100, 1e9)]
            found.append({names[row]} if names[row] else set(names[rows[near]]))
        postcodes, towns = found
        gaps = np.linalg.norm(self._place_points - here, axis=1)
        # Another village is no second name for this one, but a suburb or the city around it is.
        is_near = gaps <= (_PLACE_METRES if not towns else 2 * _NEIGHBOUR_METRES)
        is_near &= ~np.isin(self._places, list(self._tagged_towns)) | (not towns)
        return postcodes, towns | set(self._places[is_near])

    @cached_property
    def _tagged(self) -> list[tuple[KDTree, Rows]]:
        rows = [np.flatnonzero(names != "") for names in (self._postcodes, self._towns)]
        return [(KDTree(in_space(self._positions[own])), own) for own in rows]

    @cached_property
    def _tagged_towns(self) -> set[str]:
        return set(self._towns)

    @cached_property
    def _place_points(self) -> Floats:
        return in_space(self._streets.places[["lat", "lon"]].to_numpy(np.float64))

    def _place(self, rows: Rows, number: str) -> Match:
        numbers, positions = self._numbers[rows], self._positions[rows]
        if number:
            has_end = np.array([number in it.split("-") for it in numbers])
            for is_it, how in (
                ((numbers == number) & ~self._is_between[rows], "by house number"),
                (has_end & ~self._is_between[rows], "by house number"),
                (numbers == number, "between house numbers"),
            ):
                if is_it.any():
                    place = _middle(positions[is_it], _ONE_HOUSE_METRES)
                    return place, SEVERAL if place is None else how
        if (middle := _middle(positions, _ONE_STREET_METRES)) is None:
            return None, SEVERAL
        digits = np.array(
            [re.findall("^[0-9]{1,6}", it) or [np.nan] for it in (number, *numbers)], float
        )
        apart = np.abs(digits[1:, 0] - digits[0, 0])
        # The other side of the street may be numbered at another pace.
        apart = np.nan_to_num(apart + 10 * (apart % 2), nan=np.inf)
        if apart.min() <= _NEAREST_NUMBERS:
            return positions[apart.argmin()], "by a nearby house number"
        return middle, "by street only"


def _each(texts: pd.Series, key: Callable[[str], str]) -> np.ndarray:
    codes, distinct = pd.factorize(texts)
    return np.array([key(text) for text in distinct], dtype=object)[codes]


def _number_key(text: str) -> str:
    return text.lower().replace(" ", "").replace("\u2013", "-")


def _tokens(text: str) -> list[str]:
    """Words in their usual abbreviations, and house numbers such as 4a, 2-4 and 7/1."""
    found: list[str] = []
    text = re.sub(r"str\b", "strasse", text.casefold())
    for place, part in enumerate(re.split(rf"(?<![a-z0-9])({_NUMBER})", text)):
        words = [_number_key(part)] if place % 2 else words_of(part)
        # In "12 N Mill Rd", the letter is the street's.
        if place % 2 and re.fullmatch("[0-9]+ [nsew]", part) and not text.rstrip().endswith(part):
            words = part.split()
        found += [_ABBREVIATIONS.get(word, word) for word in words]
    return found
