"""The menu that chooses the method, and its options."""

from functools import partial

import streamlit as st

from ordmetric_core.jobs import State
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import PAPER_BASELINES, Option
from ordmetric_core.ranking.target import (
    MOST_CLASSES,
    TargetChoice,
    guess_classes,
    numbers_as_classes,
)
from ordmetric_core.sites.columns import Role
from ordmetric_core.spec import Spec
from ordmetric_core.study.histories import learning_from
from pages.components.runtime.jobs import loss_chart
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import outcome_names
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import guarded, note
from pages.components.widgets.web_parts import web_part
from pages.components.widgets.weights import weights_editor


def method_menu(workspace: Workspace) -> None:
    def choose(key: str) -> None:
        workspace.project.update_spec(method=key)
        # The menu's label changes, which would close it before the new options are seen.
        st.session_state.method_menu = True

    method, has_baselines = workspace.method, st.session_state.get("offers_baselines")
    st.selectbox(
        "Method",
        [
            key
            for key, other in METHODS.items()
            if has_baselines or other.family != PAPER_BASELINES or other is method
        ],
        format_func=lambda key: METHODS[key].label,
        **stored("method", method.key, choose),
    )
    st.caption(method.summary)
    for text in workspace.ranking.shortcuts if workspace.ranking else ():
        st.caption(text)
    if method.learns_from_results:
        learn_from_controls(workspace)
    elif workspace.spec.target:
        st.caption("This method learns from marks alone, and gives no forecasts.")
    for option in method.options:
        if option.editor == "weights":
            weights_editor(workspace)
        elif option.editor == "directions":
            directions_editor(workspace, option)
        elif not option.advanced:
            _option_control(workspace, option)
    if advanced := [option for option in method.options if option.advanced]:
        with st.expander("Advanced"):
            for option in advanced:
                _option_control(workspace, option)
    job = workspace.training.job if workspace.training else None
    if job and job.state is State.DONE and job.losses:
        with st.expander("Loss during training"):
            loss_chart(job, "finished_training")
    st.toggle("Offer the papers' baselines too", key="offers_baselines", persist_state="session")


def _option_control(workspace: Workspace, option: Option) -> None:
    def save(label: str) -> None:
        chosen = {option.key: option.choices[label]}
        workspace.project.change_spec(lambda old: old.with_options(workspace.method.key, **chosen))

    value = workspace.spec.options_of(workspace.method.key).get(option.key, option.default)
    shown = next((label for label, choice in option.choices.items() if choice == value), None)
    control = stored(f"option_{workspace.method.key}_{option.key}", shown, save)
    st.selectbox(option.label, option.choices, help=option.help, **control)


_LABELS = {1: "More is better", -1: "Less is better"}


def directions_editor(workspace: Workspace, option: Option) -> None:
    def save(sign: int, names: list[str]) -> None:
        def change(old: Spec) -> Spec:
            saved = old.options_of(workspace.method.key).get(option.key) or {}
            others = {name: given for name, given in saved.items() if given != sign}
            chosen = {option.key: others | dict.fromkeys(names, sign)}
            return old.with_options(workspace.method.key, **chosen)

        workspace.project.change_spec(change)

    directions = workspace.spec.options_of(workspace.method.key).get(option.key) or {}
    columns = workspace.sites.feature_columns
    ordered = [column.name for column in columns if column.role is not Role.NOMINAL]
    for sign, label in _LABELS.items():
        chosen = [name for name, given in directions.items() if given == sign]
        st.multiselect(
            label,
            # A column whose role has changed since stays listed, so that it can be taken out.
            list(dict.fromkeys([*ordered, *chosen])),
            placeholder="Leave it to be learned",
            **stored(f"directions_{sign}", chosen, partial(save, sign)),
        )
    st.caption("Name only what you are sure of. Yes counts as more than no.")


_DIRECTIONS = {True: "Higher", False: "Lower"}


def learn_from_controls(workspace: Workspace) -> None:
    sites = workspace.sites
    # Streamlit takes None for "nothing chosen", so the marks go by a name that no column has.
    names = ["", *outcome_names(sites)]
    target = workspace.spec.target
    chosen = target.column if target else ""

    def choose(name: str) -> None:
        classes = guess_classes(sites, name)[0] if name else ()
        usable = classes if len(classes) <= MOST_CLASSES else ()
        if name:
            workspace.project.change_spec(partial(learning_from, TargetChoice(name, usable), sites))
        else:
            workspace.project.update_spec(target=None)
        # Whoever has chosen a column, or given one up, needs no offer of it.
        workspace.project.remember_also("answered_offers", filter(None, [name, chosen]))

    st.selectbox(
        "Learn from",
        names,
        format_func=lambda name: f"Column: {name}" if name else "My marks",
        help="A column of classes, or a number such as revenue that some sites have. That column "
        "is then no feature.",
        **stored("learn_from", chosen if chosen in names else None, choose),
    )
    # The menu covers the place where the page says this.
    if chosen and workspace.error and workspace.error.column == chosen:
        note(workspace.error.fact, "warning")
    if target and chosen in names:
        st.caption(
            "Your marks count too, on sites that have no result."
            if workspace.study.marks_count
            else "Your marks are kept but not used, and this method gives no forecasts."
        )
        _column_controls(workspace, target)


def _column_controls(workspace: Workspace, target: TargetChoice) -> None:
    def save(**changes: object) -> None:
        workspace.project.update_spec(target=target.changed(**changes))

    name = target.column
    guessed = guess_classes(workspace.sites, name)[0]
    classes = target.classes or guessed
    if not guessed and (possible := numbers_as_classes(workspace.sites, name)):

        def switch(on: bool) -> None:
            save(classes=possible if on else (), higher_is_better=True)

        st.toggle("These numbers are classes", **stored("as_classes", bool(classes), switch))
    if not classes:
        st.radio(
            "Which is better?",
            _DIRECTIONS,
            format_func=_DIRECTIONS.__getitem__,
            horizontal=True,
            **stored(
                "higher_is_better",
                target.higher_is_better,
                lambda higher: save(higher_is_better=higher),
            ),
        )
    elif len(classes) <= MOST_CLASSES:

        def reorder() -> None:
            order = st.session_state.class_order["order"]
            save(classes=order, higher_is_better=True)

        st.caption("Its classes, worst at the top. Drag one, or use its arrows.")
        step = 1 if target.higher_is_better else -1
        web_part("level_order")(
            key="class_order",
            data={"levels": list(classes)[::step]},
            on_order_change=guarded(reorder),
        )
