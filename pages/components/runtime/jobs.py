"""How pages show a background job: its progress, or why it stopped."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from ordmetric_core.jobs import Job, State
from ordmetric_core.reporting.figures.intervals import loss_figure
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, working

T = TypeVar("T")


@st.fragment(run_every=0.6)
def job_progress(job: Job[Any], key: str) -> None:
    """Show a running job with its loss curve and a way to cancel. When it ends, the page reruns."""
    if job.state is not State.RUNNING:
        st.rerun()
    with st.container(border=True, key=f"job_{key}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(job.progress, f"{job.doing}… {job.progress:.0%}")
            st.button("Cancel", key=f"cancel_{key}", size="small", on_click=job.cancel)
        if len(job.losses) > 1:
            loss_chart(job, key)


def result_or_status(run: Callable[..., Job[T]], key: str, cancelled: str, again: str) -> T | None:
    """The result of the job that ``run(retry=...)`` gives. Until then, its status is shown."""
    job = run(retry=False)
    # The job may end at any moment, and must not fall between the cases.
    state = job.state
    if state is State.DONE:
        return job.result
    if state is State.RUNNING:
        job_progress(job, key)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        note(job.error or cancelled, "error" if job.error else "info")
        st.button(again, size="small", on_click=guarded(lambda: run(retry=True)))
    return None


def result_of(job: Job[T], doing: str = "") -> T | None:
    """The job's result. Until it is there, None, and the page reruns when it comes."""
    if job.state is State.RUNNING:
        rerun_after(job, doing)
    return job.result


@st.fragment(run_every=0.7)
def rerun_after(job: Job[Any], doing: str = "") -> None:
    """Meanwhile ``doing``, if it is given, is shown with the share that is done."""
    # A job is cancelled by a run with newer marks, which needs no help.
    if job.state in (State.DONE, State.FAILED):
        st.rerun()
    if doing:
        working(doing, job.progress)


def loss_chart(job: Job[Any], key: str) -> None:
    show_figure(loss_figure(job.losses[:]), f"loss_{key}", toolbar=False)
