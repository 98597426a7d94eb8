"""Net sales and their losers, beside the controls for the market model."""

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.planning.market.net_sales import TRADE_SHARE, NetSales
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import SalesStory
from pages.components.ranking.market_controls import model_controls, scenario_controls, start_market
from pages.components.runtime.shortlist_job import current_shortlist
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.site_table import plain_table


def market_panel(workspace: Workspace) -> None:
    if not workspace.rules.market:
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
    if not (ranking := workspace.ranking):
        st.caption("Net sales follow from the ranking, and nothing is ranked yet.")
        return
    shortlist = current_shortlist(workspace)
    if workspace.rules.count and not shortlist:
        return
    with st.spinner("Sharing out the demand…"):
        market = workspace.analysis.market(ranking)
        assert market
        sales = (shortlist and shortlist.sales) or NetSales(market, np.arange(0))
        story = SalesStory(sales, shortlist.trials if shortlist else ())
        headline = story.headline
    show_text(headline or "Make a shortlist or close a store, to see what changes.", "strong")
    for warning in story.warnings:
        note(warning, "warning")
    _table(story, story.picks)
    if len(story.stores):
        show_text("What each store loses", "strong")
        _table(story, story.stores)
    shown = shortlist or Shortlist(workspace.rules, sales.picks, True, (), (), sales=sales)
    figure = shortlist_map_figure(
        ranking, shown, around=workspace.analysis.surroundings, has_trade_areas=True
    )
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
