"""Word and download the deck, the report, the lists, the map, the figures and the project file."""

import streamlit as st

from pages.components.export.documents import figures_panel, map_panel, report_panel
from pages.components.export.lists import list_downloads
from pages.components.export.words import words_panel
from pages.components.runtime.jobs import ranking_status, shortlist_status
from pages.components.runtime.workspace import require_workspace
from pages.components.widgets.downloads import project_download
from pages.components.widgets.navigation import begin_page, link_to
from pages.components.widgets.page_head import page_head

begin_page()
workspace = require_workspace()

page_head(workspace, "Export")
# One container, so that a message coming or going does not cut off a download below it.
with st.container():
    workspace.rank()
    ranking_status(workspace)
    workspace.pick(timeout=1.0)
    shortlist_status(workspace)
    if workspace.search and not workspace.shortlist:
        st.caption(
            "Until the shortlist is there, the lists show no picks, and the report, the map and "
            "the figures cannot be made."
        )
left, right = st.columns(2)

if workspace.can_plan:
    with left.card("For the client", icon=":material/edit_note:", height="content"):
        words_panel(workspace)
    with right.card("Deck and report", icon=":material/description:", height="content"):
        report_panel(workspace)
with (right if workspace.can_plan else left).card(
    "Ranked list", icon=":material/format_list_numbered:", height="content"
):
    if workspace.can_plan:
        list_downloads(workspace)
    elif workspace.training:
        st.write("Training has not finished.")
    else:
        st.write("Nothing is ranked yet. Mark a few good and a few bad sites first.")
        link_to("map", "Go to the Map")

if workspace.can_plan:
    with left.card("Interactive map", icon=":material/map:", height="content"):
        map_panel(workspace)
    with right.card("Figures", icon=":material/bar_chart:", height="content"):
        figures_panel(workspace)

with (left if workspace.can_plan else right).card(
    "Project file", icon=":material/inventory_2:", height="content"
):
    st.write(
        "The table, its column roles, your marks and your settings in one file. "
        "Keep it as a backup, or open it in Ordmetric on another computer."
    )
    project_download(workspace.project, workspace.state.name, "Project file")
