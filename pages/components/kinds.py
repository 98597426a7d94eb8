"""The choice of the kind that new good marks get."""

import streamlit as st

from ordmetric_core.ranking.marks import kind_names, tidy_kind
from pages.components.controls import stored
from pages.components.workspace import Workspace


def kinds_on_offer(workspace: Workspace) -> list[str]:
    """The kinds in use, and the chosen one, which may have no mark yet."""
    chosen = workspace.state.settings.get("kind", "")
    return sorted({*kind_names(workspace.state.marks), chosen} - {""}, key=str.casefold)


def kind_control(workspace: Workspace) -> None:
    kinds = kinds_on_offer(workspace)

    def choose(text: str | None) -> None:
        typed = tidy_kind(text or "")
        known = (kind for kind in kinds if kind.casefold() == typed.casefold())
        workspace.project.update_settings(kind=next(known, typed))

    st.selectbox(
        "Kind of good",
        kinds,
        index=None,
        placeholder="Kind of good (optional)",
        accept_new_options=True,
        label_visibility="collapsed",
        width=200,
        **stored("kind", workspace.state.settings.get("kind") or None, choose),
    )
