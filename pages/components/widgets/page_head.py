"""A page's title, with Undo and Redo, and the next step."""

import streamlit as st

from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import history_step
from pages.components.widgets.navigation import next_step


def page_head(title: str, next_page: str, next_label: str, workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.title(title)
        history_buttons(workspace)
        next_step(next_page, next_label)


def history_buttons(workspace: Workspace) -> None:
    project, state = workspace.project, workspace.state
    for name, step, what in (
        ("Undo", project.undo, state.undoes),
        ("Redo", project.redo, state.redoes),
    ):
        st.button(
            f"{name} {what}".strip(),
            key=name.lower(),
            icon=f":material/{name.lower()}:",
            disabled=not what,
            on_click=history_step(workspace, step),
        )
