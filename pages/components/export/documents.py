"""The files that are made first, in the background, and then offered."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

import streamlit as st

from ordmetric_core.cache import digest
from ordmetric_core.jobs import State
from ordmetric_core.progress import Progress
from ordmetric_core.reporting.documents import DOCUMENTS
from ordmetric_core.reporting.lists.formats import Format
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.preferences import Preferences
from pages.components.runtime.jobs import job_status
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.downloads import MakeListing, download, list_bytes


def if_stale(workspace: Workspace, label: str) -> str:
    """Labels and file names say if they are of an earlier ranking."""
    return f"{label}, stale" if workspace.study.is_stale else label


def file_name(workspace: Workspace, what: str, ending: str) -> str:
    return f"{workspace.study.name} {if_stale(workspace, what)}.{ending}"


def report_panel(workspace: Workspace) -> None:
    st.write(
        "The recommendation, the map, the money, a profile for each action, and how sure it is."
    )
    for ending, label in (
        ("pptx", "Make the deck"),
        ("pdf", "Make the PDF"),
        ("html", "Make the report"),
    ):
        with st.container():
            if report := _made(workspace, ending, label):
                _offer(workspace, ending, report, label.replace("Make", "Download"), "report")


def map_panel(workspace: Workspace) -> None:
    if not workspace.sites.has_positions:
        st.write("A map needs positions, and this table has none.")
        return
    st.write("One file with every site, to zoom and click. It opens with no network.")
    if page := _made(workspace, "map.html", "Make the map", Preferences.load(Library().folder)):
        _offer(workspace, "map.html", page, "Download the map", "sites")


def figures_panel(workspace: Workspace) -> None:
    st.write("Each figure of the report as a 1920 × 1080 image, for slides.")
    if not (zipped := _made(workspace, "zip", "Make the figures")):
        return
    from ordmetric_core.reporting.report.images import image_file, image_titles

    titles = image_titles(zipped)
    # Two picks can share a name, so each title gets its number.
    labels = {name: f"{name.partition('-')[0]}. {title}" for name, title in titles.items()}
    name = st.selectbox("Figure", labels, format_func=labels.__getitem__)
    image = image_file(zipped, name)
    with st.container(horizontal=True):
        _offer(workspace, "zip", zipped, "All figures", "figures")
        saved_as = file_name(workspace, name.removesuffix(".png"), "png")
        download(
            if_stale(workspace, "This figure"), lambda: image, saved_as, "image/png", key="png"
        )
    st.image(image)


def long_list_panel(
    workspace: Workspace, listing: MakeListing, formats: Mapping[str, Format]
) -> None:
    """The browser gives up on a download after three minutes, and cannot cancel its making."""
    ending = st.segmented_control(
        "Format",
        formats,
        format_func=lambda ending: formats[ending].label,
        default=next(iter(formats)),
        required=True,
        label_visibility="collapsed",
        key="export_format",
        persist_state="session",
    )
    kind = formats[ending]
    if data := _result(
        workspace, "list", "Make the list", partial(list_bytes, kind, listing), ending
    ):
        name, label = (
            file_name(workspace, "ranked", ending),
            if_stale(workspace, "Download the list"),
        )
        download(label, lambda: data, name, kind.mime, key="list", main=True)
        # Streamlit compresses a download before it sends any of it.
        st.caption(f"{len(data) / 1e6:,.0f} MB. The download may take a few seconds to start.")


def _offer(workspace: Workspace, ending: str, data: bytes, label: str, what: str) -> None:
    name, mime = file_name(workspace, what, ending), DOCUMENTS[ending].mime
    download(if_stale(workspace, label), lambda: data, name, mime, key=ending, main=True)


def _made(workspace: Workspace, ending: str, label: str, also: Hashable = None) -> bytes | None:
    write = partial(DOCUMENTS[ending].make, workspace.study)
    lacks_shortlist = bool(workspace.search and not workspace.shortlist)
    return _result(workspace, ending, label, write, also, held_up=lacks_shortlist)


def _result(
    workspace: Workspace,
    ending: str,
    label: str,
    write: Callable[[Progress], bytes],
    also: Hashable,
    held_up: bool = False,
) -> bytes | None:
    """The file as the project stands now. Until then, a button or the progress is shown."""
    # A search that ran out of time may find other picks when it is run again.
    picks = workspace.shortlist.chosen.tolist() if workspace.shortlist else None
    inputs = digest(workspace.state.name, workspace.spec, picks, also)
    task, wanted = f"export {ending}", f"wants_{ending}"
    # The job starts here and not in the callback, so that it gets a title typed just before.
    if st.session_state.pop(wanted, False) and not held_up:
        workspace.job(task, write, inputs, label.replace("Make", "Making"), retry=True)
    if job := workspace.current_job(task, inputs):
        state = job.state
        job_status(job, state, ending.replace(".", "_"))
        if state in (State.RUNNING, State.DONE):
            return job.result if state is State.DONE else None
    ask = partial(st.session_state.update, {wanted: True})
    st.button(if_stale(workspace, label), key=f"make_{ending}", on_click=ask, disabled=held_up)
    return None
