"""Why one site ranks where it does, and why it beats another."""

import streamlit as st

from ordmetric_core.evaluation.reasons import nearest_examples
from ordmetric_core.ranking.contributions import explain_difference, explain_site
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.reasons import contribution_figure
from ordmetric_core.reporting.prose.reasons import examples_sentence, pair_sentence, site_sentence
from ordmetric_core.sites.table import display_names
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.forecasts import ShownForecasts
from pages.components.widgets.messages import note, plain_errors, show_text
from pages.components.widgets.site_choice import site_choice
from pages.components.widgets.site_list import site_list


def why_card(workspace: Workspace, row: int) -> None:
    """The short form, for the site card."""
    if not (ranking := workspace.ranking):
        st.caption("Mark some sites first, or learn from results: the reasons come from those.")
        return
    with plain_errors():
        _explanation(workspace, ranking, [row], compact=True)
        show_text(examples_sentence(ranking, nearest_examples(ranking, row)), "quiet")


def why_site_panel(workspace: Workspace) -> None:
    ranking, rows = workspace.study.ranking, site_choice(workspace, "why", usual=1, most=2)
    if len(rows) == 2:
        _explanation(workspace, ranking, rows)
        return
    st.caption("Choose one site for its reasons, or two to see why one beats the other.")
    if not rows:
        return
    chart, examples = st.columns([3, 2], gap="large")
    with chart:
        _explanation(workspace, ranking, rows)
    with examples:
        if forecasts := ShownForecasts.of(ranking):
            show_text("Most similar stores, with their results", "strong")
            site_list(workspace, forecasts.similar_stores(rows)[0], "why_stores")
        for verdict, nearest in nearest_examples(ranking, rows[0]).items():
            if nearest:
                show_text(f"Nearest {verdict.value} examples", "strong")
                site_list(workspace, nearest, f"why_{verdict.value}")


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
