"""A figure with its name, as it stands in the report and on a slide."""

import re
from dataclasses import dataclass
from html import unescape

import plotly.graph_objects as go

from ordmetric_core.reporting.figures.maps import INK
from ordmetric_core.reporting.figures.style import axis_label, plain

# A slide is laid out at half its size and then doubled, which doubles all type and lines too.
SLIDE_WIDTH, SLIDE_HEIGHT, SLIDE_SCALE = 960, 540, 2
SLIDE_HEAD = 90
FONT = '"Segoe UI", "Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif'
# The picks that a chart with a row for each has room for.
MOST_ROWS = 15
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
        # Plotly's own margins would set labels hard against the slide's edge.
        labels = [
            unescape(line)
            for text in figure.layout.yaxis.ticktext or ()
            for line in re.sub("</?b>", "", text).split("<br>")
        ]
        left = max([80, *(min(10 * len(text) + 20, 480) for text in labels)])
        is_map = figure.layout.yaxis.scaleanchor is not None
        return figure.update_layout(
            width=SLIDE_WIDTH,
            height=SLIDE_HEIGHT,
            paper_bgcolor="white",
            font={"family": FONT, "size": 16, "color": INK},
            legend_font_size=14,
            margin={
                "l": (margin.l if is_map else left) + _EDGE,
                "r": margin.r + _EDGE,
                "t": SLIDE_HEAD + 30 * has_legend_above,
                "b": margin.b + 12 if is_map else 96,
            },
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


def of_the_first(picks: int) -> str:
    """The ending of such a chart's title."""
    return f" (the first {MOST_ROWS})" if picks > MOST_ROWS else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())
