"""Why one site ranks where it does, and why it beats another."""

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.evaluation.reasons import nearest_examples
from ordmetric_core.ranking.contributions import explain_difference, explain_site
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.reasons import contribution_figure
from ordmetric_core.reporting.prose.reasons import examples_sentence, pair_sentence, site_sentence
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.inbox import selection
from pages.components.widgets.messages import note, plain_errors, show_text
from pages.components.widgets.site_list import site_list

NO_REASONS = "Mark some sites first, or learn from results: the reasons come from those."
_MOST_OFFERED = 50


def why_card(workspace: Workspace, row: int) -> None:
    """The short form, for the site card."""
    if not (ranking := workspace.ranking):
        st.caption(NO_REASONS)
        return
    with plain_errors():
        _explanation(workspace, ranking, [row], compact=True)
        show_text(examples_sentence(ranking, nearest_examples(ranking, row)), "quiet")


def why_site_panel(workspace: Workspace) -> None:
    if not (ranking := workspace.ranking):
        st.caption(NO_REASONS)
        return
    first, second = st.columns(2)
    with first:
        row = _pick(workspace, ranking, "Site", 0)
    with second:
        other = _pick(workspace, ranking, "Compare with", 1)
    if row is None:
        return
    with plain_errors():
        if other is not None and other != row:
            _explanation(workspace, ranking, [row, other])
            return
        chart, examples = st.columns([3, 2], gap="large")
        with chart:
            _explanation(workspace, ranking, [row])
        with examples:
            if forecasts := ShownForecasts.of(ranking):
                show_text("Most similar stores, with their results", "strong")
                site_list(workspace, forecasts.similar_stores([row])[0], "why_stores")
            for verdict, rows in nearest_examples(ranking, row).items():
                if rows:
                    show_text(f"Nearest {verdict.value} examples", "strong")
                    site_list(workspace, rows, f"why_{verdict.value}")


def _pick(workspace: Workspace, ranking: Ranking, label: str, place: int) -> int | None:
    """Choose among the search's matches, or else among the selected sites and the best ones."""
    sites, selected = workspace.sites, selection(workspace).rows
    text = st.text_input(
        label, key=f"why_search_{place}", type="search", placeholder="Search by id or name"
    ).strip()
    if text:
        rows = find_sites(sites, text)
    else:
        rows = pd.unique(np.array([*selected, *workspace.study.best_candidates(_MOST_OFFERED)]))
    offered = rows[:_MOST_OFFERED].tolist()
    if not offered:
        note(f'No id or name holds "{text}".')
        return None
    names = {
        row: f"{name} · id {sites.keys[row]} · rank {ranking.ranks[row]:,}"
        for row, name in zip(offered, display_names(sites, offered), strict=True)
    }
    chosen: int | None = st.selectbox(
        f"{label}: choices",
        offered,
        index=0 if text or place == 0 else 1 if len(selected) == 2 else None,
        format_func=names.__getitem__,
        placeholder="No other site",
        label_visibility="collapsed",
    )
    if len(rows) > len(offered) and text:
        st.caption(f"The first {len(offered)} of {len(rows):,} matches. Type more to narrow them.")
    return chosen


def _explanation(
    workspace: Workspace, ranking: Ranking, rows: list[int], compact: bool = False
) -> None:
    parts = workspace.study.cached(
        "contributions",
        (workspace.ranking_version, *rows),
        lambda: (explain_site if len(rows) == 1 else explain_difference)(ranking, *rows),
        "Working out the reasons…",
        most=64,
    )
    if len(rows) == 1:
        sentence, baseline = site_sentence(ranking, rows[0], parts), "the mean score of all sites"
    else:
        sentence = pair_sentence(ranking, rows[0], rows[1], parts)
        baseline = f"that of {display_names(ranking.sites, rows)[1]}"
    note(sentence)
    figure = contribution_figure(ranking, rows, parts, compact)
    key = "card_reasons" if compact else "reasons"
    show_figure(figure, key, toolbar=not compact, alt="Each feature's effect on the score")
    show_text(
        f"The bars add up to {parts.sum():+.2f}: the score of "
        f"{display_names(ranking.sites, rows)[0]}, {ranking.values[rows[0]]:.2f}, "
        f"less {baseline}, {parts.attrs['baseline']:.2f}.",
        "quiet",
    )
