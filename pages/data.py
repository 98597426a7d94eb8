"""Open a demo, a file or a saved project, and check what each column is for."""

import streamlit as st

from pages.components.column_questions import column_questions
from pages.components.column_roles import column_roles, table_summary
from pages.components.messages import show_text
from pages.components.navigation import begin_page
from pages.components.opening import demo_cards, upload_card
from pages.components.project_list import project_list
from pages.components.replacing import replace_table
from pages.components.surroundings import hexagon_dialog, surroundings_panel
from pages.components.workspace import open_workspace

begin_page()
workspace = open_workspace()

if workspace is None:
    st.title("Rank every site from a few you are sure of")
    st.write(
        "Click some sites that are certainly good and some that are certainly bad. Ordmetric "
        "learns what sets them apart and ranks the rest. Your data stays on this computer."
    )
    opening = st.container()
else:
    show_text(workspace.state.name, "project-name")
    columns, preview, around, revised, opening = st.tabs(
        ["Columns", "Table", "Surroundings", "Replace the table", "Open other sites"],
        key=f"data_{workspace.project.id}",
        on_change="rerun",
    )
    if columns.open:
        with columns:
            table_summary(workspace)
            column_questions(workspace)
            column_roles(workspace)
    if preview.open:
        preview.dataframe(workspace.sites.frame, hide_index=True, height=520, placeholder="")
    if around.open:
        with around:
            surroundings_panel(workspace)
    if revised.open:
        with revised:
            replace_table(workspace)

with opening:
    demo_cards()
    upload, saved = st.columns([1, 2])
    with upload:
        upload_card()
        if st.button(
            "Cover an area with hexagons", icon=":material/hexagon:", help="If you have no list"
        ):
            hexagon_dialog()
    with saved:
        project_list()
