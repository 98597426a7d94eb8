"""The shortlist beside its rules, and the high scorers that it leaves out."""

import numpy as np
import streamlit as st

from ordmetric_core.planning.rules import USUAL_COUNT, amount
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.gains import gains_caption, gains_figure
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import SalesStory, aim_in_words, shortlist_headline
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted
from pages.components.ranking.shortlist_rules import rules_editor, set_rule
from pages.components.runtime.shortlist_job import current_shortlist
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import chances_for
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.site_actions import status_buttons, ticked_line, viewing_buttons
from pages.components.widgets.site_table import (
    Columns,
    outlook_columns,
    own_columns,
    rank_column,
    site_column,
    site_table,
)


def shortlist_panel(workspace: Workspace) -> None:
    if not (ranking := workspace.ranking):
        st.caption("The shortlist is picked from the ranking, and nothing is ranked yet.")
        return
    if not workspace.spec.rules.count:
        st.write(
            "Pick the best sites under hard rules: a least distance between them, conditions on "
            "any column, quotas by region and a budget. Existing stores can be set apart."
        )
        count = max(1, min(USUAL_COUNT, len(workspace.sites) // 2))
        start = guarded(lambda: set_rule(workspace, count=count))
        st.button("Make a shortlist", type="primary", on_click=start)
        return
    rules, result = st.columns([1, 2], gap="medium")
    with rules:
        rules_editor(workspace)
        stop = guarded(lambda: set_rule(workspace, count=0))
        st.button("Put the shortlist away", type="tertiary", help="Keeps the rules.", on_click=stop)
    with result, plain_errors():
        if shortlist := current_shortlist(workspace):
            _picks(workspace, ranking, shortlist)
            _left_out(workspace, ranking, shortlist)


def _picks(workspace: Workspace, ranking: Ranking, shortlist: Shortlist) -> None:
    sites, rules, rows = workspace.sites, shortlist.rules, shortlist.rows
    with st.container(gap="xsmall"):
        show_text(_summary(workspace, shortlist), "strong")
        for message in shortlist.messages:
            note(message, "info" if shortlist.proven else "warning")
    with st.container():
        chances = chances_for(workspace, at_once=True)
    keys = sites.keys[rows]
    pinned = {"pinned": (keys.isin(rules.pins), "Pinned")} if rules.pins else {}
    outlook = outlook_columns(workspace, rows, chances)
    columns: Columns = {
        "pick": (np.arange(1, len(rows) + 1), st.column_config.Column("Pick", pinned=True)),
        **site_column(workspace, rows),
        **rank_column(ranking, rows),
        **_net_column(shortlist),
        # What the headline adds up comes first.
        **{name: it for name, it in outlook.items() if name == "expected"},
        **outlook,
        **pinned,
        "note": ([workspace.spec.notes.get(key, "") for key in keys], "Note"),
        **own_columns(workspace, rows, rules.columns),
    }
    _table_with_actions(workspace, rows, columns, "picks")
    if sites.has_positions:
        figure = shortlist_map_figure(shortlist, around=workspace.study.surroundings)
        show_figure(figure, "shortlist_map", alt="A map of all sites with the picks numbered")
    if rules.aim != "score":
        show_text("What each further pick adds", "strong")
        show_figure(gains_figure(shortlist), "gains", alt="The gain from each pick")
        show_text(gains_caption(shortlist), "quiet")


def _net_column(shortlist: Shortlist) -> Columns:
    if not (sales := shortlist.sales):
        return {}
    meaning = "Its expected sales, less what it takes from own stores, and shares with other picks"
    look = st.column_config.Column("Net", help=meaning, alignment="right")
    return {"net": (list(map(SalesStory(sales).units.rough, sales.net)), look)}


def _summary(workspace: Workspace, shortlist: Shortlist) -> str:
    picks, budget = counted(len(shortlist.rows), "pick"), shortlist.rules.budget
    said = shortlist_headline(shortlist), aim_in_words(shortlist)
    text = " ".join(filter(None, [f"{picks}.", *said]))
    if not budget:
        return text
    spent = numbers_in(workspace.sites, budget.column)[shortlist.rows].sum()
    return f"{text} Total {budget.column}: {amount(spent)} of {amount(budget.limit)}."


def _left_out(workspace: Workspace, ranking: Ranking, shortlist: Shortlist) -> None:
    if not shortlist.left_out:
        return
    show_text("High scorers that were left out", "strong")
    rows = np.array([row for row, _ in shortlist.left_out])
    reasons = [reason for _, reason in shortlist.left_out]
    columns: Columns = {
        **rank_column(ranking, rows),
        "site": (display_names(workspace.sites, rows.tolist()), "Site"),
        "why": (reasons, st.column_config.TextColumn("Why", width="large")),
    }
    _table_with_actions(workspace, rows, columns, "left_out")


def _table_with_actions(workspace: Workspace, rows: np.ndarray, columns: Columns, key: str) -> None:
    with st.container(gap="xsmall", key=key):
        ticked = site_table(workspace, rows, columns, key)
        with st.container(horizontal=True, gap="xsmall"):
            status_buttons(workspace, ticked, key)
            # With nothing ticked, comparing or finding all picks is what the user is after.
            viewing_buttons(workspace, ticked or (rows.tolist() if key == "picks" else []), key)
        ticked_line(workspace, ticked, key)
