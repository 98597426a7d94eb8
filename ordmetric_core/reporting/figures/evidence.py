"""ROC curves, and scores and forecasts against the outcome."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.evaluation.comparison import Comparison
from ordmetric_core.evaluation.cross_validation import BASELINE_LABEL
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.evaluation.forecast_errors import ForecastErrors
from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED
from ordmetric_core.reporting.figures.style import axis_label, faded, new_figure, plain
from ordmetric_core.reporting.prose.evidence import RANGES
from ordmetric_core.sites.table import Sites, display_names

MOST_POINTS = 2000
_MOST_CORNERS = 600
# More ranges than this would hide the points.
_MOST_RANGES = 60
# Dashes tell the curves apart where colour does not.
_HIGHLIGHTS = ((ACCENT, "solid"), (CONTRAST, "dash"), ("#1b9e77", "dot"), ("#b06ab3", "dashdot"))
MOST_HIGHLIGHTS = len(_HIGHLIGHTS)


def roc_figure(evidence: Evidence, has_hull: bool = False) -> go.Figure:
    """The ranking's curve beside the baseline's curve. It needs a truth column."""
    figure = _roc_axes()
    # Drawn first, so that it lies underneath, but listed last.
    if roc := evidence.baseline.roc:
        line = {"color": CONTRAST, "width": 1.6}
        _add_curve(
            figure, roc.false_rates, roc.true_rates, BASELINE_LABEL, line=line, legendrank=2000
        )
    if roc := evidence.measures.roc:
        line = {"color": ACCENT, "width": 2.5}
        _add_curve(figure, roc.false_rates, roc.true_rates, evidence.label, line=line)
    if roc and has_hull:
        line = {"color": ACCENT, "width": 1.2, "dash": "dash"}
        _add_curve(figure, roc.hull_false_rates, roc.hull_true_rates, "Convex hull", line=line)
    return figure


def comparison_figure(comparison: Comparison, highlighted: Sequence[str]) -> go.Figure:
    """Every method's curve. Those with these labels stand out; the rest are named on hover."""
    figure = _roc_axes()
    styles = dict(zip(highlighted, _HIGHLIGHTS, strict=False))
    for entry, measures in sorted(comparison.measured, key=lambda row: row[0].label in styles):
        if roc := measures.roc:
            colour, dash = styles.get(entry.label, (faded(MUTED, 0.4), "solid"))
            stands_out = entry.label in styles
            line = {"color": colour, "dash": dash, "width": 2.6 if stands_out else 1}
            name = entry.label
            if not comparison.is_by_order:
                name += f" {measures.auroc.value:.3f}"
            _add_curve(
                figure, roc.false_rates, roc.true_rates, name, line=line, showlegend=stands_out
            )
    return figure


def outcome_figure(evidence: Evidence, sites: Sites) -> go.Figure:
    """Score against truth for the held-out sites, or for ``MOST_POINTS`` of them."""
    assert evidence.held and evidence.scores is not None
    figure, truth, random = new_figure(400), evidence.held.truth, np.random.default_rng(0)
    rows = random.permutation(evidence.held.rows)[:MOST_POINTS]
    hover = "Score %{x:.3g}" if truth.classes else "Score %{x:.3g}<br>Outcome %{y:,}"
    for name, is_good in (("Good", True), ("Bad", False)):
        shown = rows[truth.is_good[rows] == is_good]
        # Sites of one class are spread out, so that they do not hide one another.
        spread = random.uniform(-0.25, 0.25, len(shown)) if truth.classes else 0
        dots = _site_dots(sites, shown, len(rows), is_good, hover)
        figure.add_scatter(
            x=evidence.scores[shown], y=truth.values[shown] + spread, name=name, **dots
        )
    figure.update_xaxes(title="Score").update_yaxes(title=axis_label(evidence.title, 40))
    values = truth.values[rows]
    if truth.classes:
        labels = [axis_label(name) for name in truth.classes]
        figure.update_yaxes(tickvals=list(range(len(labels))), ticktext=labels)
    elif _is_skewed(values):
        figure.update_yaxes(title=f"{axis_label(evidence.title)} (log scale)", **_log_axis(values))
    if not truth.higher_is_better:
        figure.update_yaxes(autorange="reversed")
    return figure


def forecast_figure(evidence: Evidence, sites: Sites) -> go.Figure:
    """Forecast against actual for the tested sites, or for ``MOST_POINTS`` of them."""
    errors, held = evidence.forecasts, evidence.held
    assert errors and held
    return _against_actual(errors, sites, held.rows, evidence.title)


def backtest_figure(evidence: Evidence, sites: Sites) -> go.Figure:
    assert evidence.openings and evidence.backtest
    rows = evidence.backtest.rows[evidence.backtest.is_judged]
    return _against_actual(evidence.openings, sites, rows, "first full year")


