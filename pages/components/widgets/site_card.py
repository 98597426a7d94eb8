"""The card of the selected site, or of several."""

from html import escape

import numpy as np
import streamlit as st

from ordmetric_core.ranking.chances import tiers
from ordmetric_core.reporting.prose.values import readable
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import chance_line, chances_for
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.inbox import select, selection
from pages.components.widgets.messages import show_text
from pages.components.widgets.site_actions import note_field, status_buttons
from pages.components.widgets.site_list import mark_buttons, site_list
from pages.components.widgets.why_site import why_card

_SIMILAR = 5


def selection_card(workspace: Workspace) -> None:
    selected = selection(workspace)
    if not (rows := selected.rows):
        return
    sites, ranking = workspace.sites, workspace.ranking
    with st.container(border=True, key="site_card", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            several = f"{counted(len(rows), 'site')} selected"
            title = display_names(sites, rows)[0] if len(rows) == 1 else several
            show_text(title, "strong opened" if selected.opened else "strong")
            st.button("Close", type="tertiary", size="small", on_click=select, args=(workspace, ()))
        if len(rows) > 1:
            mark_buttons(workspace, rows, "card")
            status_buttons(workspace, rows, "card")
            best_first = ranking.order[np.isin(ranking.order, rows)] if ranking else rows
            site_list(workspace, best_first, "selected_sites", page_size=10)
            return
        forecasts = ShownForecasts.of(ranking)
        with st.container(gap=None):
            _outlook(workspace, forecasts, rows[0])
        show_text(_summary(workspace, rows[0]), "quiet")
        mark_buttons(workspace, rows, "card")
        if forecasts:
            st.html(forecasts.stores_table(rows[0]))
        facts, why, similar, own = st.tabs(
            ["Features", "Why", "Similar sites", "Note, pin"], key="card_tab", on_change="rerun"
        )
        if facts.open:
            facts.html(_facts(sites, rows[0]))
            facts.caption("Bars show where each value stands among all sites.")
        if why.open:
            with why:
                why_card(workspace, rows[0])
        if similar.open:
            with similar:
                site_list(workspace, similar_rows(workspace), "similar_sites")
                st.caption(
                    "The nearest under the learned distance. Lines lead to them on the map."
                    if ranking
                    else "Similarity is learned from marks or results, and there are none yet."
                )
        if own.open:
            with own.container(gap="xsmall"):
                note_field(workspace, rows[0], "card")
                status_buttons(workspace, rows, "card")


def similar_rows(workspace: Workspace) -> list[int]:
    """The sites most like the selected one, while its card shows them."""
    rows, ranking = selection(workspace).rows, workspace.ranking
    if len(rows) != 1 or not ranking or st.session_state.get("card_tab") != "Similar sites":
        return []
    return list(ranking.geometry.similar(rows[0], _SIMILAR).tolist())


def _outlook(workspace: Workspace, forecasts: ShownForecasts | None, row: int) -> None:
    if (ranking := workspace.ranking) is None:
        return
    place, html = st.empty(), forecasts.headline(row) if forecasts else ""
    # Where the result is known, there is no chance to speak of.
    if not (ranking.results and np.isfinite(ranking.results.target.values[row])):
        if chances := chances_for(workspace):
            chance = chances(ranking.values[[row]])
            html += chance_line(chance[0], tiers(chance)[0])
        else:
            # It holds the line's place, so that the buttons below do not move under the pointer.
            html += '<div class="chance quiet">Working out its chance…</div>'
    if html:
        place.html(html)


def _summary(workspace: Workspace, row: int) -> str:
    sites, ranking = workspace.sites, workspace.ranking
    parts = [f"Id {sites.keys[row]}"]
    if ranking:
        parts += [f"rank {ranking.ranks[row]:,} of {len(sites):,}"]
        parts += [f"score {ranking.values[row]:.2f}"]
    if mark := workspace.state.marks.get(sites.keys[row]):
        kind = f" ({mark.kind})" if mark.kind else ""
        parts += [f"marked {mark.verdict.label.lower()}{kind}"]
    if workspace.study.is_store[row]:
        parts += ["existing store"]
    if text := workspace.spec.notes.get(sites.keys[row]):
        parts += [f"“{text}”"]
    return " · ".join(parts)


def percentile_bar(sites: Sites, column: Column, row: int) -> str:
    """HTML that shows where a site's value stands among all, if the feature has an order."""
    if column.role not in (Role.NUMERIC, Role.ORDINAL):
        return ""
    values = sites.feature_values[:, sites.feature_columns.index(column)]
    if np.isnan(values[row]):
        return ""
    below = np.count_nonzero(values < values[row]) + np.count_nonzero(values <= values[row])
    share = below / 2 / np.count_nonzero(~np.isnan(values))
    return f'<div class="bar" style="--share: {share:.0%}"></div>'


def _facts(sites: Sites, row: int) -> str:
    lines = []
    for column in sites.feature_columns:
        bar = percentile_bar(sites, column, row)
        name, text = escape(column.title), escape(readable(sites.frame[column.name].iloc[row]))
        cells = f'<td title="{name}">{name}</td><td title="{text}">{text}</td><td>{bar}</td>'
        lines.append(f"<tr>{cells}</tr>")
    return f'<table class="facts">{"".join(lines)}</table>'
