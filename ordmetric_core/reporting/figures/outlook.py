"""Some sites' chances of being in the top fifth, and their forecasts."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from ordmetric_core.ranking.chances import USUAL_SHARE
from ordmetric_core.reporting.figures.style import (
    ACCENT,
    CONTRAST,
    MUTED,
    axis_label,
    faded,
    new_figure,
    plain,
)
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.forecasts import RANGE_NAME, Units

_REFERENCE = {"color": MUTED, "width": 1.5, "dash": "dash"}


def chance_figure(
    names: Sequence[str], chances: Sequence[float], tiers: Sequence[str]
) -> go.Figure:
    """A bar for each site, and a line at the chance of a site picked at random."""
    figure = _one_row_each(names)
    figure.add_bar(
        x=list(chances),
        y=list(range(len(names))),
        orientation="h",
        marker_color=ACCENT,
        text=[f"{chance_text(it)}, {tier}" for it, tier in zip(chances, tiers, strict=True)],
        textposition="outside",
        cliponaxis=False,
        constraintext="none",
        hoverinfo="text",
    )
    figure.add_vline(USUAL_SHARE, line=_REFERENCE | {"color": CONTRAST}, opacity=1)
    figure.update_layout(bargap=0.4, margin_r=110, showlegend=False)
    ticks = {"tickvals": [0.2, 0.4, 0.6, 0.8], "tickformat": ".0%"}
    return figure.update_xaxes(range=[0, 1], title="Chance of being in the top fifth", **ticks)


def forecast_figure(
    names: Sequence[str], forecasts: pd.DataFrame, column: str, units: Units, median: float
) -> go.Figure:
    """Each site's forecast on its range, and a line at the stores' median. Numbers only."""
    figure, places = _one_row_each(names), range(len(names))
    middle, low, high = forecasts[["forecast", "low", "high"]].to_numpy().T
    figure.add_scatter(
        x=[end for ends in zip(low, high, strict=True) for end in (*ends, None)],
        y=[end for place in places for end in (place, place, None)],
        mode="lines",
        line={"color": faded(ACCENT, 0.4), "width": 8},
        name=RANGE_NAME,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=middle,
        y=list(places),
        mode="markers",
        marker={"color": ACCENT, "size": 11},
        name="Forecast",
        text=[
            plain(f"{name}: {units.rough(forecast)} ({units.span(*ends)})")
            for name, forecast, *ends in zip(names, middle, low, high, strict=True)
        ],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=[median, median],
        y=[-1, len(names)],
        mode="lines",
        line=_REFERENCE,
        name="Median store",
        hoverinfo="skip",
    )
    unit = (units.before + units.after).strip()
    title = axis_label(column, 60) + (plain(f" ({unit})") if unit else "")
    least, most = min(low.min(), median), max(high.max(), median)
    edge = 0.05 * (most - least or 1)
    return figure.update_xaxes(title=title, tickformat=",~r", range=[least - edge, most + edge])


def _one_row_each(names: Sequence[str]) -> go.Figure:
    return new_figure(70 + min(26 * len(names), 270)).update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=[axis_label(name) for name in names],
        range=[len(names) - 0.4, -0.6],
        showgrid=False,
        ticklabelstandoff=6,
    )