def _against_actual(errors: ForecastErrors, sites: Sites, rows: Rows, what: str) -> go.Figure:
    figure = new_figure(400)
    places = np.random.default_rng(0).permutation(len(rows))[:MOST_POINTS]
    hover = "Actual %{x:,}<br>Forecast %{y:,.3r} (%{customdata[0]:,.3r} to %{customdata[1]:,.3r})"
    for name, is_inside in (("Within its range", True), ("Outside its range", False)):
        shown = places[errors.is_inside[places] == is_inside]
        forecast, low, high = errors.forecast[shown], errors.low[shown], errors.high[shown]
        bars = {"array": high - forecast, "arrayminus": forecast - low, "width": 0, "thickness": 1}
        bars["color"] = faded(ACCENT if is_inside else CONTRAST, 0.45)
        figure.add_scatter(
            x=errors.actual[shown],
            y=forecast,
            error_y=bars if len(places) <= _MOST_RANGES else None,
            name=name,
            customdata=np.column_stack([low, high]),
            **_site_dots(sites, rows[shown], len(places), is_inside, hover),
        )
    values = np.r_[errors.actual[places], errors.forecast[places]]
    ends, line = [values.min(), values.max()], {"color": MUTED, "width": 1.2, "dash": "dot"}
    figure.add_scatter(
        x=ends, y=ends, name="Perfect forecast", mode="lines", line=line, hoverinfo="skip"
    )
    name, scale, axis = axis_label(what), "", {}
    if _is_skewed(values) and errors.low.min() > 0:
        scale, axis = " (log scale)", _log_axis(values)
    figure.update_xaxes(title=f"Actual {name}{scale}", **axis)
    return figure.update_yaxes(title=f"Forecast{scale}", **axis)


def sites_shown(evidence: Evidence) -> str:
    """Which sites the two scatter plots hold, to start a caption."""
    count = len(evidence.held.rows) if evidence.held else 0
    some = f"A random {MOST_POINTS:,} of the" if count > MOST_POINTS else "All"
    return f"{some} {count:,} tested sites"


def forecast_caption(evidence: Evidence) -> str:
    has_bars = evidence.held is not None and len(evidence.held.rows) <= _MOST_RANGES
    bars = f" The upright lines are their {RANGES}." if has_bars else ""
    return f"{sites_shown(evidence)}, each forecast without its own result.{bars}"


def _site_dots(sites: Sites, rows: Rows, total: int, is_good: bool, hover: str) -> dict[str, Any]:
    """A trace's look for these rows, among ``total`` dots in all."""
    colour, symbol = (ACCENT, "circle") if is_good else (CONTRAST, "diamond")
    opacity, size = (0.5, 5) if total > 300 else (0.9, 8)
    return {
        "mode": "markers",
        "text": [plain(name) for name in display_names(sites, rows.tolist())],
        "marker": {"color": faded(colour, opacity), "size": size, "symbol": symbol},
        "hovertemplate": f"%{{text}}<br>{hover}<extra></extra>",
    }


def _is_skewed(values: Floats) -> bool:
    return bool(values.min() > 0 and values.max() > 5 * np.median(values))


def _log_axis(values: Floats) -> dict[str, Any]:
    is_wide = values.max() > 300 * values.min()
    ticks = "~s" if values.min() >= 1 else "~g"
    return {"type": "log", "dtick": 1 if is_wide else "D2", "tickformat": ticks}


def _roc_axes() -> go.Figure:
    figure = new_figure(400)
    chance = {"color": MUTED, "width": 1, "dash": "dot"}
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=chance, layer="below")
    figure.add_annotation(x=0.56, y=0.5, text="Chance", showarrow=False, font_color=MUTED)
    figure.update_layout(
        legend={"orientation": "v", "x": 0.98, "xanchor": "right", "y": 0.04, "yanchor": "bottom"}
    )
    axis = {"range": [-0.01, 1.02], "tickformat": ".0%"}
    figure.update_xaxes(title="Bad sites let in (false positive rate)", **axis)
    return figure.update_yaxes(title="Good sites found (true positive rate)", **axis)


def _add_curve(figure: go.Figure, x: Floats, y: Floats, name: str, **style: Any) -> None:
    if len(x) > _MOST_CORNERS:
        # Both ends of a long step are kept, so that ties still show as one straight line.
        ends = np.searchsorted(x + y, np.linspace(0, 2, _MOST_CORNERS // 2)).clip(1, len(x) - 1)
        kept = np.union1d(ends - 1, ends)
        x, y = x[kept], y[kept]
    hover = "%{fullData.name}<br>Finds %{y:.0%} of the good, lets in %{x:.0%} of the bad"
    figure.add_scatter(
        x=x, y=y, name=name, mode="lines", hovertemplate=f"{hover}<extra></extra>", **style
    )
