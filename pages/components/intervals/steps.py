"""What each level is worth, beside the thresholds of ordinal LMNN."""

from functools import partial
from itertools import pairwise

import streamlit as st

from ordmetric_core.evaluation.intervals.findings import (
    NO_SCALES,
    Finding,
    find_spacings,
    grouped,
    share_range,
)
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.ranking.methods import interval_method
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.steps import SURE, Steps
from ordmetric_core.reporting.figures.intervals import (
    band_figure,
    metric_figure,
    threshold_figure,
    worth_figure,
)
from ordmetric_core.reporting.prose.intervals import (
    THRESHOLDS_KEY,
    THRESHOLDS_TITLE,
    WORTH_KEY,
    WORTH_TITLE,
    steps_source,
    steps_summary,
)
from pages.components.intervals.jobs import in_background
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, show_text
from pages.components.widgets.navigation import link_to

# With more rows than the last of these, the heat map's labels would overlap.
_METRIC_SIZES = (20, 40, 70)


def steps_panel(workspace: Workspace, ranking: Ranking) -> None:
    steps = in_background(workspace, "steps", "Learning what each level is worth", ranking.steps)
    if steps is None:
        return
    if not (findings := find_spacings(steps)):
        note(NO_SCALES)
        link_to("data", "Go to Data")
        _metric(_thresholds(workspace, ranking), None)
        return
    show_text(f"{steps_summary(findings)} {steps_source(ranking)}", "quiet")
    choice, summary = st.columns([1, 3], gap="medium", vertical_alignment="center")
    feature = choice.selectbox(
        "Feature",
        findings,
        # Another source has other news, on which the page then opens.
        key=f"interval_feature_{ranking.learned_from}",
        persist_state="session",
        label_visibility="collapsed",
    )
    with summary.container(gap=None):
        show_text(findings[feature].sentence, "strong")
        show_text(findings[feature].detail, "quiet")
    worth, distance = st.columns(2, gap="medium")
    with worth.container(gap="xsmall"):
        show_text(WORTH_TITLE, "strong")
        show_figure(worth_figure(steps[feature]), "worth", alt=WORTH_TITLE)
        show_text(WORTH_KEY, "quiet")
        _step_table(steps[feature])
    with distance.container(gap="xsmall"):
        show_text(THRESHOLDS_TITLE, "strong")
        if (thresholds := _thresholds(workspace, ranking)) and feature in thresholds.scales:
            show_figure(threshold_figure(thresholds, feature), "thresholds", alt=THRESHOLDS_TITLE)
            show_text(THRESHOLDS_KEY, "quiet")
    _all_scales(findings)
    _metric(thresholds, feature)


def _thresholds(workspace: Workspace, ranking: Ranking) -> Intervals | None:
    analysis = workspace.analysis
    work, options = partial(analysis.thresholds, ranking), analysis.ranker_version
    doing = "Training ordinal LMNN"
    return in_background(workspace, "thresholds", doing, work, options(interval_method().key))


def _step_table(steps: Steps) -> None:
    table = {
        "Step": [f"{one} to {other}" for one, other in pairwise(steps.levels)],
        "Share": [f"{share:.0%}" for share in steps.shares],
        "90% range": [share_range(*ends) for ends in steps.share_ranges.T],
        "Sites do": ["better" if sign > 0 else "worse" for sign in steps.signs],
    }
    if steps.sureness < SURE:
        del table["Sites do"]
    st.dataframe(table, hide_index=True, height="content")


def _all_scales(findings: dict[str, Finding]) -> None:
    st.subheader("All scales")
    for names, finding in grouped(findings):
        with st.container(gap=None):
            show_text(", ".join(names), "strong")
            st.text(f"{finding.sentence} {finding.detail}".strip())


def _metric(thresholds: Intervals | None, feature: str | None) -> None:
    if thresholds is None:
        return
    with st.expander("More of ordinal LMNN: its intervals and its metric"):
        if feature in thresholds.scales:
            show_figure(band_figure(thresholds, feature), "intervals")
            st.caption(
                "Each band is a level's interval, shaded by its fitted density. Grey levels have "
                "few examples."
            )
        count, most = len(thresholds.inputs), _METRIC_SIZES[0]
        if count > most:
            most = st.radio(
                f"Rows shown, of {count} (each category of a feature has its own)",
                sorted({min(size, count) for size in _METRIC_SIZES}),
                horizontal=True,
                key="metric_rows",
            )
        with st.container(width=760 if count <= 10 else "stretch"):
            show_figure(metric_figure(thresholds, most), "metric")
        st.caption(
            "The metric, for standardised features. The diagonal is what each adds to a squared "
            "distance alone. Blue: being higher in both adds up. Orange: one offsets the other."
        )
