"""Giving a study its history."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.history.choices import HistoryChoices
from ordmetric_core.history.layout import (
    HistoryLayout,
    find_layout,
    months_column,
    opened_column,
    tells_of_closure,
)
from ordmetric_core.history.reading import read_trading
from ordmetric_core.history.trading import Trading
from ordmetric_core.ranking.marks import as_list
from ordmetric_core.ranking.target import TargetChoice
from ordmetric_core.reading.cells import as_text, texts_of
from ordmetric_core.reading.files import Source, naming_errors, source_name
from ordmetric_core.reading.frames import plain_frame, unique_headings
from ordmetric_core.reading.headings import outcome_likeness
from ordmetric_core.reading.schema import Schema
from ordmetric_core.results.history import trading_of
from ordmetric_core.sites.loading import read_table
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec

LAYOUT = ("id", "period", "result", "months", "opened")
CORRECTIONS = (
    *("openings", "closures", "usual_ramp"),
    *("stores_left_out", "periods_left_out", "periods_kept"),
)
# Stores that opened in the result's year have part years if they make under this share of the rest.
_SHORTFALL = 0.75
_FEWEST_PERIODS = 3


def read_history(
    source: Source | pd.DataFrame, choices: Mapping[str, Any]
) -> tuple[str, HistoryLayout, Trading]:
    """What to call it, how it is laid out, and what it holds."""
    named = {name: choices[name] for name in LAYOUT if choices.get(name) is not None}
    if isinstance(source, pd.DataFrame):
        name, frame = "the history", plain_frame(source)
    else:
        name = source_name(source, None)
        reading = {
            key: value for key, value in choices.items() if key not in (*LAYOUT[1:], *CORRECTIONS)
        }
        frame = read_table(source, name, Schema(**reading)).frame
    with naming_errors(name):
        layout = find_layout(frame, **named)
        return Path(name).name, layout, read_trading(frame, layout)


def history_choices(name: str, layout: HistoryLayout, sites: Sites) -> HistoryChoices:
    own = [it for it in layout.columns if it != layout.id]
    own += [*filter(tells_of_closure, sites.frame.columns), opened_column(sites.frame.columns)]
    return HistoryChoices(
        layout.result,
        _heading(layout.result, sites),
        name,
        f"history {secrets.token_hex(16)}",
        own_columns=tuple(it for it in dict.fromkeys(own) if it in sites.frame),
    )


def corrected(history: HistoryChoices, corrections: Mapping[str, Any]) -> HistoryChoices:
    """Ids and periods may be given as numbers."""
    changes: dict[str, Any] = {}
    for name in corrections.keys() & CORRECTIONS:
        given = corrections[name]
        if isinstance(given, Mapping):
            changes[name] = {as_text(key): as_text(label or "") for key, label in given.items()}
        else:
            changes[name] = given if name == "usual_ramp" else list(map(as_text, as_list(given)))
    return history.changed(**changes)


def learning_from(target: TargetChoice, sites: Sites, spec: Spec) -> Spec:
    """Results of which some are for part years are learned from as a history of one year."""
    if spec.history and not spec.history.attachment and target.column != spec.history.column:
        spec = spec.with_history(None)
    is_plain = not (spec.history or target.classes) and target.higher_is_better
    found = part_years(sites, target.column) if is_plain else None
    return spec.with_history(found) if found else spec.changed(target=target)


def _heading(result: str, sites: Sites) -> str:
    own = [column.name for column in sites.columns if not column.is_of_history]
    return unique_headings([*own, f"settled yearly {result}"])[-1]


def part_years(sites: Sites, result: str) -> HistoryChoices | None:
    """The sites' own columns as a history of one year, if they show that some traded only part."""
    own = sites.frame[[it.name for it in sites.columns if not it.origin and it.name != result]]
    months, opened = months_column(own), opened_column(own.columns)
    if not (months or opened):
        return None
    choices = HistoryChoices(
        result,
        _heading(result, sites),
        months=months,
        opened=opened,
        own_columns=tuple(filter(None, (result, months, opened))),
    )
    try:
        trading = trading_of(choices, sites, lambda _: b"")
    except InputError:
        return None
    rows = trading.rows
    is_part = rows["share"] < 1 if months else rows["opened"] > trading.periods.start
    if not is_part.any() or is_part.mean() > 0.5:
        return None
    # The result may have been made up to a whole year already.
    share = rows["share"][is_part].median() if months else 0.5
    made = rows["result"][is_part].median() / rows["result"][~is_part].median()
    return choices if made < max(_SHORTFALL, (1 + share) / 2 if months else 0) else None


def history_layout(frame: pd.DataFrame) -> HistoryLayout | None:
    """How a table is laid out, if it looks like a history and not like a list of sites."""
    try:
        layout = find_layout(frame)
    except InputError:
        return None
    if layout.wide:
        is_result = outcome_likeness(layout.result) > 0
        return layout if is_result and len(layout.wide) >= _FEWEST_PERIODS else None
    stores = frame[layout.id]
    is_long = bool(layout.period) and stores.nunique() <= 0.7 * len(frame)
    is_keyed = is_long and frame.duplicated([layout.id, *layout.period]).mean() < 0.1
    return layout if is_keyed else None


def sites_in(frame: pd.DataFrame, layout: HistoryLayout, trading: Trading) -> pd.DataFrame:
    """A row for each site of a table that is a history too: its last, without the results."""
    keys = texts_of(frame[layout.id])
    times = np.zeros(len(frame))
    if layout.period:
        times = np.full(len(frame), -1.0)
        times[trading.rows.index] = trading.rows["period"]
    latest = pd.Series(times).groupby(keys.to_numpy(), sort=False).idxmax()
    latest = latest.drop("", errors="ignore")
    gone = [name for name in layout.columns if name != layout.id]
    gone += filter(tells_of_closure, frame.columns)
    return frame.iloc[latest].drop(columns=gone).reset_index(drop=True)
