"""Charts of what drives the score: overall, for one site, and between two."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ordmetric_core.evaluation.importance import Response
from ordmetric_core.ranking.contributions import position_name
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.palette import ACCENT, CONTRAST, MUTED
from ordmetric_core.reporting.figures.style import (
    axis_label,
    new_figure,
    plain,
    row_height,
    rows_figure,
)
from ordmetric_core.reporting.prose.reasons import value_text, worth_of
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites

_NEARNESS = "nearness to good sites"


def contribution_figure(
    ranking: Ranking,
    rows: Sequence[int],
    contributions: "pd.Series[float]",
    compact: bool = False,
    most: int = 12,
) -> go.Figure:
    """Bars for one site's contributions or, given two rows, for the first against the second."""
    amounts, say, meaning = worth_of(
        ranking, min(rows, key=ranking.ranks.__getitem__), contributions
    )
    largest = pd.Series(amounts, contributions.index).sort_values(
        key=abs, ascending=False, kind="stable"
    )
    shown, rest = _split(largest, 6 if compact else most)
    longest = 16 if compact or len(rows) > 1 else 28
    labels = []
    for name in shown.index:
        values = [
            axis_label(text, longest) for row in rows if (text := value_text(ranking, name, row))
        ]
        label = axis_label(ranking.sites.title(name), 22 if compact else 36)
        if name == position_name(ranking):
            label = _NEARNESS
        labels.append(f"{label}: <b>{' vs '.join(values)}</b>" if values else label)
    colours = [ACCENT if contributions[name] >= 0 else CONTRAST for name in shown.index]
    figure = _bars(shown, rest, labels, colours, say)
    if compact:
        return figure.update_layout(font_size=11)
    return figure.update_xaxes(title=axis_label(meaning, 70))


def importance_figure(sizes: "pd.Series[int]", sites: Sites) -> go.Figure:
    shown, rest = _split(sizes.astype(float), 15)
    position = sizes.attrs.get("position")
    labels = [
        f"{_NEARNESS} (on top)" if name == position else axis_label(sites.title(name))
        for name in shown.index
    ]
    colours = [MUTED if name == position else ACCENT for name in shown.index]
    figure = _bars(shown, rest[rest.index != position], labels, colours, "{:,.0f}".format)
    return figure.update_xaxes(title="Weight: the features share 100 points")


def response_figure(response: Response, among: Sequence[Response] = ()) -> go.Figure:
    """The score against one feature, on a scale that also fits the responses in ``among``."""
    column, x, y = response.column, response.values, response.scores
    figure = new_figure(210)
    is_ordered = column.role in (Role.NUMERIC, Role.ORDINAL)
    mode, hover = "lines", "%{x:,}: %{y:.2f}<extra></extra>"
    names = None
    if column.levels:
        x, names = np.arange(len(x), dtype=np.float64), list(map(plain, response.levels))
        mode = "lines+markers" if is_ordered else "markers"
        hover = "%{text}: %{y:.2f}<extra></extra>"
        ticks = [axis_label(level, 14) for level in response.levels]
        figure.update_xaxes(tickvals=x, ticktext=ticks, range=[-0.5, len(x) - 0.5], showgrid=False)
    figure.add_scatter(
        x=x, y=y, text=names, mode=mode, line_color=ACCENT, marker_size=9, hovertemplate=hover
    )
    scores = np.concatenate([each.scores for each in (response, *among)])
    margin = 0.08 * np.ptp(scores) or 1.0
    figure.update_yaxes(title="Mean score", range=[scores.min() - margin, scores.max() + margin])
    return figure.update_xaxes(title=axis_label(column.title))


def _split(values: "pd.Series[float]", most: int) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Those that get a bar each, and those that share one, which is never a single value."""
    count = most if len(values) > most + 1 else len(values)
    return values.iloc[:count], values.iloc[count:]


def _bars(
    shown: "pd.Series[float]",
    rest: "pd.Series[float]",
    labels: list[str],
    colours: list[str],
    say: Callable[[float], str],
) -> go.Figure:
    values, names = shown.tolist(), [re.sub("<.*?>", " ", label) for label in labels]
    if len(rest):
        others = f"{len(rest):,} others"
        values, names = [*values, rest.sum()], [*names, others]
        labels, colours = [*labels, others], [*colours, MUTED]
    figure = rows_figure(labels, 40 + row_height(labels, 27) * len(values))
    figure.add_bar(
        x=values,
        y=list(range(len(values))),
        orientation="h",
        marker_color=colours,
        text=[plain(say(value)) for value in values],
        textposition="outside",
        cliponaxis=False,
        hovertext=names,
        hovertemplate="%{hovertext}: %{text}<extra></extra>",
    )
    low, high = min(0, *values), max(0, *values)
    room = 0.35 * (high - low) or 1.0
    span = [low - room if low < 0 else low, high + room if high > 0 or low == 0 else high]
    figure.update_xaxes(range=span, showticklabels=False, showgrid=False)
    return figure.update_xaxes(zeroline=True, zerolinecolor=MUTED)
