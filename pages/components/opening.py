"""Starting a project from a demo or from an uploaded file.

This is on the first screen, so each action imports the heavy libraries that it needs.
"""

import streamlit as st

from ordmetric_core.project.database import ENDING
from ordmetric_core.sites.demos import DEMOS, Demo
from pages.components.messages import plain_errors
from pages.components.navigation import switch_to
from pages.components.uploading import Upload, ask_for_file


def demo_cards() -> None:
    st.subheader("Try a demo")
    grid = st.grid(5, min_column_width=220)
    for demo in DEMOS.values():
        with grid.card(demo.title, key=f"demo_{demo.key}"), plain_errors():
            st.write(demo.summary)
            st.space("stretch")
            with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
                marked = st.button("Open ranked", key=f"ranked_{demo.key}", type="primary")
                blank = st.button("Start blank", key=f"blank_{demo.key}")
                with st.popover("Credits", type="tertiary"):
                    st.markdown(f"{demo.credit}\n\n{demo.marks_note}")
            if marked or blank:
                _open_demo(demo, marked)


def upload_card() -> None:
    st.subheader("Open your own")
    upload = ask_for_file("A table with one row a site, or a project file", "open", [ENDING])
    if upload:
        with plain_errors():
            _open_upload(upload)


def hexagon_button() -> None:
    if st.button(
        "Cover an area with hexagons", icon=":material/hexagon:", help="If you have no list"
    ):
        from pages.components.surroundings import hexagon_dialog

        hexagon_dialog()


def _open_demo(demo: Demo, marked: bool) -> None:
    with st.spinner("Opening…"):
        from ordmetric_core.project.demo_projects import open_demo
        from ordmetric_core.project.library import Library

        project = open_demo(Library(), demo, marked)
    switch_to(project, "map")


def _open_upload(upload: Upload) -> None:
    from ordmetric_core.project.library import Library

    if upload.name.lower().endswith(ENDING):
        with st.spinner("Checking the project…", show_time=True):
            project = Library().add_file(upload.data)
    elif sites := upload.sites():
        with st.spinner("Saving the project…", show_time=True):
            project = Library().create(upload.name.split(".")[0] or upload.name, sites)
    else:
        return
    upload.clear()
    switch_to(project, "data")
