"""How sure the top of the ranking is, which stores surprise it, and which mark it leans on most."""

import numpy as np
import streamlit as st

from ordmetric_core.evaluation.influence import Influence, contradicting_marks, top_size
from ordmetric_core.evaluation.stability import Stability
from ordmetric_core.ranking.chances import TIERS, Chances, tiers
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.outlook import range_figure
from ordmetric_core.reporting.prose.chances import (
    CHANCE_MEANING,
    RANGE_MEANING,
    chance_text,
    tiers_in_words,
)
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted, listed
from pages.components.ranking.surprises import surprising_stores
from pages.components.runtime.jobs import result_of
from pages.components.runtime.stability_job import review_job
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.chances import TIMEOUT, chances_for
from pages.components.widgets.figures import show_figure
from pages.components.widgets.inbox import select
from pages.components.widgets.marks_advice import contradiction_text, current_ranking
from pages.components.widgets.messages import note, show_text
from pages.components.widgets.navigation import script
from pages.components.widgets.site_table import (
    outlook_columns,
    plain_table,
    rank_column,
    site_column,
)

_TOP_SIZES = (5, 10, 20, 50)
_MOST_CONTRADICTIONS = 3


def stability_panel(workspace: Workspace) -> None:
    if (ranking := current_ranking(workspace)) is None:
        st.caption("Each site's chance of the top fifth appears here once the sites are ranked.")
        return
    headline, choice = st.columns([4, 1])
    top = choice.segmented_control(
        "Size of the top list",
        sorted({top_size(ranking, size) for size in _TOP_SIZES}),
        default=top_size(ranking),
        required=True,
    )
    with headline.container(gap="xsmall"):
        if chances := chances_for(workspace, at_once=True):
            _headline(workspace, ranking, chances, top)
    rows = workspace.study.best_candidates(top)
    columns = outlook_columns(workspace, rows, chances)
    plain_table(rank_column(ranking, rows) | site_column(workspace, rows) | columns)
    ranges = st.expander("Rank ranges", key="rank_ranges_open", on_change="rerun")
    if ranges.open and chances:
        with ranges:
            _ranges(workspace, ranking, workspace.study.stability(top))
    with st.container():
        surprising_stores(workspace, ranking)
    # Beside results, a lone mark has no others to be weighed against.
    if len(ranking.marks) > 1 or not ranking.learned_from:
        _marks(workspace, ranking)


def _headline(workspace: Workspace, ranking: Ranking, chances: Chances, top: int) -> None:
    best = chances(ranking.values[workspace.study.best_candidates(top)])
    noun = "candidate" if workspace.study.has_candidates else "site"
    found = tiers(best)
    counts = [f"{n} {tier.lower()}" for tier in TIERS if (n := np.count_nonzero(found == tier))]
    expected = round(float(best.sum()))
    how_many = "nearly all" if expected == len(best) else f"about {expected}" if expected else "few"
    show_text(
        f"Of the best {counted(len(best), noun)}, expect {how_many} to be truly in the top fifth. "
        f"Their tiers: {listed(counts)}.",
        "strong",
    )
    st.caption(f"{CHANCE_MEANING} {tiers_in_words()}")


def _ranges(workspace: Workspace, ranking: Ranking, stability: Stability) -> None:
    rows = workspace.study.best_candidates(stability.top)
    st.caption(RANGE_MEANING)
    chart, numbers = st.columns(2)
    with chart:
        figure = range_figure(ranking, stability, rows)
        show_figure(figure, "rank_ranges", alt="The rank range of each of the best sites")
    how_often = st.column_config.TextColumn(
        f"In top {stability.top}",
        help=f"The site's chance of truly being in the top {stability.top}.",
        alignment="right",
    )
    ends = {
        "low": (stability.low[rows], "Rank from"),
        "high": (stability.high[rows], "Rank to"),
        "share": (list(map(chance_text, stability.top_share[rows])), how_often),
    }
    with numbers:
        plain_table({**rank_column(ranking, rows), **site_column(workspace, rows), **ends})


def _marks(workspace: Workspace, ranking: Ranking) -> None:
    st.subheader("The mark that matters most")
    job = review_job(workspace.project.path, workspace.ranking_version, ranking, TIMEOUT)
    if (review := result_of(job, "Ranking again without each mark in turn")) is None:
        if job.error:
            note(job.error)
        return
    if not review.influences:
        note(
            "No good or bad mark counts beside the results."
            if ranking.learned_from
            else "The whole ranking rests on one mark. Mark more sites."
        )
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
