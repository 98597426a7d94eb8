"""How pages show a background job: its progress, or why it stopped."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from ordmetric_core.jobs import Job, State
from ordmetric_core.progress import Progress
from ordmetric_core.reporting.figures.intervals import loss_figure
from pages.components.runtime.training import Training
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, working

T = TypeVar("T")

# Seconds that a page waits for a job that it starts, so that quick work needs no progress bar.
_TIMEOUT = 1.0


def in_background(
    workspace: Workspace,
    task: str,
    doing: str,
    work: Callable[[Progress], T],
    inputs: Hashable = None,
) -> T | None:
    """The work's result or, until it is there, its status. See ``Workspace.job``."""
    start = partial(workspace.job, task, work, inputs, doing, _TIMEOUT)
    job = start()
    # The job may end at any moment, and must not fall between the cases.
    state = job.state
    job_status(job, state, task, partial(start, retry=True))
    return job.result if state is State.DONE else None


def job_status(
    job: Job[Any], state: State, key: str, restart: Callable[[], object] | None = None
) -> None:
    """Progress, or why the job stopped. ``state`` is the one that the page has gone by."""
    if state is State.RUNNING:
        _progress(job, key)
    elif state is not State.DONE:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(job.error or "This was cancelled.", "error" if job.error else "info")
            if restart:
                st.button(
                    "Start again", key=f"{key}_again", size="small", on_click=guarded(restart)
                )


@st.fragment(run_every=0.6)
def _progress(job: Job[Any], key: str) -> None:
    """Show a running job with its loss curve and a way to cancel. When it ends, the page reruns."""
    if job.state is not State.RUNNING:
        st.rerun()
    with st.container(border=True, key=f"job_{key}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(job.progress, f"{job.doing}… {job.progress:.0%}")
            st.button("Cancel", key=f"cancel_{key}", size="small", on_click=job.cancel)
        if len(job.losses) > 1:
            loss_chart(job, key)


def result_of(job: Job[T], doing: str = "") -> T | None:
    """For work that needs no bar and no way to cancel."""
    if (result := job.result) is None:
        wait_for(job, doing)
    return result


def wait_for(job: Job[Any], doing: str) -> None:
    """Say why the job failed, or else rerun the page when it ends."""
    if job.error:
        note(job.error, "error")
    else:
        _rerun_after(job, doing)


@st.fragment(run_every=0.7)
def _rerun_after(job: Job[Any], doing: str) -> None:
    """Meanwhile ``doing``, if it is given, is shown with the share that is done."""
    # A job is cancelled by a run with newer marks, which needs no help.
    if job.state in (State.DONE, State.FAILED):
        st.rerun()
    if doing:
        working(doing, job.progress)


def loss_chart(job: Job[Any], key: str) -> None:
    show_figure(loss_figure(job.losses[:]), f"loss_{key}", toolbar=False)


def training_status(training: Training, key: str = "training") -> None:
    with st.container(gap="xsmall"):
        if training.stale:
            stale_note("this result was learned")
        if training.job:
            job_status(training.job, training.state, key, training.restart)
        elif training.error:
            note(training.error, "error")


def stale_note(since: str) -> None:
    note(f"Stale: the marks, columns or settings have changed since {since}.", "warning")


def ranking_status(workspace: Workspace) -> None:
    """Why ranking failed or, if the ranking on this page comes from training, how that stands."""
    if workspace.error:
        note(workspace.error, "error")
    if workspace.training:
        training_status(workspace.training)


def shortlist_status(workspace: Workspace) -> None:
    """Say why the shortlist is not shown, and rerun the page when it comes."""
    with st.container():
        if workspace.search and not workspace.shortlist:
            limit = workspace.spec.rules.seconds
            wait_for(workspace.search, f"Searching for the best plan, for up to {limit:g} s")
