"""Levels that are bands of numbers, such as "10k-50k", "1-2 hours" and "5+"."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ordmetric_core.reading.words import by_worth

_MULTIPLIERS = {word.casefold(): worth for word, worth in by_worth("multipliers").items()}
_UNITS = by_worth("units")
_END = r"[$€£]?([0-9][0-9.,]*)([^\W\d]*?2?)[%$€£]?"
_BELOW = "<=?|≤|under|below|lessthan|upto|bis|unter|hasta|menosde|moinsde|até"
_ABOVE = ">=?|≥|over|above|morethan|über|ab|másde|maisde|plusde"
_FORMS = (
    (re.compile(rf"(?:{_BELOW}){_END}"), "below"),
    (re.compile(rf"{_END}(?:orless|orfewer|andunder)"), "below"),
    (re.compile(rf"(?:{_ABOVE}){_END}"), "above"),
    (re.compile(rf"{_END}(?:\+([^\W\d]*2?)|(?:or|and)?(?:more|over|above))"), "above"),
    (re.compile(rf"{_END}(?:-|to|~|bis|a|à){_END}"), "between"),
    (
        re.compile(
            r"[$€£]?([0-9][0-9.,]*)(k?)(?:stars?|[-=:)][^\W\d]+|\([^\W\d]+\)|(?<=\.)[^\W\d]+)?"
        ),
        "at",
    ),
)


class _Band(NamedTuple):
    form: str
    # Each end's number, and the letters after it.
    ends: list[tuple[float, str]]


def is_open_or_range(key: str) -> bool:
    band = _band(key)
    return band is not None and band.form != "at"


def band_order(keys: Sequence[str]) -> list[int] | None:
    """The places of the bands from lowest to highest. Bands that overlap have no order."""
    bands = [band for key in keys if (band := _band(key))]
    if not keys or len(bands) < len(keys):
        return None
    letters = {unit for band in bands for _, unit in band.ends} - {""}
    # An m is a million beside a k, and otherwise a metre or a minute, if the bands allow it.
    readings = [_MULTIPLIERS | _UNITS, _UNITS | _MULTIPLIERS]
    for worths in readings[::-1] if "k" in letters else readings:
        unknown = letters - worths.keys()
        if len({unit.rstrip("s") for unit in unknown}) > 1 or (unknown and letters & _UNITS.keys()):
            return None
        spans = [_span(band, worths) for band in bands]
        order = sorted(range(len(spans)), key=spans.__getitem__)
        is_apart = all(
            spans[a][1] <= spans[b][0] and spans[a] != spans[b] for a, b in pairwise(order)
        )
        if is_apart and all(low <= high for low, high in spans):
            return order
    return None


def _band(key: str) -> _Band | None:
    if key == "more":
        return _Band("above", [(inf, "")])
    for pattern, form in _FORMS:
        if match := pattern.fullmatch(key):
            parts = [part or "" for part in match.groups()]
            if form == "above":
                parts = [parts[0], "".join(parts[1:])]
            numbers = [
                re.sub(r"(?<!^0)[.,](?=[0-9]{3}(?![0-9]))", "", digits).replace(",", ".")
                for digits in parts[::2]
            ]
            if any(number.count(".") > 1 for number in numbers):
                return None
            return _Band(form, list(zip(map(float, numbers), parts[1::2], strict=True)))
    return None


def _span(band: _Band, worths: dict[str, float]) -> tuple[float, float]:
    (first, own), (last, unit) = band.ends[0], band.ends[-1]
    # In "10-50k" both ends are thousands, but not in "500-1k".
    low = first * worths.get(own or (unit if first <= last else ""), 1)
    high = last * worths.get(unit, 1)
    return -inf if band.form == "below" else low, inf if band.form == "above" else high
