"""The open project's tabs on the Data page."""

from contextlib import AbstractContextManager

import streamlit as st

from ordmetric_core.sites.found_positions import HOW, unplaced_rows
from ordmetric_core.wording import listed, quoted
from pages.components.data.city import city_panel
from pages.components.data.column_questions import column_questions
from pages.components.data.column_roles import column_roles, table_summary
from pages.components.data.files import files_panel, other_sheets
from pages.components.data.history import history_panel
from pages.components.data.layers import layers_panel
from pages.components.data.positions import positions_panel
from pages.components.runtime.workspace import Workspace, open_workspace
from pages.components.widgets.messages import note, show_text
from pages.components.widgets.page_head import history_buttons
from pages.components.widgets.results_offer import results_offer

# A longer table reaches the browser in parts, as it is scrolled. It then has no search of its own.
_MOST_SENT_WHOLE = 25_000


def project_tabs() -> AbstractContextManager[object] | None:
    """Returns the tab that is left for opening other sites, or None if no project is open."""
    if (workspace := open_workspace()) is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        show_text(workspace.state.name, "project-name")
        history_buttons(workspace)
    sites = workspace.sites
    needs_positions = HOW in sites.frame or len(unplaced_rows(sites))
    panels = {"Files": files_panel, "History": history_panel, "Layers": layers_panel}
    panels |= {"Positions": positions_panel} if needs_positions else {}
    panels |= {"Another city": city_panel} if sites.has_positions else {}
    key = f"data_{workspace.project.id}"
    if "data_tab" in st.session_state:
        st.session_state[key] = st.session_state.pop("data_tab")
    columns, preview, *tabs, opening = st.tabs(
        ["Columns", "Table", *panels, "Open other sites"],
        key=key,
        on_change="rerun",
    )
    if columns.open:
        with columns:
            with st.container():
                _point_to_sheets(workspace, key)
                is_new = not (workspace.state.marks or workspace.spec.demo)
                offers = results_offer(workspace, even_if_full=is_new)
            table_summary(workspace, offers)
            column_questions(workspace)
            column_roles(workspace)
    if preview.open:
        frame = workspace.sites.frame
        in_parts = len(frame) > _MOST_SENT_WHOLE
        preview.dataframe(frame, hide_index=True, height=520, placeholder="", lazy=in_parts)
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                panel(workspace)
    return opening


def _point_to_sheets(workspace: Workspace, key: str) -> None:
    if (
        len(workspace.spec.tables) > 1
        or workspace.state.marks
        or not (sheets := other_sheets(workspace))
    ):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        note(f"Your workbook also has {listed(map(quoted, sheets))}.")
        for label, tab in (
            ("Add as sites", "Files"),
            ("Add as history", "History"),
            ("Add as a layer", "Layers"),
        ):
            st.button(label, on_click=st.session_state.update, args=({key: tab},))
