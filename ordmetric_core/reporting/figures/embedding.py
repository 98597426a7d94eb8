"""An embedding as a scatter plot. Every point carries its site's row as ``customdata``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray
from plotly.colors import sample_colorscale

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.evaluation.embedding import Embedding
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.target import guess_classes
from ordmetric_core.reporting.figures.palette import MARK_COLOURS, MUTED, colour_by_rank
from ordmetric_core.reporting.figures.style import axis_label, faded, new_figure, plain
from ordmetric_core.reporting.prose.values import readable
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import level_positions
from ordmetric_core.sites.table import Sites, display_names

SEQUENTIAL = "Viridis"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00", "#cc79a7", "#f0e442")
_MOST_ORDERED_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Shading:
    """Each row's number or, if there are ``labels``, its position among them. NaN is missing."""

    title: str
    values: Floats
    labels: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()


def shade_by_score(ranking: Ranking) -> Shading:
    """The map's bands, so that a site has one colour on both pages."""
    bands = colour_by_rank(ranking.ranks)
    return Shading("", bands.bands.astype(float), bands.labels, bands.colours)


def shade_plainly(sites: Sites) -> Shading:
    """One colour, against which only the marks show."""
    return Shading("", np.zeros(len(sites)), ("Not marked",), (MUTED,))


def shade_by_column(sites: Sites, name: str, classes: tuple[str, ...] = ()) -> Shading:
    """Numbers and ordered levels run from dark to light. ``classes`` sets the levels' order."""
    levels, is_ordered = (classes, True) if classes else guess_classes(sites, name)
    if not levels:
        return Shading(name, sites.values(name))
    positions = level_positions(sites.frame[name], Column(name, Role.NOMINAL, levels))
    if is_ordered and 2 < len(levels) <= _MOST_ORDERED_LEVELS:
        colours = sample_colorscale(SEQUENTIAL, np.linspace(0.1, 0.97, len(levels)).tolist())
        return Shading(name, positions, levels, tuple(colours))
    if len(levels) <= len(_DISTINCT):
        return Shading(name, positions, levels, _DISTINCT[: len(levels)])
    filled = np.isfinite(positions)
    codes = positions[filled].astype(int)
    commonest = np.argsort(-np.bincount(codes, minlength=len(levels)), kind="stable")
    values = np.full(len(sites), np.nan)
    values[filled] = np.minimum(np.argsort(commonest), len(_DISTINCT))[codes]
    labels = (*(levels[code] for code in commonest[: len(_DISTINCT)]), "All others")
    return Shading(name, values, labels, (*_DISTINCT, MUTED))


_SELECTED = "#c2188f"
_OUTLINE = faded("#4a5563", 0.6)
_WEBGL_FROM = 1000
# The map's shapes, and their stand-ins in 3-D, where Plotly has no triangles.
_SHAPES = {
    Verdict.GOOD: ("triangle-up", "square"),
    Verdict.NEUTRAL: ("diamond", "cross"),
    Verdict.BAD: ("triangle-down", "diamond"),
}


def embedding_figure(
    embedding: Embedding,
    ranking: Ranking,
    shading: Shading,
    marks: Mapping[str, Mark],
    selected: Sequence[int] = (),
    height: int = 480,
) -> go.Figure:
    """Draw the embedding's sites, the marks and the selection: in 3-D if there are three axes."""
    marked = ranking.sites.rows(list(marks))
    verdicts = np.array([mark.verdict.value for mark in marks.values()], dtype=str)
    plot = _Plot(embedding.including([*marked, *selected]), ranking, shading, selected, height)
    rows = plot.embedding.rows
    unmarked, filled = ~np.isin(rows, marked), np.isfinite(shading.values[rows])

    plot.add_sites(unmarked & ~filled, "No value", color=MUTED, symbol="circle-open")
    plot.add_sites(unmarked & filled, None, **_colours(shading, rows[unmarked & filled]))
    for position, (label, colour) in enumerate(zip(shading.labels, shading.colours, strict=True)):
        if (shading.values[rows[unmarked]] == position).any():
            plot.add_legend_entry(axis_label(label, 20), colour)
    size = plot.size + (10 if len(marks) <= 100 else 3)
    for verdict, shapes in _SHAPES.items():
        plot.add_sites(
            np.isin(rows, marked[verdicts == verdict.value]),
            f"Marked {verdict.label.lower()}",
            color=MARK_COLOURS[verdict],
            symbol=shapes[plot.is_solid],
            size=min(size, plot.size + 2.5) if plot.is_solid else size,
            opacity=1,
            line={"color": "white", "width": 0 if plot.is_solid else 1.5},
        )
    if plot.is_solid:
        ring = {"color": _SELECTED, "symbol": "circle-open", "size": plot.size + 3, "opacity": 1}
        plot.add_sites(plot.is_selected, "Selected", **ring)
    return plot.finish()


