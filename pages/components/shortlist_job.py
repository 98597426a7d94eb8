"""The shortlist on screen. It is searched for in the background, and shared by all pages."""

import streamlit as st

from ordmetric_core.jobs import Job, Jobs, State
from ordmetric_core.project.shortlisting import stored_rules
from ordmetric_core.ranking.shortlist.choice import Shortlist, choose_shortlist
from pages.components.messages import note, plain_errors
from pages.components.stability import result_of
from pages.components.workspace import Workspace

# A registry of their own, so that these frequent jobs never push a training out.
_JOBS = Jobs(most_slots=4)


def shortlist_job(workspace: Workspace, patience: float) -> Job[Shortlist] | None:
    """None if no shortlist is asked for. A new search is waited for up to ``patience`` seconds."""
    rules, ranking = stored_rules(workspace.state.settings), workspace.ranking
    if not rules.count or ranking is None:
        return None
    slot, version = workspace.project.path, (workspace.ranking_version, rules)
    before = _JOBS.current(slot)
    again = before is not None and before.state is State.CANCELLED
    job = _JOBS.start(
        slot, version, lambda job: choose_shortlist(ranking, rules, job.report), again=again
    )
    if job is not before:
        job.wait(patience)
    return job


def current_shortlist(workspace: Workspace) -> Shortlist | None:
    """The shortlist, or else a word on why it is not there. The page reruns when it comes."""
    with st.container(), plain_errors():
        if (job := shortlist_job(workspace, patience=1.0)) is None:
            return None
        if job.error:
            note(job.error, "error")
        elif (shortlist := result_of(job)) is not None:
            return shortlist
        else:
            st.caption("Searching for the best shortlist…")
    return None
