"""Resampling the learned intervals as a background job."""

from collections.abc import Sequence

import streamlit as st

from ordmetric_core.evaluation.interval_findings import too_few_rows
from ordmetric_core.evaluation.interval_resampling import Refits, refit_on_halves
from ordmetric_core.evaluation.intervals import Column, Intervals
from ordmetric_core.jobs import JOBS, Job, State
from ordmetric_core.ranking.methods.ordinal_model import OrdinalModel
from pages.components.jobs import job_progress
from pages.components.messages import guarded, note
from pages.components.workspace import Workspace


def refits_for(
    workspace: Workspace, model: OrdinalModel, columns: Sequence[Column], intervals: Intervals
) -> Refits | None:
    """The refits of the model that is shown. Until they are there, show how the work stands."""
    training = workspace.ordinal_training()
    slot = ("interval refits", workspace.project.path)
    held = JOBS.current(slot)
    is_for_this_model = held is not None and held.version == training.shown_version
    # A stale model is about to be replaced, and its refits would only slow that down.
    if too_few_rows(intervals) or (training.stale and not is_for_this_model):
        if held:
            held.cancel()
        return None

    def work(job: Job[Refits]) -> Refits:
        return refit_on_halves(model.estimator, model.X, model.y, columns, job.report)

    def start(again: bool = False) -> Job[Refits]:
        message = "Checking the result on random halves of the sites"
        return JOBS.start(slot, training.shown_version, work, message, again)

    job = start()
    state = job.state
    if state is State.DONE:
        return job.result
    if state is State.RUNNING:
        job_progress(job, "refits")
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.error:
            note(job.error, "error")
        else:
            st.caption("Resampling was cancelled, so no ranges are shown.")
        st.button("Resample again", size="small", on_click=guarded(start), args=(True,))
    return None
