"""The menu that chooses the method, and its options."""

from dataclasses import replace
from functools import partial

import streamlit as st

from ordmetric_core.project.learning import with_method, with_stores, with_target
from ordmetric_core.project.settings import Settings
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import PAPER_BASELINES, Option
from ordmetric_core.ranking.target import MOST_CLASSES, guess_classes, numbers_as_classes
from ordmetric_core.sites.columns import Role
from pages.components.runtime.training import last_loss_curve
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import guarded, note
from pages.components.widgets.web_parts import web_part
from pages.components.widgets.weights import weights_editor


def method_menu(workspace: Workspace) -> None:
    def choose(key: str) -> None:
        workspace.project.change_settings(lambda old: with_method(old, key))
        # The menu's label changes, which would close it before the new options are seen.
        st.session_state.method_menu = True

    method, has_baselines = workspace.method, st.session_state.get("offers_baselines")
    st.selectbox(
        "Method",
        [
            key
            for key, it in METHODS.items()
            if has_baselines or it.family != PAPER_BASELINES or it is method
        ],
        format_func=lambda key: METHODS[key].label,
        **stored("method", method.key, choose),
    )
    st.caption(method.summary)
    for text in workspace.ranking.shortcuts if workspace.ranking else ():
        st.caption(text)
    if method.learns_from_results:
        learn_from_controls(workspace)
    elif any(options.get("learn_from") for options in workspace.settings.options.values()):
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
    last_loss_curve(workspace)
    st.toggle("Offer the papers' baselines too", key="offers_baselines", persist_state="session")


def _option_control(workspace: Workspace, option: Option) -> None:
    def save(label: str) -> None:
        workspace.save_options(**{option.key: option.choices[label]})

    value = workspace.options.get(option.key, option.default)
    shown = next((label for label, choice in option.choices.items() if choice == value), None)
    control = stored(f"option_{workspace.method.key}_{option.key}", shown, save)
    st.selectbox(option.label, option.choices, help=option.help, **control)


_LABELS = {1: "More is better", -1: "Less is better"}


def directions_editor(workspace: Workspace, option: Option) -> None:
    def save(sign: int, names: list[str]) -> None:
        def change(old: Settings) -> Settings:
            saved = old.options_of(workspace.method.key).get(option.key) or {}
            others = {name: given for name, given in saved.items() if given != sign}
            chosen = {option.key: others | dict.fromkeys(names, sign)}
            return old.with_options(workspace.method.key, **chosen)

        workspace.project.change_settings(change)

    directions = workspace.options.get(option.key) or {}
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


_NO_TARGETS = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)
_DIRECTIONS = {True: "Higher", False: "Lower"}


def learn_from_controls(workspace: Workspace) -> None:
    sites = workspace.sites
    columns = sorted(sites.columns, key=lambda column: column.role is not Role.OUTCOME)
    # Streamlit takes None for "nothing chosen", so the marks go by a name that no column has.
    names = ["", *(column.name for column in columns if column.role not in _NO_TARGETS)]
    chosen = workspace.options.get("learn_from") or ""

    def choose(name: str) -> None:
        classes = guess_classes(sites, name)[0] if name else ()
        usable = list(classes) if 0 < len(classes) <= MOST_CLASSES else None

        def learning(old: Settings) -> Settings:
            new = with_target(old, learn_from=name or None, classes=usable, higher_is_better=True)
            return replace(new, shortlist=with_stores(new.shortlist, sites, name or None, chosen))

        workspace.project.change_settings(learning)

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
    if chosen and chosen in names:
        st.caption(
            "Your marks count too, on sites that have no result."
            if workspace.marks_count
            else "Your marks are kept but not used, and this method gives no forecasts."
        )
        _column_controls(workspace, chosen)


def _save_target(workspace: Workspace, **target: object) -> None:
    workspace.project.change_settings(lambda old: with_target(old, **target))


def _column_controls(workspace: Workspace, name: str) -> None:
    guessed = guess_classes(workspace.sites, name)[0]
    classes = workspace.options.get("classes") or guessed
    if not guessed and (possible := numbers_as_classes(workspace.sites, name)):

        def switch(on: bool) -> None:
            _save_target(workspace, classes=list(possible) if on else None, higher_is_better=True)

        st.toggle("These numbers are classes", **stored("as_classes", bool(classes), switch))
    if not classes:
        st.radio(
            "Which is better?",
            _DIRECTIONS,
            format_func=_DIRECTIONS.__getitem__,
            horizontal=True,
            **stored(
                "higher_is_better",
                workspace.options.get("higher_is_better", True),
                lambda higher: _save_target(workspace, higher_is_better=higher),
            ),
        )
    elif len(classes) <= MOST_CLASSES:

        def reorder() -> None:
            order = st.session_state.class_order["order"]
            _save_target(workspace, classes=order, higher_is_better=True)

        st.caption("Its classes, worst at the top. Drag one, or use its arrows.")
        step = 1 if workspace.options.get("higher_is_better", True) else -1
        web_part("level_order")(
            key="class_order",
            data={"levels": list(classes)[::step]},
            on_order_change=guarded(reorder),
        )
