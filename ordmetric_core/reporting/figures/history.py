"""The ramp of new stores, and one store's results over time."""

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.history.levels import History, Use
from ordmetric_core.ranking.cohorts import RANGE_LEVEL, Growth
from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED, STORE_COLOUR
from ordmetric_core.reporting.figures.style import axis_label, faded, new_figure, plain

_LEFT_OUT = {
    Use.GAP: ("Gap", MUTED, "x"),
    Use.PART_PERIOD: ("Left out: part of a period", CONTRAST, "circle-open"),
    Use.SHOCK: ("Left out: a shock to all stores", CONTRAST, "diamond"),
    Use.BY_CHOICE: ("Left out by choice", STORE_COLOUR, "square"),
    Use.NOT_OPEN: ("Left out: not open", MUTED, "circle-open"),
}
_MOST_TICKS, _MOST_STORES = 8, 60


def ramp_figure(growth: Growth, history: History, height: int = 320) -> go.Figure:
    """With the new stores' own paths behind it."""
    figure, table = new_figure(height), growth.table.iloc[:-1]
    years = np.arange(1, len(table) + 1)
    paths = np.exp(history.by_age[:, 1:]) / history.levels[:, None]
    paths = paths[np.isfinite(paths).sum(axis=1) > 1][:_MOST_STORES]
    if len(paths):
        figure.add_scatter(
            x=np.tile([*years, np.nan], len(paths)),
            y=np.pad(paths, ((0, 0), (0, 1)), constant_values=np.nan).ravel(),
            name="Past openings",
            mode="lines",
            line={"color": faded(MUTED, 0.35), "width": 1},
            hoverinfo="skip",
        )
    figure.add_scatter(
        x=[*years, *years[::-1]],
        y=[*table["high"], *table["low"].iloc[::-1]],
        name=f"{RANGE_LEVEL:.0%} range",
        mode="none",
        fill="toself",
        fillcolor=faded(ACCENT, 0.2),
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=years,
        y=table["share"],
        name="A new store",
        mode="lines+markers+text",
        text=[f"{share:.0%}" for share in table["share"]],
        textposition="top center",
        line={"color": ACCENT, "width": 2.5},
        hoverinfo="skip",
    )
    figure.update_xaxes(title="Full year of trading", tickvals=years, showgrid=False)
    span = [0.75 * min(table["low"].min(), 0.8), 1.15 * table["high"].max()]
    return figure.update_yaxes(title="Share of its settled level", tickformat=".0%", range=span)


def series_figure(history: History, store: int, height: int = 320) -> go.Figure:
    """Its results, what was left out of them, and what its level would give in each period."""
    figure, periods = new_figure(height), history.periods
    times, labels = np.arange(len(periods)), np.array(list(map(plain, periods.labels)))
    results, uses = history.results[store], history.uses[store]
    hover = "%{text}: %{y:,.0f}<extra>%{fullData.name}</extra>"
    figure.add_scatter(
        x=times,
        y=np.where(uses == Use.NOT_OPEN, np.nan, history.usual_results(store)),
        name="At its level",
        mode="lines",
        line={"color": MUTED, "width": 1.2, "dash": "dot"},
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=times,
        y=np.where(uses == Use.USED, results, np.nan),
        text=labels,
        name="Results",
        mode="lines+markers",
        line={"color": ACCENT, "width": 1.6},
        marker_size=4,
        hovertemplate=hover,
    )
    for use, (name, colour, symbol) in _LEFT_OUT.items():
        if (shown := (uses == use) & (np.isfinite(results) | (use is not Use.NOT_OPEN))).any():
            figure.add_scatter(
                x=times[shown],
                y=np.nan_to_num(results[shown]),
                text=labels[shown],
                name=name,
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 8},
                hovertemplate=hover,
            )
    step = -(-len(times) // _MOST_TICKS)
    step = -(-step // periods.per_year) * periods.per_year if 2 * step > periods.per_year else step
    figure.update_xaxes(tickvals=times[::step], ticktext=labels[::step])
    title = axis_label(f"{history.choices.result} a {periods.noun}")
    return figure.update_yaxes(title=title, rangemode="tozero")
