"""The levels of ordinal, yes/no and nominal columns: matching them, and knowing their order."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.reading.cells import distinct, filled, level_key, says_missing
from ordmetric_core.reading.numbers import parse_numbers
from ordmetric_core.reading.words import spellings
from ordmetric_core.sites.bands import band_order
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.no_data import without

BLANK = "(blank)"  # the "no" of a column that holds only ticks or yeses

_TICKS = ("x", "✓", "✔")
_NO = ("no", "n", "false", "f", "0", *spellings("cells", "no"))
_YES = ("yes", "y", "true", "t", "1", *spellings("cells", "yes"), *_TICKS)
_MEANINGS = dict.fromkeys(_NO, "no") | dict.fromkeys(_YES, "yes")

# Lowest first. Words joined by "/" share a step, so a column with two of them has no known order.
_SCALES = (
    "none terrible/awful verypoor/verybad poor/bad belowaverage/fair"
    " average/typical/ok/okay/satisfactory/acceptable/medium/moderate/neutral aboveaverage good"
    " verygood/vgood/great excellent outstanding/veryexcellent",
    "verypoor poor fair belowaverage average aboveaverage good verygood excellent veryexcellent",
    "none verylow/vlow low mediumlow/lowmedium/lowermiddle"
    " medium/med/mid/middle/moderate/average/normal mediumhigh/uppermiddle high veryhigh/vhigh"
    " extreme",
    "stronglydisagree disagree somewhatdisagree/slightlydisagree"
    " neutral/neither/undecided/neitheragreenordisagree somewhatagree/slightlyagree agree"
    " stronglyagree",
    "verydissatisfied/veryunsatisfied dissatisfied/unsatisfied neutral satisfied verysatisfied",
    "veryunlikely unlikely neutral/possible likely verylikely",
    "never rarely/seldom occasionally sometimes often/frequently usually/veryoften always",
    "none tiny/verysmall/extrasmall small medium/med/mid large/big verylarge/extralarge/huge",
    "xxs xs s m l xl xxl",
    "none veryweak weak moderate/medium/average strong verystrong",
    "none verylight light moderate/medium heavy veryheavy",
    "veryquiet quiet moderate/medium/average/normal busy verybusy",
    "verynear/veryclose near/close moderate/medium far veryfar",
    "none few/some many",
    "none/no partial/partly/limited full/yes",
    "bronze silver gold platinum",
)


def level_positions(cells: pd.Series, column: Column) -> Floats:
    """Each cell's position among the column's levels, NaN where it is none of them."""
    codes, texts = distinct(cells)
    positions = {level_key(level): float(place) for place, level in enumerate(column.levels)}
    if BLANK in positions:
        positions[""] = positions[BLANK]
    if column.role is Role.YES_NO:
        meant = {_MEANINGS.get(key or "no"): place for key, place in positions.items()}
        synonyms = {word: meant[meaning] for word, meaning in _MEANINGS.items() if meaning in meant}
        positions = synonyms | positions
    return np.array([positions.get(level_key(text), np.nan) for text in texts])[codes]


def level_numbers(column: Column) -> Floats | None:
    """The levels as numbers, if the column is a scale of plain numbers in their rising order."""
    if column.role not in (Role.ORDINAL, Role.YES_NO):
        return None
    numbers = plain_numbers(column.levels)
    return numbers if np.isfinite(numbers).all() and (np.diff(numbers) > 0).all() else None


def level_values(cells: pd.Series, column: Column) -> Floats:
    """As `level_positions`, but on a scale of numbers, any number has a place.

    Beyond either end, the scale goes on in steps of its mean size.

    >>> floors = Column("floors", Role.ORDINAL, ("1", "2", "3"))
    >>> level_values(pd.Series(["3", "6", "0", "2.5", "many"]), floors).tolist()
    [2.0, 5.0, -1.0, 1.5, nan]
    """
    values = level_positions(cells, column)
    if (is_off := np.isnan(values)).any() and (line := level_numbers(column)) is not None:
        codes, texts = distinct(cells[is_off])
        numbers, step = plain_numbers(texts), np.diff(line).mean() if len(line) > 1 else 1.0
        beyond = (numbers - numbers.clip(line[0], line[-1])) / step
        values[is_off] = (np.interp(numbers, line, np.arange(len(line))) + beyond)[codes]
    return values


def plain_numbers(texts: Iterable[str]) -> Floats:
    """NaN for a text that is more than a number, such as "5+"."""
    keys = pd.Series([level_key(text) for text in texts], dtype=object)
    numbers = pd.to_numeric(keys, errors="coerce").to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def unknown_levels(cells: pd.Series, column: Column) -> list[str]:
    """The column's values that are neither one of its levels nor a word for "missing"."""
    texts = distinct(without(cells, column.missing))[1]
    unknown = np.isnan(level_positions(texts, column)) & ~says_missing(texts)
    return sorted(set(texts[unknown]))


def found_levels(cells: pd.Series) -> tuple[str, ...]:
    """A column's levels, each in its commonest spelling, in an order that means nothing."""
    texts, counts = filled(cells)
    commonest: dict[str, str] = {}
    for _, text in sorted(zip(-counts, texts, strict=True)):
        commonest.setdefault(level_key(text), text)
    return tuple(commonest[key] for key in sorted(commonest))


def yes_no_levels(levels: Sequence[str], has_blanks: bool = False) -> tuple[str, str] | None:
    """The words for no and yes, if every level means one of them. Beside yes alone, blank is no."""
    words = {_MEANINGS.get(level_key(level)): level for level in levels}
    if not words or None in words:
        return None
    if "no" not in words and (has_blanks or level_key(levels[0]) in _TICKS):
        return BLANK, levels[0]
    return words.get("no", "no"), words.get("yes", "yes")


def known_order(levels: Sequence[str]) -> tuple[str, ...] | None:
    """The levels from lowest to highest, if they are words of one scale, numbers or ranges."""
    keys = [level_key(level) for level in levels]
    candidates: list[Sequence[float | None]] = [[_step(key, s) for key in keys] for s in _SCALES]
    candidates.append(parse_numbers(pd.Series(levels, dtype="str")).tolist())
    for steps in candidates:
        known = [step for step in steps if step is not None and not np.isnan(step)]
        if levels and len(set(known)) == len(levels):
            return tuple(level for _, level in sorted(zip(known, levels, strict=True)))
    order = band_order(keys)
    return None if order is None else tuple(levels[place] for place in order)


def off_scale(levels: Sequence[str]) -> str | None:
    """The one level, such as a misspelling, that keeps the others from being a known scale."""
    keys = {level_key(level): level for level in levels}
    for scale in _SCALES:
        odd = [level for key, level in keys.items() if _step(key, scale) is None]
        if len(odd) == 1 and len(levels) > 2:
            return odd[0]
    return None


def _step(key: str, scale: str) -> int | None:
    steps = [step.split("/") for step in scale.split()]
    return next((place for place, words in enumerate(steps) if key in words), None)
