"""A table of results over time, with a row or a column for each period."""

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.history.layout import UNITS, HistoryLayout, part_letter
from ordmetric_core.history.periods import Periods, labels_of, read_periods, times_of
from ordmetric_core.history.trading import OPENED, OWN, PERIOD, RESULT, SHARE, STORE, Trading
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import distinct, holds_numbers, says_missing, texts_of
from ordmetric_core.reading.frames import plain_cells
from ordmetric_core.reading.numbers import likely_mark, numbers_of, table_decimal_mark
from ordmetric_core.reading.words import english_words, mentions
from ordmetric_core.wording import MOST_LISTED, column_notice, counted, listed, quoted

_MOST_NEGATIVE = 0.05
_MOST_CELLS = 20_000_000


def read_trading(frame: pd.DataFrame, layout: HistoryLayout) -> Trading:
    if layout.period:  # A candidate's row has neither.
        frame = frame.dropna(subset=[*layout.period, layout.result], how="all")
    frame, messages = _without_totals(frame, layout)
    codes, ids = distinct(frame[layout.id])
    stores, names = pd.factorize(ids)
    rows = pd.DataFrame({STORE: stores[codes]}, frame.index)
    if layout.opened:
        codes, texts = distinct(labels_of(frame[layout.opened]))
        rows[OPENED] = times_of(texts.tolist())[codes]
    if layout.wide:
        periods, places = read_periods(layout.wide)
        cells = pd.concat([frame[name] for name in layout.wide], ignore_index=True)
        cells = plain_cells(cells)
        rows = pd.concat([rows] * len(places), ignore_index=True)
        rows[PERIOD] = places.repeat(len(frame))
    else:
        cells = frame[layout.result]
        periods, rows[PERIOD] = _periods(frame, layout, rows)
        if layout.months:
            rows[SHARE] = _shares(frame[layout.months], periods)
        for name in frame.columns.difference(layout.columns, sort=False):
            if frame[name].groupby(rows[STORE]).nunique(dropna=False).max() > 1:
                rows[OWN + name] = frame[name]
    if len(names) * len(periods) > _MOST_CELLS:
        fact = f"The history has more than the limit of {_MOST_CELLS:,} stores times periods."
        raise InputError(fact, "Add the weeks up by month.", code="over_limit")
    rows[RESULT], unread = _results(cells, layout.result, frame)
    rows = rows[np.isfinite(rows[RESULT])]
    rows, repeats = _once(rows, names, periods)
    used, rows[STORE] = np.unique(rows[STORE], return_inverse=True)
    return Trading(tuple(names[used]), periods, rows, (*messages, *unread, *repeats))


def _without_totals(
    frame: pd.DataFrame, layout: HistoryLayout
) -> tuple[pd.DataFrame, list[Message]]:
    is_out, found = np.zeros(len(frame), dtype=bool), []
    for name in (layout.id, *layout.period):
        codes, texts = distinct(frame[name])
        # A store may be called Media Park.
        is_total = np.array(
            [
                mentions(text, "cells", "total") and (name != layout.id or len(text.split()) < 3)
                for text in texts
            ]
        )
        is_out |= (is_total | ((texts == "") & (name == layout.id)).to_numpy())[codes]
        found += texts[is_total].tolist()
    if not is_out.any():
        return frame, []
    which = listed([*map(quoted, found), *["those with no store"] * (not found)])
    fact = f"Left out {counted(int(is_out.sum()), 'row')} of the history: {which}."
    code = "total_rows" if found else "history_rows_left_out"
    return frame[~is_out], [Message(fact, code=code)]


def _periods(
    frame: pd.DataFrame, layout: HistoryLayout, rows: pd.DataFrame
) -> tuple[Periods, Rows]:
    if not layout.period:
        return _only_year(frame, layout, rows), np.zeros(len(frame), dtype=np.intp)
    cells = labels_of(frame[layout.period[0]])
    if cells.dtype.kind == "M":
        codes, days = pd.factorize(cells, use_na_sentinel=False)
        cells = pd.Series(pd.Series(days).dt.strftime("%Y-%m-%d").array.take(codes))
    for name in layout.period[1:]:
        parts = texts_of(frame[name]).str.replace(r"^(?=\d+$)", part_letter(name), regex=True)
        cells = pd.Series(texts_of(cells) + " " + parts)
    codes, labels = distinct(cells)
    periods, places = read_periods(labels.tolist())
    return periods, places[codes]


def _only_year(frame: pd.DataFrame, layout: HistoryLayout, rows: pd.DataFrame) -> Periods:
    """The year in the result's heading, or else that of the latest opening with a result."""
    (year,) = times_of([layout.result])
    if np.isnan(year) and OPENED in rows:
        year = np.floor(rows[OPENED][frame[layout.result].notna()].max())
    return Periods(("the year",), 1, 0) if np.isnan(year) else Periods((f"{year:.0f}",), 1, year)


def _shares(cells: pd.Series, periods: Periods) -> Floats:
    words = english_words(str(cells.name))
    unit = next((unit for unit in UNITS if unit in words), "months")
    shares = numbers_of(cells, likely_mark(cells, None)) * periods.per_year / UNITS[unit]
    if ((shares > 1.1) | (shares < 0)).any():
        odd = cells[(shares > 1.1) | (shares < 0)].iloc[0]
        fact = f"holds {odd}, which cannot be the {unit} traded in a {periods.noun}."
        hint = "Name a column that counts only those within each period."
        raise InputError(column_notice(str(cells.name), fact, hint, code="bad_months"))
    return np.minimum(shares, 1)


def _results(cells: pd.Series, name: str, frame: pd.DataFrame) -> tuple[Floats, list[Message]]:
    mark = "." if holds_numbers(cells) else likely_mark(cells, table_decimal_mark(frame))
    values = numbers_of(cells, mark)
    if not (values > 0).any():
        fact = "of the history holds no number above 0."
        raise InputError(column_notice(name, fact, "Choose another.", code="not_numeric"))
    if (values < 0).sum() > _MOST_NEGATIVE * np.isfinite(values).sum():
        fact = "is often negative, so seasons and ramps cannot be taken as shares of it."
        hint = "Give the history of sales, and not of profit."
        raise InputError(column_notice(name, fact, hint, code="negative_history"))
    texts = distinct(cells[np.isnan(values)])[1]
    if (words := texts[~says_missing(texts)]).empty:
        return values, []
    fact = f"of the history holds {listed(map(quoted, words))}. Those periods count as gaps."
    return values, [column_notice(name, fact, code="history_cells_unread")]


def _once(
    rows: pd.DataFrame, ids: pd.Index, periods: Periods
) -> tuple[pd.DataFrame, list[Message]]:
    """A row that is there twice counts once. Two results for one period cannot both be right."""
    is_repeat = rows.duplicated([STORE, PERIOD])
    if not is_repeat.any():
        return rows, []

    def named(which: "pd.Series[bool]") -> str:
        pairs = rows.loc[which, [STORE, PERIOD]].drop_duplicates()
        shown = pairs.head(MOST_LISTED).itertuples(index=False)
        return listed((f"{quoted(ids[s])} in {periods.labels[p]}" for s, p in shown), len(pairs))

    if (differs := is_repeat & ~rows.duplicated([STORE, PERIOD, RESULT])).any():
        fact = f"The history has different results for {named(differs)}."
        hint = "Keep one row for each store and period. If the rows are parts, add them up."
        raise InputError(fact, hint, code="repeated_periods")
    fact = f"The history repeats its rows for {named(is_repeat)}. Each counts once."
    return rows[~is_repeat], [Message(fact, code="history_rows_repeated")]
