"""The tables of sites in a project: adding, revising, reading again and removing them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from ordmetric_core.errors import or_why_not
from ordmetric_core.messages import Message
from ordmetric_core.reading.schema import Schema
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.revision import id_column
from ordmetric_core.study.combining import combine, matched
from ordmetric_core.study.files import CANDIDATES, STORES, TABLE, SiteFile, fitted_schema
from ordmetric_core.study.revising import (
    apply_revision,
    rearranged,
    revised,
    revised_layers,
    revised_sheets,
    schema_for_revising,
    stored_files,
    with_file,
)
from ordmetric_core.wording import counted, quoted
from pages.components.data.replacing import confirm
from pages.components.data.review import looks_like_history, review
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import note, plain_errors, show_text
from pages.components.widgets.reading import reading_controls
from pages.components.widgets.uploading import Upload, ask_for_file, held_upload

_KINDS = {STORES: "Existing stores", CANDIDATES: "Candidates", "": "Both, or neither"}
_ACTIONS = ("Reading", "Revise", "Remove")


def project_files(workspace: Workspace) -> list[SiteFile]:
    study = workspace.study
    load = partial(stored_files, study)
    return study.cached("files", repr(workspace.spec.tables), load, "Opening the files…", 1)


def other_sheets(workspace: Workspace) -> dict[str, SiteFile]:
    """The sheets of the project's workbooks that are not in use."""
    if not any(
        table.reading.sheet or table.name != table.file.rpartition(".")[0]
        for table in workspace.spec.kept_tables
    ):
        return {}
    files = project_files(workspace)
    used = {*(file.table.part for file in files), *(layer.name for layer in workspace.spec.layers)}
    return {part: file for file in files for part in file.table.parts if part not in used}


def ask_for_sheet_or_file(
    workspace: Workspace,
    label: str,
    key: str,
    other_endings: Sequence[str] = (),
    earlier: Schema | None = None,
) -> Upload | None:
    sheets, round = other_sheets(workspace), st.session_state.get(f"{key}_round", 0)
    sheet = None
    if sheets:
        sheet = st.selectbox(
            "Another sheet of your workbook",
            list(sheets),
            index=None,
            placeholder="Choose a sheet",
            key=f"{key}_sheet_{round}",
        )
    if not sheet:
        return ask_for_file(label, key, other_endings, earlier)
    file, file_id = sheets[sheet], f"{workspace.project.id} {sheet}"
    if (upload := held_upload(key)) is None or upload.file_id != file_id:
        upload = Upload(key, file_id, file.name, file.data, {"sheet": sheet}, earlier)
        st.session_state[f"{key}_upload"] = upload
    return upload


def files_panel(workspace: Workspace) -> None:
    if done := st.session_state.pop("table_replaced", None):
        note(done)
    with plain_errors():
        files, actions = project_files(workspace), []
        for place in range(len(files)):
            actions.append(_file_line(workspace, files, place))
        if not any(actions):
            with st.container(border=True, key="new_table"):
                _add(workspace, files)


