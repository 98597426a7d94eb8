"""Which columns of a table hold the stores, the periods and the results."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.history.periods import is_period, labels_of, without_period
from ordmetric_core.reading import headings
from ordmetric_core.reading.cells import distinct, filled
from ordmetric_core.reading.numbers import numbers_of
from ordmetric_core.reading.words import english_words
from ordmetric_core.wording import listed, quoted, unknown_column

# How many of each make a year.
UNITS = {"months": 12, "quarters": 4, "weeks": 52, "days": 365}
_TRADED = {"traded", "trading", "open", "active", "operating", "of", "in", "number", "no", "n"}
_OPENED = {"opened", "opening", "eroffnung", "eroffnet", "apertura", "abertura", "ouverture"}
_CLOSED = {"closed", "closing", "closure"}
_WHEN = {"date", "year", "month", "on", "in", "store", "open", "of", "de"}
_PARTS = {"month": "M", "quarter": "Q", "qtr": "Q", "week": "W", "period": "P"}
_SAMPLE_ROWS, _MOST_PERIODS = 5000, 4000


@dataclass(frozen=True)
class HistoryLayout:
    """With no ``period`` columns, each of the ``wide`` ones is a period, and ``result`` a name."""

    id: str
    result: str
    period: tuple[str, ...] = ()
    wide: tuple[str, ...] = ()
    months: str = ""
    opened: str = ""

    @property
    def columns(self) -> list[str]:
        figures = self.wide or (self.result,)
        return list(filter(None, [self.id, *self.period, *figures, self.months, self.opened]))


def find_layout(
    frame: pd.DataFrame,
    id: str | None = None,
    period: str | Sequence[str] | None = None,
    result: str | None = None,
    months: str | None = None,
    opened: str | None = None,
) -> HistoryLayout:
    """What is None is guessed, and "" means that there is no such column."""
    names = list(frame.columns)
    periods = (period,) if isinstance(period, str) and period else tuple(period or ())
    wide = () if {result, *periods} & set(names) else period_columns(frame, result)
    for name in (id, months, opened, *(() if wide else (result, *periods))):
        if name and name not in names:
            raise unknown_column(name, names)
    months = months_column(frame) if months is None else months
    opened = opened_column(names) if opened is None else opened
    free = [name for name in names if name not in (id, result, months, opened, *wide)]
    if wide:
        name = result or without_period(wide[0]) or "sales"
        return HistoryLayout(id or _id_column(frame, free), name, (), wide, "", opened)
    free = [name for name in free if not tells_of_closure(name)]
    periods = _period_parts(frame, free) if period is None else periods
    if period is None and not (periods or months or opened):
        fact = "The history has no column of periods, and no columns that are headed by periods."
        hint = "Give it a column such as 2024-03, or name the one that it has."
        raise InputError(fact, hint, code="no_periods")
    free = [name for name in free if name not in periods]
    id = id or _id_column(frame, free)
    result = result or _result_column(frame, [name for name in free if name != id])
    return HistoryLayout(id, result, periods, (), months, opened)


def period_columns(frame: pd.DataFrame, result: str | None = None) -> tuple[str, ...]:
    """The longest run of headings that differ only in a period, such as "Sales 2023"."""
    runs = defaultdict(list)
    for name in frame.columns:
        if is_period(name):
            # Years beside months are their totals.
            is_year = sum(word.isdigit() for word in english_words(name)) == 1 and any(
                word.isdigit() and len(word) == 4 for word in english_words(name)[-1:]
            )
            runs[without_period(name), is_year and not _has_part(name)].append(name)
    wanted = without_period(result or "")

    def merit(key: tuple[str, bool]) -> tuple[bool, bool, int]:
        is_result = not key[0] or headings.outcome_likeness(key[0]) > 0
        return bool(wanted) and key[0] == wanted, is_result, len(runs[key])

    best = max((key for key in runs if len(runs[key]) > 1), key=merit, default=None)
    return tuple(runs[best]) if best else ()


def _has_part(heading: str) -> bool:
    words = english_words(heading)
    return len(words) - len(without_period(heading).split()) > 1 + ("fy" in words)


def months_column(frame: pd.DataFrame) -> str:
    """A column such as "months traded", unless it counts more than a year."""
    for name in frame.columns:
        words = set(english_words(name)) - _TRADED - {"year", "period"}
        if len(words) == 1 and (unit := words.pop()) in UNITS:
            values = numbers_of(frame[name])
            if 0 < np.nanmax(values, initial=0) <= UNITS[unit] + (unit in ("weeks", "days")):
                return str(name)
    return ""


def opened_column(names: Iterable[str]) -> str:
    for name in names:
        words = set(english_words(name))
        if words <= _OPENED | _WHEN and (words & _OPENED or words == {"open", "date"}):
            return name
    return ""


def tells_of_closure(name: str) -> bool:
    words = set(english_words(name))
    return words <= _CLOSED | _WHEN and bool(words & _CLOSED)


def _period_parts(frame: pd.DataFrame, names: list[str]) -> tuple[str, ...]:
    """The column with the finest periods, or a column of years with one of their parts."""
    counts = {}
    for name in names:
        cells = frame[name]
        if cells.iloc[:_SAMPLE_ROWS].nunique() <= _MOST_PERIODS and not headings.id_likeness(name):
            texts, rows = filled(labels_of(cells.iloc[:: 1 + len(cells) // _SAMPLE_ROWS]))
            is_named = bool({*_PARTS, "year", "fy", "date"} & set(english_words(name)))
            # Amounts can look like years or serial days, unless their heading says more.
            if len(texts) and (is_named or cells.dtype.kind not in "iuf" or len(texts) < 40):
                share = np.average([is_period(text) for text in texts[:200]], weights=rows[:200])
                if share > 0.8 and (is_named or cells.notna().mean() > 0.5):
                    counts[name] = (is_named, texts.str.contains("[0-9]").all(), len(texts))
    if not counts:
        return ()
    best = max(counts, key=counts.__getitem__)
    parts = [name for name in names if name != best and part_letter(name)]
    is_years = distinct(frame[best])[1].str.fullmatch(r"\D*[0-9]{2,4}([-/][0-9]{2,4})?|").all()
    if parts and is_years and counts[best][2] <= 30:
        return best, max(parts, key=lambda name: frame[name].nunique())
    return (best,)


def part_letter(heading: str) -> str:
    """What stands before the numbers of a column of months, quarters or weeks."""
    return next((_PARTS[word] for word in english_words(heading) if word in _PARTS), "")


def _id_column(frame: pd.DataFrame, names: list[str]) -> str:
    def merit(name: str) -> tuple[int, int]:
        return headings.id_likeness(name), headings.name_likeness(name)

    if not names:
        fact = "The history has no column that names the stores."
        raise InputError(fact, "Add their ids.", code="no_store_column")
    return max(names, key=merit)


def _result_column(frame: pd.DataFrame, names: list[str]) -> str:
    sample = frame.iloc[:_SAMPLE_ROWS]
    amounts = [name for name in names if np.isfinite(numbers_of(sample[name])).any()]
    if not amounts:
        fact = "The history has no column of numbers."
        raise InputError(fact, "Add one with the results.", code="not_numeric")
    likeness = {name: headings.outcome_likeness(name) for name in amounts}
    if not any(likeness.values()):
        # A result differs in nearly every row, and a feature stays.
        likeness = {name: sample[name].nunique() > len(sample) / 2 for name in amounts}
    best = [name for name in amounts if likeness[name] == max(likeness.values())]
    if len(best) != 1:
        fact = "It is not clear which column of the history holds the results."
        hint = f"Name one of {listed(map(quoted, best))}."
        raise InputError(fact, hint, code="which_result")
    return best[0]
