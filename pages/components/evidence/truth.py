"""The choice of what the ranking is judged against."""

from typing import Any

import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.truth import Truth, TruthChoice
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import outcome_names
from pages.components.widgets.controls import stored, stored_number
from pages.components.widgets.messages import note


def truth_controls(workspace: Workspace) -> Truth | None:
    """The chosen truth, or None for the marks alone. An unusable column ends the page."""
    study = workspace.study
    # Streamlit takes None for "nothing chosen", so the marks go by a name that no column has.
    names = [] if study.target else [""]
    names += outcome_names(study.sites)
    chosen = study.truth_column() or ""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.selectbox(
        "Judge against",
        names if chosen in names else [*names, chosen],
        format_func=lambda name: f"Column: {name}" if name else "My marks only",
        width=300,
        help="A known outcome such as revenue, your own ranking, or a yes/no column. It may be "
        "filled for only some sites. No site is scored by a model that learned from it.",
        **stored(
            "truth_column",
            chosen,
            lambda name: workspace.project.update_spec(truth=TruthChoice(name or None)),
        ),
    )
    try:
        truth = study.truth()
    except InputError as error:
        note(error.message, "error")
        st.stop()
    if truth:
        with row:
            _direction_and_cut(workspace, truth)
    return truth


def _direction_and_cut(workspace: Workspace, truth: Truth) -> None:
    def save(higher: bool, cut: Any = None) -> None:
        workspace.project.update_spec(truth=TruthChoice(truth.column, higher, cut))

    def save_direction(higher: bool) -> None:
        """The same sites stay on each side of the cut."""
        cut: Any = truth.cut
        if truth.classes:
            cut = (
                truth.classes[int(cut) + (-1 if higher else 1)] if len(truth.classes) > 2 else None
            )
        save(higher, cut)

    def save_cut(cut: Any) -> None:
        save(truth.higher_is_better, cut)

    classes, higher = truth.classes, truth.higher_is_better
    ends = {True: classes[-1], False: classes[0]} if classes else {True: "Higher", False: "Lower"}
    st.selectbox(
        "Which is best?" if len(classes) > 2 else "Which is better?",
        ends,
        format_func=ends.__getitem__,
        width=170,
        **stored("truth_direction", higher, save_direction),
    )
    if len(classes) > 2:
        st.selectbox(
            "Good means better than",
            classes[:-1] if higher else classes[:0:-1],
            width=220,
            **stored("truth_class", classes[int(truth.cut)], save_cut),
        )
    elif not classes:
        st.text_input(
            f"Good means {'above' if higher else 'below'}",
            width=220,
            help="The median at first. Clear the box to go back to it.",
            **stored_number("truth_cut", truth.cut, save_cut, workspace.sites, empty=None),
        )
