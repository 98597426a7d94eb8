"""Replacing a project's table by a revised file, once its changes have been seen."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.project.library import Library
from ordmetric_core.project.tables import SiteFile, losses, replace_file, reread, stored_file
from ordmetric_core.sites.columns import Column
from ordmetric_core.sites.revision import Changes, carry_over, changes_between, id_column, new_rows
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted
from pages.components.data.column_roles import ROLE_LABELS
from pages.components.data.review import review
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note, notes, plain_errors, show_text
from pages.components.widgets.reading import attempt, reading_controls
from pages.components.widgets.uploading import Upload, ask_for_file, held_upload

_MISFITS = ("unknown_column", "crs_does_not_fit")


def replace_table(workspace: Workspace) -> None:
    _say_what_was_done()
    with plain_errors():
        heading = id_column(workspace.sites)
        st.caption("Sites are matched by id. Marks, roles, level orders and settings carry over.")
        entry, beside = st.columns([1, 2], gap="medium")
        with entry, st.container(key="revised"):
            upload = ask_for_file("The revised table", "revised", choices={"id": heading})
            if upload:
                _follow_earlier_reading(workspace, upload)
            file = reading_controls(upload, may_number_rows=False) if upload else None
        with beside, plain_errors():
            if not (upload and file):
                note("The changes are listed here before anything is replaced.")
                return
            _confirm(
                workspace,
                upload,
                file,
                partial(_revise, workspace, file.sites),
                "Replace the table",
            )


def change_reading(workspace: Workspace) -> None:
    _say_what_was_done()
    analysis, version = workspace.analysis, repr(workspace.settings.tables)
    with plain_errors():
        before = analysis.cached("file", version, partial(stored_file, workspace.project, analysis))
        file_id = f"{workspace.project.id} {workspace.state.table_digest} {version}"
        upload = held_upload("reading")
        if upload is None or upload.file_id != file_id:
            upload = Upload("reading", file_id, before.name, before.data, dict(before.choices))
            st.session_state.reading_upload = upload
        file = review(upload, with_roles=False)
        if file and file.choices != before.choices:
            _confirm(
                workspace, upload, file, partial(reread, analysis, before, file), "Read it this way"
            )


def _say_what_was_done() -> None:
    if done := st.session_state.pop("table_replaced", None):
        note(done)


def _follow_earlier_reading(workspace: Workspace, upload: Upload) -> None:
    """Take up each earlier choice that the revised file needs, or that it at least allows."""
    if upload.read is not None:
        return
    earlier = dict(next((it.choices for it in workspace.settings.tables), {}))
    kept = {name: earlier[name] for name in ("crs", "lat", "lon", "decimal") if name in earlier}
    # The id column may be spelt differently, or be missing, which `carry_over` explains.
    for choices in (upload.choices | kept, upload.choices, {"id": False}):
        upload.choices = choices
        error = attempt(upload).error
        if not isinstance(error, InputError) or error.code not in _MISFITS:
            return


def _revise(workspace: Workspace, new: Sites) -> tuple[Sites, Rows]:
    old = workspace.sites
    # Surroundings need the positions' roles, and then add columns that have roles of their own.
    sites = carry_over(old, workspace.analysis.enrich(carry_over(old, new)))
    return sites, new_rows(old, sites)


def _confirm(
    workspace: Workspace,
    upload: Upload,
    file: SiteFile,
    revise: Callable[[], tuple[Sites, Rows]],
    label: str,
) -> None:
    def compare() -> tuple[Sites, Rows, Changes]:
        sites, rows = revise()
        return sites, rows, changes_between(workspace.sites, sites, rows)

    cached = workspace.analysis.cached
    sites, rows, changes = cached("revised", upload.version, compare, "Comparing the tables…", 1)
    _list_changes(sites, changes)
    for loss in losses(workspace.analysis, rows):
        note(loss, "warning")
    placed = _place_levels(sites, changes)
    st.caption("The project as it is now will be kept as a copy, under Open other sites.")
    if st.button(label, type="primary", disabled=not placed) and placed:
        with st.spinner("Replacing the table…", show_time=True):
            st.session_state.table_replaced = _replace(workspace, file, placed, rows)
            upload.clear()
        st.rerun()


def _list_changes(sites: Sites, changes: Changes) -> None:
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


def _replace(workspace: Workspace, file: SiteFile, sites: Sites, rows: Rows) -> str:
    name = f"{workspace.state.name} (before the revision)"
    with Library().completing(Library().add_file(workspace.project.to_bytes())) as earlier:
        earlier.rename(name)
        replace_file(workspace.project, file, sites, rows)
    marks = counted(len(workspace.project.read().marks), "mark")
    return (
        f"The table was replaced, and has {counted(len(sites), 'site')} and {marks}. "
        f'The earlier project is kept as "{name}", under Open other sites.'
    )
