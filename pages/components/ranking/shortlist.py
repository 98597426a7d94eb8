"""The shortlist beside its rules, and the high scorers that it leaves out."""

import numpy as np
import streamlit as st

from ordmetric_core.planning.rules import amount, usual_count
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.gains import gains_caption, gains_figure
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import SalesStory, aim_in_words, shortlist_headline
from ordmetric_core.wording import counted
from pages.components.ranking.shortlist_rules import rules_editor, set_rule
from pages.components.runtime.jobs import shortlist_status
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import chances_for
from pages.components.widgets.figures import show_figure
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.site_actions import (
    table_with_actions,
)
from pages.components.widgets.site_table import (
    Columns,
    outlook_columns,
    own_columns,
    rank_column,
    site_column,
)


def shortlist_panel(workspace: Workspace) -> None:
    ranking = workspace.study.ranking
    if not workspace.spec.rules.count:
        st.write(
            "Pick the best sites under hard rules: a least distance between them, conditions on "
            "any column, quotas by region and a budget. Existing stores can be set apart."
        )
        start = guarded(lambda: set_rule(workspace, count=usual_count(workspace.sites)))
        st.button("Make a shortlist", type="primary", on_click=start)
        return
    rules, result = st.columns([1, 2], gap="medium")
    with rules:
        rules_editor(workspace)
        stop = guarded(lambda: set_rule(workspace, count=0))
        st.button("Put the shortlist away", type="tertiary", help="Keeps the rules.", on_click=stop)
    with result, plain_errors():
        shortlist = workspace.pick(timeout=1.0)
        shortlist_status(workspace)
        if shortlist:
            _picks(workspace, ranking, shortlist)
            _left_out(workspace, ranking, shortlist)


def _picks(workspace: Workspace, ranking: Ranking, shortlist: Shortlist) -> None:
    sites, rules, rows = workspace.sites, shortlist.rules, shortlist.rows
    with st.container(gap="xsmall"):
        show_text(_summary(shortlist), "strong")
        for message in workspace.study.plan_messages:
            is_plain = shortlist.proven and message in shortlist.messages
            note(message, "info" if is_plain else "warning")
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
        **{name: column for name, column in outlook.items() if name == "expected"},
        **outlook,
        **(shown.year_columns(rows) if (shown := ShownForecasts.of(ranking)) else {}),
        **pinned,
        "note": ([workspace.spec.notes.get(key, "") for key in keys], "Note"),
        **own_columns(workspace, rows, rules.columns),
    }
    table_with_actions(workspace, rows, columns, "picks")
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


def _summary(shortlist: Shortlist) -> str:
    said = [f"{counted(len(shortlist.rows), 'pick')}."]
    said += [shortlist_headline(shortlist), aim_in_words(shortlist)]
    if budget := shortlist.rules.budget:
        said += [f"Total {budget.column}: {amount(shortlist.spent)} of {amount(budget.limit)}."]
    return " ".join(filter(None, said))


def _left_out(workspace: Workspace, ranking: Ranking, shortlist: Shortlist) -> None:
    if not shortlist.left_out:
        return
    show_text("High scorers that were left out", "strong")
    rows = np.array([row for row, _ in shortlist.left_out])
    reasons = [reason for _, reason in shortlist.left_out]
    columns: Columns = {
        **rank_column(ranking, rows),
        **site_column(workspace, rows),
        "why": (reasons, st.column_config.TextColumn("Why", width="large")),
    }
    table_with_actions(workspace, rows, columns, "left_out")
