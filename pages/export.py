"""Download the lists, the report, the map, the figures and the project file."""

import streamlit as st

from pages.components.export.documents import export_source, figures_panel, map_panel, report_panel
from pages.components.export.lists import list_downloads
from pages.components.runtime.training import ranking_status
from pages.components.runtime.workspace import require_workspace
from pages.components.widgets.downloads import project_download
from pages.components.widgets.navigation import begin_page, link_to

begin_page()
workspace = require_workspace()

st.title("Export")
# One container, so that a message coming or going does not cut off a download below it.
with st.container():
    ranking = workspace.rank()
    ranking_status(workspace)
    source = export_source(workspace) if ranking else None
    if source and source.lacks_shortlist:
        st.caption(
            "Until the shortlist is there, the lists show no picks, and the report, the map and "
            "the figures cannot be made."
        )
left, right = st.columns(2)

with left.card("Ranked list", icon=":material/format_list_numbered:", height="content"):
    if source:
        list_downloads(source)
    elif workspace.training:
        st.write("Training has not finished.")
    else:
        st.write("Nothing is ranked yet. Mark a few good and a few bad sites first.")
        link_to("map", "Go to the Map")

if source:
    with right.card("Report", icon=":material/description:", height="content"):
        report_panel(source)
    with left.card("Interactive map", icon=":material/map:", height="content"):
        map_panel(source)
    with right.card("Figures", icon=":material/bar_chart:", height="content"):
        figures_panel(source)

with (left if source else right).card(
    "Project file", icon=":material/inventory_2:", height="content"
):
    st.write(
        "The table, its column roles, your marks and your settings in one file. "
        "Keep it as a backup, or open it in Ordmetric on another computer."
    )
    project_download(workspace.project, workspace.state.name, "Project file")
