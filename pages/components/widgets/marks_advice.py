"""Whether to stop marking, and marks that look wrong or do not count."""

import streamlit as st

from ordmetric_core.evaluation.influence import Influence, contradicting_marks
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted
from pages.components.runtime.jobs import result_of
from pages.components.runtime.stability_job import review_job
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import select
from pages.components.widgets.messages import guarded, note


def current_ranking(workspace: Workspace) -> Ranking | None:
    """None while training is behind the marks, since refits would only slow it down."""
    ranking, training = workspace.ranking, workspace.training
    return None if training and training.stale else ranking


def marks_advice(workspace: Workspace) -> None:
    """Call it after the map is drawn."""
    with st.container(key="marks_advice", gap="xsmall"):
        if (ranking := current_ranking(workspace)) is None:
            return
        path, version = workspace.project.path, workspace.ranking_version
        if ranking.learned_from and (unused := len(workspace.state.marks) - len(ranking.marks)):
            reason = (
                "a site's known result outweighs its mark"
                if workspace.study.marks_count
                else f"{workspace.method.label} learns from the column alone"
            )
            st.caption(f"Kept but not used: {counted(unused, 'mark')}, since {reason}.")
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
    name, ranking = display_names(workspace.sites, [mark.row])[0], workspace.ranking
    others = f"{'the results and ' if ranking and ranking.learned_from else ''}your other marks"
    return (
        f"You marked {name} as {mark.verdict}, but {others} rank it {mark.rank_without:,} of "
        f"{len(workspace.sites):,}. Keep the mark if you are sure."
    )
