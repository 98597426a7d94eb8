"""Net sales and their losers, beside the controls for the market model."""

import pandas as pd
import streamlit as st

from ordmetric_core.planning.market.net_sales import TRADE_SHARE
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import SalesStory
from pages.components.ranking.market_controls import model_controls, scenario_controls, start_market
from pages.components.runtime.shortlist_job import current_shortlist
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.site_table import plain_table


def market_panel(workspace: Workspace) -> None:
    if not workspace.spec.market:
        st.write(
            "Share the demand among your stores, the competitors and the picks, to see what each "
            "pick takes from your own stores."
        )
        st.button(
            "Model the market", type="primary", on_click=guarded(start_market), args=(workspace,)
        )
        return
    controls, result = st.columns([1, 2], gap="medium")
    with controls:
        scenario_controls(workspace)
        with st.expander("The market model", key="market_model"):
            model_controls(workspace)
    with result, plain_errors():
        _result(workspace)


def _result(workspace: Workspace) -> None:
    if not workspace.ranking:
        st.caption("Net sales follow from the ranking, and nothing is ranked yet.")
        return
    shortlist = current_shortlist(workspace)
    if workspace.spec.rules.count and not shortlist:
        return
    with st.spinner("Sharing out the demand…"):
        shown = shortlist or workspace.study.no_picks
        assert shown.sales
        story = SalesStory(shown.sales, shown.trials)
        headline = story.headline
    show_text(headline or "Make a shortlist or close a store, to see what changes.", "strong")
    for warning in story.sales.messages:
        note(warning, "warning")
    _table(story, story.picks)
    if len(story.stores):
        show_text("What each store loses", "strong")
        _table(story, story.stores)
    figure = shortlist_map_figure(shown, around=workspace.study.surroundings, has_trade_areas=True)
    show_figure(figure, "trade_areas", alt="A map of the trade areas of picks and stores")
    st.caption(f"A trade area holds the homes of {TRADE_SHARE:.0%} of a store's customers.")
    show_text("How sure", "strong")
    note(story.fit)
    _table(story, story.sensitivity)
    show_text(story.model, "quiet")


def _table(story: SalesStory, table: pd.DataFrame) -> None:
    amounts = table.select_dtypes("float").columns
    if len(table):
        plain_table(
            {
                name: (
                    cells,
                    st.column_config.Column(name, alignment="right" if name in amounts else None),
                )
                for name, cells in zip(
                    table.columns, story.written(table).to_numpy().T, strict=True
                )
            }
        )
