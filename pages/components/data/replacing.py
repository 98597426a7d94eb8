"""Replacing a project's table by another, once its changes have been seen."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from ordmetric_core.sites.columns import Column
from ordmetric_core.sites.revision import TableChanges, changes_between
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.library import Library
from ordmetric_core.study.revising import Revision, apply_revision, losses, moved_sites
from ordmetric_core.wording import counted, listed, quoted
from pages.components.data.column_roles import ROLE_LABELS
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note, notes, show_text
from pages.components.widgets.uploading import Upload


def confirm(
    workspace: Workspace, upload: Upload, revise: Callable[[], Revision], label: str, more: str = ""
) -> None:
    """`more` stands for whatever the revision depends on beside the upload."""

    def compare() -> tuple[Revision, TableChanges]:
        revision = revise()
        return revision, changes_between(workspace.sites, revision.sites, revision.rows)

    cached = workspace.study.cached
    revision, changes = cached(
        "revised", (upload.version, more), compare, "Comparing the tables…", 1
    )
    _list_changes(revision.sites, changes)
    for loss in (*losses(workspace.study, revision.rows), *moved_sites(workspace.sites, revision)):
        note(loss, "warning")
    placed = _place_levels(revision.sites, changes)
    st.caption("The project as it is now will be kept as a copy, under Open other sites.")
    if st.button(label, type="primary", disabled=not placed) and placed:
        with st.spinner("Replacing the table…", show_time=True):
            st.session_state.table_replaced = _replace(workspace, replace(revision, sites=placed))
            upload.clear()
        st.rerun()


def _list_changes(sites: Sites, changes: TableChanges) -> None:
    cells = changes.changed_cells
    lines = {
        f"{counted(len(changes.added), 'site')} added": changes.added,
        f"{counted(len(changes.removed), 'site')} removed": changes.removed,
        f"{counted(sum(cells.values()), 'cell')} changed": [
            f"{count:,} in {quoted(name)}" for name, count in cells.items()
        ],
        "Columns added": _with_roles(changes.added_columns),
        "Columns dropped": _with_roles(changes.dropped_columns),
        "Roles that change": _with_roles(changes.changed_roles),
        "New levels": [
            f"{listed(map(quoted, levels))} in {quoted(name)}"
            for name, levels in changes.new_levels.items()
        ],
    }
    with st.container(border=True, gap="xsmall"):
        if not any(lines.values()):
            st.write("The file has the same sites, columns and cells as the present table.")
        for title, items in lines.items():
            if items:
                left, right = st.columns([1, 3])
                with left:
                    show_text(title, "strong")
                with right:
                    are_ids = items is changes.added or items is changes.removed
                    show_text(listed(items) if are_ids else "; ".join(items), "quiet")
    if sites.messages:
        with st.expander(f"{counted(len(sites.messages), 'note')} on the revised table"):
            notes(sites.messages)


def _with_roles(columns: list[Column]) -> list[str]:
    return [f"{quoted(column.name)} ({ROLE_LABELS[column.role].lower()})" for column in columns]


def _place_levels(sites: Sites, changes: TableChanges) -> Sites | None:
    """Ask where each new level of unknown rank belongs. None until all are placed."""
    for name, fresh in changes.unplaced.items():
        order = [level for level in sites.column(name).levels if level not in fresh]
        for level in fresh:
            show_text(f"Where does the new level {quoted(level)} of {quoted(name)} go?", "strong")
            places = ["Lowest", *(f"Just above {known}" for known in order)]
            key = f"place_{name}_{level}"
            place = st.selectbox("Place", places, index=None, label_visibility="collapsed", key=key)
            if place is None:
                return None
            order.insert(places.index(place), level)
        sites = sites.with_levels(name, order)
    return sites


def _replace(workspace: Workspace, revision: Revision) -> str:
    name = f"{workspace.state.name} (before the revision)"
    with Library().completing(Library().add_file(workspace.project.to_bytes())) as earlier:
        earlier.rename(name)
        apply_revision(workspace.project, revision)
    marks = counted(len(workspace.project.read().marks), "mark")
    return (
        f"The table was replaced, and has {counted(len(revision.sites), 'site')} and {marks}. "
        f'The earlier project is kept as "{name}", under Open other sites.'
    )
