"""What the history shows: each store's performance, the ramp, and past transfers."""

import numpy as np
import streamlit as st

from ordmetric_core.reporting.figures.history import ramp_figure, series_figure
from ordmetric_core.reporting.prose import history as words
from ordmetric_core.reporting.prose.forecasts import SURPRISE_RANGE_NAME
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.messages import show_text
from pages.components.widgets.navigation import script
from pages.components.widgets.site_table import Columns, site_column, site_table


def performance_panel(workspace: Workspace) -> None:
    study, shown = workspace.study, ShownForecasts.of(workspace.ranking)
    history, table = study.require_history(), study.store_performance
    assert shown
    rows, rounded = table.index.to_numpy(), shown.units.rounded
    side = np.select([table["gap_low"] > 0, table["gap_high"] < 0], ["▲ Better", "▼ Worse"], "")
    share = st.column_config.NumberColumn("Gap, %", format="%+.0f%%")
    age = st.column_config.NumberColumn("Years open", format="%.1f", help="Empty for an old store")
    amounts = {"level": "Level", "expected": "Its place should give", "gap": "Gap"}
    columns: Columns = {
        **site_column(workspace, rows),
        **{it: (rounded(table[it].to_numpy()), shown.column(amounts[it])) for it in amounts},
        "share": ((100 * table["gap"] / table["expected"]).to_numpy(), share),
        "range": (
            list(map(shown.units.span, table["gap_low"], table["gap_high"])),
            f"The gap's {SURPRISE_RANGE_NAME}",
        ),
        "does": (side, "Does"),
        "years": (table["years_open"].to_numpy(), age),
        "status": (np.where(table["has_closed"], "Closed", ""), "Status"),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(f"{words.PERFORMANCE_MEANING} Tick a store to see its results.", "quiet")
        if st.button("Show the gaps on the map", size="small"):
            st.session_state.colour_by = "Gap"
            st.switch_page(script("map"))
    stores = history.trading.site_rows(workspace.sites).tolist()
    for row in site_table(workspace, rows, columns, "performance")[:3]:
        show_text(display_names(workspace.sites, [row])[0], "strong")
        show_figure(series_figure(history, stores.index(row), 260), f"series_{row}")


def ramp_panel(workspace: Workspace) -> None:
    history, growth = workspace.study.require_history(), workspace.study.growth
    assert growth
    show_text(words.ramp_in_words(growth, history), "strong")
    show_figure(ramp_figure(growth, history, 380), "ramp", alt="A new store's growth by year")
    show_text(words.which_year(history), "quiet")


def transfers_panel(workspace: Workspace) -> None:
    transfers = workspace.study.measured_transfers
    assert transfers
    show_text(words.transfers_in_words(transfers), "plain")
    if len(table := words.transfer_table(transfers)):
        st.dataframe(table, hide_index=True, height="content")
