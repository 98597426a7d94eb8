"""The report's account of what each level is worth, and its scorecard."""

from dataclasses import dataclass, field

import plotly.graph_objects as go

from ordmetric_core.errors import or_why_not
from ordmetric_core.evaluation.intervals.findings import StepPattern, grouped
from ordmetric_core.evaluation.scorecard import make_scorecard
from ordmetric_core.messages import Audience, Message, worded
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
from ordmetric_core.reporting.prose.scorecard import (
    accuracy_sentence,
    band_points,
    how_to_use,
    otherwise_label,
)
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import listed

_MOST_DRAWN = 4


@dataclass(frozen=True)
class IntervalsPart:
    """``findings`` holds, for features with no chart, their names, a sentence and its detail."""

    source: str
    findings: list[tuple[str, str, str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


@dataclass(frozen=True)
class ScorecardPart:
    """Each line is a feature, its weight, and its bands with their points."""

    use: str
    accuracy: str = ""
    lines: list[tuple[str, int, list[tuple[str, int]]]] = field(default_factory=list)


def intervals_part(study: StudyResults, progress: Progress) -> IntervalsPart:
    ranking = study.ranking
    steps = or_why_not(lambda: ranking.steps(lambda share: progress(share / 2)))
    if isinstance(steps, Message):
        return IntervalsPart(steps.text(Audience.REPORT))
    if not steps:
        return IntervalsPart("")
    findings = steps_findings(ranking)
    counting = [
        it for it in findings if it in steps and findings[it].pattern is not StepPattern.NO_EFFECT
    ]
    # Where nothing is sure, the heaviest two show how wide the ranges are.
    drawn = [name for name in counting if findings[name].is_shown][:_MOST_DRAWN] or counting[:2]
    charts: list[Chart] = []
    distances: list[Chart] = []
    for number, name in enumerate(drawn, start=1):
        own, finding = steps[name], findings[name]
        figure, caption = worth_figure(own, name), f"{finding.text} {worth_key(own)}"
        charts.append(_chart(f"intervals-{number}", f"The worth of {name}", figure, caption, own))
        if not (finding.is_news and own.is_scale):
            continue
        thresholds = or_why_not(lambda: study.thresholds(lambda share: progress((1 + share) / 2)))
        if not isinstance(thresholds, Message) and name in thresholds.scales:
            title, key = f"Ordinal LMNN's distance for {name}", "" if distances else THRESHOLDS_KEY
            figure = threshold_figure(thresholds, name)
            distances.append(_chart(f"thresholds-{number}", title, figure, key, own))
    rest = grouped({name: it for name, it in findings.items() if name not in drawn})
    return IntervalsPart(
        f"{steps_summary(findings)} {steps_source(ranking)} {RANGES_KEY}",
        [(listed(names), it.sentence, it.detail) for names, it in rest],
        charts + distances,
    )


def scorecard_part(study: StudyResults, progress: Progress) -> ScorecardPart:
    ranking = study.ranking
    card = or_why_not(lambda: make_scorecard(ranking))
    if isinstance(card, Message):
        return ScorecardPart(card.text(Audience.REPORT))
    accuracy = or_why_not(lambda: study.scorecard_accuracy(progress))
    if isinstance(accuracy, Message):
        tested = [f"It is untested. {accuracy.text(Audience.REPORT)}"]
    else:
        tested = [accuracy_sentence(accuracy), *worded(accuracy.evidence.warnings, Audience.REPORT)]
    lines = [
        (it.column.name, it.weight, [*band_points(it), (otherwise_label(it), it.otherwise)])
        for it in card.lines
    ]
    return ScorecardPart(how_to_use(ranking), " ".join(tested), lines)


def _chart(key: str, title: str, figure: go.Figure, caption: str, steps: Steps) -> Chart:
    # Level names that do not fit in a row are slanted, which takes room.
    height = 230 if not steps.curve and sum(map(len, steps.levels)) > 24 else 180
    if steps.role is Role.NOMINAL:
        height = figure.layout.height
    small = go.Figure(figure).update_layout(height=height, showlegend=False)
    return Chart(key, title, small, caption, wide=figure)
