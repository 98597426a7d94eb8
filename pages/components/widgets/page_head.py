"""A page's title, with Undo and Redo where it can change marks or statuses, and the next step."""

import streamlit as st

from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import history_step
from pages.components.widgets.navigation import next_step


def page_head(title: str, next_page: str, next_label: str, undoes: Workspace | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.title(title)
        if undoes:
            history_buttons(undoes)
        next_step(next_page, next_label)


def history_buttons(workspace: Workspace) -> None:
    project, state = workspace.project, workspace.state
    for label, step, can in (
        ("Undo", project.undo, state.can_undo),
        ("Redo", project.redo, state.can_redo),
    ):
        icon = f":material/{label.lower()}:"
        st.button(label, icon=icon, disabled=not can, on_click=history_step(workspace, step))
