"""The shortlist on screen. It is searched for in the background, and shared by all pages."""

import streamlit as st

from ordmetric_core.jobs import JOBS, Job
from ordmetric_core.planning.shortlist import Shortlist
from pages.components.runtime.jobs import rerun_after
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import note


def shortlist_job(workspace: Workspace, timeout: float) -> Job[Shortlist | None] | None:
    """None if no shortlist is asked for. A new search is waited for up to ``timeout`` seconds."""
    study, spec = workspace.study, workspace.spec
    if not spec.rules.count or workspace.ranking is None:
        return None
    return JOBS.run(
        workspace.project.path,
        "shortlist",
        (workspace.ranking_version, spec.rules, spec.stores, spec.market),
        lambda job: study.pick(job.advance),
        timeout=timeout,
    )


def ready_shortlist(workspace: Workspace, timeout: float) -> Shortlist | None:
    """Shows nothing. Hand the result to :func:`shortlist_status`."""
    job = shortlist_job(workspace, timeout)
    return job.result if job else None


def shortlist_status(workspace: Workspace, shown: Shortlist | None) -> None:
    """Say why the shortlist is not shown, and rerun the page when it comes."""
    with st.container():
        if shown or (job := shortlist_job(workspace, timeout=0)) is None:
            return
        if job.error:
            note(job.error, "error")
        else:
            limit = workspace.spec.rules.seconds
            rerun_after(job, f"Searching for the best shortlist, for up to {limit:g} s")


def current_shortlist(workspace: Workspace) -> Shortlist | None:
    """The shortlist, or else a word on why it is not there."""
    shortlist = ready_shortlist(workspace, timeout=1.0)
    shortlist_status(workspace, shortlist)
    return shortlist
