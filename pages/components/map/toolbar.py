"""The bar above the map: the kind of good, undo and redo, the method, and how the map looks."""

from functools import partial
from typing import Any

import streamlit as st

from ordmetric_core.project.library import Library
from ordmetric_core.project.preferences import Preferences
from ordmetric_core.project.surroundings import stored_surroundings
from ordmetric_core.ranking.marks import clean_kind, kind_names
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.auto.method import DIRECTIONS
from ordmetric_core.ranking.methods.base import Option
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.methods.rules_of_thumb import WEIGHTS
from pages.components.map.directions import directions_editor
from pages.components.map.learn_from import learn_from_controls
from pages.components.runtime.training import last_loss_curve
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import show_text
from pages.components.widgets.stability import colour_control
from pages.components.widgets.undo import history_step
from pages.components.widgets.weights import weights_editor


def map_toolbar(workspace: Workspace) -> None:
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
        colour_control(workspace)
        background = st.popover(
            "Background",
            icon=":material/layers:",
            key="background_menu",
            on_change="rerun",
            disabled=not workspace.sites.has_positions,
        )
    # Closed menus are left empty, which keeps a click on the map quick.
    if method.open:
        with method, st.container(width=340):
            _method_controls(workspace)
    if background.open:
        with background, st.container(width=340):
            if stored_surroundings(state):
                shown = state.settings.get("show_points", True)
                control = stored(
                    "show_points", shown, lambda on: project.update_settings(show_points=on)
                )
                st.toggle("Show the points of interest", **control)
            _background_controls()


def _method_controls(workspace: Workspace) -> None:
    def choose(key: str) -> None:
        workspace.project.update_settings(method=key)
        # The menu's label changes, which would close it before the new options are seen.
        st.session_state.method_menu = True

    method = workspace.method
    st.selectbox(
        "Method",
        METHODS,
        format_func=lambda key: METHODS[key].label,
        **stored("method", method.key, choose),
    )
    st.caption(method.summary)
    for text in workspace.ranking.shortcuts if workspace.ranking else ():
        st.caption(text)
    if method is OrdinalMetric:
        learn_from_controls(workspace)
    for option in method.options:
        if option is WEIGHTS:
            weights_editor(workspace)
        elif option is DIRECTIONS:
            directions_editor(workspace)
        elif not option.advanced:
            _option_control(workspace, option)
    if advanced := [option for option in method.options if option.advanced]:
        with st.expander("Advanced"):
            for option in advanced:
                _option_control(workspace, option)
    last_loss_curve(workspace)


def _option_control(workspace: Workspace, option: Option) -> None:
    def save(label: str) -> None:
        workspace.save_options(**{option.key: option.choices[label]})

    value = workspace.options.get(option.key, option.default)
    shown = next((label for label, choice in option.choices.items() if choice == value), None)
    control = stored(f"option_{workspace.method.key}_{option.key}", shown, save)
    st.selectbox(option.label, option.choices, help=option.help, **control)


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
    chosen = workspace.state.settings.get("kind", "")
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
        **stored("kind", workspace.state.settings.get("kind") or None, choose),
    )
