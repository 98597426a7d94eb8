"""The loss after each step of training."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ordmetric_core.reporting.figure_style import ACCENT, new_figure


def loss_figure(losses: Sequence[float]) -> go.Figure:
    figure = new_figure(height=130)
    figure.add_scatter(x0=1, y=list(losses), mode="lines", line={"color": ACCENT, "width": 2})
    return figure.update_xaxes(title="Step").update_yaxes(
        title="Loss", rangemode="tozero", nticks=4
    )
