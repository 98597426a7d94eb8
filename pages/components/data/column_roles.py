"""Each column's role and the order of its levels."""

from functools import partial
from typing import Literal

import streamlit as st

from ordmetric_core.demos import DEMOS
from ordmetric_core.reading.cells import as_text
from ordmetric_core.reporting.prose.values import readable
from ordmetric_core.results.notices import beside_results
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.study.learning import ResultsOffer
from ordmetric_core.wording import counted
from pages.components.data.column_questions import ask_for_order, has_known_order, order_dialog
from pages.components.data.distribution import distribution
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import page_of, stored
from pages.components.widgets.messages import guarded, notes, show_text
from pages.components.widgets.navigation import script

ROLE_LABELS = {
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


def table_summary(workspace: Workspace, offers: list[ResultsOffer]) -> None:
    sites, learned = workspace.sites, workspace.study.learned_column()
    size = f"{counted(len(sites), 'site')}, {counted(len(sites.feature_columns), 'feature')}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{size}.** Only features shape the ranking. Correct any role that is wrong.",
            width="stretch",
        )
        label = "Mark sites" if learned is None else "See the ranking"
        # An offer's own button is the step to take first.
        if st.button(
            label, type="secondary" if offers else "primary", icon=":material/arrow_forward:"
        ):
            st.switch_page(script("map"))
    if demo := DEMOS.get(workspace.spec.demo):
        st.caption(demo.credit)
    with st.spinner("Checking the cells…"):
        found = beside_results(sites.messages, [learned, *(offer.column for offer in offers)])
    if found:
        title = f"{counted(len(found), 'note')} on repairs, guesses and gaps"
        height: int | Literal["content"] = 230 if len(found) > 5 else "content"
        with (
            st.expander(title, expanded=True),
            st.container(height=height, border=False, gap="xsmall"),
        ):
            notes(found)


def column_roles(workspace: Workspace) -> None:
    columns = workspace.sites.columns
    shown = page_of(len(columns), _PAGE_SIZE)
    with st.container(gap="xsmall"):
        for place, column in list(enumerate(columns))[shown]:
            _column_line(workspace, column, f"column_{place}")
    order_dialog(workspace)


def _column_line(workspace: Workspace, column: Column, key: str) -> None:
    def set_role(role: Role) -> None:
        if role is Role.ORDINAL and not has_known_order(workspace.sites, column.name):
            ask_for_order(workspace, column.name)
        else:
            workspace.change_columns(lambda sites: sites.with_role(column.name, role))

    name, role, shape, values, action = st.container(key=key).columns(
        [3, 3, 3, 5, 1.4], vertical_alignment="center"
    )
    with name:
        show_text(column.name, "strong")
    role.selectbox(
        "Role",
        ROLE_LABELS,
        format_func=ROLE_LABELS.__getitem__,
        label_visibility="collapsed",
        **stored(f"{key}_role", column.role, set_role),
    )
    with shape:
        distribution(workspace, column)
    with values:
        show_text(_sample(workspace, column), "quiet")
    if _is_ordered(column):
        reorder = guarded(partial(ask_for_order, workspace, column.name))
        action.button("Reorder", key=f"{key}_order", size="small", on_click=reorder)


def _is_ordered(column: Column) -> bool:
    return bool(column.levels) and column.role in (Role.ORDINAL, Role.OUTCOME)


def _sample(workspace: Workspace, column: Column) -> str:
    if _is_ordered(column):
        return " < ".join(column.levels)
    cells = workspace.sites.frame[column.name].dropna().head(200).unique()
    # Codes and positions are no amounts, and keep their digits as they are.
    show = readable if column.role in (Role.NUMERIC, Role.OUTCOME) else as_text
    return " · ".join(show(cell)[:40] for cell in cells[:4]) + (" …" if len(cells) > 4 else "")
