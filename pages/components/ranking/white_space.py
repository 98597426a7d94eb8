"""The best distinct zones of a dense table."""

import numpy as np
import streamlit as st

from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.maps import shortlist_map_figure
from ordmetric_core.reporting.prose.market import zone_table
from pages.components.runtime.workspace import Workspace, require_ranking
from pages.components.widgets.controls import stored
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, plain_errors
from pages.components.widgets.site_actions import status_buttons, viewing_buttons
from pages.components.widgets.site_table import Columns, site_table


def hiding_control(workspace: Workspace) -> None:
    def save(is_on: bool) -> None:
        workspace.project.update_spec(hide_marked=is_on)

    st.toggle("Leave out marked sites", **stored("hide_marked", workspace.study.hides_marked, save))


def white_space_panel(workspace: Workspace) -> None:
    ranking = require_ranking(workspace)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("A zone is an unbroken patch of top-fifth sites that touches no existing store.")
        hiding_control(workspace)
    with plain_errors():
        if not (zones := workspace.study.zones):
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
        shown, around = (
            Shortlist(ranking, workspace.study.stores, best),
            workspace.study.surroundings,
        )
        figure = shortlist_map_figure(shown, pick_label="Best of a zone", around=around)
        show_figure(figure, "map_of_zones", alt="A map of all sites with the zones numbered")
