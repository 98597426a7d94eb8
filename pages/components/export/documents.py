"""What the Export page makes its files from, and the files that are made first, then offered."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from ordmetric_core.cache import digest
from ordmetric_core.jobs import JOBS, State
from ordmetric_core.progress import Progress
from ordmetric_core.reporting.documents import DOCUMENTS
from ordmetric_core.reporting.lists.formats import Format
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.preferences import Preferences
from ordmetric_core.study.study import Study
from pages.components.runtime.jobs import job_progress
from pages.components.runtime.shortlist_job import current_shortlist
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.downloads import MakeListing, download, list_bytes
from pages.components.widgets.messages import note


@dataclass(frozen=True)
class Source:
    """``stale`` ends each label and file name. ``version`` changes whenever a file would."""

    workspace: Workspace
    study: Study
    stale: str
    version: str
    lacks_shortlist: bool

    def file_name(self, what: str, ending: str) -> str:
        return f"{self.study.name} {what}{self.stale}.{ending}"


def export_source(workspace: Workspace) -> Source:
    """This also shows why a shortlist that was asked for is not there."""
    shortlist = current_shortlist(workspace)
    # A search that ran out of time may find other picks when it is run again.
    picks = shortlist.rows.tolist() if shortlist else None
    return Source(
        workspace,
        workspace.study.holding_picks(shortlist),
        ", stale" if workspace.study.is_stale else "",
        digest(workspace.ranking_version, workspace.state.name, workspace.spec, picks),
        workspace.spec.rules.count > 0 and shortlist is None,
    )


_LONGEST_FIELD = 120


def report_panel(source: Source) -> None:
    st.write(
        "One file for the client: where, how much, why and how sure, with a page for each pick. "
        "It opens with no network."
    )
    title, client = st.columns(2)
    with title:
        _field(source, "Title", "title", source.study.name)
    with client:
        _field(source, "Client", "client", "Optional")
    for ending, label in (("html", "Make the report"), ("pdf", "Make the PDF")):
        with st.container():
            if report := _made(source, ending, label):
                _offer(source, ending, report, label.replace("Make", "Download"), "report")


def map_panel(source: Source) -> None:
    if not source.study.ranking.sites.has_positions:
        st.write("A map needs positions, and this table has none.")
        return
    st.write("One file with every site, to zoom and click. It opens with no network.")
    if page := _made(source, "map.html", "Make the map", Preferences.load(Library().folder)):
        _offer(source, "map.html", page, "Download the map", "sites")


def figures_panel(source: Source) -> None:
    st.write("Each figure of the report as a 1920 × 1080 image, for slides.")
    if not (zipped := _made(source, "zip", "Make the figures")):
        return
    from ordmetric_core.reporting.report.images import image_file, image_titles

    titles = image_titles(zipped)
    # Two picks can share a name, so each title gets its number.
    labels = {name: f"{name.partition('-')[0]}. {title}" for name, title in titles.items()}
    name = st.selectbox("Figure", labels, format_func=labels.__getitem__)
    image = image_file(zipped, name)
    with st.container(horizontal=True):
        _offer(source, "zip", zipped, "All figures", "figures")
        file_name = source.file_name(name.removesuffix(".png"), "png")
        download(f"This figure{source.stale}", lambda: image, file_name, "image/png", key="png")
    st.image(image)


def long_list_panel(source: Source, listing: MakeListing, formats: Mapping[str, Format]) -> None:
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
    if data := _result(source, "list", "Make the list", partial(list_bytes, kind, listing), ending):
        name, label = source.file_name("ranked", ending), f"Download the list{source.stale}"
        download(label, lambda: data, name, kind.mime, key="list", main=True)
        # Streamlit compresses a download before it sends any of it.
        st.caption(f"{len(data) / 1e6:,.0f} MB. The download may take a few seconds to start.")


def _field(source: Source, label: str, key: str, placeholder: str) -> None:
    project, text = source.workspace.project, getattr(source.study.spec, key)
    st.text_input(
        label,
        placeholder=placeholder,
        # The command line takes any length, and what is stored must fit.
        max_chars=max(_LONGEST_FIELD, len(text)),
        **stored(f"report_{key}", text, lambda new: project.update_spec(**{key: new.strip()})),
    )


def _offer(source: Source, ending: str, data: bytes, label: str, what: str) -> None:
    name, mime = source.file_name(what, ending), DOCUMENTS[ending].mime
    download(label + source.stale, lambda: data, name, mime, key=ending, main=True)


def _made(source: Source, ending: str, label: str, also: Hashable = None) -> bytes | None:
    write = partial(DOCUMENTS[ending].make, source.study)
    return _result(source, ending, label, write, also, held_up=source.lacks_shortlist)


def _result(
    source: Source,
    ending: str,
    label: str,
    write: Callable[[Progress], bytes],
    also: Hashable,
    held_up: bool = False,
) -> bytes | None:
    """The file as the project stands now. Until then, a button or the progress is shown."""
    path, task, version = source.workspace.project.path, f"export {ending}", (source.version, also)

    def ask() -> None:
        st.session_state[f"wants_{ending}"] = True

    # The job starts here and not in the callback, so that it gets a title typed just before.
    if st.session_state.pop(f"wants_{ending}", False) and not held_up:
        doing = label.replace("Make", "Making")
        JOBS.run(path, task, version, lambda job: write(job.advance), doing, retry=True)
    job = JOBS.current(path, task)
    if job and job.version != version:
        JOBS.abandon(path, task)
        job = None
    state = job.state if job else None
    if job and state is State.DONE:
        return job.result
    if job and state is State.RUNNING:
        job_progress(job, ending.replace(".", "_"))
        return None
    if job and job.error:
        note(job.error, "error")
    st.button(label + source.stale, key=f"make_{ending}", on_click=ask, disabled=held_up)
    return None
