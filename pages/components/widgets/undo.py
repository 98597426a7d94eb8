"""Undo and redo. All tabs share one history, so a tab steps only from the marks that it shows."""

from collections.abc import Callable, Mapping

import streamlit as st

from ordmetric_core.ranking.marks import Mark
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded


def history_step(
    workspace: Workspace, step: Callable[[Mapping[str, Mark]], None]
) -> Callable[..., None]:
    """The callback of a button for the project's ``undo`` or ``redo``."""
    st.session_state.seen_marks = workspace.state.marks

    def take() -> None:
        with st.spinner("Saving the marks…"):
            step(st.session_state.seen_marks)
            st.session_state.seen_marks = workspace.project.read().marks

    return guarded(take)


def note_own_change(changes: Mapping[str, Mark | None]) -> None:
    """A tab may undo its own change before the page is drawn again."""
    marks = {**st.session_state.get("seen_marks", {}), **changes}
    st.session_state.seen_marks = {key: mark for key, mark in marks.items() if mark}
