"""Figures of what an ordinal model learned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.evaluation.intervals.findings import LEAST_LEVEL_ROWS
from ordmetric_core.evaluation.intervals.resampling import Refits, band
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.learners.ordinal.latent import density
from ordmetric_core.reporting.figures.style import (
    ACCENT,
    DIVERGING,
    MUTED,
    axis_label,
    faded,
    new_figure,
    plain,
)

_BAND_NAME = "Range in resampling"
_MOST_NUMBERED_CELLS = 10


def threshold_figure(intervals: Intervals, feature: str, refits: Refits | None = None) -> go.Figure:
    """The paper's Figure 1: each threshold against its index. A level is a stretch of the curve."""
    scale = intervals.scales[feature]
    places = np.arange(len(scale.thresholds))
    figure = new_figure(_scale_height(len(scale.levels)))
    figure.add_scatter(
        x=places,
        y=scale.thresholds,
        name="Learned",
        mode="lines+markers",
        line={"color": ACCENT, "width": 3},
        marker_size=8,
        hovertemplate="Threshold %{x}: %{y:.2f}<extra></extra>",
        zorder=1,
    )
    figure.add_scatter(
        x=places[[0, -1]],
        y=[0, 1],
        name="Equal spacing",
        mode="lines",
        line={"color": MUTED, "dash": "dash"},
        hoverinfo="skip",
    )
    if refits:
        low, high = band(scale.thresholds, [fit.thresholds for fit in refits.scales(feature)])
        outline = np.r_[places, places[::-1]], np.r_[low, high[::-1]]
        figure.add_trace(_area(*outline, faded(ACCENT, 0.2), name=_BAND_NAME))
    figure.update_xaxes(_named_ticks(scale.levels, places[:-1] + 0.5), showgrid=False)
    return figure.update_yaxes(title_text="Threshold", range=[-0.04, 1.04], fixedrange=True)


def band_figure(intervals: Intervals, feature: str, refits: Refits | None = None) -> go.Figure:
    """One row a level: its interval, the density fitted inside it, and its mean."""
    scale = intervals.scales[feature]
    rows = np.arange(len(scale.levels))
    figure = new_figure(_scale_height(len(rows)))
    inside = np.linspace(0, 1, 51)
    # A Beta density can be infinite at its ends.
    heights = density(scale.shape, inside.clip(0.01, 0.99))
    heights = np.r_[0, 0.7 * heights / heights.max(), 0]
    for row, start, end in zip(rows, scale.thresholds[:-1], scale.thresholds[1:], strict=True):
        colour = ACCENT if scale.counts[row] >= LEAST_LEVEL_ROWS else MUTED
        box = [start, start, end, end], row + np.array([-0.4, 0.4, 0.4, -0.4])
        curve = start + (end - start) * np.r_[0, inside, 1], row - 0.4 + heights
        figure.add_trace(_area(*box, faded(colour, 0.14), showlegend=False))
        figure.add_trace(_area(*curve, faded(colour, 0.3), showlegend=False))
    figure.add_scatter(
        x=scale.means,
        y=rows,
        name="Learned mean",
        mode="markers",
        marker={"color": ACCENT, "size": 11},
        text=[plain(level) for level in scale.levels],
        hovertemplate="%{text}: %{x:.2f}<extra></extra>",
    )
    figure.add_scatter(
        x=replace(scale, thresholds=np.linspace(0, 1, len(rows) + 1)).means,
        y=rows,
        name="Equal spacing",
        mode="markers",
        marker={"color": MUTED, "size": 9, "symbol": "diamond-open", "line_width": 2},
        hoverinfo="skip",
    )
    if refits:
        ends = band(scale.means, [fit.means for fit in refits.scales(feature)])
        figure.add_trace(_ranges(ends, ACCENT))
    labels = [
        f"{axis_label(level)} ({count:,})"
        for level, count in zip(scale.levels, scale.counts, strict=True)
    ]
    figure.update_yaxes(tickvals=rows, ticktext=labels, showgrid=False, fixedrange=True)
    figure.update_yaxes(title_text="Level (examples)", range=[-0.5, len(rows) - 0.5])
    return figure.update_xaxes(title_text="Learned scale", range=[-0.02, 1.02], fixedrange=True)


