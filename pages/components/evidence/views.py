"""The evidence for the ranking that is in use."""

import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import BASELINE_LABEL, Evidence, ranking_evidence
from ordmetric_core.evaluation.evidence_findings import against_baseline, meaning
from ordmetric_core.evaluation.pair_out import TooFewMarksError
from ordmetric_core.jobs import JOBS, Job, State
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.evidence import MOST_POINTS, outcome_figure, roc_figure
from pages.components.runtime.jobs import job_progress
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored_number
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, note, show_text
from pages.components.widgets.navigation import link_to

# Seconds that the page waits for the figures, before it goes on and shows progress.
_TIMEOUT = 1.0
_AUROC = "The area under the ROC curve: 0.5 is chance and 1 is perfect."
_HULL = (
    "The area under the curve's convex hull. The hull skips the curve's dents with hindsight, so "
    "it flatters, most of all on few sites. Quote AUROC."
)
_SPEARMAN = "How well the whole order matches the column's: 0 is no link and 1 is the same order."


def evidence_view(workspace: Workspace, ranking: Ranking | None) -> bool:
    """Show the figures or why there are none. False if a comparison would lack the same."""
    if ranking is None:
        return True
    found = _evidence(workspace, ranking)
    if isinstance(found, InputError):
        lacks_marks = isinstance(found, TooFewMarksError)
        note(str(found), "info" if lacks_marks else "warning")
        if lacks_marks:
            link_to("map", "Go to the Map")
        return False
    if found:
        _headline(found)
        _curves(workspace, found)
    return True


def _evidence(workspace: Workspace, ranking: Ranking) -> Evidence | InputError | None:
    settings, marks = workspace.state.settings, workspace.state.marks
    version = (workspace.ranking_version, repr(settings.get("truth")), settings.get("evidence_top"))

    def work(job: Job[Evidence | InputError]) -> Evidence | InputError:
        try:
            return ranking_evidence(ranking, settings, marks, job.advance)
        except InputError as lack:
            return lack

    def start(again: bool = False) -> Job[Evidence | InputError]:
        return JOBS.start(slot, version, work, "Testing the ranking", again)

    slot = ("evidence", workspace.project.path)
    before, job = JOBS.current(slot), start()
    if job is not before:
        job.wait(_TIMEOUT)
    state = job.state
    if state is State.DONE:
        return job.result
    if state is State.RUNNING:
        job_progress(job, "evidence")
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        note(job.error or "The test was cancelled.", "error" if job.error else "info")
        st.button("Test again", size="small", on_click=guarded(start), args=(True,))
    return None


def _headline(evidence: Evidence) -> None:
    for warning in evidence.warnings:
        note(warning, "warning")
    held, own, simple = evidence.held, evidence.measures, evidence.baseline
    top = f"Good among the top {evidence.top:,}"
    cards = [
        ("AUROC" if held else "Leave-pair-out AUROC", _AUROC, ".3f", own.auroc, simple.auroc),
        ("AUROCCH", _HULL, ".3f", own.hull_area, simple.hull_area),
        ("Spearman's correlation", _SPEARMAN, ".2f", own.spearman, simple.spearman),
        (top, _precision_help(evidence), ".0%", own.precision, simple.precision),
    ]
    with st.container(gap="xsmall"):
        show_text(f"{meaning(evidence)} {against_baseline(evidence)}", "strong")
        rule = f" A site is good if {held.truth.rule}." if held else ""
        show_text(f"{evidence.label}, on {evidence.sample}.{rule}", "quiet")
    with st.container(horizontal=True):
        for label, about, spec, estimate, baseline in cards:
            if estimate and baseline:
                _card(label, about, spec, estimate, baseline)


def _precision_help(evidence: Evidence) -> str:
    chance = evidence.held.good / len(evidence.held.rows) if evidence.held else 0
    return f"Precision among the best-ranked held-out sites. Random picks would get {chance:.0%}."


def _card(label: str, about: str, spec: str, estimate: Estimate, baseline: Estimate) -> None:
    with st.container(border=True, gap=None):
        st.metric(label, f"{estimate.value:{spec}}", help=about)
        show_text(f"95% interval: {estimate.low:{spec}} to {estimate.high:{spec}}", "quiet")
        show_text(f"{BASELINE_LABEL}: {baseline:{spec}}", "quiet")


def _curves(workspace: Workspace, evidence: Evidence) -> None:
    if evidence.held is None:
        return
    count = len(evidence.held.rows)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("ROC curve")
        show_figure(roc_figure(evidence), "roc")
        st.caption(
            "Going down the ranking, each good site moves the curve up and each bad one moves it "
            "right. The nearer the top left corner, the better."
        )
    with right:
        st.subheader("Score against outcome")
        show_figure(outcome_figure(evidence, workspace.sites), "score_against_outcome")
        shown = f"A random {MOST_POINTS:,} of the" if count > MOST_POINTS else "All"
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            st.caption(f"{shown} {count:,} held-out sites. A good ranking rises to the right.")
            with st.popover(f"Top {evidence.top:,}"):
                st.number_input(
                    "Count the good sites among the top",
                    min_value=1,
                    max_value=count // 2,
                    **stored_number(
                        "evidence_top",
                        evidence.top,
                        lambda top: workspace.project.update_settings(evidence_top=top),
                    ),
                )
