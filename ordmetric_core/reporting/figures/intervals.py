"""Figures of what each level is worth, and of what an ordinal metric learned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.arrays import Floats
from ordmetric_core.evaluation.intervals.changes import amounts, share_range
from ordmetric_core.evaluation.intervals.thresholds import Intervals
from ordmetric_core.learners.ordinal.latent import density
from ordmetric_core.learners.steps.terms import LEAST_LEVEL_ROWS
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.ranking.steps.numbers import Curve
from ordmetric_core.ranking.steps.worth import ENDS
from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED
from ordmetric_core.reporting.figures.style import (
    DIVERGING,
    axis_label,
    faded,
    new_figure,
    plain,
    row_height,
    rows_figure,
)
from ordmetric_core.wording import counted

_MOST_NUMBERED_CELLS, _MOST_CATEGORIES = 10, 12
# A number gets a logarithmic axis if its median lies within this share of its range.
_CROWDED = 0.12


def worth_figure(steps: Steps, name: str = "") -> go.Figure:
    """What a feature is worth along its range, or at each of its levels."""
    if steps.curve:
        return _number_figure(steps, steps.curve, name)
    return _scale_figure(steps) if steps.is_scale else _category_figure(steps)


def _number_figure(steps: Steps, curve: Curve, name: str) -> go.Figure:
    x, ((middle, low, high), hover, axis) = curve.values, _beside_average(steps, curve.draws)
    figure = new_figure(300)
    figure.add_trace(
        _area(np.r_[x, x[::-1]], np.r_[low, high[::-1]], faded(ACCENT, 0.2), name="90% range")
    )
    figure.add_scatter(
        x=x,
        y=middle,
        name="Learned",
        mode="lines+markers" if len(x) <= len(steps.levels) else "lines",
        line={"color": ACCENT, "width": 3},
        text=hover,
        hovertemplate="%{x:,}: %{text}<extra></extra>",
    )
    is_crowded = x[0] > 0 and x[curve.place(0.5)] - x[0] < _CROWDED * np.ptp(x)
    for threshold in curve.thresholds:
        start, end = max(threshold.low, x[0]), min(threshold.high, x[-1])
        figure.add_vrect(start, end, fillcolor=faded(CONTRAST, 0.2), line_width=0, layer="below")
        figure.add_vline(threshold.value, line={"color": CONTRAST, "width": 1.5, "dash": "dot"})
    figure.update_xaxes(title_text=axis_label(name), showgrid=False, fixedrange=True)
    if is_crowded:
        tens = 10.0 ** np.arange(np.floor(np.log10(x[0])), np.log10(x[-1]))
        ticks = np.outer(tens, [1, 3] if len(tens) <= 3 else [1]).ravel()
        figure.update_xaxes(type="log", tickvals=ticks, tickformat=",~r")
    return figure.update_yaxes(axis)


def _category_figure(steps: Steps) -> go.Figure:
    """One row for each of the commonest levels."""
    shown = np.sort(np.argsort(-steps.counts, kind="stable")[:_MOST_CATEGORIES])
    (middle, low, high), hover, axis = _beside_average(steps, steps.worth_draws[:, shown])
    labels = [f"{axis_label(steps.levels[level], 24)} ({steps.counts[level]:,})" for level in shown]
    figure = rows_figure(labels, max(70 + row_height(labels, 20) * len(shown), 180))
    bars = {"color": faded(ACCENT, 0.5), "thickness": 4, "width": 0}
    figure.add_scatter(
        x=middle,
        y=np.arange(len(shown)),
        mode="markers",
        marker={"color": ACCENT, "size": 10},
        error_x=bars | {"array": high - middle, "arrayminus": middle - low},
        hovertext=hover,
        hoverinfo="text",
    )
    # As on a scale, the first level is the lowest.
    figure.update_yaxes(range=[-0.6, len(shown) - 0.4], fixedrange=True)
    return figure.update_xaxes(axis)


def _beside_average(steps: Steps, draws: Floats) -> tuple[Floats, list[str], dict[str, Any]]:
    """The median, low and high of these worths, their hover texts, and the axis for them."""
    axis = {"zeroline": True, "zerolinecolor": MUTED, "fixedrange": True}
    if not (outcome := steps.outcome):
        # Marks and classes have no unit.
        found = np.quantile(draws, [0.5, *ENDS], axis=0)
        hover = ["better" if worth > 0 else "worse" for worth in found[0]]
        return found, hover, axis | {"title_text": "Worth", "showticklabels": False}
    found = outcome.change(np.zeros_like(draws), draws)
    hover = ["{} ({})".format(*amounts(change, outcome.is_relative)) for change in found.T]
    axis |= {
        "title_text": axis_label(outcome.name, 24),
        "tickformat": "+~%" if outcome.is_relative else "+,~r",
    }
    return found, hover, axis


def _scale_figure(steps: Steps) -> go.Figure:
    """Each level's worth with its range. The worst level is 0 and the best 100%."""
    places, (low, high) = np.arange(len(steps.levels)), steps.worth_ranges
    hover = [
        f"{plain(level)}: {worth:.0%} ({share_range(*ends)}), {counted(count, 'example')}"
        for level, worth, count, *ends in zip(
            steps.levels, steps.worth, steps.counts, low, high, strict=True
        )
    ]
    equal = steps.worth[[] if steps.turns else [0, -1]]
    figure = _curve(steps.worth, equal, hovertext=hover, hoverinfo="text")
    outline = np.r_[places, places[::-1]], np.r_[low, high[::-1]]
    figure.add_trace(_area(*outline, faded(ACCENT, 0.2), name="90% range"))
    figure.update_xaxes(_named_ticks(steps.levels, places), showgrid=False)
    return figure.update_yaxes(title_text="Worth", tickformat=".0%")


