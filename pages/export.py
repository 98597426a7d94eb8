"""Download the ranked list and the project file."""

from functools import partial

import streamlit as st

from ordmetric_core.reporting.exports import FORMATS
from ordmetric_core.sites.wording import counted
from pages.components.downloads import download, project_download
from pages.components.messages import notes
from pages.components.navigation import begin_page, link_to
from pages.components.training import ranking_status
from pages.components.workspace import require_workspace

begin_page()
workspace = require_workspace()

st.title("Export")
lists, project = st.columns(2)

with lists.card("Ranked list", icon=":material/format_list_numbered:"):
    ranking_status(workspace)
    if ranking := workspace.ranking:
        stale = ", stale" if workspace.training and workspace.training.stale else ""
        st.write(
            f"All {counted(len(ranking.sites), 'site')}, best first: your own columns, with rank "
            "and score added. CSV opens in Excel; GeoJSON opens in QGIS and ArcGIS."
        )
        notes(ranking.notices)
        with st.container(horizontal=True):
            for ending, kind in FORMATS.items():
                if ranking.sites.has_positions or not kind.needs_positions:
                    name = f"{workspace.state.name} ranked{stale}.{ending}"
                    download(kind.label + stale, partial(kind.write, ranking), name, kind.mime)
    elif not workspace.training:
        st.write("Nothing is ranked yet. Mark a few good and a few bad sites first.")
        link_to("map", "Go to the Map")

with project.card("Project file", icon=":material/inventory_2:"):
    st.write(
        "The table, its column roles, your marks and your settings in one file. "
        "Keep it as a backup, or open it in Ordmetric on another computer."
    )
    project_download(workspace.project, workspace.state.name, "Project file")
