"""The choice between learning from marks and learning from a column."""

import streamlit as st

from ordmetric_core.ranking.target import MOST_CLASSES, guess_classes, numbers_as_classes
from ordmetric_core.sites.columns import Role
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import guarded
from pages.components.widgets.web_parts import web_part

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
        workspace.save_options(learn_from=name or None, classes=usable, higher_is_better=True)

    st.selectbox(
        "Learn from",
        names,
        format_func=lambda name: f"Column: {name}" if name else "My marks",
        help="A column of classes, or a number such as revenue that some sites have. That column "
        "is then no feature, and the marks are not used.",
        **stored("learn_from", chosen if chosen in names else None, choose),
    )
    if chosen and chosen in names:
        _column_controls(workspace, chosen)


def _column_controls(workspace: Workspace, name: str) -> None:
    guessed = guess_classes(workspace.sites, name)[0]
    classes = workspace.options.get("classes") or guessed
    if not guessed and (possible := numbers_as_classes(workspace.sites, name)):

        def switch(on: bool) -> None:
            workspace.save_options(classes=list(possible) if on else None, higher_is_better=True)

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
                lambda higher: workspace.save_options(higher_is_better=higher),
            ),
        )
    elif len(classes) <= MOST_CLASSES:

        def reorder() -> None:
            order = st.session_state.class_order["order"]
            workspace.save_options(classes=order, higher_is_better=True)

        st.caption("Its classes, worst at the top. Drag one, or use its arrows.")
        step = 1 if workspace.options.get("higher_is_better", True) else -1
        web_part("level_order")(
            key="class_order",
            data={"levels": list(classes)[::step]},
            on_order_change=guarded(reorder),
        )
