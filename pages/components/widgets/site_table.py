"""A table of sites whose rows can be ticked."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.ranking.chances import Chances
from ordmetric_core.ranking.order import Order
from ordmetric_core.reporting.figures.palette import ACCENT
from ordmetric_core.reporting.lists.listings import mark_text
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import chance_columns
from pages.components.widgets.forecasts import ShownForecasts

# Values and column settings. The keys are ours, so that the user's headings cannot clash.
Columns = dict[str, tuple[Any, Any]]
_ROWS_IN_SIGHT, _HEIGHT = 12, 400


def site_table(workspace: Workspace, rows: Rows, columns: Columns, key: str) -> list[int]:
    """Show the columns, which hold a value for each of ``rows``, and return the ticked rows."""
    # Streamlit reports ticks by position, so each new order of rows gets a fresh table.
    key = f"{key}_{workspace.ranking_version}_{hash(rows.tobytes())}"
    ticks = plain_table(columns, key=key, on_select="rerun")
    return list(rows[ticks["selection"]["rows"]].tolist())


def plain_table(columns: Columns, **options: Any) -> Any:
    frame = pd.DataFrame({name: values for name, (values, _) in columns.items()})
    return st.dataframe(
        frame,
        hide_index=True,
        height="content" if len(frame) <= _ROWS_IN_SIGHT else _HEIGHT,
        placeholder="",
        column_config={name: config for name, (_, config) in columns.items()},
        **options,
    )


def rank_column(ranking: Order, rows: Rows) -> Columns:
    return {"rank": (ranking.ranks[rows], st.column_config.NumberColumn("Rank", pinned=True))}


def outlook_columns(workspace: Workspace, rows: Rows, chances: Chances | None) -> Columns:
    """The forecast if there is one, the chance once it is there, and the score."""
    if not (ranking := workspace.ranking):
        return {}
    forecasts = ShownForecasts.of(ranking)
    columns = forecasts.columns(rows) if forecasts else {}
    outside = {"outside": columns.pop("outside")} if "outside" in columns else {}
    if chances:
        columns |= chance_columns(chances(ranking.values[rows]))
    low, high = float(ranking.values.min()), float(ranking.values.max())
    score = st.column_config.ProgressColumn(
        "Score", format="%.2f", min_value=low, max_value=max(high, low + 1e-9), color=ACCENT
    )
    return columns | outside | {"score": (ranking.values[rows], score)}


def site_column(workspace: Workspace, rows: Rows) -> Columns:
    names = display_names(workspace.sites, rows.tolist())
    return {"site": (names, st.column_config.Column("Site", pinned=True))}


def own_columns(workspace: Workspace, rows: Rows, first: Sequence[str] = ()) -> Columns:
    """The user's columns: id and name, then those in ``first``, then the rest."""
    sites = workspace.sites
    places = sorted(
        enumerate(sites.columns),
        key=lambda pair: (pair[1].role not in (Role.ID, Role.NAME), pair[1].name not in first),
    )
    return {
        f"own {place}": (sites.frame[column.name].array[rows], column.title)
        for place, column in places
    }


def status_columns(workspace: Workspace, rows: Rows) -> Columns:
    """What the user has said of each site. Columns that would be empty throughout are left out."""
    keys = workspace.sites.keys[rows]
    marks = {key: mark_text(mark) for key, mark in workspace.state.marks.items()}
    said: dict[str, Mapping[str, str]] = {
        "Mark": marks,
        "Shortlist": _statuses(workspace),
        "Note": workspace.spec.notes,
    }
    # The grid sizes a column by its first rows, which would cut "Existing store" short.
    looks = {"Shortlist": st.column_config.TextColumn("Shortlist", width=105)}
    if (longest := max(map(len, marks.values()), default=0)) > len("Middling"):
        looks["Mark"] = st.column_config.TextColumn("Mark", width=min(20 + 7 * longest, 220))
    return {
        label: ([texts.get(key, "") for key in keys], looks.get(label, label))
        for label, texts in said.items()
        if texts or label == "Mark"
    }


def _statuses(workspace: Workspace) -> dict[str, str]:
    """By site id, for the sites that have one: "Pick 3", "Vetoed" and so on."""
    keys, rules, shortlist = workspace.sites.keys, workspace.spec.rules, workspace.shortlist
    found = dict.fromkeys(rules.pins, "Pinned") | dict.fromkeys(rules.vetoes, "Vetoed")
    found |= dict.fromkeys(keys[workspace.study.is_store], "Existing store")
    for number, key in enumerate(keys[shortlist.rows] if shortlist else (), start=1):
        found[key] = f"Pick {number}, pinned" if key in rules.pins else f"Pick {number}"
    return found
