"""The bar above the map: the kind of good, undo and redo, the method, and how the map looks."""

from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ordmetric_core.project.library import Library
from ordmetric_core.project.preferences import Preferences
from ordmetric_core.ranking.marks import clean_kind, kind_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import colour_control
from pages.components.widgets.controls import stored
from pages.components.widgets.inbox import history_step
from pages.components.widgets.messages import show_text


def map_toolbar(workspace: Workspace) -> AbstractContextManager[object] | None:
    """Returns the method's menu if it is open, to be filled once the sites are ranked."""
    project, state = workspace.project, workspace.state
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        show_text(state.name, "project-name")
        kind_control(workspace)
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not state.can_undo,
            on_click=history_step(workspace, project.undo),
        )
        st.button(
            "Redo",
            icon=":material/redo:",
            disabled=not state.can_redo,
            on_click=history_step(workspace, project.redo),
        )
        label = f"Method: {workspace.method.label}"
        method = st.popover(label, icon=":material/tune:", key="method_menu", on_change="rerun")
        colour_control()
        background = st.popover(
            "Background",
            icon=":material/layers:",
            key="background_menu",
            on_change="rerun",
            disabled=not workspace.sites.has_positions,
        )
    # Closed menus are left empty, which keeps a click on the map quick.
    if background.open:
        with background, st.container(width=340):
            _layer_control(workspace)
            _background_controls()
    return method.container(width=340) if method.open else None


def _layer_control(workspace: Workspace) -> None:
    def show(names: list[str]) -> None:
        workspace.project.change_settings(
            lambda old: replace(
                old, layers=tuple(replace(it, is_shown=it.name in names) for it in old.layers)
            )
        )

    if layers := workspace.settings.layers:
        shown = [layer.name for layer in layers if layer.is_shown]
        st.multiselect(
            "Layers on the map", [it.name for it in layers], **stored("shown_layers", shown, show)
        )


def _background_controls() -> None:
    folder = Library().folder
    preferences = Preferences.load(folder)

    def save(field: str, value: Any) -> None:
        Preferences.change(folder, **{field: value})

    def control(field: str) -> dict[str, Any]:
        return stored(field, getattr(preferences, field), partial(save, field))

    st.toggle("Show a background map", **control("show_tiles"))
    st.caption(
        "Its tiles are the only thing that Ordmetric fetches from the internet. The tile server "
        "learns which area you look at, and nothing else."
    )
    st.text_input("Tile address", **control("tile_address"))
    st.text_input("Credit for the tiles", **control("tile_credit"))


def kinds_on_offer(workspace: Workspace) -> list[str]:
    """The kinds in use, and the chosen one, which may have no mark yet."""
    chosen = workspace.settings.kind
    return sorted({*kind_names(workspace.state.marks), chosen} - {""}, key=str.casefold)


def kind_control(workspace: Workspace) -> None:
    kinds = kinds_on_offer(workspace)

    def choose(text: str | None) -> None:
        typed = clean_kind(text or "")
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
        **stored("kind", workspace.settings.kind or None, choose),
    )
