"""The report's account of how far apart the levels of each scale lie."""

from dataclasses import dataclass, field

import plotly.graph_objects as go

from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.intervals.findings import (
    LEAST_ROWS,
    Finding,
    StepPattern,
    find_spacing,
    too_few_rows,
)
from ordmetric_core.evaluation.intervals.resampling import Refits, refit_on_halves
from ordmetric_core.evaluation.intervals.thresholds import (
    Intervals,
    describe_columns,
    read_intervals,
)
from ordmetric_core.progress import Progress
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.methods.ordinal.model import OrdinalModel
from ordmetric_core.ranking.ranking import Ranker, Ranking, has_good_and_bad
from ordmetric_core.reporting.figures.intervals import threshold_figure
from ordmetric_core.reporting.report.board_wording import as_fact
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import counted, listed

_MOST_CHARTS, _MOST_CHARTS_OF_FEW_ROWS = 6, 2
_CLEAR = (StepPattern.UNEVEN, StepPattern.EVEN)
_KEY = "A curve is steep over a wide level and flat over a narrow one; dashes show equal steps."
_NO_SCALES = (
    "No feature is a scale of three or more ordered levels, such as poor, fair and good, so there "
    "are no intervals to learn."
)


@dataclass(frozen=True)
class IntervalsPart:
    """``findings`` holds, for features with no chart, a name, a sentence and what qualifies it."""

    source: str
    warning: str = ""
    findings: list[tuple[str, str, str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


def intervals_part(engagement: Engagement, progress: Progress) -> IntervalsPart:
    ranking = _ordinal_ranking(engagement, lambda share: progress(share / 4))
    if isinstance(ranking, str):
        return IntervalsPart(ranking)
    model = ranking.model
    if not isinstance(model, OrdinalModel):
        return IntervalsPart("Intervals are learned only from good and bad examples together.")
    columns = describe_columns(model, ranking.ranker.prepared.features)
    intervals = read_intervals(model.estimator, model.X, columns)
    if not (features := intervals.spaced_features()):
        return IntervalsPart(_NO_SCALES)

    source = counted(intervals.n_rows, "example")
    if ranking.learned_from:
        source = f'"{ranking.learned_from}" at {counted(intervals.n_rows, "site")}'
    source = (
        "The steps of a scale such as poor, fair, good need not be equal. Ordinal LMNN learned "
        f"their sizes from {source}."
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
    refits = refit_on_halves(
        model.estimator, model.X, model.y, columns, lambda share: progress((1 + 3 * share) / 4)
    )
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


def _ordinal_ranking(engagement: Engagement, progress: Progress) -> Ranking | str:
    """The ranking by ordinal LMNN, as on the Intervals page, or why there is none."""
    ranking, key = engagement.ranking, OrdinalMetric.key
    if ranking.method == key:
        return ranking
    columns = ranking.sites.feature_columns
    if not any(column.role is Role.ORDINAL and len(column.levels) > 2 for column in columns):
        return _NO_SCALES
    options = engagement.settings.get("options", {}).get(key, {})
    if options.get("learn_from") is None and not has_good_and_bad(ranking.marks):
        return "No intervals were learned, because that takes both good and bad examples."
    try:
        ranker = Ranker(ranking.ranker.prepared, key, options)
        return ranker.rank(ranking.marks, lambda share, _loss: progress(share))
    except InputError as lack:
        return f"No intervals were learned. {as_fact(str(lack))}"
