"""A project's layers, and the catchments in which they are measured."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ordmetric_core.features.coverage import CODES
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.spec import Spec
from ordmetric_core.study.project_changes import change_layers
from ordmetric_core.wording import counted
from pages.components.data.files import ask_for_sheet_or_file
from pages.components.data.layer_files import (
    FILE_LABEL,
    choose_recipe,
    choose_use,
    describe,
    read_upload,
    show_checks,
)
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note, notes, plain_errors, show_text


def layers_panel(workspace: Workspace) -> None:
    spec = workspace.spec
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.caption("Layers describe what lies around each site: people, competitors and streets.")
        _new_layer(workspace)
        for layer in spec.layers:
            with plain_errors():
                _stored_layer(workspace, layer)
    with right, plain_errors():
        show_text("Catchments", "strong")
        has_streets = workspace.study.surroundings.streets is not None
        key = f"recipe_{hash(spec.recipe)}"
        has_stores = bool(workspace.study.is_store.any())
        recipe = choose_recipe(key, spec.recipe, has_streets, has_stores, bool(spec.market))
        if recipe != spec.recipe and st.button("Update the features", type="primary"):
            save_layers(workspace, lambda old: old.changed(recipe=recipe))
        if workspace.sites.derived:
            note(
                f"{counted(len(workspace.sites.derived), 'feature')} added. New sites get them too."
            )
            show_text(" · ".join(workspace.sites.derived), "quiet")
            notes(found for found in workspace.sites.source_messages if found.code in CODES)


def save_layers(
    workspace: Workspace,
    change: Callable[[Spec], Spec],
    new: tuple[Layer, LayerData] | None = None,
    then: Callable[[], None] | None = None,
) -> None:
    with st.spinner("Measuring…", show_time=True):
        change_layers(workspace.project, workspace.state, workspace.study, change, new)
    if then:
        then()
    st.rerun()


def _new_layer(workspace: Workspace) -> None:
    with st.container(border=True, key="new_layer"), plain_errors():
        upload = ask_for_sheet_or_file(workspace, FILE_LABEL, "layer", ["pbf"])
        before, outlines = workspace.study.last_areas() if upload else (None, None)
        if not (upload and (found := read_upload(upload, outlines=outlines))):
            return
        layer, data = found
        describe(data)
        if before and data.joins(outlines):
            layer = choose_use(f"layer_{upload.version}", layer.after(before), data)
            show_checks("new_layer", layer, data, upload)
            if st.button("Add the figures to the areas", type="primary"):
                save_layers(workspace, lambda same: same, (layer, data), upload.clear)
            return
        name = st.text_input("Name", layer.name, key=f"layer_name_{upload.version}").strip()
        earlier = next((old for old in workspace.spec.layers if old.name == name), None)
        start = (earlier or layer).changed(name=name or layer.name, source=layer.source)
        layer = choose_use(f"layer_{upload.version}_{bool(earlier)}", start, data)
        show_checks("new_layer", layer, data, upload)
        if st.button("Replace the layer" if earlier else "Add the layer", type="primary"):
            save_layers(workspace, lambda same: same, (layer, data), upload.clear)


def _stored_layer(workspace: Workspace, layer: Layer) -> None:
    def put(new: Layer | None, old: Spec) -> Spec:
        layers = (new if other.name == layer.name else other for other in old.layers)
        return old.with_layers(filter(None, layers))

    key, data = f"layer_{hash(layer)}", workspace.study.layer_data(layer)
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(layer.name, "strong")
            is_removed = st.button(
                "Remove",
                key=f"{key}_remove",
                type="tertiary",
                help="To replace it, add a file under the same name.",
            )
        describe(data)
        changed = choose_use(key, layer, data)
        if not is_removed:
            show_checks(key, changed, data)
        if is_removed or (
            changed != layer and st.button("Update", key=f"{key}_update", type="primary")
        ):
            save_layers(workspace, partial(put, None if is_removed else changed))
