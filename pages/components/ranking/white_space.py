"""The best distinct zones of a dense table."""

import numpy as np
import streamlit as st

from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.reporting.figures.maps import plan_figure
from ordmetric_core.reporting.prose.zones import zone_table
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note
from pages.components.widgets.site_actions import (
    table_with_actions,
)
from pages.components.widgets.site_table import Columns


def hiding_control(workspace: Workspace) -> None:
    def save(is_on: bool) -> None:
        workspace.project.update_spec(hide_marked=is_on)

    st.toggle("Leave out marked sites", **stored("hide_marked", workspace.study.hides_marked, save))


def white_space_panel(workspace: Workspace) -> None:
    ranking = workspace.study.ranking
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("A zone is an unbroken patch of top-fifth sites that touches no existing store.")
        hiding_control(workspace)
    if not (zones := workspace.study.zones):
        note("Every site of the top fifth touches a store or a marked site.")
        return
    best, table = np.array([zone.best for zone in zones]), zone_table(ranking, zones)
    columns: Columns = {"number": (np.arange(len(best)) + 1, "No.")}
    columns |= {name: (table[name].to_numpy(), name) for name in table.columns}

    def whole(ticked: list[int]) -> list[int]:
        return [row for zone in zones if zone.best in ticked for row in zone.rows.tolist()]

    table_with_actions(workspace, best, columns, "zones", whole)
    shown = Shortlist(ranking, workspace.study.stores, best)
    figure = plan_figure(workspace.study, shown, label="Best of a zone")
    show_figure(figure, "map_of_zones", alt="A map of all sites with the zones numbered")
