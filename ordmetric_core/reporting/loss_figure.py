"""The loss after each step of training."""

from collections.abc import Sequence

import plotly.graph_objects as go


def loss_figure(losses: Sequence[float]) -> go.Figure:
    steps = list(range(1, len(losses) + 1))
    line = go.Scatter(x=steps, y=list(losses), mode="lines", line={"color": "#3b8bd0", "width": 2})
    return go.Figure(
        line,
        layout={
            "height": 130,
            "margin": {"l": 0, "r": 4, "t": 4, "b": 0},
            "xaxis": {"title": {"text": "Step", "standoff": 8}},
            "yaxis": {
                "title": {"text": "Loss", "standoff": 12},
                "rangemode": "tozero",
                "nticks": 4,
            },
        },
    )
