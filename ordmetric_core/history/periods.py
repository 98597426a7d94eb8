"""Weeks, months, quarters and years, in the spellings that finance uses.

A label alone can be ambiguous: 2011-12 is a month or a fiscal year, and 01/02/2023 one of two
days. So all labels of a table are read together.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.reading.words import by_key, words_of
from ordmetric_core.wording import listed, quoted

NOUNS = {1: "year", 2: "half-year", 4: "quarter", 12: "month", 13: "period", 52: "week"}
_MONTHS = {words_of(word)[0]: int(number) for word, number in by_key("months").items()}
_KINDS = {word: int(per_year) for word, per_year in by_key("periods").items()}
_YEARS, _SERIAL_DAYS, _EXCEL_ORIGIN = range(1900, 2101), range(20_000, 70_000), date(1899, 12, 30)
_DAYS_A_YEAR, _LONGEST_BREAK_YEARS = 365.25, 5
_EXAMPLES = "Write periods like 2024, FY24, 2024-Q1, 2024-03, Mar 2024, 2024-W09 or 2024-03-31."

# A year, the number of a part of it, and how many such parts it has. 0 parts is still open.
_Part = tuple[int, int, int]


@dataclass(frozen=True)
class Periods:
    """An unbroken run of periods. ``start`` is in years, such as 2023.25 for April."""

    labels: tuple[str, ...]
    per_year: int
    start: float

    def __len__(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys([self.labels[0], self.labels[-1]]))

    @property
    def noun(self) -> str:
        return NOUNS[self.per_year]

    @property
    def length(self) -> float:
        """Of one period, in years."""
        return 7 / _DAYS_A_YEAR if self.per_year == 52 else 1 / self.per_year

    @property
    def starts(self) -> Floats:
        return self.start + self.length * np.arange(len(self))

    def place(self, label: str) -> int:
        if label not in self.labels:
            fact = f"The history has no period {quoted(label)}."
            raise InputError(fact, f"It runs from {self}.", code="unknown_period")
        return self.labels.index(label)


def read_periods(labels: Sequence[str]) -> tuple[Periods, Rows]:
    """The periods that these distinct labels span, and each label's place among them."""
    days = _days(labels)
    parts = [None if day else _part(label) for label, day in zip(labels, days, strict=True)]
    by_day = sum(map(bool, days)) > sum(map(bool, parts))
    kinds = Counter(part[2] or 12 for part in parts if part)
    usual = kinds.most_common(1)[0][0] if kinds else 0
    fits = days if by_day else [part and (part[2] or 12) == usual for part in parts]
    if bad := [label for label, fit in zip(labels, fits, strict=True) if not fit]:
        raise _bad(bad, "cannot be read as periods like the others")
    numbers, per_year, start = (
        _of_days(list(filter(None, days))) if by_day else _of_parts(list(filter(None, parts)))
    )
    places = np.array(numbers) - min(numbers)
    known = np.unique(places)
    if len(breaks := np.flatnonzero(np.diff(known) > _LONGEST_BREAK_YEARS * per_year)):
        is_late = places > known[breaks[0]]
        strays = np.flatnonzero(is_late if is_late.mean() < 0.5 else ~is_late)
        raise _bad([labels[it] for it in strays.tolist()], "lie years away from the other periods")
    named = dict(zip(places.tolist()[::-1], labels[::-1], strict=True))
    run = [named.get(place, f"({NOUNS[per_year]} {place + 1})") for place in range(known[-1] + 1)]
    return Periods(tuple(run), per_year, start), places


def is_period(label: str) -> bool:
    return bool(_part(label) or _days([label])[0])


def without_period(heading: str) -> str:
    """What a heading says beside its period.

    >>> without_period("Net sales FY23 Q1"), without_period("2023-01")
    ('net sales', '')
    """
    return " ".join(it for it in _tokens(heading) if not (it.isdigit() or it in _MONTHS | _KINDS))


def times_of(labels: Sequence[str]) -> Floats:
    """Dates, or the starts of periods, in years. NaN where a label is neither."""
    found = np.full(len(labels), np.nan)
    for place, (label, day) in enumerate(zip(labels, _days(labels), strict=True)):
        if day:
            found[place] = _in_years(day)
        elif part := _part(label):
            found[place] = part[0] + (part[1] - 1) / (part[2] or 12)
    return found


def labels_of(cells: pd.Series) -> pd.Series:
    """Months that were read as numbers, such as 2023.10 and 1.2020, get their zeros back."""
    if cells.dtype.kind != "f" or not (cells % 1).any():
        return cells
    return cells.map(lambda it: f"{it:.2f}" if it > 100 else f"{it:.4f}", na_action="ignore")


def _bad(labels: list[str], fault: str) -> InputError:
    fact = (
        f"In the history, {listed(quoted(it) if it else 'empty cells' for it in labels)} {fault}."
    )
    return InputError(fact, _EXAMPLES, code="bad_periods")


def _tokens(label: str) -> list[str]:
    label = re.sub(r"[T ]\d\d?:\d\d.*|(?<=\d)(st|nd|rd|th)\b", "", label)
    return re.findall(r"[0-9]+|[^\W\d]+", " ".join(words_of(label)))


def _year(digits: str) -> int:
    """0 if it is none."""
    year = int(digits[:9])
    year += (2000 if year < 70 else 1900) if len(digits) == 2 else 0
    return year if year in _YEARS else 0


