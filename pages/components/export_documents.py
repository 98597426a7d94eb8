"""The report, the map and the figures. They take a while, so each is made first, then offered."""

from collections.abc import Hashable

import streamlit as st

from ordmetric_core.jobs import Job, State
from ordmetric_core.project.library import Library
from ordmetric_core.project.preferences import Preferences
from ordmetric_core.reporting.documents import DOCUMENTS
from pages.components.caches import job_registry
from pages.components.controls import stored
from pages.components.downloads import download
from pages.components.export_source import Source
from pages.components.jobs import job_progress
from pages.components.messages import note

# A registry of their own, so that they never push a training out.
_JOBS = job_registry(most_slots=2 * len(DOCUMENTS))
_LONGEST_FIELD = 120


def report_panel(source: Source) -> None:
    st.write(
        "One file for the client: summary, map, a page for each pick, evidence and method. "
        "It opens with no network, and prints to PDF."
    )
    title, client = st.columns(2)
    with title:
        _field(source, "Title", "report_title", source.engagement.name)
    with client:
        _field(source, "Client", "report_client", "Optional")
    if report := _made(source, "html", "the report"):
        _offer(source, "html", report, "Download the report", "report")


def map_panel(source: Source) -> None:
    if not source.engagement.ranking.sites.has_positions:
        st.write("A map needs positions, and this table has none.")
        return
    st.write("One file with every site, to zoom and click. It opens with no network.")
    if page := _made(source, "map.html", "the map", Preferences.load(Library().folder)):
        _offer(source, "map.html", page, "Download the map", "sites")


def figures_panel(source: Source) -> None:
    st.write("Each figure of the report as a 1920 × 1080 image, for slides.")
    if not (zipped := _made(source, "zip", "the figures")):
        return
    from ordmetric_core.reporting.images import image_file, image_titles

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


def _field(source: Source, label: str, key: str, placeholder: str) -> None:
    project, text = source.workspace.project, str(source.engagement.settings.get(key) or "")
    st.text_input(
        label,
        placeholder=placeholder,
        # The command line takes any length, and what is stored must fit.
        max_chars=max(_LONGEST_FIELD, len(text)),
        **stored(key, text, lambda new: project.update_settings(**{key: new.strip()})),
    )


def _offer(source: Source, ending: str, data: bytes, label: str, what: str) -> None:
    name, mime = source.file_name(what, ending), DOCUMENTS[ending].mime
    download(label + source.stale, lambda: data, name, mime, key=ending, main=True)


def _made(source: Source, ending: str, what: str, also: Hashable = None) -> bytes | None:
    """The document as the project stands now. Until then, a button or the progress is shown."""
    slot, version = (source.workspace.project.path, ending), (source.version, also)

    def work(job: Job[bytes]) -> bytes:
        return DOCUMENTS[ending].write(source.engagement, job.report)

    def ask() -> None:
        st.session_state[f"wants_{ending}"] = True

    # The job starts here and not in the callback, so that it gets a title typed just before.
    if st.session_state.pop(f"wants_{ending}", False) and not source.lacks_shortlist:
        _JOBS.start(slot, version, work, f"Making {what}", again=True)
    job = _JOBS.current(slot)
    if job and job.version != version:
        job.cancel()
        job = None
    state = job.state if job else None
    if job and state is State.DONE:
        return job.result
    if job and state is State.RUNNING:
        job_progress(job, ending.replace(".", "_"))
        return None
    if job and job.error:
        note(job.error, "error")
    label, key = f"Make {what}{source.stale}", f"make_{ending}"
    st.button(label, key=key, on_click=ask, disabled=source.lacks_shortlist)
    return None