class _Plot:
    def __init__(
        self,
        embedding: Embedding,
        ranking: Ranking,
        shading: Shading,
        selected: Sequence[int],
        height: int,
    ) -> None:
        self.embedding, self.figure = embedding, new_figure(height)
        self.is_selected = np.isin(embedding.rows, selected)
        self.is_solid = len(embedding.axes) == 3
        self.is_crowded = len(embedding.rows) >= _WEBGL_FROM
        self.size = 5.0 if self.is_crowded else 9.0
        if self.is_solid:  # in depth, more markers overlap
            self.size = float(np.clip(36 / np.sqrt(len(embedding.rows)), 1.4, 3.2))
        self._texts = np.array(_hover_texts(ranking, shading, embedding.rows), dtype=object)
        flat = go.Scattergl if self.is_crowded else go.Scatter
        self._trace = go.Scatter3d if self.is_solid else flat

    def add_sites(self, which: Mask, name: str | None, **marker: Any) -> None:
        if not which.any():
            return
        outline = {"color": _OUTLINE, "width": 0 if self.is_solid else 0.5}
        # A solid cloud would hide the marks inside it.
        opacity = (0.4 if self.is_crowded else 0.65) if self.is_solid else 0.9
        marker = {"size": self.size, "opacity": opacity, "line": outline, **marker}
        trace = self._trace(
            **self._axes(self.embedding.coordinates[which]),
            mode="markers",
            marker=marker,
            name=name,
            showlegend=name is not None,
            customdata=self.embedding.rows[which].tolist(),
            hovertext=self._texts[which],
            hoverinfo="text",
        )
        if not self.is_solid:
            trace.selected.marker = {"color": _SELECTED, "size": marker["size"] + 3, "opacity": 1}
            trace.unselected.marker = {"opacity": 0.9 if name else 0.45}
            if self.is_selected.any():
                trace.selectedpoints = np.flatnonzero(self.is_selected[which]).tolist()
        self.figure.add_trace(trace)

    def add_legend_entry(self, name: str, colour: str) -> None:
        """Colours share one trace, since a trace for each would hide the earlier ones."""
        nowhere = dict.fromkeys("xyz" if self.is_solid else "xy", (None,))
        marker = {"color": colour, "size": 9}
        self.figure.add_trace(self._trace(**nowhere, mode="markers", marker=marker, name=name))

    def finish(self) -> go.Figure:
        figure, titles = self.figure, self.embedding.axes
        # Only where distances are the point must both axes have one scale.
        is_to_scale = self.embedding.stress is not None
        legend = {"itemclick": False, "itemdoubleclick": False, "font_size": 12}
        figure.update_layout(showlegend=True, legend=legend)
        if self.is_solid:
            style = {"gridcolor": MUTED, "showgrid": True, "showspikes": False, "tickfont_size": 10}
            scene = {
                f"{letter}axis": style | {"title": {"text": title, "font_size": 11}}
                for letter, title in zip("xyz", titles, strict=True)
            }
            return figure.update_layout(
                scene=scene,
                scene_aspectmode="data" if is_to_scale else "cube",
                scene_camera={"eye": {"x": 1.0, "y": -1.7, "z": 0.7}, "center": {"z": -0.2}},
            )
        figure.update_xaxes(title_text=titles[0])
        if len(titles) == 1:
            return figure.update_yaxes(visible=False)
        return figure.update_yaxes(title_text=titles[1], scaleanchor="x" if is_to_scale else None)

    def _axes(self, coordinates: Floats) -> dict[str, NDArray[np.float32]]:
        columns = dict(zip("xyz", coordinates.astype(np.float32).T, strict=False))
        return {"y": np.zeros(len(coordinates), dtype=np.float32)} | columns


def _colours(shading: Shading, rows: Rows) -> dict[str, Any]:
    values = shading.values[rows]
    if not len(values):
        return {}
    if shading.labels:
        # A colour scale needs two stops, even for one label.
        stops = [*shading.colours, shading.colours[-1]]
        return {"color": values, "colorscale": stops, "cmin": 0, "cmax": len(stops) - 1}
    # A few extreme values would leave all other sites one colour.
    low, high = np.nanquantile(shading.values, [0.02, 0.98])
    bar = {"thickness": 10, "outlinewidth": 0, "title_side": "right"}
    return {
        "color": values,
        "colorscale": SEQUENTIAL,
        "colorbar": bar | {"title_text": axis_label(shading.title)},
        **({"cmin": low, "cmax": high} if low < high else {}),
    }


def _hover_texts(ranking: Ranking, shading: Shading, rows: Rows) -> list[str]:
    names = display_names(ranking.sites, rows.tolist())
    texts = [
        f"<b>{axis_label(name, 60)}</b><br>Rank {rank:,} · score {score:.2f}"
        for name, rank, score in zip(names, ranking.ranks[rows], ranking.values[rows], strict=True)
    ]
    if not shading.title:
        return texts
    cells = ranking.sites.frame[shading.title].iloc[rows]
    return [
        f"{text}<br>{plain(shading.title)}: {axis_label(readable(cell), 60)}"
        for text, cell in zip(texts, cells, strict=True)
    ]
