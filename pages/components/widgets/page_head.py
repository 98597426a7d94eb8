"""A page's title, with Undo and Redo, and the next step."""

import streamlit as st

from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import history_step
from pages.components.widgets.navigation import next_step

# Pixels. Labels of any length then move nothing, and one that is cut short shows when pointed at.
_UNDO_WIDTH = 270


def page_head(workspace: Workspace, title: str, next_page: str = "", next_label: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.title(title)
        history_buttons(workspace)
        if next_page:
            next_step(next_page, next_label)


def history_buttons(workspace: Workspace) -> None:
    project, state = workspace.project, workspace.state
    st.button(
        f"Undo {state.undoes}".strip(),
        key="undo",
        icon=":material/undo:",
        width=_UNDO_WIDTH,
        disabled=not state.undoes,
        on_click=history_step(workspace, project.undo),
    )
    st.button(
        "Redo",
        key="redo",
        icon=":material/redo:",
        help=f"Redo {state.redoes}" if state.redoes else None,
        disabled=not state.redoes,
        on_click=history_step(workspace, project.redo),
    )
