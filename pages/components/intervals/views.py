"""The parts of the Intervals page."""

from functools import partial

import streamlit as st

from ordmetric_core.evaluation.intervals.findings import (
    LEAST_ROWS,
    Finding,
    StepPattern,
    find_spacing,
    too_few_rows,
)
from ordmetric_core.evaluation.intervals.resampling import Refits, refit_on_halves
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.jobs import JOBS, Job
from ordmetric_core.ranking.methods.base import OrdinalFit
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.intervals import (
    band_figure,
    metric_figure,
    threshold_figure,
    weight_figure,
)
from ordmetric_core.wording import counted
from pages.components.runtime.jobs import result_or_status
from pages.components.runtime.training_job import Training
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, show_text
from pages.components.widgets.navigation import link_to

_OVERVIEW_HEIGHT = 430
# With more rows than the last of these, the heat map's labels would overlap.
_METRIC_SIZES = (20, 40, 70)
_TOLD = (StepPattern.UNEVEN, StepPattern.EVEN)


def source_line(intervals: Intervals, ranking: Ranking) -> None:
    """What the model learned from, and a warning if that is too little."""
    if ranking.learned_from is None:
        source, cure = counted(intervals.n_rows, "mark"), "Mark more sites, or learn from a column."
    else:
        source = f'"{ranking.learned_from}" at {counted(intervals.n_rows, "site")}'
        cure = "Fill that column in for more sites."
    show_text(f"Learned from {source}.", "quiet")
    if too_few_rows(intervals):
        note(
            f"That is too few to tell how levels are spaced: it takes at least {LEAST_ROWS}. "
            f"The spacing and the weights below mostly show where learning starts. {cure}",
            "warning",
        )
        link_to("map", "Go to the Map")


def overview(intervals: Intervals, refits: Refits | None) -> None:
    """Every feature's weight, beside every ordinal feature's sentence."""
    features = intervals.spaced_features()
    is_long = len(intervals.weights) > 14 or len(features) > 7
    weights, sentences = st.columns([2, 3], gap="medium")
    with weights:
        st.subheader("Share of the distance")
        with st.container(height=_OVERVIEW_HEIGHT if is_long else "content", border=False):
            show_figure(weight_figure(intervals, refits), "weights", toolbar=False)
    with sentences:
        st.subheader("How the levels are spaced")
        if not features:
            note(
                "No feature has three or more ordered levels. Give a column such as poor, fair, "
                "good the role “Feature: ordered levels”, or have numbers cut into levels under "
                "Method on the Map."
            )
            link_to("data", "Go to Data")
        with st.container(height=_OVERVIEW_HEIGHT if is_long else "content", border=False):
            _sentences({name: find_spacing(intervals, name, refits) for name in features})


def _sentences(findings: dict[str, Finding]) -> None:
    """Findings first. Features of which the same is said share a line."""
    alike: dict[tuple[bool, str, str], list[str]] = {}
    for name, finding in findings.items():
        detail = finding.detail if finding.pattern in _TOLD else ""
        alike.setdefault((finding.pattern not in _TOLD, finding.sentence, detail), []).append(name)
    for (_, sentence, detail), names in sorted(alike.items(), key=lambda item: item[0][0]):
        with st.container(gap=None):
            show_text(", ".join(names), "strong")
            st.text(sentence)
            if detail:
                show_text(detail, "quiet")


def feature_view(intervals: Intervals, refits: Refits | None) -> None:
    """One feature's threshold curve and bands."""
    features = intervals.spaced_features()
    if not features:
        return
    with st.container(border=True):
        choice, summary = st.columns([1, 3], gap="medium", vertical_alignment="bottom")
        feature = choice.selectbox(
            "Feature", features, key="interval_feature", persist_state="session"
        )
        finding = find_spacing(intervals, feature, refits)
        with summary.container(gap=None):
            show_text(finding.sentence, "strong")
            weight = f"Its share of the distance is {intervals.weights[feature]:.1%}."
            show_text(f"{weight} {finding.detail}", "quiet")
        curve, bands = st.columns(2, gap="medium")
        with curve:
            show_figure(threshold_figure(intervals, feature, refits), "thresholds")
            st.caption("The curve is steep over a wide level, and flat over a narrow one.")
        with bands:
            show_figure(band_figure(intervals, feature, refits), "intervals")
            st.caption(
                "Each band is a level's interval, shaded by its fitted density. A step runs from "
                "one mean to the next. Grey levels have too few examples to tell."
            )


def metric_view(intervals: Intervals) -> None:
    st.subheader("The learned metric")
    st.caption(
        "For standardised features, heaviest first. The diagonal is what each adds to the "
        "distance alone. Blue: being higher in both adds up. Orange: one offsets the other."
    )
    count = len(intervals.inputs)
    most = _METRIC_SIZES[0]
    if count > most:
        most = st.radio(
            f"Rows shown, of {count} (each category of a feature has its own)",
            sorted({min(size, count) for size in _METRIC_SIZES}),
            horizontal=True,
            key="metric_rows",
        )
    with st.container(width=760 if count <= 10 else "stretch"):
        show_figure(metric_figure(intervals, most), "metric")


def refits_for(
    workspace: Workspace, training: Training, fit: OrdinalFit, intervals: Intervals
) -> Refits | None:
    """The refits of the model that is shown. Until they are there, show how the work stands."""
    path, task, version = workspace.project.path, "interval refits", training.shown_version
    held = JOBS.current(path, task)
    # A stale model is about to be replaced, and its refits would only slow that down.
    if too_few_rows(intervals) or (training.stale and not (held and held.version == version)):
        JOBS.abandon(path, task)
        return None

    def work(job: Job[Refits]) -> Refits:
        return refit_on_halves(fit.estimator, fit.X, fit.y, fit.columns, job.advance)

    doing = "Checking the result on random halves of the sites"
    cancelled = "Resampling was cancelled, so no ranges are shown."
    run = partial(JOBS.run, path, task, version, work, doing)
    return result_or_status(run, "refits", cancelled, "Resample again")
