"""What each level is worth, beside the thresholds of ordinal LMNN."""

from html import escape
from itertools import pairwise

import numpy as np
import streamlit as st

from ordmetric_core.evaluation.intervals.changes import amounts, share_range
from ordmetric_core.evaluation.intervals.findings import Finding, grouped
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.methods import interval_method
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.steps import ONE_SIDED, SURE, Steps
from ordmetric_core.reporting.figures.intervals import (
    band_figure,
    metric_figure,
    threshold_figure,
    worth_figure,
)
from ordmetric_core.reporting.prose.intervals import (
    RANGES_KEY,
    THRESHOLDS_KEY,
    THRESHOLDS_TITLE,
    WORTH_TITLE,
    steps_findings,
    steps_source,
    steps_summary,
    worth_key,
)
from ordmetric_core.sites.columns import Role
from pages.components.runtime.jobs import in_background
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import note, show_text

# With more rows than the last of these, the heat map's labels would overlap.
_METRIC_SIZES = (20, 40, 70)


def steps_panel(workspace: Workspace, ranking: Ranking) -> None:
    def work(progress: Progress) -> dict[str, Finding]:
        return steps_findings(ranking) if ranking.steps(progress) else {}

    findings = in_background(workspace, "steps", "Learning what each level is worth", work)
    if findings is None:
        return
    if not (names := [name for name in findings if name in ranking.steps()]):
        note(ONE_SIDED)
        return
    show_text(f"{steps_summary(findings, ranking.sites)} {steps_source(ranking)}", "quiet")
    choice, summary = st.columns([1, 3], gap="medium", vertical_alignment="center")
    feature = choice.selectbox(
        "Feature",
        names,
        # Another source has other news, on which the page then opens.
        key=f"interval_feature_{ranking.learned_from}",
        persist_state="session",
        label_visibility="collapsed",
    )
    with summary.container(gap=None):
        show_text(findings[feature].sentence, "strong")
        show_text(findings[feature].detail, "quiet")
    steps, thresholds = ranking.steps()[feature], None
    worth, beside = st.columns(2, gap="medium")
    with worth.container(gap="xsmall"):
        show_text(WORTH_TITLE, "strong")
        show_figure(worth_figure(steps, feature), "worth", alt=WORTH_TITLE)
        show_text(f"{worth_key(steps)} {RANGES_KEY}", "quiet")
        if steps.is_scale:
            _step_table(steps, findings[feature])
    with beside.container(gap="xsmall"):
        if steps.is_scale:
            show_text(THRESHOLDS_TITLE, "strong")
            if (thresholds := _thresholds(workspace)) and feature in thresholds.scales:
                figure = threshold_figure(thresholds, feature)
                show_figure(figure, "thresholds", alt=THRESHOLDS_TITLE)
                show_text(THRESHOLDS_KEY, "quiet")
        else:
            _level_table(steps)
    _all_features(findings)
    _metric(thresholds if steps.is_scale else _thresholds(workspace), feature)


def _thresholds(workspace: Workspace) -> Intervals | None:
    study = workspace.study
    version = study.ranker_version(interval_method().key)
    return in_background(
        workspace, "thresholds", "Training ordinal LMNN", study.thresholds, version
    )


def _step_table(steps: Steps, finding: Finding) -> None:
    table = {
        "Step": [f"{one} to {other}" for one, other in pairwise(steps.levels)],
        "Share": [f"{share:.0%}" for share in steps.shares],
        "90% range": [share_range(*ends) for ends in steps.share_ranges.T],
    }
    if finding.is_shown:
        table["Sites do"] = ["better" if sign > 0 else "worse" for sign in steps.signs]
    st.dataframe(table, hide_index=True, height="content")


def _level_table(steps: Steps) -> None:
    worth, outcome = steps.worth_draws, steps.outcome
    table = {"Level": list(steps.levels), "Examples": [f"{count:,}" for count in steps.counts]}
    if outcome:
        changes = outcome.change(np.zeros_like(worth), worth).T
        said = [amounts(draws, outcome.is_relative) for draws in changes]
        table["Against an average site"], table["90% range"] = map(list, zip(*said, strict=True))
    else:
        table["Against an average site"] = [
            "better" if chance >= SURE else "worse" if 1 - chance >= SURE else "unclear"
            for chance in (worth > 0).mean(axis=0)
        ]
    if steps.role is Role.NOMINAL:
        table = {heading: cells[::-1] for heading, cells in table.items()}
    st.dataframe(table, hide_index=True)


def _all_features(findings: dict[str, Finding]) -> None:
    st.subheader("All features")
    rows = "".join(
        f"<tr><th>{escape(' · '.join(names))}</th><td>{escape(finding.text)}</td></tr>"
        for names, finding in grouped(findings)
    )
    st.html(f'<table class="scorecard findings">{rows}</table>')


def _metric(thresholds: Intervals | None, feature: str) -> None:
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