def _file_line(workspace: Workspace, files: list[SiteFile], place: int) -> str | None:
    file = files[place]

    def declare(kind: str) -> None:
        after = [*files[:place], file.placed(file.title, kind, file.matches), *files[place + 1 :]]
        apply_revision(workspace.project, rearranged(workspace.study, files, after))

    with st.container(border=True, key=f"file_{place}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            count = len(workspace.sites) if len(files) == 1 else len(file.sites)
            show_text(f"{file.title}: {counted(count, 'site')}", "strong")
            if len(files) > 1:
                control = stored(f"kind_{place}", file.kind, declare)
                st.selectbox(
                    "These are",
                    _KINDS,
                    format_func=_KINDS.__getitem__,
                    label_visibility="collapsed",
                    width=180,
                    **control,
                )
            action = st.segmented_control(
                "Action",
                _ACTIONS[: 3 if len(files) > 1 else 2],
                label_visibility="collapsed",
                key=f"action_{place}_{workspace.state.table_digest}",
            )
        with plain_errors():
            if action == "Reading":
                upload = _held(workspace, file, f"reading_{place}")
                if (new := review(upload, with_roles=False)) and new.schema != file.schema:
                    again = partial(rearranged, workspace.study, files, with_file(files, file, new))
                    confirm(workspace, upload, again, "Read it this way")
            elif action == "Revise":
                _revise(workspace, files, file)
            elif action == "Remove":
                upload = _held(workspace, file, f"removed_{place}")
                others = [*files[:place], *files[place + 1 :]]
                remove = partial(rearranged, workspace.study, files, others)
                confirm(workspace, upload, remove, "Remove the table")
    return action


def _held(workspace: Workspace, file: SiteFile, key: str) -> Upload:
    file_id = f"{key} {workspace.project.id} {workspace.state.table_digest} {file.schema.choices}"
    if (upload := held_upload(key)) is None or upload.file_id != file_id:
        upload = Upload(
            key, file_id, file.name, file.data, file.schema.choices, file.schema.earlier
        )
        st.session_state[f"{key}_upload"] = upload
    return upload


def _revise(workspace: Workspace, files: list[SiteFile], file: SiteFile) -> None:
    study = workspace.study
    fit = partial(schema_for_revising, study, files, file)
    schema = study.cached("revised schema", file.record.model_dump_json(), fit)
    st.caption(
        "Sites are matched by id. Marks, roles, level orders, settings and your corrections to "
        "the reading carry over."
    )
    with st.container(key="revised"):
        upload = ask_for_file("The revised table", f"revised {file.title}", earlier=schema)
    if not (upload and (new := reading_controls(upload, may_number_rows=False))):
        return
    found = study.cached(
        "revised sheets",
        upload.version,
        lambda: or_why_not(
            lambda: (list(revised_sheets(files, file, new)), list(revised_layers(study, file, new)))
        ),
        "Reading the other sheets…",
    )
    if isinstance(found, Message):
        note(found.after("The workbook's other sheets stay as they were."), "warning")
        found = [], []
    after, layers, taken = with_file(files, file, new), [], []
    for place, (old, other) in enumerate(found[0]):
        if _is_wanted(f"The table {quoted(old.title)} has changed too.", f"table_{place}"):
            id_column(old.sites)
            after = with_file(after, old, other)
            taken.append(old.title)
    for place, (layer, data) in enumerate(found[1]):
        size = f"It had {study.layer_data(layer)}, and now has {data}."
        if _is_wanted(f"The layer {quoted(layer.name)} has changed too. {size}", f"layer_{place}"):
            layers.append((layer, data))
            taken.append(f"layer {layer.name}")
    revise = partial(revised, study, files, after, layers)
    confirm(workspace, upload, revise, "Replace the table", repr(taken))


def _is_wanted(change: str, key: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        note(change)
        return st.checkbox("Replace it as well", True, key=f"also_{key}")


def _add(workspace: Workspace, files: list[SiteFile]) -> None:
    show_text("Add a table of sites", "strong")
    label, schema = "A file of stores or candidates", fitted_schema(workspace.study)
    upload = ask_for_sheet_or_file(workspace, label, "added", earlier=schema)
    if not upload:
        return
    top = st.container()
    if looks_like_history(upload):
        with top.container(horizontal=True, vertical_alignment="center"):
            note("This looks like results over time, and not like a list of sites.")
            if st.button("Use it as the history", type="primary"):
                st.session_state.update(offered_history=replace(upload), data_tab="History")
                upload.clear()
                st.rerun()
        if not upload.read.sites:
            return
    if not (new := review(upload)):
        return
    with top, plain_errors():
        outcome = new.sites.column_for(Role.OUTCOME)
        has_results = outcome is not None and new.sites.frame[outcome.name].notna().any()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kind = st.selectbox(
                "These are",
                _KINDS,
                int(not has_results),
                _KINDS.__getitem__,
                width=230,
                key=f"kind_{upload.version}",
            )
            matches = _settle_columns(workspace, files, new, upload.version)
        if st.button(f"Add these {counted(len(new.sites), 'site')}", type="primary"):
            # Beside candidates, a first table that has results holds the stores.
            first, has_stores = (
                files[0],
                workspace.sites.column_for(Role.OUTCOME) and kind == CANDIDATES,
            )
            if len(files) == 1 and not workspace.study.is_store.any():
                first = first.placed(
                    first.title, STORES if has_stores else CANDIDATES if kind == STORES else "", {}
                )
            title = new.title
            if title in [file.title for file in files]:
                title += f" {len(files) + 1}"
            after = [first, *files[1:], new.placed(title, kind, matches)]
            with st.spinner("Adding the table…", show_time=True):
                apply_revision(workspace.project, rearranged(workspace.study, files, after))
            upload.clear()
            st.rerun()


def _settle_columns(
    workspace: Workspace, files: list[SiteFile], new: SiteFile, key: str
) -> dict[str, str]:
    """Ask about each column whose heading the project does not have."""
    earlier = workspace.study.cached(
        "combined",
        repr(workspace.spec.tables),
        lambda: combine(files).columns,
    )
    found = matched(earlier, new)
    free = [c.name for c in earlier if found.get(c.name) != c.name and c.name != TABLE]
    asked = [name for name in new.sites.frame.columns if found.get(name) != name]
    matches = {}
    for place, name in enumerate(asked if free else ()):
        with st.container(width=230, gap="xxsmall"):
            show_text(f"{name} is the same as", "quiet")
            options = ["", *free]
            matches[name] = st.selectbox(
                f"Match {place + 1}",
                options,
                options.index(found.get(name, "")),
                lambda heading: heading or "No other column",
                label_visibility="collapsed",
                key=f"match_{key}_{place}",
            )
    return matches
