"""Asking the user about the site whose answer would teach most."""

import streamlit as st

from ordmetric_core.wording import counted
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import ask, question, select, selection, skipped_keys
from pages.components.widgets.messages import guarded, note, plain_errors, show_text

NEXT_SITE = "Next site"


def start_button() -> None:
    st.button(
        "Suggest where to start",
        icon=":material/explore:",
        on_click=lambda: st.session_state.update(panel_tab=NEXT_SITE),
    )


def next_site(workspace: Workspace) -> None:
    """Put the question. The site's card takes the answer. Call this after the map is drawn."""
    if not workspace.study.marks_count:
        note(
            f"{workspace.method.label} learns from the column alone, so marks would not change it."
        )
        return
    row = question(workspace)
    if row is None:
        with plain_errors():
            _ask_anew(workspace)
            note("No site is left to ask about.")
    elif selection(workspace).rows == (row,):
        show_text("Is this site good, middling or bad?", "strong")
        st.caption(
            "Your answer here should teach the ranking most."
            if workspace.ranking
            else "The first sites differ widely, to give the ranking a varied start."
        )
    else:
        st.button("Back to the suggested site", on_click=select, args=(workspace, [row], True))


def skipped_button(workspace: Workspace) -> None:
    if skipped := skipped_keys(workspace):
        st.button(
            f"Offer {counted(len(skipped), 'skipped site')} again",
            type="tertiary",
            size="small",
            on_click=guarded(lambda: workspace.project.remember(skipped=())),
        )


def _ask_anew(workspace: Workspace) -> None:
    """Rerun the page if there is a site to ask about, since the map has to fly there."""
    rows = workspace.study.prepare().suggest(workspace.state.marks, 1, skipped_keys(workspace))
    if len(rows):
        ask(workspace, int(rows[0]))
        st.rerun()
