"""The report's account of what each level is worth."""

from dataclasses import dataclass, field

import plotly.graph_objects as go

from ordmetric_core.errors import or_why_not
from ordmetric_core.evaluation.intervals.findings import StepPattern, grouped
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.reporting.figures.intervals import threshold_figure, worth_figure
from ordmetric_core.reporting.prose.intervals import (
    RANGES_KEY,
    THRESHOLDS_KEY,
    steps_findings,
    steps_source,
    steps_summary,
    worth_key,
)
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import listed

_MOST_DRAWN = 4


@dataclass(frozen=True)
class IntervalsPart:
    """``findings`` holds, for features with no chart, their names, a sentence and its detail."""

    source: str = ""
    findings: list[tuple[str, str, str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


def intervals_part(study: StudyResults, progress: Progress) -> IntervalsPart:
    ranking = study.ranking
    steps = or_why_not(lambda: ranking.steps(lambda share: progress(share / 2)))
    if isinstance(steps, Message) or not steps:
        return IntervalsPart()
    findings = steps_findings(ranking)
    counting = [
        name
        for name, finding in findings.items()
        if name in steps and finding.pattern is not StepPattern.NO_EFFECT
    ]
    # Where nothing is sure, the heaviest two show how wide the ranges are.
    drawn = [name for name in counting if findings[name].is_shown][:_MOST_DRAWN] or counting[:2]
    charts: list[Chart] = []
    distances: list[Chart] = []
    for number, name in enumerate(drawn, start=1):
        own, finding = steps[name], findings[name]
        figure, caption = (
            worth_figure(own, ranking.sites.title(name)),
            f"{finding.text} {worth_key(own)}",
        )
        charts.append(
            _chart(
                f"intervals-{number}",
                f"The worth of {ranking.sites.title(name)}",
                figure,
                caption,
                own,
            )
        )
        if not (finding.is_news and own.is_scale):
            continue
        thresholds = or_why_not(lambda: study.thresholds(lambda share: progress((1 + share) / 2)))
        if not isinstance(thresholds, Message) and name in thresholds.scales:
            title, key = (
                f"Ordinal LMNN's distance for {ranking.sites.title(name)}",
                "" if distances else THRESHOLDS_KEY,
            )
            figure = threshold_figure(thresholds, name)
            distances.append(_chart(f"thresholds-{number}", title, figure, key, own))
    rest = grouped({name: finding for name, finding in findings.items() if name not in drawn})
    return IntervalsPart(
        study.spec.delivery.relabelled(
            f"{steps_summary(findings, ranking.sites)} {steps_source(ranking)} {RANGES_KEY}"
        ),
        [
            (listed(list(map(ranking.sites.title, names))), finding.sentence, finding.detail)
            for names, finding in rest
        ],
        charts + distances,
    )


def _chart(key: str, title: str, figure: go.Figure, caption: str, steps: Steps) -> Chart:
    # Level names that do not fit in a row are slanted, which takes room.
    height = 230 if not steps.curve and sum(map(len, steps.levels)) > 24 else 180
    if steps.role is Role.NOMINAL:
        height = figure.layout.height
    small = go.Figure(figure).update_layout(height=height, showlegend=False)
    return Chart(key, title, small, caption, wide=lambda: figure)
