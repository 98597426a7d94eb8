"""Starting a project from a demo or from an uploaded file."""

import streamlit as st

from ordmetric_core.project.demo_projects import open_demo
from ordmetric_core.project.file import ENDING
from ordmetric_core.project.library import Library
from ordmetric_core.sites.demos import DEMOS
from pages.components.messages import plain_errors
from pages.components.uploading import ask_for_file
from pages.components.workspace import switch_to


def demo_cards() -> None:
    st.subheader("Try a demo")
    grid = st.grid(5, min_column_width=235)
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
                switch_to(open_demo(Library(), demo, marked), "map")


def upload_card() -> None:
    st.subheader("Open your own")
    upload = ask_for_file("A table with one row a site, or a project file", "open", [ENDING])
    if upload is None:
        return
    with plain_errors():
        if upload.name.lower().endswith(ENDING):
            project = Library().add_file(upload.data)
        elif sites := upload.sites():
            project = Library().create(upload.name.split(".")[0] or upload.name, sites)
        else:
            return
        upload.clear()
        switch_to(project, "data")