def _part(label: str) -> _Part | None:
    tokens, number, per_year = _tokens(label), 1, 1
    for place, word in enumerate(tokens):
        if word in _MONTHS:
            number, per_year = _MONTHS[word], 12
            break
        if _KINDS.get(word, 1) > 1:
            # As in Q1 2023 and 2023 Q1, but also 1Q23.
            before, after = "".join(tokens[place - 1 : place]), "".join(tokens[place + 1 :][:1])
            is_before = before.isdigit() and (len(before) == 1 or len(after) not in (1, 2))
            if (digits := before if is_before else after).isdigit() and len(digits) < 3:
                number, per_year = int(digits), _KINDS[word]
                del tokens[place - 1 if is_before else place + 1]
                break
    numbers = [token for token in tokens if token.isdigit()]
    if per_year > 1:
        # A table of one year's months may not say which.
        year = _year(max(numbers, key=len)) if numbers else 2000 * (word in _MONTHS)
        return (year, number, per_year) if year and 0 < number <= per_year + 1 else None
    if len(numbers) == 1 and len(numbers[0]) == 6:
        numbers = [numbers[0][:4], numbers[0][4:]]
    is_named = bool(_KINDS.keys() & tokens)
    if len(numbers) == 1 and (len(numbers[0]) == 4 or is_named):
        return (year, 1, 1) if (year := _year(numbers[0])) else None
    if len(numbers) != 2:
        return None
    first, second = numbers
    if len(first) < 4 and not (is_named and _year(second) == _year(first) + 1):
        first, second = second, first
    if not (year := _year(first)):
        return None
    if _year(second) == year + 1 and (int(second) > 12 or is_named):
        # Week 24 of 2023 is told from the fiscal year by the other labels.
        return (year, 1, 1) if is_named or len(second) == 4 else (year, int(second), 0)
    return (year, int(second), 0) if 0 < int(second[:9]) <= 99 else None


def _of_parts(parts: list[_Part]) -> tuple[list[int], int, float]:
    """Running numbers, periods a year, and the first one's start."""
    if all(kind == 1 or (not kind and number == (year + 1) % 100) for year, number, kind in parts):
        years = [part[0] for part in parts]
        return years, 1, min(years)
    numbers, per_year = {part[1] for part in parts}, max(part[2] for part in parts)
    if per_year in (0, 12):
        is_weekly = len(numbers - set(range(14))) > 3
        per_year = 52 if is_weekly else 13 if 13 in numbers and len(numbers) > 12 else 12
    if bad := [part for part in parts if part[1] > per_year + (per_year == 52)]:
        raise _bad([f"{year}-{number:02}" for year, number, _ in bad], "cannot be read as periods")
    # Months by name in a fiscal year, whose number goes up after another month than December.
    turns = {now[1] for old, now in pairwise(parts) if now[:2] == (old[0] + 1, old[1] + 1)}
    has_new_year = any(now[:2] == (old[0] + 1, 1) for old, now in pairwise(parts))
    first = turns.pop() if len(turns) == 1 and not has_new_year else 1
    parts = [(year - (1 < first <= number), number, kind) for year, number, kind in parts]
    long_years = [year for year, number, _ in parts if number == 53]
    running = [
        year * per_year + number + sum(long < year for long in long_years)
        for year, number, _ in parts
    ]
    year, number, _ = min(parts)
    return running, per_year, year + (number - 1) / per_year


def _days(labels: Sequence[str]) -> list[date | None]:
    """Of day first and month first, the order that reads more labels, and then more evenly."""

    def unevenness(days: list[date | None]) -> tuple[int, float]:
        gaps = np.diff(sorted({day.toordinal() for day in days if day}))
        return days.count(None), float(gaps.std() / gaps.mean()) if len(gaps) else 0.0

    tokens = list(map(_tokens, labels))
    return min(([_day(it, first) for it in tokens] for first in (True, False)), key=unevenness)


def _day(tokens: list[str], is_day_first: bool) -> date | None:
    numbers = [token for token in tokens if token.isdigit()]
    month = next((_MONTHS[token] for token in tokens if token in _MONTHS), 0)
    if len(tokens) == len(numbers) == 1 and int(numbers[0][:9]) in _SERIAL_DAYS:
        return _EXCEL_ORIGIN + timedelta(int(numbers[0]))
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if len(numbers) + bool(month) != 3:
        return None
    if month:
        numbers.insert(1, str(month))
    elif len(numbers[0]) < 4 and not is_day_first:
        numbers[:2] = numbers[1::-1]
    year, number, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    try:
        return date(_year(year), int(number), int(day))
    except (ValueError, OverflowError):
        return None


def _in_years(day: date) -> float:
    return day.year + (day.month - 1 + (day.day - 1) / 31) / 12


def _of_days(days: list[date]) -> tuple[list[int], int, float]:
    ordinals = np.array([day.toordinal() for day in days])
    gaps = np.diff(np.unique(ordinals))
    step = float(np.median(gaps)) if len(gaps) else _DAYS_A_YEAR
    if step < 5:
        fact = "The history seems to have a row for each day."
        raise InputError(fact, "Add the days up by week or by month.", code="daily_history")
    if step < 10 or ((gaps % 28 == 0).all() and step == 28 and len(gaps) > 2):
        size = 7 if step < 10 else 28
        steps = np.round((ordinals - ordinals.min()) / size).astype(int).tolist()
        return steps, 364 // size, _in_years(min(days))
    per_year = min((1, 2, 4, 12), key=lambda count: abs(np.log(step * count / _DAYS_A_YEAR)))
    # A date late in its month ends a period, and any other starts one.
    is_end = np.median([day.day for day in days]) > 20
    nearest = (day + timedelta(-10 if is_end else 5) for day in days)
    months = np.array([12 * day.year + day.month - 1 for day in nearest])
    months -= is_end * (12 // per_year - 1)
    steps = np.round((months - months.min()) * per_year / 12).astype(int).tolist()
    return steps, per_year, float(months.min() / 12)
