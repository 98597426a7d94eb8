"""Maps as plain Plotly figures, which need no tiles, network or WebGL."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.geo.earth import outside
from ordmetric_core.geo.scenery import paths_of
from ordmetric_core.planning.changes import NO_CHANGES
from ordmetric_core.planning.rules import distance
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.figures.map_frame import Frame, label_offsets
from ordmetric_core.reporting.figures.palette import (
    ACCENT,
    CONTRAST,
    INK,
    LEAVING,
    MARK_COLOURS,
    MUTED,
    STORE_COLOUR,
    colour_by_rank,
)
from ordmetric_core.reporting.figures.scenery import add_scenery, add_shading
from ordmetric_core.reporting.figures.shading import shading_of
from ordmetric_core.reporting.figures.style import faded, new_figure, plain
from ordmetric_core.results.notices import has_result
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, no_positions

MOST_DOTS, MOST_LABELS = 6000, 100
_LOCATOR_DOTS, _LOCATOR_SIDE = 500, 230
_MOST_CORNERS, _LOCATOR_CORNERS = 40_000, 5_000
# In degrees of latitude: about 600 m each way.
_STREET_VIEW = 0.0055
_SYMBOLS = {Verdict.GOOD: "triangle-up", Verdict.NEUTRAL: "diamond", Verdict.BAD: "triangle-down"}
_MARGIN = {"l": 64, "r": 160, "t": 6, "b": 44}


def shortlist_map_figure(
    shortlist: Shortlist,
    height: int = 480,
    width: int = 660,
    pick_label: str = "Shortlisted",
    around: Surroundings | None = None,
    has_trade_areas: bool = False,
) -> go.Figure:
    """Sites by rank, with the marks, the existing stores and the picks, numbered from 1.

    The figure fills whatever width it gets: ``width`` is the one that labels are spaced for.
    """
    ranking, sites, picks = shortlist.ranking, shortlist.ranking.sites, shortlist.rows
    frame = frame_of(sites)
    points = frame.points(sites.positions)
    is_shown = frame.holds(points)
    room = np.array([width - _MARGIN["l"] - _MARGIN["r"], height - _MARGIN["t"] - _MARGIN["b"]])
    view = frame.filling(room)
    figure = _blank_map(view, height)
    add_scenery(figure, view, around, _MOST_CORNERS, spare=0.4)
    if has_trade_areas and shortlist.sales:
        picked, own = shortlist.sales.trade_areas
        label = "Stores that lose" if len(picked) else "Stores' trade areas"
        _add_areas(figure, frame, own, label, STORE_COLOUR, 0.04)
        _add_areas(figure, frame, picked, "Picks' trade areas", CONTRAST, 0.14)

    def add(rows: Rows, name: str, marker: dict[str, Any], **options: Any) -> None:
        if len(rows):
            names = display_names(sites, rows.tolist())
            text = [
                f"{plain(name)}<br>Rank {rank:,}"
                for name, rank in zip(names, ranking.ranks[rows], strict=True)
            ]
            _add_dots(figure, points[rows], marker, name=name, text=text, **options)

    def thinned(rows: Rows) -> Rows:
        return frame.thinned(points, rows[is_shown[rows]], MOST_DOTS // 4)

    visible = ranking.order[is_shown[ranking.order]]
    rows = frame.thinned(points, visible, MOST_DOTS)
    colouring = colour_by_rank(ranking.ranks)
    size = float(np.clip(210 / np.sqrt(len(rows)), 3.5, 9))
    for band in reversed(range(len(colouring.labels))):
        marker = {"color": colouring.colours[band], "size": size}
        own = rows[colouring.bands[rows] == band]
        add(own, colouring.labels[band], marker, legendrank=band + 1)

    stores = shortlist.stores.among(sites)
    # Where every site has a result, rings would tell nothing.
    if not (is_known := has_result(ranking)).all():
        ring = {"color": STORE_COLOUR, "size": size + 1, "symbol": "circle-open"}
        add(thinned(np.flatnonzero(is_known & ~stores)), "Known result", ring)
    # Stores are often examples too, so their squares are large enough to frame a mark.
    shapes = [(np.flatnonzero(stores), "Existing store", STORE_COLOUR, "square", 14)]
    for verdict, symbol in _SYMBOLS.items():
        marked = sites.rows(key for key, mark in ranking.marks.items() if mark.verdict is verdict)
        shapes.append((marked, f"{verdict.label} example", MARK_COLOURS[verdict], symbol, 12))
    for own, name, colour, symbol, size in shapes:
        own = thinned(own)
        add(own, name, _outlined(colour, size if len(own) < 100 else 0.6 * size, symbol))

    changes = shortlist.changes
    add(
        changes.closed[is_shown[changes.closed]],
        "Closes",
        _outlined(LEAVING, 11, "x"),
        legendrank=0,
    )
    add(
        changes.targets[is_shown[changes.targets]],
        "Moves here",
        _outlined(LEAVING, 10),
        legendrank=0,
    )
    for start, end in zip(points[changes.moved], points[changes.targets], strict=True):
        figure.add_shape(
            type="line", x0=start[0], y0=start[1], x1=end[0], y1=end[1], line_color=LEAVING
        )
    if added := shortlist.market.inputs.choices.added if shortlist.market else ():
        places, names = (
            frame.points(np.array([(it.lat, it.lon) for it in added])),
            [plain(it.name) for it in added],
        )
        _add_dots(
            figure, places, _outlined("#d9a400", 12, "diamond"), name="New competitor", text=names
        )
    add(picks[is_shown[picks]], pick_label, _outlined(INK, 8), legendrank=0)
    beyond = int(np.isfinite(points[:, 0]).sum()) - len(visible)
    remarks = [
        *([f"{counted(beyond, 'site')} far off the map"] if beyond else []),
        *(["Crowded sites share a dot"] if len(rows) < len(visible) else []),
        *([f"The first {MOST_LABELS} are numbered"] if len(picks) > MOST_LABELS else []),
    ]
    figure.layout.annotations += tuple(_pick_labels(view, points[picks[:MOST_LABELS]], room))
    _show_degrees(figure, view, every=1)
    figure.update_xaxes(title={"text": ". ".join(remarks), "font_size": 10, "standoff": 6})
    legend = {"orientation": "v", "x": 1.01, "yanchor": "top", "itemsizing": "constant"}
    return figure.update_layout(margin=_MARGIN, legend=legend, showlegend=True)


def unserved_figure(
    plan: Shortlist, is_after: bool, around: Surroundings, height: int = 320
) -> go.Figure:
    """The demand that no store covers. Both maps size their discs alike."""
    assert plan.coverage
    coverage, frame, changes = (
        plan.coverage,
        frame_of(plan.ranking.sites),
        plan.changes if is_after else NO_CHANGES,
    )
    inputs, amounts = coverage.inputs, coverage.after if is_after else coverage.before
    figure = _blank_map(view := frame.filling(np.array([height, height])), height)
    add_scenery(figure, view, around, _LOCATOR_CORNERS, spare=0.4)
    homes = view.points(inputs.trip_costs.demand.positions)
    cells, owners = np.unique(homes // ((view.high - view.low) / 60), axis=0, return_inverse=True)
    sums, whole = (
        np.bincount(owners.ravel(), it) for it in (amounts, inputs.trip_costs.demand.amounts)
    )
    centres = (cells + 0.5) * (view.high - view.low) / 60
    is_shown = (sums > 0) & view.holds(centres)
    sizes = 2 + 5 * np.sqrt(np.minimum(sums[is_shown] / np.quantile(whole, 0.95), 1))
    _add_dots(
        figure,
        centres[is_shown],
        {"color": faded(CONTRAST, 0.75), "size": sizes, "line_width": 0},
        name="Unserved",
    )
    points = view.points(plan.ranking.sites.positions)
    _add_dots(
        figure,
        points[np.setdiff1d(inputs.stores, changes.left)],
        _outlined(STORE_COLOUR, 6, "square"),
        name="Store",
    )
    if len(changes.entered):
        _add_dots(figure, points[changes.entered], _outlined(ACCENT, 10), name="New")
    return figure.update_layout(
        margin={"l": 1, "r": 1, "t": 24, "b": 1}, legend_itemsizing="constant", hovermode=False
    )


def locator_figure(
    sites: Sites, picks: Rows, row: int, around: Surroundings | None = None
) -> go.Figure | None:
    """One site in its streets, or else among all sites. None if it has no position."""
    if np.isnan(sites.positions[row]).any():
        return None
    frame = frame_of(sites)
    if around and around.streets and not outside(sites.positions[[row]], around.streets.box)[0]:
        middle = sites.positions[row, ::-1]
        half = _STREET_VIEW / Frame(middle, middle).stretch
        frame = Frame(middle - half, middle + half)
    elif not frame.holds(frame.points(sites.positions[[row]]))[0]:
        # With as many copies of the stray as of the others, neither is left out.
        ends = [sites.positions[row], frame.centre[::-1]]
        frame = Frame.around(np.repeat(ends, 2, axis=0))
    points = frame.points(sites.positions)
    rows = frame.thinned(points, np.flatnonzero(frame.holds(points)), _LOCATOR_DOTS)
    figure = _blank_map(view := frame.filling(np.full(2, _LOCATOR_SIDE)), _LOCATOR_SIDE)
    add_scenery(figure, view, around, _LOCATOR_CORNERS, spare=0.2)
    _add_dots(figure, points[rows], {"color": faded(MUTED, 0.35), "size": 5})
    _add_dots(figure, points[picks], _outlined(ACCENT, 9))
    _add_dots(figure, points[[row]], _outlined(INK, 14))
    return figure.update_layout(margin=dict.fromkeys("lrtb", 1), showlegend=False, hovermode=False)


def positions_figure(sites: Sites, height: int) -> go.Figure:
    """Where the sites lie, for a check of their positions."""
    frame = frame_of(sites)
    points = frame.points(sites.positions)
    view = frame.filling(np.array([1.2 * height, height]))
    figure = _blank_map(view, height)
    add_scenery(figure, view, None, _LOCATOR_CORNERS, spare=0.5)
    rows = frame.thinned(points, np.flatnonzero(frame.holds(points)), _LOCATOR_DOTS)
    _add_dots(figure, points[rows], {"color": ACCENT, "size": 6})
    _show_degrees(figure, view, every=2)
    margin = {"l": 52, "r": 2, "t": 2, "b": 28}
    return figure.update_layout(margin=margin, showlegend=False, hovermode=False)


def layer_figure(data: LayerData, column: str, is_count: bool, height: int) -> go.Figure:
    """A layer by one of its columns, for a check of how it was read."""
    south, west, north, east = data.bounds
    frame = Frame.around(np.array([[south, west], [north, east]] * 2))
    figure = _blank_map(view := frame.filling(np.array([1.3 * height, height])), height)
    add_scenery(figure, view, None, _LOCATOR_CORNERS, spare=0.5)
    if data.areas is not None:
        add_shading(figure, view, data, column, is_count)
    else:
        points = frame.points(data.items.positions)
        rows = frame.thinned(points, np.flatnonzero(frame.holds(points)), MOST_DOTS)
        shading = shading_of(data, column, is_count, rows)
        for place, (label, colour) in enumerate(zip(shading.labels, shading.colours, strict=True)):
            _add_dots(
                figure,
                points[rows[shading.classes[rows] == place]],
                {"color": colour, "size": 7},
                name=plain(label),
            )
    _show_degrees(figure, view, every=2)
    legend = {"orientation": "v", "x": 1.01, "yanchor": "top"}
    return figure.update_layout(
        margin={"l": 56, "r": 2, "t": 2, "b": 28}, legend=legend, showlegend=True, hovermode=False
    )


def frame_of(sites: Sites) -> Frame:
    if not sites.has_positions:
        raise no_positions("A map")
    return Frame.around(sites.positions)


def _blank_map(view: Frame, height: int) -> go.Figure:
    """Axes on which a metre east is as long as a metre north, and a scale bar."""
    figure = new_figure(height)
    axis = {"visible": False, "automargin": False, "showline": True, "mirror": True}
    edge = {"showgrid": False, "linecolor": faded(MUTED, 0.5)}
    figure.update_xaxes(range=[view.low[0], view.high[0]], **axis, **edge)
    figure.update_yaxes(range=[view.low[1], view.high[1]], **axis, **edge)
    figure.update_yaxes(scaleanchor="x", scaleratio=1 / view.stretch[0])
    metres, degrees = view.scale_bar()
    x, y = view.low + 0.03 * (view.high - view.low)
    figure.add_shape(
        type="line", x0=x, x1=x + degrees, y0=y, y1=y, line={"color": MUTED, "width": 3}
    )
    # East to west, the scale changes with latitude.
    where = f" at {abs(view.centre[1]):.0f}°{'S' if view.centre[1] < 0 else 'N'}"
    text = distance(metres) + (where if view.size[1] > 5 else "")
    return figure.add_annotation(
        x=x, y=y, text=text, showarrow=False, xanchor="left", yanchor="bottom", font_size=11
    )


def _show_degrees(figure: go.Figure, view: Frame, every: int) -> None:
    for axis, update in enumerate((figure.update_xaxes, figure.update_yaxes)):
        values, labels = view.grid(axis)
        update(visible=True, tickvals=values[::every], ticktext=labels[::every], tickfont_size=10)
        update(tickangle=0, ticklabelstandoff=4)


def _add_dots(figure: go.Figure, points: Floats, marker: dict[str, Any], **options: Any) -> None:
    x, y = points.T
    figure.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="text", **options)


def _add_areas(
    figure: go.Figure, frame: Frame, shapes: np.ndarray, name: str, colour: str, opacity: float
) -> None:
    if len(shapes):
        x, y = frame.points(paths_of(shapes)[:, ::-1]).T
        look = {
            "line": {"color": faded(colour, 0.6), "width": 1},
            "fillcolor": faded(colour, opacity),
        }
        figure.add_scatter(
            x=x, y=y, mode="lines", fill="toself", name=name, hoverinfo="skip", **look
        )


def _outlined(colour: str, size: float, symbol: str = "circle") -> dict[str, Any]:
    line = {"color": "white", "width": 1.2}
    return {"color": colour, "size": size, "symbol": symbol, "line": line}


def _pick_labels(view: Frame, points: Floats, room: Floats) -> list[dict[str, Any]]:
    """A number on a line to each pick. One that lies beyond the map points off its edge."""
    numbers = np.flatnonzero(np.isfinite(points[:, 0])) + 1
    points = points[numbers - 1]
    is_on = view.holds(points)
    inset = 0.002 * (view.high - view.low)
    points = points.clip(view.low + inset, view.high - inset)
    texts = [f"{n}" if on else f"{n}, off the map" for n, on in zip(numbers, is_on, strict=True)]
    sizes = np.reshape([(10 + 8.5 * len(text), 20) for text in texts], (-1, 2))
    shares = (points - view.low) / (view.high - view.low)
    offsets = label_offsets(np.abs([0, 1] - shares) * room, sizes, room)
    look = {"bgcolor": INK, "bordercolor": "white", "font": {"color": "white", "size": 12}}
    line = {"showarrow": True, "arrowwidth": 1.3, "arrowcolor": "#5f6b7a", "standoff": 3}
    labels = [
        {"x": x, "y": y, "ax": ax, "ay": ay, "text": f"<b>{text}</b>", "arrowhead": 0 if on else 2}
        | look
        | line
        for (x, y), (ax, ay), text, on in zip(points, offsets, texts, is_on, strict=True)
    ]
    # Long lines are drawn first, so that they pass under the nearer labels.
    return sorted(labels, key=lambda label: -np.hypot(label["ax"], label["ay"]))
