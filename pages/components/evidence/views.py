"""The evidence for the ranking that is in use, and the choice of what it is judged against."""

from functools import partial
from typing import Any

import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import BASELINE_LABEL, Evidence
from ordmetric_core.evaluation.truth import Truth, TruthChoice, truth_column
from ordmetric_core.jobs import JOBS, Job
from ordmetric_core.messages import Message
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.evidence import MOST_POINTS, outcome_figure, roc_figure
from ordmetric_core.reporting.prose.evidence import against_baseline, meaning
from ordmetric_core.sites.columns import Role
from pages.components.runtime.jobs import result_or_status
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import stored, stored_number
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, show_text
from pages.components.widgets.navigation import link_to

_NO_TRUTHS = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)


def truth_controls(workspace: Workspace) -> Truth | None:
    """The chosen truth, or None for the marks alone. An unusable column ends the page."""
    sites, settings = workspace.sites, workspace.settings
    columns = sorted(
        sites.columns, key=lambda column: (column.role is not Role.OUTCOME, column.role.is_feature)
    )
    # Streamlit takes None for "nothing chosen", so the marks go by a name that no column has.
    names = ["", *(column.name for column in columns if column.role not in _NO_TRUTHS)]
    chosen = truth_column(sites, settings.truth) or ""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.selectbox(
        "Judge against",
        names if chosen in names else [*names, chosen],
        format_func=lambda name: f"Column: {name}" if name else "My marks only",
        width=300,
        help="A known outcome such as revenue, your own ranking, or a yes/no column. It may be "
        "filled for only some sites. Marked sites are left out.",
        **stored(
            "truth_column",
            chosen,
            lambda name: workspace.project.update_settings(truth=TruthChoice(name or None)),
        ),
    )
    try:
        truth = workspace.analysis.truth()
    except InputError as error:
        note(error.message, "error")
        st.stop()
    if truth:
        with row:
            _direction_and_cut(workspace, truth)
    return truth


def _direction_and_cut(workspace: Workspace, truth: Truth) -> None:
    def save(higher: bool, cut: Any = None) -> None:
        workspace.project.update_settings(truth=TruthChoice(truth.column, higher, cut))

    def save_cut(cut: Any) -> None:
        save(truth.higher_is_better, cut)

    classes, higher = truth.classes, truth.higher_is_better
    ends = {True: classes[-1], False: classes[0]} if classes else {True: "Higher", False: "Lower"}
    st.selectbox(
        "Which is best?" if len(classes) > 2 else "Which is better?",
        ends,
        format_func=ends.__getitem__,
        width=170,
        **stored("truth_direction", higher, save),
    )
    if len(classes) > 2:
        st.selectbox(
            "Good means better than",
            classes[:-1] if higher else classes[:0:-1],
            width=220,
            **stored("truth_class", classes[int(truth.cut)], save_cut),
        )
    elif not classes:
        st.number_input(
            f"Good means {'above' if higher else 'below'}",
            value=None,
            step=1.0,
            format="%.10g",
            width=220,
            help="The median at first. Clear the box to go back to it.",
            **stored("truth_cut", truth.cut, save_cut),
        )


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
    if isinstance(found, Message):
        lacks_marks = found.code == "too_few_marks"
        note(found, "info" if lacks_marks else "warning")
        if lacks_marks:
            link_to("map", "Go to the Map")
        return False
    if found:
        _headline(found)
        _curves(workspace, found)
    return True


def _evidence(workspace: Workspace, ranking: Ranking) -> Evidence | Message | None:
    def work(job: Job[Evidence | Message]) -> Evidence | Message:
        try:
            return workspace.analysis.evidence(ranking, job.advance)
        except InputError as lack:
            return lack.message

    path, settings = workspace.project.path, workspace.settings
    version = (workspace.ranking_version, settings.truth, settings.evidence_top)
    run = partial(
        JOBS.run, path, "evidence", version, work, "Testing the ranking", timeout=_TIMEOUT
    )
    return result_or_status(run, "evidence", "The test was cancelled.", "Test again")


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
