"""Whether to stop marking, and marks that look wrong or do not count."""

from dataclasses import dataclass

import streamlit as st

from ordmetric_core.evaluation.influence import (
    Influence,
    Settling,
    contradicting_marks,
    mark_influences,
    settling,
)
from ordmetric_core.progress import Progress
from ordmetric_core.results.notices import unused_marks
from ordmetric_core.sites.table import display_names
from pages.components.runtime.jobs import result_of
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.inbox import select
from pages.components.widgets.messages import guarded, in_words, note, show_text


@dataclass(frozen=True)
class Review:
    settling: Settling | None
    influences: list[Influence]


def review_marks(workspace: Workspace, timeout: float) -> Review | None:
    """None until its job has ended."""
    ranking = workspace.study.ranking

    def work(progress: Progress) -> Review:
        settled = settling(ranking, progress=lambda _share: progress(0))
        return Review(settled, mark_influences(ranking, progress=progress))

    job = workspace.job("review", work, timeout=timeout)
    return result_of(job, "Checking how much the top list rests on each mark")


def marks_advice(workspace: Workspace) -> None:
    """Call it after the map is drawn."""
    with st.container(key="marks_advice", gap="xsmall"):
        # While training is behind the marks, refits would only slow it down.
        if (ranking := workspace.ranking) is None or workspace.study.is_stale:
            return
        if unused := unused_marks(ranking, workspace.state.marks):
            show_text(in_words(*unused), "quiet")
        if len(ranking.marks) < 3 or not (review := review_marks(workspace, 0)):
            return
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
    name = display_names(workspace.sites, [mark.row])[0]
    others = "your other marks"
    if workspace.study.ranking.learned_from:
        others = f"the results and {others}"
    return (
        f"You marked {name} as {mark.verdict}, but {others} rank it {mark.rank_without:,} of "
        f"{len(workspace.sites):,}. Keep the mark if you are sure."
    )
