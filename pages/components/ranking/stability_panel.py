"""How sure the top of the ranking is, and which mark it leans on most."""

import pandas as pd
import streamlit as st

from ordmetric_core.evaluation.influence import Influence, contradicting_marks, top_size
from ordmetric_core.evaluation.stability import Stability
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.stability import range_figure
from ordmetric_core.sites.table import display_names
from pages.components.runtime.jobs import result_of
from pages.components.runtime.stability_job import ranges_job, review_job
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.inbox import select
from pages.components.widgets.messages import in_words, note, show_text
from pages.components.widgets.navigation import script
from pages.components.widgets.stability import (
    FINDING_RANGES,
    TIMEOUT,
    contradiction_text,
    current_ranking,
    range_columns,
)

_TOP_SIZES = (5, 10, 20, 50)
_MOST_CONTRADICTIONS = 3


def stability_panel(workspace: Workspace) -> None:
    if (ranking := current_ranking(workspace)) is None:
        st.caption("Rank ranges appear here once the sites are ranked.")
        return
    top = st.segmented_control(
        "Size of the top list",
        sorted({top_size(ranking, size) for size in _TOP_SIZES}),
        default=top_size(ranking),
        required=True,
    )
    job = ranges_job(workspace.project.path, workspace.ranking_version, ranking, TIMEOUT, top)
    with st.container():
        if stability := result_of(job, FINDING_RANGES):
            _ranges(ranking, stability)
        elif job.error:
            note(job.error)
    if not ranking.learned_from:
        _marks(workspace, ranking)


def _ranges(ranking: Ranking, stability: Stability) -> None:
    rows = ranking.order[: stability.top]
    firm = int((stability.top_share[rows] >= 0.5).sum())
    show_text(
        f"{firm} of the top {stability.top} {'stays' if firm == 1 else 'stay'} there in at least "
        f"half of {stability.draws} trials.",
        "strong",
    )
    st.caption(in_words(stability.meaning))
    chart, numbers = st.columns(2)
    with chart:
        figure = range_figure(ranking, stability, len(rows))
        show_figure(figure, "rank_ranges", alt="The rank range of each of the best sites")
    shown = [
        (ranking.ranks[rows], "Rank"),
        (display_names(ranking.sites, rows.tolist()), "Site"),
        *range_columns(stability, rows),
    ]
    numbers.dataframe(
        pd.DataFrame({str(place): values for place, (values, _) in enumerate(shown)}),
        column_config={str(place): config for place, (_, config) in enumerate(shown)},
        hide_index=True,
        height="content",
    )


def _marks(workspace: Workspace, ranking: Ranking) -> None:
    st.subheader("The mark that matters most")
    job = review_job(workspace.project.path, workspace.ranking_version, ranking, TIMEOUT)
    if (review := result_of(job, "Ranking again without each mark in turn")) is None:
        if job.error:
            note(job.error)
        return
    if not review.influences:
        note("The whole ranking rests on one mark. Mark more sites.")
        return
    mark, top = review.influences[0], top_size(ranking)
    name = display_names(ranking.sites, [mark.row])[0]
    if mark.replaced:
        text = (
            f"Without your {mark.verdict.label.lower()} mark on {name}, {mark.replaced} of the "
            f"top {top} would be replaced."
        )
        _mark_line(workspace, mark, text, "influential")
    else:
        note(f"Taking away one mark changes none of the other sites in the top {top}.")
    for mark in contradicting_marks(ranking, review.influences)[:_MOST_CONTRADICTIONS]:
        _mark_line(workspace, mark, contradiction_text(workspace, mark), f"wrong_{mark.row}")
    if len(review.influences) < len(ranking.marks) - 1:
        st.caption(f"Only your last {len(review.influences)} marks were checked.")
    if review.settling:
        st.caption(review.settling.sentence)


def _mark_line(workspace: Workspace, mark: Influence, text: str, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        note(text, "info" if key == "influential" else "warning")
        if st.button("Show on the map", key=f"show_{key}", size="small"):
            select(workspace, [mark.row], fly=True)
            st.switch_page(script("map"))
