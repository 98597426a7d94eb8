"""The whole ranking as a table that can be searched, filtered and sorted, and acted on."""

from functools import partial

import numpy as np
import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.sites.browsing import find_sites, meeting, sorted_by
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.wording import counted
from pages.components.runtime.jobs import shortlist_status
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import TIMEOUT, chances_for
from pages.components.widgets.conditions import condition_form, removable
from pages.components.widgets.controls import page_of
from pages.components.widgets.inbox import selection
from pages.components.widgets.messages import plain_errors
from pages.components.widgets.site_actions import status_buttons, ticked_line, viewing_buttons
from pages.components.widgets.site_list import mark_buttons
from pages.components.widgets.site_table import (
    outlook_columns,
    own_columns,
    rank_column,
    site_column,
    site_table,
    status_columns,
)

# A browser shows this many rows without delay.
_PAGE_SIZE = 5_000
_SHOWN = ("All sites", "Candidates", "Existing stores", "Marked")


def ranking_table(workspace: Workspace) -> None:
    rows, named = _chosen_rows(workspace)
    actions = st.container(horizontal=True, vertical_alignment="center")
    body, foot = st.container(), st.container(horizontal=True, vertical_alignment="center")
    total = counted(len(workspace.sites), "site")
    foot.caption(f"{len(rows):,} of {total}. {_score_note(workspace)}")
    with foot:
        rows = rows[page_of(len(rows), _PAGE_SIZE)]
        chances = chances_for(workspace, at_once=True)
    workspace.pick(TIMEOUT)
    columns = rank_column(workspace.ranking, rows) if workspace.ranking else {}
    own = own_columns(workspace, rows, named)
    # Forecasts would push the table's own column of names out of sight, so it moves to the front.
    if workspace.ranking and workspace.ranking.forecasts:
        columns |= site_column(workspace, rows)
        if names := workspace.sites.column_for(Role.NAME):
            own = {key: column for key, column in own.items() if column[1] != names.name}
    columns |= outlook_columns(workspace, rows, chances) | status_columns(workspace, rows)
    with body:
        ticked = site_table(workspace, rows, columns | own, "ranking")
        ticked_line(workspace, ticked, "ticked")
    with actions:
        mark_buttons(workspace, ticked, "ticked")
        status_buttons(workspace, ticked, "ticked")
        viewing_buttons(workspace, ticked, "ticked")
    shortlist_status(workspace)


def _chosen_rows(workspace: Workspace) -> tuple[Rows, list[str]]:
    """The rows that the controls ask for, in order, and the columns that they name."""
    sites, ranking = workspace.sites, workspace.ranking
    rows = ranking.order if ranking else np.arange(len(sites))
    bar = st.container(horizontal=True, vertical_alignment="center")
    text = bar.text_input(
        "Search", type="search", placeholder="Search by id or name", label_visibility="collapsed"
    ).strip()
    if text:
        rows = rows[np.isin(rows, find_sites(sites, text))]
    shown = bar.selectbox("Show", _SHOWN, label_visibility="collapsed", width=170)
    rows = rows[_among(workspace, shown)[rows]]
    by = bar.selectbox(
        "Sort by",
        list(sites.frame.columns),
        index=None,
        placeholder="Sort by a column",
        label_visibility="collapsed",
        width=200,
    )
    if by is not None:
        rows = sorted_by(sites, rows, by, bar.toggle("Highest first"))
    elif bar.toggle("Worst first", disabled=not ranking):
        rows = rows[::-1]

    filters: list[Condition] = st.session_state.setdefault(f"filters_{workspace.project.id}", [])
    with bar.popover("Filter", icon=":material/filter_list:"), st.container(width=300):
        condition_form(sites, "filter", filters.append)
    selected = selection(workspace).rows
    if len(selected) > 1 and bar.toggle(f"Only the {len(selected):,} selected", value=True):
        rows = rows[np.isin(rows, selected)]
    with st.container(horizontal=True):
        for place, condition in enumerate(filters):
            with st.container(width="content"):
                removable(
                    str(condition), f"filter_{place}_remove", partial(filters.remove, condition)
                )
        with plain_errors():
            rows = meeting(sites, rows, filters)
    return rows, [*(condition.column for condition in filters), *filter(None, [by])]


def _among(workspace: Workspace, shown: str) -> np.ndarray:
    sites = workspace.sites
    if shown == "Marked":
        return np.asarray(sites.keys.isin(list(workspace.state.marks)))
    if shown == "All sites":
        return np.ones(len(sites), dtype=bool)
    return workspace.study.is_store if shown == "Existing stores" else ~workspace.study.is_store


def _score_note(workspace: Workspace) -> str:
    if workspace.ranking is None:
        return ""
    meaning = "is better" if workspace.ranking.learned_from else "means more like your good sites"
    return f"A higher score {meaning}. A score is not a probability."