def weight_figure(intervals: Intervals, refits: Refits | None = None) -> go.Figure:
    """Each feature's share of the distance, heaviest first."""
    features, spaced = intervals.heaviest_first(), intervals.spaced_features()
    rows = np.arange(len(features))
    figure = new_figure(80 + max(24 * len(rows), min(44 * len(rows), 280)))
    for name, ordinal, colour in (("Ordered levels", True, ACCENT), ("Other", False, MUTED)):
        chosen = [row for row in rows if (features[row] in spaced) == ordinal]
        if chosen:
            figure.add_bar(
                x=[intervals.weights[features[row]] for row in chosen],
                y=chosen,
                name=name,
                orientation="h",
                width=0.7,
                marker_color=faded(colour, 0.55),
                hovertext=[plain(features[row]) for row in chosen],
                hovertemplate="%{hovertext}: %{x:.1%}<extra></extra>",
            )
    if refits:
        weights = np.transpose([refits.weights(feature) for feature in features])
        figure.add_trace(
            _ranges(band([intervals.weights[name] for name in features], weights), MUTED)
        )
    labels = [f"{axis_label(name)}  {intervals.weights[name]:.1%}" for name in features]
    figure.update_yaxes(tickvals=rows, ticktext=labels, range=[len(rows) - 0.5, -0.5])
    figure.update_yaxes(showgrid=False, fixedrange=True)
    figure.update_xaxes(tickformat=".1~%", rangemode="tozero", fixedrange=True)
    return figure.update_layout(barmode="overlay")


def metric_figure(intervals: Intervals, most: int | None = None) -> go.Figure:
    """The standardised metric of the ``most`` heaviest inputs, or of all, heaviest first."""
    order = np.argsort(-np.diag(intervals.metric), kind="stable")[:most]
    metric = intervals.metric[np.ix_(order, order)]
    names = [intervals.inputs[index] for index in order]
    # Colour follows the square root, or one heavy feature would leave all other cells blank.
    shades = np.sign(metric) * np.sqrt(np.abs(metric))
    reach = float(np.abs(shades).max()) or 1.0
    ticks = reach * np.linspace(-1, 1, 5)
    figure = new_figure(150 + max(300, min(26 * len(names), 520), 14 * len(names)))
    figure.add_heatmap(
        z=shades,
        zmin=-reach,
        zmax=reach,
        colorscale=DIVERGING,
        colorbar={
            "tickvals": ticks,
            "ticktext": [f"{tick * abs(tick):.2g}" for tick in ticks],
            "thickness": 12,
            "lenmode": "pixels",
            "len": 280,
            "y": 1,
            "yanchor": "top",
            "outlinewidth": 0,
        },
        customdata=metric,
        hovertext=[[f"{plain(one)} × {plain(other)}" for other in names] for one in names],
        hovertemplate="%{hovertext}: %{customdata:.3f}<extra></extra>",
        xgap=1,
        ygap=1,
    )
    if len(names) <= _MOST_NUMBERED_CELLS:
        rows, columns = np.indices(metric.shape).reshape(2, -1)
        numbers = [f"{value:z.2f}" for value in metric.ravel()]
        figure.add_scatter(x=columns, y=rows, text=numbers, mode="text", hoverinfo="skip")
    axis = _named_ticks(names, np.arange(len(names))) | {"showgrid": False, "fixedrange": False}
    axis["tickfont_size"] = 12 if len(names) <= 30 else 10
    figure.update_xaxes(**axis, range=[-0.5, len(names) - 0.5])
    return figure.update_yaxes(**axis, range=[len(names) - 0.5, -0.5])


def _scale_height(n_levels: int) -> int:
    return max(340, 90 + 26 * n_levels)


def _named_ticks(names: Sequence[str], places: Any) -> dict[str, Any]:
    """Names go on a numeric axis, where Plotly cannot take "2" for a number or merge two alike."""
    labels = [axis_label(name) for name in names]
    return {"tickvals": places, "ticktext": labels, "fixedrange": True}


def _area(x: Any, y: Any, colour: str, **options: Any) -> go.Scatter:
    return go.Scatter(
        x=x, y=y, mode="none", fill="toself", fillcolor=colour, hoverinfo="skip", **options
    )


def _ranges(ends: Any, colour: str) -> go.Scatter:
    """One level line a row, from its low end to its high end."""
    count = ends.shape[1]
    return go.Scatter(
        x=np.column_stack([*ends, np.full(count, np.nan)]).ravel(),
        y=np.repeat(np.arange(count), 3),
        name=_BAND_NAME,
        mode="lines",
        line={"color": colour, "width": 2.5},
        hoverinfo="skip",
    )


def loss_figure(losses: Sequence[float]) -> go.Figure:
    figure = new_figure(height=130)
    figure.add_scatter(x0=1, y=list(losses), mode="lines", line={"color": ACCENT, "width": 2})
    return figure.update_xaxes(title="Step").update_yaxes(
        title="Loss", rangemode="tozero", nticks=4
    )
