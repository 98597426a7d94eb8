"""The look that all Plotly figures share.

Backgrounds are clear, text takes the page's colour, and the rest is readable on white and on dark.
"""

import textwrap
from collections.abc import Iterable, Sequence
from html import escape

import plotly.graph_objects as go

from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED

# Only a text that is no label at all, such as a whole paragraph, is cut.
_LABEL_WIDTH, _MOST_LINES = 36, 5


def faded(colour: str, opacity: float) -> str:
    """A hex colour that lets the page show through.

    >>> faded("#3b8bd0", 0.5)
    'rgba(59,139,208,0.5)'
    """
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


GRID = faded(MUTED, 0.2)
DIVERGING = [(0, CONTRAST), (0.5, faded(CONTRAST, 0)), (0.5, faded(ACCENT, 0)), (1, ACCENT)]


def plain(text: str) -> str:
    """Users' text for a Plotly label, where tags, ``%{fields}`` and ``$maths$`` would be read.

    >>> plain("<b>5%{x}")
    '&lt;b&gt;5&#37;{x}'
    """
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis_label(text: str, width: int = _LABEL_WIDTH) -> str:
    """As :func:`plain`, in lines of at most this width.

    >>> axis_label("metres to nearest food and drink", 20)
    'metres to nearest<br>food and drink'
    """
    return "<br>".join(
        map(plain, textwrap.wrap(text, width, max_lines=_MOST_LINES, placeholder="…"))
    )


def row_height(labels: Iterable[str], least: int) -> int:
    """In pixels, for a chart with a row for each of these labels."""
    return max([least, *(14 * label.count("<br>") + 16 for label in labels)])


def rows_figure(labels: Sequence[str], height: int) -> go.Figure:
    """A row for each label, from 0 at the top. Plotly would merge categories that are alike."""
    return new_figure(height).update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=list(labels),
        range=[len(labels) - 0.4, -0.6],
        showgrid=False,
        ticklabelstandoff=6,
    )


def new_figure(height: int) -> go.Figure:
    figure = go.Figure()
    figure.update_layout(
        template="none",
        height=height,
        margin={"l": 8, "r": 12, "t": 8, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        hovermode="closest",
        modebar={"bgcolor": faded(MUTED, 0), "color": ACCENT, "activecolor": CONTRAST},
    )
    axis = {"automargin": True, "gridcolor": GRID, "zeroline": False, "title_standoff": 10}
    return figure.update_xaxes(**axis).update_yaxes(**axis)
