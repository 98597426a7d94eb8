"""Each saved project's line: reopen, rename, download and delete."""

import streamlit as st

from ordmetric_core.storage.library import KEPT_DAYS, Entry, Library
from ordmetric_core.wording import counted
from pages.components.widgets.downloads import project_download
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.navigation import close_project, switch_to


def project_lines(entries: list[Entry]) -> None:
    for entry in entries:
        with st.container(
            border=True, horizontal=True, vertical_alignment="center", key=f"project_{entry.id}"
        ):
            with st.container(gap=None):
                show_text(entry.name, "strong")
                if entry.problem:
                    note(entry.problem, "warning")
                else:
                    sizes = (
                        f"{counted(entry.site_count, 'site')}, {counted(entry.mark_count, 'mark')}"
                    )
                    show_text(f"{sizes} · {entry.modified.astimezone():%d %b %Y, %H:%M}", "quiet")
            with plain_errors():
                _actions(entry)


def _actions(entry: Entry) -> None:
    if not entry.problem:
        project = Library().open(entry.id)
        if st.button("Open", key=f"open_{entry.id}"):
            switch_to(project.id, "map")
        project_download(project, entry.name, "Download")
        if st.button("Rename", key=f"rename_{entry.id}", type="tertiary"):
            _rename(entry)
    if st.button("Delete", key=f"delete_{entry.id}", type="tertiary"):
        _delete(entry)


@st.dialog("Rename the project")
def _rename(entry: Entry) -> None:
    with st.form("rename", border=False), plain_errors():
        name = st.text_input("Name", entry.name)
        if st.form_submit_button("Save", type="primary"):
            Library().open(entry.id).rename(name)
            st.rerun()


@st.dialog("Delete the project?")
def _delete(entry: Entry) -> None:
    note(f'"{entry.name}" can be brought back for {KEPT_DAYS} days.')
    with plain_errors():
        if st.button("Delete", type="primary", key="confirm_delete"):
            Library().delete(entry.id)
            if st.session_state.get("project") == entry.id:
                close_project()
            st.rerun()


def deleted_lines() -> None:
    deleted = Library().deleted
    if not (entries := deleted.entries()):
        return
    with st.expander(f"Deleted in the last {KEPT_DAYS} days: {len(entries)}"):
        for entry in entries:
            with st.container(horizontal=True, vertical_alignment="center"):
                show_text(entry.name, "strong")
                st.button(
                    "Bring back",
                    key=f"restore_{entry.id}",
                    on_click=guarded(Library().restore),
                    args=(entry.id,),
                )
                with st.popover("Purge", type="tertiary", key=f"purging_{entry.id}"):
                    st.button(
                        "Purge it for good",
                        key=f"purge_{entry.id}",
                        on_click=guarded(deleted.purge),
                        args=(entry.id,),
                    )
