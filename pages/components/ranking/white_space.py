"""The best distinct zones of a dense table."""

import numpy as np
import streamlit as st

from ordmetric_core.planning.rules import Rules
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.zones import Zone, find_zones
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import zone_table
from pages.components.runtime.workspace import Workspace, require_ranking
from pages.components.widgets.controls import stored
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, plain_errors
from pages.components.widgets.site_actions import status_buttons, viewing_buttons
from pages.components.widgets.site_table import Columns, site_table


def zones_of(workspace: Workspace) -> list[Zone]:
    ranking, analysis, hidden = workspace.ranking, workspace.analysis, workspace.hidden
    assert ranking
    version = workspace.ranking_version, hidden.tobytes(), workspace.settings.layers
    return analysis.cached(
        "zones", version, lambda: find_zones(ranking, hidden, analysis.surroundings.streets)
    )


def hiding_control(workspace: Workspace) -> None:
    def save(is_on: bool) -> None:
        workspace.project.update_settings(hide_known=is_on)

    st.toggle("Leave out marked sites", **stored("hide_known", workspace.hides_marked, save))


def white_space_panel(workspace: Workspace) -> None:
    ranking = require_ranking(workspace)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("A zone is an unbroken patch of top-fifth sites that touches no existing store.")
        hiding_control(workspace)
    with plain_errors():
        if not (zones := zones_of(workspace)):
            note("Every site of the top fifth touches a store or a marked site.")
            return
        best, table = np.array([zone.best for zone in zones]), zone_table(ranking, zones)
        columns: Columns = {"number": (np.arange(len(best)) + 1, "No.")}
        columns |= {name: (table[name].to_numpy(), name) for name in table.columns}
        ticked = site_table(workspace, best, columns, "zones")
        with st.container(horizontal=True, gap="xsmall"):
            status_buttons(workspace, ticked, "zones")
            whole = [row for zone in zones if zone.best in ticked for row in zone.rows.tolist()]
            viewing_buttons(workspace, whole or best.tolist(), "zones")
        rules = Rules(
            stores=workspace.rules.stores, store_condition=workspace.rules.store_condition
        )
        shown, around = Shortlist(rules, best, True, (), ()), workspace.analysis.surroundings
        figure = shortlist_map_figure(ranking, shown, pick_label="Best of a zone", around=around)
        show_figure(figure, "map_of_zones", alt="A map of all sites with the zones numbered")
