"""Starting a project from a demo or from an uploaded file.

This is on the first screen, so each action imports the heavy libraries that it needs.
"""

from typing import Literal

import streamlit as st

from ordmetric_core.demos import DEMOS, Demo
from ordmetric_core.storage.database import ENDING
from ordmetric_core.storage.folder import has_no_projects
from pages.components.runtime.streamlit_internals import forget_upload
from pages.components.widgets.messages import plain_errors, show_problem, show_text
from pages.components.widgets.navigation import switch_to
from pages.components.widgets.uploading import Upload, ask_for_file, held_upload

# A former demo has no file. It is listed only so that projects made from it keep their credits.
_OFFERED = [demo for demo in DEMOS.values() if demo.file]


def first_demo() -> None:
    st.subheader("Try a demo")
    demo = _OFFERED[0]
    with st.container().card(demo.title, key=f"demo_{demo.key}"):
        _demo_card(demo, "primary")


def other_demos() -> None:
    st.subheader("More demos")
    grid = st.grid(3, min_column_width=300)
    for demo in _OFFERED[1:]:
        with grid.card(demo.title, key=f"demo_{demo.key}"):
            _demo_card(demo, "secondary")


def _demo_card(demo: Demo, look: Literal["primary", "secondary"]) -> None:
    with plain_errors():
        st.write(demo.summary)
        st.space("stretch")
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            marked = st.button("Open ranked", key=f"ranked_{demo.key}", type=look)
            blank = st.button("Start blank", key=f"blank_{demo.key}")
            with st.popover("Credits", type="tertiary"):
                st.markdown(f"{demo.credit}\n\n{demo.marks_note}")
        if marked or blank:
            _open_demo(demo, marked)


def upload_card() -> None:
    st.subheader("Open your own")
    upload = ask_for_file("A table with one row a site, or a project file", "open", [ENDING])
    if upload and upload.name.lower().endswith(ENDING):
        with plain_errors():
            _open_project_file(upload)
    elif upload:
        forget_upload(upload.file_id)
        st.rerun()


def review_screen() -> bool:
    """Show an uploaded table before it becomes a project. False if there is none."""
    upload = held_upload("open")
    if upload is None or upload.name.lower().endswith(ENDING):
        return False
    with st.spinner("Getting ready…"):
        from ordmetric_core.storage.library import Library
        from ordmetric_core.study.study import Study
        from ordmetric_core.wording import counted
        from pages.components.data.review import looks_like_history, review

    show_problem()
    top, problem = st.container(horizontal=True, vertical_alignment="center"), st.container()
    is_offered = looks_like_history(upload)
    if is_offered:
        with problem, plain_errors():
            _offer_history(upload)
    # As a list of sites, such a table would only get an error on its repeated ids.
    is_listed = not is_offered or upload.read.sites or st.toggle("No, it is a list of sites")
    file = review(upload) if is_listed else None
    with top:
        size = f": {counted(len(file.sites), 'site')}" if file else ""
        show_text(upload.name + size, "project-name")
        st.button("Cancel", on_click=upload.clear)
        is_accepted = st.button("Use this table", type="primary", disabled=not file)
    if is_accepted and file:
        with problem, plain_errors():
            with st.spinner("Saving the project…", show_time=True):
                Study.of_files([file]).save(path := Library().new_path())
            upload.clear()
            switch_to(path.stem, "data")
    return True


def _offer_history(upload: Upload) -> None:
    from ordmetric_core.storage.library import Library
    from ordmetric_core.study.study import Study

    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        show_text("This table holds results over time. Learn from that history?", "strong")
        if not st.button("Use it as sites and history", type="primary"):
            return
    with st.spinner("Finding each store's level…", show_time=True):
        Study.of_history(upload.read.file).save(path := Library().new_path())
    upload.clear()
    st.session_state.data_tab = "History"
    switch_to(path.stem, "data")


def hexagon_button() -> None:
    if st.button(
        "Cover an area with hexagons", icon=":material/hexagon:", help="If you have no list"
    ):
        from pages.components.data.hexagons import hexagon_dialog

        hexagon_dialog()


def _open_demo(demo: Demo, marked: bool) -> None:
    with st.spinner("Opening…"):
        from ordmetric_core.storage.library import Library
        from ordmetric_core.study.demos import demo_study

        demo_study(demo, marked).save(path := Library().new_path())
    switch_to(path.stem, "map")


def _open_project_file(upload: Upload) -> None:
    from ordmetric_core.storage.library import Library

    with st.spinner("Checking the project…", show_time=True):
        project = Library().add_file(upload.data)
    upload.clear()
    switch_to(project.id, "data")


def project_list() -> None:
    if has_no_projects():
        return
    with st.spinner("Checking the saved projects…"):
        from ordmetric_core.storage.library import Library
        from pages.components.data.saved_projects import deleted_lines, project_lines

        entries = Library().entries()
    if entries:
        st.subheader("Saved projects")
        project_lines(entries)
    deleted_lines()
