"""The tables of sites in a project: adding, revising, reading again and removing them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.combining import CANDIDATES, STORES, TABLE, combine, matched
from ordmetric_core.sites.revision import id_column
from ordmetric_core.study.files import SiteFile
from ordmetric_core.study.revising import (
    apply_revision,
    rearranged,
    revised,
    stored_files,
)
from ordmetric_core.wording import counted
from pages.components.data.replacing import confirm
from pages.components.data.review import review
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.messages import note, plain_errors, show_text
from pages.components.widgets.reading import attempt, reading_controls
from pages.components.widgets.uploading import Upload, ask_for_file, held_upload

_KINDS = {STORES: "Existing stores", CANDIDATES: "Candidates", "": "Both, or neither"}
_ACTIONS = ("Reading", "Revise", "Remove")
_MISFITS = ("unknown_column", "unknown_sheet", "crs_does_not_fit")


def project_files(workspace: Workspace) -> list[SiteFile]:
    study = workspace.study
    load = partial(stored_files, study)
    return study.cached("files", repr(workspace.spec.tables), load, "Opening the files…", 1)


def other_sheets(workspace: Workspace) -> dict[str, SiteFile]:
    """The sheets of the project's workbooks that are not in use."""
    if not any(
        "sheet" in it.choices or it.name != it.file.rpartition(".")[0]
        for it in workspace.spec.tables
    ):
        return {}
    files = project_files(workspace)
    used = {*(file.table.part for file in files), *(it.name for it in workspace.spec.layers)}
    return {part: file for file in files for part in file.table.parts if part not in used}


def ask_for_sheet_or_file(
    workspace: Workspace, label: str, key: str, other_endings: Sequence[str] = ()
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
        return ask_for_file(label, key, other_endings)
    file, file_id = sheets[sheet], f"{workspace.project.id} {sheet}"
    if (upload := held_upload(key)) is None or upload.file_id != file_id:
        upload = Upload(key, file_id, file.name, file.data, {"sheet": sheet})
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

    def instead(new: SiteFile | None) -> list[SiteFile]:
        own = (
            [
                new.placed(
                    file.title,
                    file.kind,
                    {n: it for n, it in file.matches.items() if n in new.sites.frame},
                )
            ]
            if new
            else []
        )
        return [*files[:place], *own, *files[place + 1 :]]

    def declare(kind: str) -> None:
        after = [it.placed(it.title, kind, it.matches) if it is file else it for it in files]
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
        study, upload = workspace.study, None
        with plain_errors():
            if action == "Reading":
                upload = _held(workspace, file, f"reading_{place}")
                if (new := review(upload, with_roles=False)) and new.choices != file.choices:
                    confirm(
                        workspace,
                        upload,
                        lambda: rearranged(study, files, instead(new)),
                        "Read it this way",
                    )
            elif action == "Revise":
                upload = _revised_upload(workspace, file, len(files) == 1)
                if upload and (new := reading_controls(upload, may_number_rows=False)):
                    confirm(
                        workspace,
                        upload,
                        lambda: revised(study, files, instead(new)),
                        "Replace the table",
                    )
            elif action == "Remove":
                upload = _held(workspace, file, f"removed_{place}")
                confirm(
                    workspace,
                    upload,
                    lambda: rearranged(study, files, instead(None)),
                    "Remove the table",
                )
    return action


def _held(workspace: Workspace, file: SiteFile, key: str) -> Upload:
    file_id = f"{key} {workspace.project.id} {workspace.state.table_digest} {file.choices}"
    if (upload := held_upload(key)) is None or upload.file_id != file_id:
        upload = Upload(key, file_id, file.name, file.data, dict(file.choices))
        st.session_state[f"{key}_upload"] = upload
    return upload


def _revised_upload(workspace: Workspace, file: SiteFile, is_alone: bool) -> Upload | None:
    ids = {"id": id_column(workspace.sites if is_alone else file.sites)}
    st.caption("Sites are matched by id. Marks, roles, level orders and settings carry over.")
    with st.container(key="revised"):
        upload = ask_for_file("The revised table", f"revised {file.title}")
    if upload and upload.read is None:
        kept = {
            it: file.choices[it]
            for it in ("sheet", "crs", "lat", "lon", "decimal")
            if it in file.choices
        }
        # The id column may be spelt differently, or be missing, which `carry_over` explains.
        for upload.choices in (ids | kept, ids, {"id": False} if is_alone else {}):
            error = attempt(upload).error
            if not isinstance(error, InputError) or error.code not in _MISFITS:
                break
    return upload


def _add(workspace: Workspace, files: list[SiteFile]) -> None:
    show_text("Add a table of sites", "strong")
    upload = ask_for_sheet_or_file(workspace, "A file of stores or candidates", "added")
    if not upload:
        return
    top = st.container()
    if not (new := review(upload)):
        return
    with top, plain_errors():
        has_results = new.sites.column_for(Role.OUTCOME) is not None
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
            title = new.title + f" {len(files) + 1}" * (new.title in [it.title for it in files])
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
        lambda: combine([it.part for it in files]).columns,
    )
    found = matched(earlier, new.part)
    free = [it.name for it in earlier if found.get(it.name) != it.name and it.name != TABLE]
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
                lambda it: it or "No other column",
                label_visibility="collapsed",
                key=f"match_{key}_{place}",
            )
    return matches
