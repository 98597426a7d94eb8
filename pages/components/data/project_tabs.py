"""The open project's tabs on the Data page."""

from contextlib import AbstractContextManager

import streamlit as st

from pages.components.data.column_questions import column_questions
from pages.components.data.column_roles import column_roles, table_summary
from pages.components.data.replacing import change_reading, replace_table
from pages.components.data.surroundings import surroundings_panel
from pages.components.runtime.workspace import open_workspace
from pages.components.widgets.messages import show_text
from pages.components.widgets.results_offer import results_offer

# A longer table reaches the browser in parts, as it is scrolled. It then has no search of its own.
_MOST_SENT_WHOLE = 25_000


def project_tabs() -> AbstractContextManager[object] | None:
    """Returns the tab that is left for opening other sites, or None if no project is open."""
    if (workspace := open_workspace()) is None:
        return None
    show_text(workspace.state.name, "project-name")
    columns, preview, reading, around, revised, opening = st.tabs(
        ["Columns", "Table", "Reading", "Surroundings", "Replace the table", "Open other sites"],
        key=f"data_{workspace.project.id}",
        on_change="rerun",
    )
    if columns.open:
        with columns:
            with st.container():
                results_offer(workspace)
            table_summary(workspace)
            column_questions(workspace)
            column_roles(workspace)
    if preview.open:
        frame = workspace.sites.frame
        in_parts = len(frame) > _MOST_SENT_WHOLE
        preview.dataframe(frame, hide_index=True, height=520, placeholder="", lazy=in_parts)
    if reading.open:
        with reading:
            change_reading(workspace)
    if around.open:
        with around:
            surroundings_panel(workspace)
    if revised.open:
        with revised:
            replace_table(workspace)
    return opening
