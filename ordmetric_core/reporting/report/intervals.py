"""The report's account of what each level is worth, and its scorecard."""

from dataclasses import dataclass, field

import plotly.graph_objects as go

from ordmetric_core.evaluation.intervals.findings import find_spacings, grouped
from ordmetric_core.messages import Audience, Message, worded
from ordmetric_core.project.engagement import Findings
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.intervals import threshold_figure, worth_figure
from ordmetric_core.reporting.prose.intervals import (
    THRESHOLDS_KEY,
    WORTH_KEY,
    steps_source,
    steps_summary,
)
from ordmetric_core.reporting.prose.scorecard import (
    accuracy_sentence,
    band_points,
    how_to_use,
    otherwise_label,
)
from ordmetric_core.reporting.report.charts import Chart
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


def intervals_part(ranking: Ranking, found: Findings) -> IntervalsPart:
    steps, thresholds = found.steps, found.thresholds
    if isinstance(steps, Message):
        return IntervalsPart(steps.text(Audience.REPORT))
    findings = find_spacings(steps)
    news = [name for name, finding in findings.items() if finding.is_news]
    if not news:
        return IntervalsPart(steps_summary(findings))
    drawn, charts = news[:_MOST_DRAWN], []
    for number, name in enumerate(drawn, start=1):
        levels, finding = steps[name].levels, findings[name]
        title, said = f"What each level of {name} is worth", f"{finding.sentence} {finding.detail}"
        charts.append(_chart(f"intervals-{number}", title, worth_figure(steps[name]), said, levels))
        if thresholds and name in thresholds.scales:
            title, figure = (
                f"Ordinal LMNN's distance for {name}",
                threshold_figure(thresholds, name),
            )
            key = THRESHOLDS_KEY if number == 1 else ""
            charts.append(_chart(f"thresholds-{number}", title, figure, key, levels))
    rest = grouped({name: it for name, it in findings.items() if name not in drawn})
    return IntervalsPart(
        "The steps of a scale such as poor, fair, good need not be equal. "
        f"{steps_summary(findings)} {steps_source(ranking)} {WORTH_KEY}",
        [(listed(names), it.sentence, it.detail) for names, it in rest],
        charts,
    )


def scorecard_part(ranking: Ranking, found: Findings) -> ScorecardPart:
    card, accuracy = found.scorecard, found.accuracy
    if isinstance(card, Message):
        return ScorecardPart(card.text(Audience.REPORT))
    if isinstance(accuracy, Message):
        tested = [f"It is untested. {accuracy.text(Audience.REPORT)}"]
    else:
        tested = [accuracy_sentence(accuracy), *worded(accuracy.evidence.warnings, Audience.REPORT)]
    lines = [
        (it.column.name, it.weight, [*band_points(it), (otherwise_label(it), it.otherwise)])
        for it in card.lines
    ]
    return ScorecardPart(how_to_use(ranking), " ".join(tested), lines)


def _chart(key: str, title: str, figure: go.Figure, caption: str, levels: tuple[str, ...]) -> Chart:
    # Level names that do not fit in a row are slanted, which takes room.
    height = 230 if sum(map(len, levels)) > 24 else 180
    small = go.Figure(figure).update_layout(height=height, showlegend=False)
    return Chart(key, title, small, caption, wide=figure)
