"""The dialog that puts a column's levels in order."""

import streamlit as st

from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import known_order
from ordmetric_core.sites.roles import column_as
from ordmetric_core.sites.table import Sites
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import plain_errors, show_text
from pages.components.widgets.web_parts import web_part


def has_known_order(sites: Sites, name: str) -> bool:
    """Whether the column's levels are a known scale, or its file declares their order."""
    cells = sites.frame[name]
    is_declared = getattr(cells.dtype, "ordered", False)
    return bool(is_declared or known_order(column_as(cells, Role.ORDINAL).levels))


def ask_for_order(workspace: Workspace, name: str) -> None:
    """A callback that has `order_dialog` open. Nothing changes until the order is saved."""
    sites = workspace.sites
    levels = sites.column(name).levels or column_as(sites.frame[name], Role.ORDINAL).levels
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
