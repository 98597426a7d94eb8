"""The plan's figures beside its map, and the tables behind them."""

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.planning.rules import amount, usual_count
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.gains import GAINS_CAPTION, cash_figure, gains_figure
from ordmetric_core.reporting.figures.maps import unserved_figure
from ordmetric_core.reporting.prose.market import market_in_words
from ordmetric_core.reporting.prose.plan import PlanStory, closure_table
from ordmetric_core.results.notices import Bearing, bearing
from pages.components.map.site_map import show_map
from pages.components.plan.rules import set_rule
from pages.components.runtime.jobs import shortlist_status
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import chances_for
from pages.components.widgets.figures import show_figure
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.inbox import COMPETITOR, PLACES_COMPETITOR
from pages.components.widgets.messages import guarded, note, plain_errors, show_cards, show_text
from pages.components.widgets.navigation import link_to
from pages.components.widgets.site_actions import table_with_actions
from pages.components.widgets.site_table import (
    Columns,
    outlook_columns,
    own_columns,
    plain_table,
    rank_column,
    site_column,
)

_WORDS = ("Action", "Site", "Store")


def plan_panel(workspace: Workspace) -> None:
    # The map must keep its place among the page's elements.
    top = st.container(gap="xsmall")
    left, right = st.columns([6, 5] if workspace.sites.has_positions else [1, 99])
    plan = None
    with top, plain_errors():
        plan = _plan(workspace)
    if workspace.sites.has_positions:
        with left, st.container(key="plan_map"):
            is_placing = workspace.spec.market and st.session_state.get(PLACES_COMPETITOR)
            show_map(workspace, COMPETITOR if is_placing else None, is_plan=True)
    if plan is None:
        return
    story = PlanStory(plan)
    with top:
        show_text(story.headline, "strong")
        show_cards(story.cards)
    with right, st.container(gap="xsmall"):
        text_table(
            story.actions.drop(columns=["Its sales", "Its demand", "Payback"], errors="ignore")
        )
        if budget := plan.rules.budget:
            say = story.money_units.rough if plan.priced and not budget.column else amount
            show_text(f"Spent of the budget: {say(plan.spent)} of {say(budget.limit)}.", "plain")
        show_text(f"{story.breakdown} {story.proof}", "quiet")
        for message in workspace.study.plan_messages:
            note(message, "warning" if bearing(message) is Bearing.HEADLINE else "info")
    _details(workspace, story)


def _plan(workspace: Workspace) -> Shortlist | None:
    spec = workspace.spec
    if not workspace.can_plan:
        note(
            "Mark some sites or learn from results first. Only the aim Demand covered needs "
            "neither."
        )
        link_to("map", "Go to the Map")
        return None
    if not spec.has_plan:
        st.write("Choose an aim, and how many sites to open or stores to close.")
        start = guarded(lambda: set_rule(workspace, count=usual_count(workspace.sites)))
        st.button("Make a plan", type="primary", on_click=start)
        return None
    workspace.pick(timeout=1.0)
    shortlist_status(workspace)
    if spec.rules.is_searched and not workspace.shortlist:
        return None
    with st.spinner("Sharing out the demand…"):
        plan = workspace.study.plan
        PlanStory(plan).cards  # noqa: B018  # so that any error is shown here
    return plan


def _details(workspace: Workspace, story: PlanStory) -> None:
    plan = story.plan
    if plan.priced and len(plan.changes):
        show_text("The money", "strong")
        text_table(story.prices)
        show_figure(cash_figure(story), "cash", alt="The plan's profit by year")
    if plan.coverage:
        for side, is_after in zip(st.columns(2), (False, True), strict=True):
            with side:
                show_text(f"Unserved {'after' if is_after else 'before'}", "strong")
                figure = unserved_figure(workspace.study, plan, is_after)
                show_figure(figure, f"unserved_{is_after}", alt="A map of the unserved demand")
    if len(plan.rows):
        show_text("The picks", "strong")
        _picks(workspace, plan)
    if plan.sales and len(story.stores):
        show_text("What each store gains or loses", "strong")
        text_table(story.written(story.stores))
    if plan.outcome and plan.rules.count and plan.rules.aim != "score":
        show_text("What each further pick adds", "strong")
        show_figure(gains_figure(plan), "gains", alt="The gain from each pick")
        show_text(GAINS_CAPTION, "quiet")
    if plan.left_out:
        show_text("High scorers that were left out", "strong")
        rows, reasons = map(list, zip(*plan.left_out, strict=True))
        columns = rank_column(plan.ranking, np.array(rows)) | site_column(workspace, np.array(rows))
        columns["why"] = reasons, st.column_config.TextColumn("Why", width="large")
        table_with_actions(workspace, np.array(rows), columns, "left_out")
    if plan.sales:
        show_text("The market model", "strong")
        show_text(" ".join(market_in_words(plan.sales.market)), "quiet")
        text_table(story.written(story.sensitivity))


def _picks(workspace: Workspace, plan: Shortlist) -> None:
    rules, rows, keys = plan.rules, plan.rows, workspace.sites.keys[plan.rows]
    with st.container():
        chances = chances_for(workspace, at_once=True) if workspace.ranking else None
    outlook, shown = (
        outlook_columns(workspace, rows, chances),
        workspace.ranking and ShownForecasts.of(workspace.ranking),
    )
    columns: Columns = {
        "pick": (np.arange(1, len(rows) + 1), st.column_config.Column("Pick", pinned=True)),
        **site_column(workspace, rows),
        **rank_column(plan.ranking, rows),
        # What the headline adds up comes first.
        **{name: column for name, column in outlook.items() if name == "expected"},
        **outlook,
        **(shown.year_columns(rows) if shown else {}),
        **({"pinned": (keys.isin(rules.pins), "Pinned")} if rules.pins else {}),
        "note": ([workspace.spec.notes.get(key, "") for key in keys], "Note"),
        **own_columns(workspace, rows, rules.columns),
    }
    table_with_actions(workspace, rows, columns, "picks")


def each_closure_panel(workspace: Workspace) -> None:
    if not (workspace.spec.market and workspace.can_plan):
        st.caption(
            "This needs a ranking or the aim Demand covered, and a demand under Plan → The market."
        )
        return
    st.caption("What the network would lose if each store alone closed, the least first.")
    with st.spinner("Sharing out the demand…"):
        table, units = closure_table(workspace.study)
    number = st.column_config.NumberColumn
    plain_table(
        {
            name: (
                cells.array if name == "Store" else units.rounded(cells.to_numpy()),
                name
                if name == "Store"
                else number(name, format="localized", step=10.0 ** -max(units.most_decimals, 0)),
            )
            for name, cells in table.items()
            if isinstance(name, str)
        }
    )


def text_table(table: pd.DataFrame) -> None:
    looks = {
        name: st.column_config.Column(name, alignment=None if name in _WORDS else "right")
        for name in table.columns
    }
    if len(table):
        plain_table({name: (table[name].to_numpy(), look) for name, look in looks.items()})
