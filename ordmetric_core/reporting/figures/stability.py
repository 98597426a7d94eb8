"""The best sites' rank ranges."""

import plotly.graph_objects as go

from ordmetric_core.arrays import Rows
from ordmetric_core.evaluation.stability import Stability
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.style import ACCENT, axis_label, faded, new_figure, plain
from ordmetric_core.sites.table import display_names

_TICKS = [step * 10**power for power in range(7) for step in (1, 3)]


def range_figure(
    ranking: Ranking, stability: Stability, count: int, among: Rows | None = None
) -> go.Figure:
    """A line for each of the best sites, or of the first ``among`` these rows.

    The scale is logarithmic, so the first ranks show.
    """
    rows = (ranking.order if among is None else among)[:count]
    places = list(range(1, len(rows) + 1))
    names = display_names(ranking.sites, rows.tolist())
    ranks, low, high = ranking.ranks[rows], stability.low[rows], stability.high[rows]
    figure = new_figure(90 + 30 * len(rows))
    figure.add_scatter(
        x=[end for ends in zip(low, high, strict=True) for end in (*ends, None)],
        y=[end for place in places for end in (place, place, None)],
        mode="lines",
        line={"color": faded(ACCENT, 0.4), "width": 8},
        name="Rank range",
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=ranks,
        y=places,
        mode="markers",
        marker={"color": ACCENT, "size": 11},
        name="Rank",
        text=[
            f"{plain(name)}<br>Ranks {stability.low[row]:,} to {stability.high[row]:,}"
            for name, row in zip(names, rows, strict=True)
        ],
        hoverinfo="text",
    )
    figure.update_xaxes(
        type="log", tickvals=_TICKS, tickformat=",d", title=f"Rank among {len(ranking.sites):,}"
    )
    return figure.update_yaxes(
        tickvals=places,
        ticktext=[axis_label(name) for name in names],
        range=[len(rows) + 0.6, 0.4],
        showgrid=False,
    )
