"""Each column's role and the order of its levels."""

from functools import partial

import streamlit as st

from ordmetric_core.reporting.wording import readable
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.demos import DEMOS
from pages.components.controls import stored
from pages.components.messages import counted, guarded, notes, show_text
from pages.components.navigation import script
from pages.components.web_parts import web_part
from pages.components.workspace import Workspace

_ROLE_LABELS = {
    Role.NUMERIC: "Feature: number",
    Role.ORDINAL: "Feature: ordered levels",
    Role.YES_NO: "Feature: yes or no",
    Role.NOMINAL: "Feature: categories",
    Role.ID: "Site id",
    Role.NAME: "Site name",
    Role.LATITUDE: "Latitude",
    Role.LONGITUDE: "Longitude",
    Role.OUTCOME: "Outcome (not a feature)",
    Role.IGNORED: "Not used",
}
_PAGE_SIZE = 25


def table_summary(workspace: Workspace) -> None:
    sites = workspace.sites
    size = f"{counted(len(sites), 'site')}, {counted(len(sites.feature_columns), 'feature')}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{size}.** Only features shape the ranking. Correct any role that is wrong.",
            width="stretch",
        )
        if st.button("Mark sites", type="primary", icon=":material/arrow_forward:"):
            st.switch_page(script("map"))
    if demo := DEMOS.get(workspace.state.settings.get("demo", "")):
        st.caption(demo.credit)
    if sites.notices:
        with st.expander(f"{counted(len(sites.notices), 'note')} on this table", expanded=True):
            notes(sites.notices)


def column_roles(workspace: Workspace) -> None:
    columns = workspace.sites.columns
    page_count = -(-len(columns) // _PAGE_SIZE)
    page = st.pagination(page_count) if page_count > 1 else 1
    with st.container(gap="xsmall"):
        for place, column in list(enumerate(columns))[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]:
            _column_line(workspace, column, f"column_{place}")


def _column_line(workspace: Workspace, column: Column, key: str) -> None:
    def set_role(role: Role) -> None:
        workspace.project.change_columns(lambda sites: sites.with_role(column.name, role))

    name, role, values, action = st.container(key=key).columns(
        [3, 3, 6, 2], vertical_alignment="center"
    )
    with name:
        show_text(column.name, "strong")
    role.selectbox(
        "Role",
        _ROLE_LABELS,
        format_func=_ROLE_LABELS.__getitem__,
        label_visibility="collapsed",
        **stored(f"{key}_role", column.role, set_role),
    )
    with values:
        show_text(_sample(workspace, column), "quiet")
    if column.role is Role.ORDINAL and action.button("Reorder", key=f"{key}_order", size="small"):
        _order_dialog(workspace, column.name)


def _sample(workspace: Workspace, column: Column) -> str:
    if column.role is Role.ORDINAL:
        return " < ".join(column.levels)
    cells = workspace.sites.frame[column.name].dropna().head(200).unique()
    return " · ".join(readable(cell)[:40] for cell in cells[:4]) + (" …" if len(cells) > 4 else "")


@st.dialog("Order of the levels", on_dismiss="rerun")
def _order_dialog(workspace: Workspace, name: str) -> None:
    def save(key: str) -> None:
        order = st.session_state[key]["order"]
        workspace.project.change_columns(lambda sites: sites.with_levels(name, order))

    show_text(name, "strong")
    st.caption("Lowest at the top. Drag a level, or use its arrows. Each move is saved.")
    levels = next(
        column.levels for column in workspace.project.read().columns if column.name == name
    )
    web_part("level_order")(
        key="level_order",
        data={"levels": levels},
        on_order_change=guarded(partial(save, "level_order")),
    )
    if st.button("Done", type="primary"):
        st.rerun()
