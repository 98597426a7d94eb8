"""The evidence for the ranking that is in use."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.cross_validation import BASELINE_LABEL
from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.evaluation.forecast_errors import ForecastErrors
from ordmetric_core.evaluation.holdout import HeldOut
from ordmetric_core.evaluation.truth import Truth, usual_columns
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.evidence import (
    backtest_figure,
    forecast_caption,
    forecast_figure,
    outcome_figure,
    roc_figure,
    sites_shown,
)
from ordmetric_core.reporting.prose.evidence import (
    RANGES,
    after_verdict,
    backtest_in_words,
    how_tested,
    marks_check,
    typical_miss,
    verdict,
)
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.history import BACKTEST_MEANING, backtest_table
from pages.components.runtime.jobs import in_background
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored_count
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import in_words, note, show_text
from pages.components.widgets.navigation import link_to

_AUROC = "The area under the ROC curve: 0.5 is chance and 1 is perfect."
_HULL = (
    "The area under the curve's convex hull. The hull skips the curve's dents with hindsight, so "
    "it flatters, most of all on few sites. Quote AUROC."
)
_SPEARMAN = "How well the whole order matches the column's: 0 is no link and 1 is the same order."
_MISS = (
    "Half of the forecasts lie nearer to their site's result than this. It is a share of that "
    "result, or in the column's own units if a result is negative or many are 0."
)
_COVERAGE = "Honest ranges hold about that share of the results. The rest fall above or below."


def evidence_view(
    workspace: Workspace, ranking: Ranking | None, truth: Truth | None, top: DeltaGenerator
) -> bool:
    """Show the figures or why there are none. False if a comparison would lack the same.

    The verdict goes into ``top``.
    """
    if ranking is None:
        return True
    if truth is None:
        with top:
            show_text(verdict(None), "verdict")
        _how_to_test(workspace)
    found = _evidence(workspace)
    if isinstance(found, Message):
        if found.code == "too_few_marks":
            show_text(in_words(found), "quiet")
            link_to("map", "Go to the Map")
        else:
            note(found, "warning")
        return False
    if found and found.held:
        with top:
            show_text(verdict(found), "verdict")
            for warning in found.warnings:
                note(warning, "warning")
            if found.backtest and len(found.backtest.rows):
                _past_openings(workspace, found)
        _figures(found, found.held)
        _charts(workspace, found, found.held)
    elif found:
        check = f"A quick check of {found.label} on your marks. {marks_check(found, 'mark')}"
        show_text(in_words(check, *found.warnings), "quiet")
    return True


def _how_to_test(workspace: Workspace) -> None:
    if usual := usual_columns(workspace.sites, None, workspace.state.marks):
        note(f'To test it, choose "{usual[0]}" under Judge against. The report does so anyway.')
        return
    note(
        "To test it, add a column of results to your table, such as revenue or your own ranking, "
        "and choose it under Judge against. A few dozen filled cells are enough."
    )


def _evidence(workspace: Workspace) -> Evidence | Message | None:
    def work(progress: Progress) -> Evidence | Message:
        try:
            return workspace.study.evidence(progress)
        except InputError as lack:
            return lack.message

    inputs = workspace.spec.truth, workspace.spec.evidence_top
    return in_background(workspace, "evidence", "Testing the ranking", work, inputs)


def _past_openings(workspace: Workspace, evidence: Evidence) -> None:
    assert evidence.backtest
    ranking = workspace.study.ranking
    units = Units.of(ranking.sites, ranking.require_forecasts())
    show_text(backtest_in_words(evidence), "plain")
    places = st.columns(2, gap="large") if evidence.openings else [st.container()]
    if evidence.openings:
        with places[0]:
            show_figure(backtest_figure(evidence, workspace.sites), "backtest")
    table = backtest_table(evidence.backtest, workspace.sites, units)
    places[-1].dataframe(table, hide_index=True, height=400 if evidence.openings else "auto")
    st.caption(BACKTEST_MEANING)
    st.subheader("Tested among the stores")


def _figures(evidence: Evidence, held: HeldOut) -> None:
    own, simple = evidence.measures, evidence.baseline
    with st.container(gap="xsmall"):
        show_text(after_verdict(evidence), "plain")
        how = how_tested(evidence, "mark") if evidence.folds else ""
        rule = f"A site is good if {held.truth.rule}."
        show_text(f"{evidence.label}, on {evidence.sample}. {rule} {how}", "quiet")
    chance = f"Random picks would get {held.good / len(held.rows):.0%}."
    top, precision = f"Good among the top {evidence.top:,}", f"Of the tested sites. {chance}"
    auroc = partial(_card, "AUROC", _AUROC, ".3f", own.auroc, simple.auroc)
    hull = partial(_card, "AUROCCH", _HULL, ".3f", own.hull_area, simple.hull_area)
    order = partial(
        _card, "Spearman's correlation", _SPEARMAN, ".3f", own.spearman, simple.spearman
    )
    best = partial(_card, top, precision, ".0%", own.precision, simple.precision)
    with st.container(horizontal=True):
        if evidence.forecasts:
            _forecast_cards(evidence.forecasts)
            cards = [order, auroc]
        else:
            cards = [order, auroc, best] if evidence.leads_with_order else [auroc, order, best]
        for card in [*cards, hull] if st.session_state.get("shows_hull") else cards:
            card()


def _forecast_cards(errors: ForecastErrors) -> None:
    miss = partial(typical_miss, errors)
    guessed = f"Guessing the median: {miss(errors.typical_median_error.value)}"
    _metric("Typical miss", _MISS, errors.typical_error, miss, guessed)
    inside = f"{errors.inside:,} of {len(errors.actual):,} results"
    _metric(f"Within the {RANGES}", _COVERAGE, errors.coverage, "{:.0%}".format, inside)


def _card(
    label: str, about: str, spec: str, estimate: Estimate | None, baseline: Estimate | None
) -> None:
    if estimate and baseline:
        beside = f"{BASELINE_LABEL}: {baseline:{spec}}"
        _metric(label, about, estimate, lambda value: format(value, spec), beside)


def _metric(
    label: str, about: str, estimate: Estimate, written: Callable[[float], str], beside: str
) -> None:
    with st.container(border=True, gap=None):
        st.metric(label, written(estimate.value), help=about)
        show_text(f"95% interval: {written(estimate.low)} to {written(estimate.high)}", "quiet")
        show_text(beside, "quiet")


def _charts(workspace: Workspace, evidence: Evidence, held: HeldOut) -> None:
    left, right = st.columns(2, gap="large")
    with right if evidence.forecasts else left:
        st.subheader("ROC curve")
        show_figure(roc_figure(evidence, st.session_state.get("shows_hull", False)), "roc")
        st.caption(
            "Going down the ranking, each good site moves the curve up and each bad one moves it "
            "right. The nearer the top left corner, the better."
        )
        st.toggle("Convex hull and AUROCCH", key="shows_hull")
    if evidence.forecasts:
        with left:
            st.subheader("Forecast against actual")
            show_figure(forecast_figure(evidence, workspace.sites), "forecast_against_actual")
            st.caption(forecast_caption(evidence))
        return
    with right:
        st.subheader("Score against outcome")
        show_figure(outcome_figure(evidence, workspace.sites), "score_against_outcome")
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            st.caption(f"{sites_shown(evidence)}. A good ranking rises to the right.")
            with st.popover(f"Top {evidence.top:,}"):
                st.number_input(
                    "Count the good sites among the top",
                    min_value=1,
                    max_value=len(held.rows) // 2,
                    **stored_count(
                        "evidence_top",
                        evidence.top,
                        lambda top: workspace.project.update_spec(evidence_top=top),
                    ),
                )
