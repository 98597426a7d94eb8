"""The editor for what the user knows beforehand: that more of a feature is better, or worse."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from ordmetric_core.ranking.methods.auto.method import DIRECTIONS
from ordmetric_core.sites.columns import Role
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored

_LABELS = {1: "More is better", -1: "Less is better"}


def directions_editor(workspace: Workspace) -> None:
    def save(sign: int, names: list[str]) -> None:
        def change(options: Mapping[str, Any]) -> dict[str, Any]:
            saved = options.get(DIRECTIONS.key) or {}
            others = {name: old for name, old in saved.items() if old != sign}
            return {DIRECTIONS.key: others | dict.fromkeys(names, sign)}

        workspace.project.change_options(workspace.method.key, change)

    directions = workspace.options.get(DIRECTIONS.key) or {}
    columns = workspace.sites.feature_columns
    ordered = [column.name for column in columns if column.role is not Role.NOMINAL]
    for sign, label in _LABELS.items():
        chosen = [name for name, given in directions.items() if given == sign]
        st.multiselect(
            label,
            # A column whose role has changed since stays listed, so that it can be taken out.
            list(dict.fromkeys([*ordered, *chosen])),
            placeholder="Leave it to the marks",
            **stored(f"directions_{sign}", chosen, partial(save, sign)),
        )
    st.caption("Name only what you are sure of. Yes counts as more than no.")
