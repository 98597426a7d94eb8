"""Some sites' chances of being in the top fifth, their forecasts and their rank ranges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from ordmetric_core.arrays import Rows
from ordmetric_core.evaluation.stability import Stability
from ordmetric_core.ranking.chances import USUAL_SHARE
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED
from ordmetric_core.reporting.figures.style import axis_label, faded, plain, rows_figure
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.forecasts import RANGE_NAME, Units
from ordmetric_core.sites.table import display_names

_REFERENCE = {"color": MUTED, "width": 1.5, "dash": "dash"}
_RANK_TICKS = [step * 10**power for power in range(7) for step in (1, 3)]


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
        text=[
            f"{chance_text(chance)}, {tier}" for chance, tier in zip(chances, tiers, strict=True)
        ],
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
    """Each site's forecast on its range, and a line at the stores' median.

    ``forecasts`` has three columns of numbers: the forecast, and the range's two ends.
    """
    figure, amounts = _one_row_each(names), forecasts.to_numpy(np.float64)
    hover = [
        plain(f"{name}: {units.rough(forecast)} ({units.span(*ends)})")
        for name, (forecast, *ends) in zip(names, amounts, strict=True)
    ]
    _add_ranges(figure, amounts, hover, "Forecast", RANGE_NAME)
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
    least, most = min(amounts.min(), median), max(amounts.max(), median)
    edge = 0.05 * (most - least or 1)
    return figure.update_xaxes(title=title, tickformat=",~r", range=[least - edge, most + edge])


def range_figure(ranking: Ranking, stability: Stability, rows: Rows) -> go.Figure:
    """These sites' rank ranges. The scale is logarithmic, so the first ranks show."""
    names = display_names(ranking.sites, rows.tolist())
    ranks = np.column_stack([ranking.ranks[rows], stability.low[rows], stability.high[rows]])
    figure = rows_figure(list(map(axis_label, names)), 90 + 30 * len(rows))
    hover = [
        f"{plain(name)}<br>Ranks {low:,} to {high:,}"
        for name, (_, low, high) in zip(names, ranks, strict=True)
    ]
    _add_ranges(figure, ranks, hover, "Rank", "Rank range")
    title = f"Rank among {len(ranking.sites):,}"
    return figure.update_xaxes(type="log", tickvals=_RANK_TICKS, tickformat=",d", title=title)


def _one_row_each(names: Sequence[str]) -> go.Figure:
    return rows_figure(list(map(axis_label, names)), 70 + min(26 * len(names), 270))


def _add_ranges(
    figure: go.Figure, values: NDArray[Any], hover: list[str], name: str, range_name: str
) -> None:
    """Each row of ``values`` is a dot, and the two ends of the line that it stands on."""
    places = list(range(len(values)))
    figure.add_scatter(
        x=[end for _, low, high in values for end in (low, high, None)],
        y=[end for place in places for end in (place, place, None)],
        mode="lines",
        line={"color": faded(ACCENT, 0.4), "width": 8},
        name=range_name,
        hoverinfo="skip",
    )
    dot = {"color": ACCENT, "size": 11}
    figure.add_scatter(
        x=values[:, 0],
        y=places,
        mode="markers",
        marker=dot,
        name=name,
        text=hover,
        hoverinfo="text",
    )
