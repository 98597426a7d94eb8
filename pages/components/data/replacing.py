"""Replacing a project's table by a revised file, once its changes have been seen."""

from functools import partial
from typing import Any

import streamlit as st

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.project.library import Library
from ordmetric_core.sites.columns import Column
from ordmetric_core.sites.ids import IdError
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.sites.revision import Changes, carry_over, changes_between, id_column
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted
from pages.components.data.column_roles import ROLE_LABELS
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note, notes, plain_errors, show_text
from pages.components.widgets.uploading import ask_for_file


def replace_table(workspace: Workspace) -> None:
    if done := st.session_state.pop("table_replaced", None):
        note(done)
    with plain_errors():
        heading = id_column(workspace.sites)
        st.caption("Sites are matched by id. Marks, roles, level orders and settings carry over.")
        entry, review = st.columns([1, 2], gap="medium")
        with entry, st.container(key="revised"):
            upload = ask_for_file("The revised table", "revised")
            table = upload.sites(partial(_read, heading), may_number_rows=False) if upload else None
        with review, plain_errors():
            if not (upload and table):
                note("The changes are listed here before anything is replaced.")
                return
            sites, changes = workspace.analysis.cached(
                "revised",
                upload.version,
                partial(_revise, workspace, table),
                "Comparing the tables…",
                most=1,
            )
            _list_changes(workspace, sites, changes)
            placed = _place_levels(sites, changes)
            st.caption("The project as it is now will be kept as a copy, under Open other sites.")
            if st.button("Replace the table", type="primary", disabled=not placed) and placed:
                with st.spinner("Replacing the table…", show_time=True):
                    st.session_state.table_replaced = _replace(workspace, placed)
                    upload.clear()
                st.rerun()


def _read(heading: str, data: bytes, **choices: Any) -> Sites:
    try:
        return read_sites(data, id=heading, **choices)
    except (OpenQuestionError, IdError):
        raise
    except InputError:
        # The id column may be spelt differently, or be missing, which `carry_over` explains.
        return read_sites(data, id=False, **choices)


def _revise(workspace: Workspace, new: Sites) -> tuple[Sites, Changes]:
    old = workspace.sites
    # Surroundings need the positions' roles, and then add columns that have roles of their own.
    sites = carry_over(old, workspace.analysis.enrich(carry_over(old, new)))
    return sites, changes_between(old, sites)


def _list_changes(workspace: Workspace, sites: Sites, changes: Changes) -> None:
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
    marks, removed = workspace.state.marks, set(changes.removed)
    if lost := [f"{key} ({mark.verdict})" for key, mark in marks.items() if key in removed]:
        note(
            f"{counted(len(lost), 'mark')} would have no site any more: {listed(lost)}.", "warning"
        )
    if sites.messages:
        with st.expander(f"{counted(len(sites.messages), 'note')} on the revised table"):
            notes(sites.messages)


def _with_roles(columns: list[Column]) -> list[str]:
    return [f"{quoted(column.name)} ({ROLE_LABELS[column.role].lower()})" for column in columns]


def _place_levels(sites: Sites, changes: Changes) -> Sites | None:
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


def _replace(workspace: Workspace, sites: Sites) -> str:
    name = f"{workspace.state.name} (before the revision)"
    with Library().completing(Library().add_file(workspace.project.to_bytes())) as earlier:
        earlier.rename(name)
        workspace.project.replace_table(sites)
    marks = counted(len(workspace.project.read().marks), "mark")
    return (
        f"The table was replaced, and has {counted(len(sites), 'site')} and {marks}. "
        f'The earlier project is kept as "{name}", under Open other sites.'
    )
