"""The report's account of how far apart the levels of each scale lie."""

from dataclasses import dataclass, field

import plotly.graph_objects as go

from ordmetric_core.evaluation.intervals.findings import (
    LEAST_ROWS,
    Finding,
    StepPattern,
    find_spacing,
    too_few_rows,
)
from ordmetric_core.evaluation.intervals.resampling import Refits
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.messages import Audience, Message
from ordmetric_core.project.engagement import Engagement, LearnedIntervals
from ordmetric_core.reporting.figures.intervals import threshold_figure
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.wording import counted, listed

_MOST_CHARTS, _MOST_CHARTS_OF_FEW_ROWS = 6, 2
_CLEAR = (StepPattern.UNEVEN, StepPattern.EVEN)
_KEY = "A curve is steep over a wide level and flat over a narrow one; dashes show equal steps."


@dataclass(frozen=True)
class IntervalsPart:
    """``findings`` holds, for features with no chart, a name, a sentence and what qualifies it."""

    source: str
    warning: str = ""
    findings: list[tuple[str, str, str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


def intervals_part(engagement: Engagement, learned: LearnedIntervals | Message) -> IntervalsPart:
    if isinstance(learned, Message):
        return IntervalsPart(learned.text(Audience.REPORT))
    ranking, intervals, refits = learned.ranking, learned.intervals, learned.refits
    features = intervals.spaced_features()
    source = counted(intervals.n_rows, "example")
    if ranking.learned_from:
        source = f'"{ranking.learned_from}" at {counted(intervals.n_rows, "site")}'
    source = (
        "The steps of a scale such as poor, fair, good need not be equal. "
        f"{ranking.ranker.method.label} learned their sizes from {source}."
    )
    if ranking is not engagement.ranking:
        source += " It was trained for this section only, and plays no part in the ranking."
    if too_few_rows(intervals):
        warning = (
            f"That is too few to tell how levels are spaced: it takes at least {LEAST_ROWS}. The "
            "curves mostly show equal spacing, where learning starts, and are not findings."
        )
        charts = _charts(intervals, features[:_MOST_CHARTS_OF_FEW_ROWS], None)
        return IntervalsPart(f"{source} {_KEY}", warning, [], charts)
    return IntervalsPart(
        f"{source} {_KEY} The shaded band is its range in resampling.",
        "",
        _told({name: find_spacing(intervals, name, refits) for name in features[_MOST_CHARTS:]}),
        _charts(intervals, features[:_MOST_CHARTS], refits),
    )


def _charts(intervals: Intervals, features: list[str], refits: Refits | None) -> list[Chart]:
    charts = []
    for number, name in enumerate(features, start=1):
        figure = threshold_figure(intervals, name, refits)
        found = find_spacing(intervals, name, refits)
        # Level names that do not fit in a row are slanted, which takes room.
        is_slanted = sum(map(len, intervals.scales[name].levels)) > 24
        charts.append(
            Chart(
                f"intervals-{number}",
                f"Spacing of {name}{'' if refits else ' (too few examples)'}",
                go.Figure(figure).update_layout(
                    height=230 if is_slanted else 180, showlegend=False
                ),
                f"{found.sentence} {found.detail}" if refits else "",
                wide=figure,
            )
        )
    return charts


def _told(findings: dict[str, Finding]) -> list[tuple[str, str, str]]:
    """A row for each real finding, and one for all the other features."""
    told = {name: found for name, found in findings.items() if found.pattern in _CLEAR}
    rows = [(name, found.sentence, found.detail) for name, found in told.items()]
    if rest := [name for name in findings if name not in told]:
        why = "Too few examples at their levels, too little weight, or too unsteady in resampling."
        rows.append(("No finding", listed(rest), why))
    return rows
