"""Starting a project from a demo or from an uploaded file."""

import streamlit as st

from ordmetric_core.project.file import ENDING
from ordmetric_core.project.library import Library
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.demos import DEMOS, Demo
from ordmetric_core.sites.ids import IdError
from ordmetric_core.sites.reading import ENDINGS, read_sites
from pages.components.messages import note, plain_errors
from pages.components.workspace import switch_to


def demo_cards() -> None:
    st.subheader("Try a demo")
    grid = st.grid(4, min_column_width=300)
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


def _open_demo(demo: Demo, with_marks: bool) -> None:
    sites = demo.load()
    marks = collect_marks(sites, demo.good, demo.bad) if with_marks else {}
    settings = {"demo": demo.key} | (demo.settings if with_marks else {})
    switch_to(Library().create(demo.title, sites, marks, settings), "map")


def upload_card() -> None:
    st.subheader("Open your own")
    round_number = st.session_state.get("uploads", 0)
    upload = st.file_uploader(
        "A table with one row a site, or a project file",
        type=[*ENDINGS, ENDING],
        key=f"upload_{round_number}",
    )
    if upload is None:
        return
    with plain_errors(), st.spinner("Reading the file…"):
        data = upload.getvalue()
        if upload.name.lower().endswith(ENDING):
            project = Library().add_file(data)
        else:
            try:
                sites = read_sites(data, name=upload.name)
            except IdError as error:
                note(str(error), "error")
                if not st.button("Number the rows instead"):
                    return
                sites = read_sites(data, name=upload.name, id=False)
            project = Library().create(upload.name.split(".")[0] or upload.name, sites)
        # A new key empties the control, or the file would be opened again on every run.
        st.session_state.uploads = round_number + 1
        switch_to(project, "data")
