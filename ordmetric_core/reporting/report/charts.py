"""A figure with its name, as it stands in the report and on a slide."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from textwrap import wrap

import plotly.graph_objects as go

from ordmetric_core.messages import Message
from ordmetric_core.reporting.figures.palette import INK
from ordmetric_core.reporting.figures.style import axis_label, plain
from ordmetric_core.reporting.prose.credits import credit_line
from ordmetric_core.results.notices import headline_in_brief
from ordmetric_core.results.results import StudyResults

# A slide is laid out at half its size and then doubled, which doubles all type and lines too.
SLIDE_WIDTH, SLIDE_HEIGHT, SLIDE_SCALE = 960, 540, 2
SLIDE_HEAD = 90
FONT = '"Segoe UI", "Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif'
_EDGE = 36
_LONGEST_TITLE, _LONGEST_WARNING, _LINE = 80, 720, 150


@dataclass(frozen=True)
class Chart:
    """``key`` is its id in the report. ``wide`` makes it anew, laid out for a slide.

    Only a chart that ``shows_picks`` carries the warnings about the shortlist and the market.
    """

    key: str
    title: str
    figure: go.Figure
    caption: str = ""
    wide: Callable[[], go.Figure] | None = None
    shows_picks: bool = False

    def messages(self, study: StudyResults) -> tuple[Message, ...]:
        return study.messages if self.shows_picks else study.ranking_messages

    def slide(self, study: StudyResults) -> go.Figure:
        """It may be shown alone, so the credit and the gravest warnings stand under its title."""
        warning = headline_in_brief(self.messages(study), _LONGEST_WARNING, "the report")
        lines = [
            f'<span style="color:#a3500a">{plain(line)}</span>' for line in wrap(warning, _LINE)
        ]
        figure = go.Figure(self.wide() if self.wide else self.figure)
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
                "t": SLIDE_HEAD + 14 * len(lines) + (30 if has_legend_above else 0),
                "b": margin.b + 12 if is_map else 96,
            },
            title={
                "text": f"<b>{axis_label(' '.join(self.title.split()), _LONGEST_TITLE)}</b>",
                "font_size": 24 if len(self.title) < 58 else 18,
                "subtitle": {
                    "text": "<br>".join([plain(credit_line(study)), *lines]),
                    "font": {"size": 11, "color": "#5f6b7a"},
                },
                "x": _EDGE / SLIDE_WIDTH,
                "xanchor": "left",
                "y": 1 - 24 / SLIDE_HEIGHT,
                "yanchor": "top",
            },
        )
