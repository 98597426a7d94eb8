"""The bar above the map: undo and redo, the method, the kind of good, and how the map looks."""

from contextlib import AbstractContextManager
from typing import Any

import streamlit as st

from ordmetric_core.ranking.marks import kind_names
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.preferences import Preferences
from pages.components.export.words import map_looks
from pages.components.ranking.white_space import hiding_control
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import colour_control
from pages.components.widgets.controls import stored
from pages.components.widgets.inbox import TYPED_KIND, known_kind
from pages.components.widgets.messages import guarded, show_text
from pages.components.widgets.navigation import next_step
from pages.components.widgets.page_head import history_buttons


def map_toolbar(workspace: Workspace) -> AbstractContextManager[object] | None:
    """Returns the method's menu if it is open, to be filled once the sites are ranked."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        show_text(workspace.state.name, "project-name")
        history_buttons(workspace)
        label = f"Method: {workspace.method.label}"
        # With a width of its own, undoing a change of method leaves Undo under the pointer.
        method = st.popover(
            label, icon=":material/tune:", key="method_menu", on_change="rerun", width=225
        )
        colour_control(workspace)
        more = st.popover("More", icon=":material/layers:", key="more_menu", on_change="rerun")
        next_step("plan", "plan")
    # Closed menus are left empty, which keeps a click on the map quick.
    if more.open:
        with more, st.container(width=340, gap="xsmall"):
            kind_control(workspace)
            hiding_control(workspace)
            if workspace.sites.has_positions:
                _layer_control(workspace)
                _background_controls()
    else:
        st.session_state.pop(TYPED_KIND, None)
    return method.container(width=340) if method.open else None


def _layer_control(workspace: Workspace) -> None:
    def show(names: list[str]) -> None:
        def change(old: Spec) -> Spec:
            return old.with_layers(
                layer.changed(is_shown=layer.name in names) for layer in old.layers
            )

        workspace.project.change_spec(change)

    if layers := workspace.spec.layers:
        shown = [layer.name for layer in layers if layer.is_shown]
        names = [layer.name for layer in layers]
        st.multiselect("Layers on the map", names, **stored("shown_layers", shown, show))
    map_looks(workspace)
    if workspace.spec.market:
        st.toggle("Trade areas", key="shows_trade_areas", persist_state="session")
        st.toggle("Demand that no store serves", key="shows_unserved", persist_state="session")


def _background_controls() -> None:
    folder = Library().folder
    preferences = Preferences.load(folder)

    def control(field: str) -> dict[str, Any]:
        value = getattr(preferences, field)
        return stored(field, value, lambda new: Preferences.change(folder, **{field: new}))

    st.toggle("Show a background map", **control("show_tiles"))
    st.caption(
        "Its tiles are the only thing that Ordmetric fetches from the internet. The tile server "
        "learns which area you look at, and nothing else."
    )
    st.text_input("Tile address", **control("tile_address"))
    st.text_input("Credit for the tiles", **control("tile_credit"))


def kinds_on_offer(workspace: Workspace) -> list[str]:
    """The kinds in use, and the chosen one, which may have no mark yet."""
    chosen = workspace.remembered.kind
    return sorted({*kind_names(workspace.state.marks), chosen} - {""}, key=str.casefold)


def kind_control(workspace: Workspace) -> None:
    kinds = kinds_on_offer(workspace)

    def choose(text: str | None) -> None:
        workspace.project.remember(kind=known_kind(workspace, text or ""))

    # Unlike a list that takes new entries, a text field keeps what was typed when it is left.
    st.text_input(
        "Kind of good",
        placeholder="Optional, such as mall",
        help="New good marks get it. A site that is like any one kind ranks high.",
        **stored(TYPED_KIND, workspace.remembered.kind, choose),
    )
    with st.container(horizontal=True, gap="xsmall"):
        for kind in kinds:
            if kind != workspace.remembered.kind:
                with st.container(
                    horizontal=True, vertical_alignment="center", width="content", gap="xxsmall"
                ):
                    show_text(kind, "rule")
                    st.button(
                        "Use",
                        key=f"use_{hash(kind)}",
                        type="tertiary",
                        on_click=guarded(choose),
                        args=(kind,),
                    )
