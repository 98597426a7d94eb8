"""The editor for the weighted sum's weights."""

from functools import partial

import numpy as np
import streamlit as st

from ordmetric_core.ranking.methods.rules_of_thumb import WEIGHTS, WeightedSum, signs_from_marks
from ordmetric_core.ranking.ranking import has_good_and_bad
from ordmetric_core.sites.columns import Role
from ordmetric_core.spec import Spec
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored, stored_number
from pages.components.widgets.messages import show_text

_MOST_ROWS_SHOWN = 6


def weights_editor(workspace: Workspace) -> None:
    """Edit the weighted sum's weights, whichever method is chosen. Show it once on a page."""
    project = workspace.project

    def save(weights: dict[str, float] | None) -> None:
        project.change_spec(lambda old: old.with_options(WeightedSum.key, weights=weights))

    def switch(own: bool) -> None:
        save(_equal_weights(workspace) if own else None)

    def change(name: str, weight: float) -> None:
        project.change_spec(
            lambda old: old.with_options(
                WeightedSum.key, weights=(_own(old) or {}) | {name: weight}
            )
        )

    weights = _own(workspace.spec)
    st.toggle("Use my own weights", **stored("own_weights", weights is not None, switch))
    if weights is None:
        st.caption("Every feature counts the same. The examples say if more or less is better.")
        return
    st.caption(
        "A negative weight means that less is better, and 0 leaves a feature out. "
        "For categories, the examples say which ones are good."
    )
    columns = workspace.sites.feature_columns
    with st.container(height=300 if len(columns) > _MOST_ROWS_SHOWN else "content", gap="xsmall"):
        for number, column in enumerate(columns):
            weight = float(weights.get(column.name, 0))
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                with st.container():
                    show_text(column.title, "strong")
                st.text_input(
                    f"Weight of feature {number + 1}",
                    width=130,
                    label_visibility="collapsed",
                    **stored_number(
                        f"weight_{number}", weight, partial(change, column.name), workspace.sites
                    ),
                )


def _own(spec: Spec) -> dict[str, float] | None:
    return spec.options_of(WeightedSum.key).get(WEIGHTS.key)


def _equal_weights(workspace: Workspace) -> dict[str, float]:
    """Weights that give the ranking which equal weights give now, as a place to start."""
    prepared, marks = workspace.study.prepared(), workspace.state.marks
    features = prepared.features
    signs = np.ones(len(features.sources))
    if has_good_and_bad(marks):
        signs = signs_from_marks(features, prepared.examples(marks))
    columns = [features.columns[index] for index in features.sources]
    return {
        column.name: 1.0 if column.role is Role.NOMINAL else float(sign) + 0.0
        for column, sign in zip(columns, signs, strict=True)
    }
