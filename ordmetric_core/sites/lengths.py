"""A distance or a time as the user typed it, with or without a unit."""

import re

from ordmetric_core.errors import InputError
from ordmetric_core.sites.conditions import typed_number
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import quoted

# Each unit's spellings, and its size in metres or in minutes.
_DISTANCES = {
    "m|met(re|er)s?": 1.0,
    "kms?|kilomet(re|er)s?": 1000.0,
    "mi|miles?": 1609.344,
    "yds?|yards?": 0.9144,
    "ft|foot|feet": 0.3048,
}
_TIMES = {"mins?|minutes?": 1.0, "h|hrs?|hours?": 60.0, "s|secs?|seconds?": 1 / 60}


def typed_length(sites: Sites | None, text: str, unit: str) -> float:
    """In ``unit``, which is also that of a bare number.

    >>> [typed_length(None, text, "km") for text in ("2", "500 m", "1 mile")]
    [2.0, 0.5, 1.609344]
    """
    sizes = _TIMES if _size(unit, _TIMES) else _DISTANCES
    found = re.fullmatch(r"(.*\d)\s*([^\W\d]\D*?)\.?", text.strip())
    if not found:
        return typed_number(sites, text)
    if not (size := _size(found[2], sizes)):
        kind, units = ("time", "min or h") if sizes is _TIMES else ("distance", "m, km or miles")
        hint = f"Write a number, alone or with {units}."
        raise InputError(f"{quoted(text)} is not a {kind}.", hint, code="not_a_length")
    return typed_number(sites, found[1]) * size / _size(unit, sizes)


def _size(word: str, sizes: dict[str, float]) -> float:
    return next((size for names, size in sizes.items() if re.fullmatch(names, word.lower())), 0.0)
