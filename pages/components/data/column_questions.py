"""What only the user can say about a column: its levels' order, and whether it leaks."""

from contextlib import suppress
from functools import partial

import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.ranking.copies import CLOSE, KEPT, SET_ASIDE
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import unordered_columns
from ordmetric_core.sites.levels import known_order
from ordmetric_core.sites.roles import column_as
from ordmetric_core.sites.table import Sites, own_order
from ordmetric_core.wording import counted, listed
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, note, plain_errors, show_text
from pages.components.widgets.web_parts import web_part

_MOST_ASKED_AT_ONCE = 4


def column_questions(workspace: Workspace) -> None:
    study = workspace.study
    with suppress(InputError), st.spinner("Checking the columns…"):  # a table with no features
        for place, copy in enumerate(study.prepared().outcome_copies(study.target)):
            if copy.code != CLOSE or copy.column not in study.spec.kept_features:
                _ask_about_copy(workspace, copy, f"copy_{place}")
    unordered = study.cached("questions", None, partial(unordered_columns, study.sites))
    if asked := [name for name in unordered if name not in workspace.remembered.kept_categories]:
        _ask_about_orders(workspace, asked)


def _ask_about_copy(workspace: Workspace, copy: Message, key: str) -> None:
    name = str(copy.column)

    def keep() -> None:
        workspace.project.change_spec(
            lambda old: old.changed(kept_features=(*old.kept_features, name))
        )

    def set_aside() -> None:
        workspace.change_columns(lambda sites: sites.with_role(name, Role.IGNORED))

    with st.container(horizontal=True, vertical_alignment="center", key=key):
        note(copy.fact if copy.code == SET_ASIDE else copy, "warning")
        label = "Leave it out" if copy.code == SET_ASIDE else "Set it aside"
        st.button(label, key=f"{key}_aside", on_click=guarded(set_aside))
        if copy.code != KEPT:
            st.button("Keep it", key=f"{key}_keep", type="tertiary", on_click=guarded(keep))


def _ask_about_orders(workspace: Workspace, names: list[str]) -> None:
    keep = guarded(partial(workspace.project.remember_also, "kept_categories"))
    order = guarded(partial(ask_for_order, workspace))
    with st.container(border=True, gap="xsmall", key="order_questions"):
        st.markdown(
            "**Do these levels run from low to high?** Until you put them in order, they count "
            "as categories with no order."
        )
        for place, name in enumerate(names[:_MOST_ASKED_AT_ONCE]):
            title, levels, actions = st.columns([3, 8, 4.4], vertical_alignment="center")
            with title:
                show_text(name, "strong")
            with levels:
                show_text(listed(workspace.sites.column(name).levels), "quiet")
            with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
                for label, action in (
                    ("Put in order", partial(order, name)),
                    ("Keep as categories", partial(keep, [name])),
                ):
                    st.button(label, key=f"{label}_{place}", size="small", on_click=action)
        if len(names) > _MOST_ASKED_AT_ONCE:
            label = f"Keep all {counted(len(names), 'such column')} as categories"
            st.button(label, type="tertiary", on_click=keep, args=(names,))


def has_known_order(sites: Sites, name: str) -> bool:
    """Whether the column's levels are a known scale, or its file declares their order."""
    cells = sites.cells(name)
    is_declared = getattr(cells.dtype, "ordered", False)
    return bool(
        is_declared
        or own_order(sites.column(name))
        or known_order(column_as(cells, Role.ORDINAL).levels)
    )


def ask_for_order(workspace: Workspace, name: str) -> None:
    """A callback that has `order_dialog` open. Nothing changes until the order is saved."""
    sites = workspace.sites
    levels = sites.column(name).levels or column_as(sites.cells(name), Role.ORDINAL).levels
    st.session_state.column_to_order = name
    st.session_state.draft_order = list(levels)


def order_dialog(workspace: Workspace) -> None:
    if (name := st.session_state.pop("column_to_order", None)) is not None:
        _dialog(workspace, name)


@st.dialog("Order of the levels", on_dismiss="rerun")
def _dialog(workspace: Workspace, name: str) -> None:
    def keep_draft() -> None:
        st.session_state.draft_order = st.session_state.level_order["order"]

    show_text(name, "strong")
    st.caption("Lowest at the top. Drag a level, or use its arrows.")
    order = st.session_state.draft_order
    web_part("level_order")(key="level_order", data={"levels": order}, on_order_change=keep_draft)
    if st.button("Save this order", type="primary"):
        with plain_errors():
            workspace.change_columns(lambda sites: _ordered(sites, name, order))
            st.rerun()


def _ordered(sites: Sites, name: str, order: list[str]) -> Sites:
    role = Role.OUTCOME if sites.column(name).role is Role.OUTCOME else Role.ORDINAL
    return sites.with_role(name, role).with_levels(name, order)
