"""A figure with its name, as it stands in the report and on a slide."""

from dataclasses import dataclass

import plotly.graph_objects as go

from ordmetric_core.reporting.figure_style import axis_label, plain
from ordmetric_core.reporting.map_figure import INK

# A slide is laid out at half its size and then doubled, which doubles all type and lines too.
SLIDE_WIDTH, SLIDE_HEIGHT, SLIDE_SCALE = 960, 540, 2
SLIDE_HEAD = 90
FONT = '"Segoe UI", "Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif'
_EDGE = 36
_LONGEST_TITLE, _LONGEST_CREDIT = 80, 140


@dataclass(frozen=True)
class Chart:
    """``key`` is its id in the report. ``wide`` has the same traces, laid out for a slide."""

    key: str
    title: str
    figure: go.Figure
    caption: str = ""
    wide: go.Figure | None = None

    def slide(self, credit: str) -> go.Figure:
        figure = go.Figure(self.wide or self.figure)
        margin, legend = figure.layout.margin, figure.layout.legend
        has_legend_above = legend.orientation == "h" and len(figure.data) > 1
        return figure.update_layout(
            width=SLIDE_WIDTH,
            height=SLIDE_HEIGHT,
            paper_bgcolor="white",
            font={"family": FONT, "size": 16, "color": INK},
            legend_font_size=14,
            margin={
                "l": margin.l + _EDGE,
                "r": margin.r + _EDGE,
                "t": SLIDE_HEAD + 30 * has_legend_above,
                "b": max(margin.b + 12, 70 * (self.wide is None)),
            },
            minreducedwidth=400,
            title={
                "text": f"<b>{axis_label(_one_line(self.title), _LONGEST_TITLE)}</b>",
                "font_size": 24 if len(self.title) < 58 else 18,
                "subtitle": {
                    "text": plain(_one_line(credit)[:_LONGEST_CREDIT]),
                    "font": {"size": 11, "color": "#5f6b7a"},
                },
                "x": _EDGE / SLIDE_WIDTH,
                "xanchor": "left",
                "y": 1 - 24 / SLIDE_HEIGHT,
                "yanchor": "top",
            },
        )


def _one_line(text: str) -> str:
    return " ".join(text.split())
