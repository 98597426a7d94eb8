"""A map in the making: plain traces that Plotly, or `map_picture`, then draws."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.arrays import Floats
from ordmetric_core.geo.scenery import paths_of
from ordmetric_core.planning.rules import distance
from ordmetric_core.reporting.figures.map_frame import Frame
from ordmetric_core.reporting.figures.map_picture import MapPicture, map_picture
from ordmetric_core.reporting.figures.palette import MUTED
from ordmetric_core.reporting.figures.style import faded, new_figure


class MapCanvas:
    """A metre east is as long as a metre north. ``room`` is the plot's size in pixels."""

    def __init__(self, frame: Frame, room: tuple[int, int]) -> None:
        self.room, self.view = room, frame.filling(np.array(room))
        self.data: list[dict[str, Any]] = []
        view = self.view
        metres, degrees = view.scale_bar()
        x, y = view.low + 0.03 * (view.high - view.low)
        self.shapes: list[dict[str, Any]] = []
        self.line(np.array([x, y]), np.array([x + degrees, y]), MUTED, 3)
        # East to west, the scale changes with latitude.
        where = f" at {abs(view.centre[1]):.0f}°{'S' if view.centre[1] < 0 else 'N'}"
        text = distance(metres) + (where if view.size[1] > 5 else "")
        corner = {"xanchor": "left", "yanchor": "bottom", "font": {"size": 11}}
        self.annotations: list[dict[str, Any]] = [
            {"x": x, "y": y, "text": text, "showarrow": False, **corner}
        ]

    def line(self, start: Floats, end: Floats, colour: str, width: float = 2) -> None:
        ends = dict(zip(("x0", "y0", "x1", "y1"), (*start, *end), strict=True))
        self.shapes.append({"type": "line", **ends, "line": {"color": colour, "width": width}})

    def dots(self, points: Floats, marker: dict[str, Any], **options: Any) -> None:
        if len(points):
            x, y = points.T
            self.data.append(
                {
                    "x": x,
                    "y": y,
                    "mode": "markers",
                    "marker": marker,
                    "hoverinfo": "text",
                    **options,
                }
            )

    def paths(
        self, shapes: np.ndarray, colour: str, width: float, fill: str = "", **options: Any
    ) -> None:
        """With no ``name``, they are not in the legend."""
        if len(shapes):
            x, y = self.view.points(paths_of(shapes)[:, ::-1]).T.astype(np.float32)
            look = {"mode": "lines", "line": {"color": colour, "width": width}, "hoverinfo": "skip"}
            look |= {"fill": "toself", "fillcolor": fill} if fill else {}
            self.data.append({"x": x, "y": y, "showlegend": "name" in options, **look, **options})

    def areas(
        self, shapes: np.ndarray, name: str, colour: str, opacity: float, width: float = 1
    ) -> None:
        self.paths(shapes, faded(colour, 0.7), width, faded(colour, opacity), name=name)

    def figure(self, margin: tuple[int, int, int, int], every: int = 0, **layout: Any) -> go.Figure:
        """``margin`` is left, right, top and bottom. ``every`` so many degrees are labelled."""
        view, figure = self.view, new_figure(self.room[1] + margin[2] + margin[3])
        figure.add_traces([go.Scatter(trace) for trace in self.data])
        for axis, update in enumerate((figure.update_xaxes, figure.update_yaxes)):
            values, labels = view.grid(axis)
            update(
                range=[view.low[axis], view.high[axis]],
                visible=bool(every),
                automargin=False,
                showline=True,
                mirror=True,
                showgrid=False,
                linecolor=faded(MUTED, 0.5),
                tickvals=values[:: every or 1],
                ticktext=labels[:: every or 1],
                tickfont_size=10,
                tickangle=0,
                ticklabelstandoff=4,
            )
        figure.update_yaxes(scaleanchor="x", scaleratio=1 / view.stretch[0])
        edges = dict(zip("lrtb", margin, strict=True))
        return figure.update_layout(
            shapes=self.shapes, annotations=self.annotations, margin=edges, **layout
        )

    def picture(self) -> MapPicture:
        low, high = self.view.low, self.view.high
        layout = {"xaxis": {"range": (low[0], high[0])}, "yaxis": {"range": (low[1], high[1])}}
        drawn = {"shapes": self.shapes, "annotations": self.annotations}
        return map_picture({"data": self.data, "layout": layout | drawn}, *self.room)
