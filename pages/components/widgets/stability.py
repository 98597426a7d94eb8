"""How sure the ranking is, in the chunks that the Map page and the tables show."""

from typing import Any

import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.evaluation.influence import Influence, contradicting_marks
from ordmetric_core.evaluation.stability import Stability
from ordmetric_core.jobs import Job
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.palette import colour_by_uncertainty, colour_unranked
from ordmetric_core.sites.table import display_names
from pages.components.runtime.jobs import rerun_after, result_of
from pages.components.runtime.stability_job import ranges_job, review_job
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored
from pages.components.widgets.inbox import select
from pages.components.widgets.messages import guarded, in_words, note

# Seconds that a page without a map waits for a result, before it goes on without it.
TIMEOUT = 0.3
_MOST_WAITED_FOR = 50_000
FINDING_RANGES = "Working out the rank ranges"


def current_ranking(workspace: Workspace) -> Ranking | None:
    """None while training is behind the marks, since refits would only slow it down."""
    ranking, training = workspace.ranking, workspace.training
    return None if training and training.stale else ranking


def ranges_for(workspace: Workspace, at_once: bool = False) -> Stability | None:
    if (ranking := current_ranking(workspace)) is None or ranking.learned_from:
        return None
    timeout = TIMEOUT if at_once else 0
    job = ranges_job(workspace.project.path, workspace.ranking_version, ranking, timeout)
    return result_of(job, FINDING_RANGES if at_once else "")


def rank_range_text(workspace: Workspace, row: int) -> str:
    """A site's range in words; empty while there is none. Call it after the map is drawn."""
    if (stability := ranges_for(workspace)) is None:
        return ""
    return (
        f"Rank range {stability.low[row]:,} to {stability.high[row]:,}; "
        f"in the top {stability.top} in {stability.top_share[row]:.0%} of trials."
    )


def range_columns(stability: Stability, rows: Rows) -> list[tuple[Any, Any]]:
    """Values and column settings for a table of these rows."""
    column = st.column_config.NumberColumn
    how_often = f"How often the site is in the top {stability.top}, in {stability.draws} trials."
    return [
        (stability.low[rows], column("Rank from", help=in_words(stability.meaning))),
        (stability.high[rows], column("Rank to", help=in_words(stability.meaning))),
        (
            100 * stability.top_share[rows],
            column(f"In top {stability.top}", format="%.0f%%", help=how_often),
        ),
    ]


def colour_control(workspace: Workspace) -> None:
    """One element, which computes nothing. The page must also show :func:`marks_advice`."""

    def save(choice: str) -> None:
        st.session_state.colours_uncertainty = choice == "Uncertainty"

    st.segmented_control(
        "Colour by",
        ("Rank", "Uncertainty"),
        required=True,
        label_visibility="collapsed",
        **stored("colour_by", "Uncertainty" if _colours_uncertainty() else "Rank", save),
    )


def _colours_uncertainty() -> bool:
    return bool(st.session_state.get("colours_uncertainty"))


def colour_as_chosen(workspace: Workspace) -> Job[Stability] | None:
    """Colour the sites by uncertainty, if this tab asks. Returns the job that is still awaited."""
    if not (workspace.ranking and _colours_uncertainty()):
        return None
    size, path = len(workspace.sites), workspace.project.path
    # Waiting spares the map a moment in grey, but a large table would only hold up the click.
    timeout = 1.5 if size <= _MOST_WAITED_FOR else 0.1
    job = ranges_job(path, workspace.ranking_version, workspace.ranking, timeout)
    if ranges := job.result:
        workspace.colouring = colour_by_uncertainty(ranges.low, ranges.high)
        return None
    workspace.colouring = colour_unranked(size, "No rank ranges" if job.error else "Working…")
    return None if job.error else job


def marks_advice(workspace: Workspace, awaited: Job[Stability] | None) -> None:
    """Whether to stop marking, and a mark that looks wrong. Call it after the map is drawn."""
    with st.container(key="marks_advice", gap="xsmall"):
        if awaited:
            rerun_after(awaited, FINDING_RANGES)
        if (ranking := current_ranking(workspace)) is None:
            return
        path, version = workspace.project.path, workspace.ranking_version
        if _colours_uncertainty() and (reason := ranges_job(path, version, ranking, 0).error):
            note(reason)
        if len(ranking.marks) < 3:
            return
        job = review_job(path, version, ranking, 0)
        if job.error:
            note(job.error, "error")
        elif review := result_of(job, "Checking how much the top list still moves"):
            if review.settling:
                st.caption(review.settling.sentence)
            for mark in contradicting_marks(ranking, review.influences)[:1]:
                note(contradiction_text(workspace, mark), "warning")
                st.button(
                    "Go to this mark",
                    key="go_to_contradiction",
                    size="small",
                    on_click=guarded(select),
                    args=(workspace, [mark.row], True),
                )


def contradiction_text(workspace: Workspace, mark: Influence) -> str:
    return (
        f"You marked {display_names(workspace.sites, [mark.row])[0]} as {mark.verdict}, but your "
        f"other marks rank it {mark.rank_without:,} of {len(workspace.sites):,}. Keep the mark if "
        "you are sure."
    )
