"""The client's words, the looks of the maps, and what the documents include."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ordmetric_core.delivery import PRIVATE, SECTIONS, STORE_SIZES
from ordmetric_core.sites.columns import Role
from ordmetric_core.storage.project import Project
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import guarded, problem_at, show_text

_LONGEST_FIELD = 120
_ASSETS = {
    "logo": ("Logo", ["png", "jpg", "jpeg"]),
    "template": ("PowerPoint template", ["pptx", "potx"]),
}


def _save(project: Project, field: str, value: Any) -> None:
    project.update_spec(delivery={field: value.strip() if isinstance(value, str) else value})


def _control(workspace: Workspace, field: str) -> dict[str, Any]:
    value = getattr(workspace.spec.delivery, field)
    return stored(
        f"delivery_{field}",
        list(value) if isinstance(value, tuple) else value,
        partial(_save, workspace.project, field),
    )


def words_panel(workspace: Workspace) -> None:
    project = workspace.project
    title, client, currency = st.columns([3, 3, 2])
    for place, label, key, empty in (
        (title, "Title", "title", workspace.study.name),
        (client, "Client", "client", "Optional"),
    ):
        text = getattr(workspace.spec, key)

        def save(new: str, key: str = key) -> None:
            project.update_spec(**{key: new.strip()})

        # The command line takes any length, and what is stored must fit.
        place.text_input(
            label,
            placeholder=empty,
            max_chars=max(_LONGEST_FIELD, len(text)),
            **stored(f"report_{key}", text, save),
        )
    currency.text_input("Currency", placeholder="Such as €", **_control(workspace, "currency"))
    st.text_area(
        "Your recommendation",
        placeholder="In your own words, for page one",
        height=70,
        **_control(workspace, "recommendation"),
    )
    st.pills(
        "Sections",
        SECTIONS,
        selection_mode="multi",
        format_func=SECTIONS.__getitem__,
        **_control(workspace, "sections"),
    )
    show_text("These stay private, unless you tick them", "quiet")
    included = workspace.spec.delivery.include

    def include(name: str, is_on: bool) -> None:
        _save(
            project,
            "include",
            [it for it in PRIVATE if (is_on if it == name else it in included)],
        )

    with st.container(horizontal=True):
        for name, label in PRIVATE.items():
            st.checkbox(
                label, **stored(f"include_{name}", name in included, partial(include, name))
            )
    with st.expander("Labels and units"):
        _labels(workspace)
    with st.expander("Logo, template and maps"):
        for kind in _ASSETS:
            _asset(workspace, kind)
        map_looks(workspace)


def _labels(workspace: Workspace) -> None:
    delivery, study, project = workspace.spec.delivery, workspace.study, workspace.project
    own = [
        it.name
        for it in study.sites.columns
        if it.role not in (Role.ID, Role.LATITUDE, Role.LONGITUDE)
    ]
    names = list(
        dict.fromkeys(
            [
                *own,
                *(name for it in study.spec.layers for name in it.columns),
                *filter(None, study.spec.market.columns),
            ]
        )
    )
    table = pd.DataFrame({"Column": names})
    parts = {"Label": "labels", "Unit": "units"}
    for heading, part in parts.items():
        table[heading] = [getattr(delivery, part).get(name, "") for name in names]
    # Edits are reported against the table as it was shown, so each saved one gets a fresh editor.
    key = f"labels_{hash(table.to_csv())}"

    def save() -> None:
        new = {part: dict(getattr(delivery, part)) for part in parts.values()}
        for row, cells in st.session_state[key]["edited_rows"].items():
            for heading, text in cells.items():
                new[parts[heading]][names[int(row)]] = (text or "").strip()
        project.update_spec(
            delivery={
                part: {name: it for name, it in own.items() if it} for part, own in new.items()
            }
        )

    def tidy() -> None:
        plain = {name: name.replace("_", " ") for name in names if "_" in name}
        _save(project, "labels", plain | delivery.labels)

    st.data_editor(table, hide_index=True, disabled=["Column"], key=key, on_change=guarded(save))
    st.button(
        "Label the rest, with spaces for underscores", type="tertiary", on_click=guarded(tidy)
    )


def _asset(workspace: Workspace, kind: str) -> None:
    (label, endings), key, project = _ASSETS[kind], f"asset_{kind}", workspace.project
    if getattr(workspace.spec.delivery, kind):
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(f"{label}: in use", "plain")
            st.button(
                "Remove",
                key=f"{key}_remove",
                type="tertiary",
                on_click=guarded(_save),
                args=(workspace.project, kind, ""),
            )
        return

    def keep() -> None:
        from ordmetric_core.study.assets import checked_asset

        if file := st.session_state[key]:
            name, data = checked_asset(kind, file.getvalue())
            project.change_spec(lambda old: old.changed(delivery={kind: name}), {name: data})

    st.file_uploader(label, type=endings, key=key, on_change=guarded(keep, key))
    problem_at(key)


def map_looks(workspace: Workspace) -> None:
    """They hold on the page and in print."""
    study, shade, project = workspace.study, workspace.spec.delivery.shade, workspace.project
    layers = (study.layer_data(layer) for layer in study.spec.layers if not layer.is_catchments)
    if names := list(
        dict.fromkeys(name for it in layers if it.areas is not None for name in it.table.columns)
    ):
        control = stored(
            "delivery_shade",
            shade if shade in names else None,
            lambda it: _save(project, "shade", it or ""),
        )
        st.selectbox("Shade the areas by", names, index=None, placeholder="Nothing", **control)
    if study.target and study.is_store.any():
        st.selectbox(
            "Size the stores",
            STORE_SIZES,
            format_func=STORE_SIZES.__getitem__,
            **_control(workspace, "size_stores"),
        )
