"""The whole ranking as a table, with rows that can be marked."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.evaluation.stability import Stability
from ordmetric_core.ranking.methods.base import Rows
from ordmetric_core.ranking.search import find_sites
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.wording import counted
from pages.components.inbox import select, selection
from pages.components.navigation import script
from pages.components.site_list import mark_buttons
from pages.components.stability import range_columns, ranges_for
from pages.components.workspace import Workspace

# A browser shows this many rows without delay.
_PAGE_SIZE = 5_000


def ranking_table(workspace: Workspace) -> None:
    sites, ranking = workspace.sites, workspace.ranking
    bar = st.container(horizontal=True, vertical_alignment="center")
    text = bar.text_input(
        "Search", type="search", placeholder="Search by id or name", label_visibility="collapsed"
    ).strip()
    rows = ranking.order if ranking else np.arange(len(sites))
    if text:
        rows = rows[np.isin(rows, find_sites(sites, text))]
    selected = selection(workspace).rows
    if len(selected) > 1 and bar.toggle(f"Only the {len(selected):,} selected", value=True):
        rows = rows[np.isin(rows, selected)]
    body, foot = st.container(), st.container(horizontal=True, vertical_alignment="center")
    foot.caption(f"{len(rows):,} of {counted(len(sites), 'site')}. {_score_note(workspace)}")
    page_count = -(-len(rows) // _PAGE_SIZE)
    page = foot.pagination(page_count) if page_count > 1 else 1
    rows = rows[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]

    with foot:
        stability = ranges_for(workspace, at_once=True)
    table, columns = _shown_table(workspace, rows, stability)
    # Streamlit reports ticks by position, so each new order of rows gets a fresh table.
    ticks = body.dataframe(
        table,
        key=f"ranking_{workspace.ranking_version}_{hash(rows.tobytes())}",
        hide_index=True,
        height=450,
        placeholder="",
        column_config=columns,
        on_select="rerun",
    )
    ticked = rows[ticks["selection"]["rows"]].tolist()
    with bar:
        mark_buttons(workspace, ticked, "ticked")
        if st.button("Show on the map", size="small", disabled=not ticked):
            select(workspace, ticked, fly=True)
            st.switch_page(script("map"))


def _score_note(workspace: Workspace) -> str:
    if workspace.ranking is None:
        return ""
    meaning = "is better" if workspace.ranking.learned_from else "means more like your good sites"
    return f"A higher score {meaning}. It is not a probability."


def _shown_table(
    workspace: Workspace, rows: Rows, stability: Stability | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Our columns, then the user's with id and name first. Numbering them rules out clashes."""
    sites, ranking, marks = workspace.sites, workspace.ranking, workspace.state.marks
    shown: list[tuple[Any, Any]] = []
    if ranking:
        low, high = float(ranking.values.min()), float(ranking.values.max())
        score = st.column_config.ProgressColumn(
            "Score", format="%.2f", min_value=low, max_value=max(high, low + 1e-9), color="#3b8bd0"
        )
        rank = st.column_config.NumberColumn("Rank", pinned=True)
        shown += [(ranking.ranks[rows], rank), (ranking.values[rows], score)]
    if stability:
        shown += range_columns(stability, rows)
    verdicts = [marks[key].verdict.label if key in marks else "" for key in sites.keys[rows]]
    shown += [(verdicts, "Mark")]
    for column in sorted(sites.columns, key=lambda column: column.role not in (Role.ID, Role.NAME)):
        shown += [(sites.frame[column.name].array[rows], column.name)]
    table = pd.DataFrame({str(place): values for place, (values, _) in enumerate(shown)})
    return table, {str(place): config for place, (_, config) in enumerate(shown)}