def threshold_figure(intervals: Intervals, feature: str) -> go.Figure:
    """The paper's Figure 1: each threshold against its index. A level is a stretch of the curve."""
    scale = intervals.scales[feature]
    hover = "Threshold %{x}: %{y:.2f}<extra></extra>"
    figure = _curve(scale.thresholds, [0, 1], hovertemplate=hover)
    figure.update_xaxes(
        _named_ticks(scale.levels, np.arange(len(scale.levels)) + 0.5), showgrid=False
    )
    return figure.update_yaxes(title_text="Threshold")


def _curve(values: Any, equal_ends: Any, **hover: Any) -> go.Figure:
    """Values from 0 to 1 at whole numbers, beside the straight line of equal steps."""
    figure = new_figure(300)
    line = {"color": ACCENT, "width": 3}
    figure.add_scatter(
        y=values, name="Learned", mode="lines+markers", line=line, marker_size=8, zorder=1, **hover
    )
    figure.add_scatter(
        x=[0, len(values) - 1],
        y=equal_ends,
        name="Equal steps",
        mode="lines",
        line={"color": MUTED, "dash": "dash"},
        hoverinfo="skip",
    )
    return figure.update_yaxes(range=[-0.04, 1.04], fixedrange=True)


def band_figure(intervals: Intervals, feature: str) -> go.Figure:
    """One row a level: its interval, the density fitted inside it, and its mean."""
    scale = intervals.scales[feature]
    rows = np.arange(len(scale.levels))
    figure = new_figure(max(300, 90 + 26 * len(rows)))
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
    labels = [
        f"{axis_label(level)} ({count:,})"
        for level, count in zip(scale.levels, scale.counts, strict=True)
    ]
    figure.update_yaxes(tickvals=rows, ticktext=labels, showgrid=False, fixedrange=True)
    figure.update_yaxes(title_text="Level (examples)", range=[-0.5, len(rows) - 0.5])
    return figure.update_xaxes(title_text="Learned scale", range=[-0.02, 1.02], fixedrange=True)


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


def _named_ticks(names: Sequence[str], places: Any) -> dict[str, Any]:
    """Names go on a numeric axis, where Plotly cannot take "2" for a number or merge two alike."""
    labels = [axis_label(name) for name in names]
    return {"tickvals": places, "ticktext": labels, "fixedrange": True}


def _area(x: Any, y: Any, colour: str, **options: Any) -> go.Scatter:
    return go.Scatter(
        x=x, y=y, mode="none", fill="toself", fillcolor=colour, hoverinfo="skip", **options
    )


def loss_figure(losses: Sequence[float]) -> go.Figure:
    figure = new_figure(height=130)
    figure.add_scatter(x0=1, y=list(losses), mode="lines", line={"color": ACCENT, "width": 2})
    return figure.update_xaxes(title="Step").update_yaxes(
        title="Loss", rangemode="tozero", nticks=4
    )
