"""Maps as plain Plotly figures or pictures, which need no tiles, network or WebGL."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import shapely

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.layers import LayerData
from ordmetric_core.planning.changes import NO_CHANGES
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.figures.map_canvas import MapCanvas
from ordmetric_core.reporting.figures.map_frame import Frame, label_offsets
from ordmetric_core.reporting.figures.map_marks import store_sizes, zone_outlines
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
from ordmetric_core.reporting.figures.style import faded, plain
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, no_positions

MOST_DOTS, MOST_LABELS = 6000, 100
_FEW_DOTS = 500
_MOST_CORNERS, _FEW_CORNERS = 40_000, 5_000
_METRES_A_DEGREE = 111_200
_SYMBOLS = {Verdict.GOOD: "triangle-up", Verdict.NEUTRAL: "diamond", Verdict.BAD: "triangle-down"}
_MARGIN = 64, 160, 6, 44
_LEGEND = {"orientation": "v", "x": 1.01, "yanchor": "top", "itemsizing": "constant"}
_LEGEND |= {"traceorder": "grouped", "tracegroupgap": 0}
_RIVAL = "#b8860b"


def plan_figure(
    study: StudyResults, plan: Shortlist, height: int = 480, width: int = 660, label: str = "Opens"
) -> go.Figure:
    """It fills whatever width it gets: ``width`` is the one that labels are spaced for."""
    room = width - _MARGIN[0] - _MARGIN[1], height - _MARGIN[2] - _MARGIN[3]
    canvas, remarks = plan_map(study, plan, room, label)
    figure = canvas.figure(_MARGIN, 1, legend=_LEGEND, showlegend=True)
    return figure.update_xaxes(title={"text": remarks, "font_size": 10, "standoff": 6})


def plan_map(
    study: StudyResults, plan: Shortlist, room: tuple[int, int], label: str = "Opens"
) -> tuple[MapCanvas, str]:
    """Sites by rank, with the marks, the stores and the plan, and a remark on what is not shown."""
    ranking, sites, picks = plan.ranking, plan.ranking.sites, plan.rows
    canvas = MapCanvas(frame := frame_of(sites), room)
    points = frame.points(sites.positions)
    is_shown, is_store = frame.holds(points), plan.stores.among(sites)
    _add_ground(canvas, study, _MOST_CORNERS, 0.4)
    if plan.sales and len(picks):
        canvas.areas(plan.sales.trade_areas[0], "Trade area", CONTRAST, 0.07)

    def add(rows: Rows, name: str, marker: dict[str, Any], **options: Any) -> None:
        names = display_names(sites, rows.tolist())
        text = [
            f"{plain(it)}<br>Rank {rank:,}"
            for it, rank in zip(names, ranking.ranks[rows], strict=True)
        ]
        canvas.dots(points[rows], marker, name=name, text=text, **options)

    visible = ranking.order[is_shown[ranking.order]]
    rows, colouring = frame.thinned(points, visible, MOST_DOTS), colour_by_rank(ranking.ranks)
    size = float(np.clip(160 / np.sqrt(len(rows)), 3.5, 9))
    for band in reversed(range(len(colouring.labels))):
        marker = {"color": colouring.colours[band], "size": size}
        add(
            rows[colouring.bands[rows] == band], colouring.labels[band], marker, legendrank=band + 1
        )
    canvas.areas(zone_outlines(study), "Zone", INK, 0, 1.5)
    stores = frame.thinned(points, np.flatnonzero(is_store & is_shown), MOST_DOTS // 4)
    _add_stores(canvas, study, stores, points, size + 1)
    for verdict, symbol in _SYMBOLS.items():
        marked = sites.rows(key for key, mark in ranking.marks.items() if mark.verdict is verdict)
        marked = frame.thinned(points, marked[is_shown[marked]], MOST_DOTS // 4)
        add(
            marked,
            f"{verdict.label} example",
            _outlined(MARK_COLOURS[verdict], 12 if len(marked) < 100 else 7, symbol),
        )
    _add_changes(canvas, plan, points)
    add(picks[is_shown[picks]], label, _outlined(INK, 8), legendrank=0)
    actions = np.concatenate([picks, plan.changes.left])
    canvas.annotations += _pick_labels(canvas.view, points[actions[:MOST_LABELS]], np.array(room))
    beyond = int(np.isfinite(points[:, 0]).sum()) - len(visible)
    remarks = [
        *([f"{counted(beyond, 'site')} far off the map"] if beyond else []),
        *(["Crowded sites share a dot"] if len(rows) < len(visible) else []),
        *([f"The first {MOST_LABELS} are numbered"] if len(actions) > MOST_LABELS else []),
    ]
    return canvas, ". ".join(remarks)


def action_map(
    study: StudyResults, plan: Shortlist, rows: Rows, metres: float, room: tuple[int, int]
) -> MapCanvas:
    """An action's sites, at the scale of a pick's trade area, or else of so many metres."""
    positions, areas = study.sites.positions, np.array([], dtype=object)
    corners = positions[rows, ::-1]
    half = metres / _METRES_A_DEGREE / Frame(corners[0], corners[0]).stretch
    corners = np.vstack([corners - half, corners + half])
    if plan.sales and rows[0] in plan.rows:
        areas = plan.sales.trade_areas[0][plan.rows == rows[0]]
        corners = np.vstack([(corners + corners.mean(axis=0)) / 2, shapely.get_coordinates(areas)])
    edge = 0.08 * np.ptp(corners, axis=0)
    canvas = MapCanvas(Frame(corners.min(axis=0) - edge, corners.max(axis=0) + edge), room)
    view = canvas.view
    points = view.points(positions)
    is_shown = view.holds(points)
    demand = [it.column for it in study.spec.market.demand_parts]
    _add_ground(canvas, study, _FEW_CORNERS, 0, "".join(demand[:1]))
    canvas.areas(areas, "Trade area", CONTRAST, 0.1, 1.5)
    others = view.thinned(points, np.flatnonzero(is_shown & ~study.is_store), _FEW_DOTS)
    canvas.dots(points[others], {"color": faded(MUTED, 0.4), "size": 4}, name="Candidate")
    if plan.market:
        rivals = view.points(plan.market.inputs.competitors)
        canvas.dots(rivals[view.holds(rivals)], _outlined(_RIVAL, 7, "diamond"), name="Competitor")
    _add_stores(canvas, study, np.flatnonzero(is_shown & study.is_store), points, 9)
    _add_changes(canvas, plan, points)
    picks = np.setdiff1d(plan.rows[is_shown[plan.rows]], rows)
    canvas.dots(points[picks], _outlined(ACCENT, 10), name="Other pick")
    canvas.dots(
        points[rows[-1:]],
        {"color": INK, "size": 18, "symbol": "circle-open", "line": {"width": 3}},
        name="This site",
        legendrank=0,
    )
    return canvas


def unserved_map(
    study: StudyResults, plan: Shortlist, is_after: bool, room: tuple[int, int]
) -> MapCanvas:
    """The demand that no store covers. Both maps size their discs alike."""
    assert plan.coverage
    coverage, changes = plan.coverage, plan.changes if is_after else NO_CHANGES
    inputs, amounts = coverage.inputs, coverage.after if is_after else coverage.before
    canvas = MapCanvas(frame_of(study.sites), room)
    add_scenery(canvas, study.surroundings, _FEW_CORNERS, spare=0.4)
    view, demand = canvas.view, inputs.trip_costs.demand
    side = (view.high - view.low) * 6 / np.array(room)
    cells, owners = np.unique(view.points(demand.positions) // side, axis=0, return_inverse=True)
    sums, whole = (np.bincount(owners.ravel(), it) for it in (amounts, demand.amounts))
    is_shown = (sums > 0) & view.holds(centres := (cells + 0.5) * side)
    sizes = 1.5 + 5 * np.sqrt(np.minimum(sums[is_shown] / np.quantile(whole, 0.95), 1))
    canvas.dots(
        centres[is_shown],
        {"color": faded(CONTRAST, 0.75), "size": sizes, "line": {"width": 0}},
        name="Unserved",
    )
    points = view.points(study.sites.positions)
    canvas.dots(
        points[np.setdiff1d(inputs.stores, changes.left)],
        _outlined(STORE_COLOUR, 7, "square"),
        name="Store",
    )
    canvas.dots(points[changes.entered], _outlined(ACCENT, 11), name="New")
    return canvas


def unserved_figure(study: StudyResults, plan: Shortlist, is_after: bool) -> go.Figure:
    return unserved_map(study, plan, is_after, (316, 300)).figure(
        (1, 1, 24, 1), legend_itemsizing="constant", hovermode=False
    )


def positions_figure(sites: Sites, height: int) -> go.Figure:
    """Where the sites lie, for a check of their positions."""
    canvas = MapCanvas(frame := frame_of(sites), (int(1.2 * height), height - 30))
    add_scenery(canvas, None, _FEW_CORNERS, spare=0.5)
    points = frame.points(sites.positions)
    canvas.dots(
        points[frame.thinned(points, np.flatnonzero(frame.holds(points)), _FEW_DOTS)],
        {"color": ACCENT, "size": 6},
    )
    return canvas.figure((52, 2, 2, 28), 2, showlegend=False, hovermode=False)


def layer_figure(data: LayerData, column: str, is_count: bool, height: int) -> go.Figure:
    """A layer by one of its columns, for a check of how it was read."""
    south, west, north, east = data.bounds
    frame = Frame.around(np.array([[south, west], [north, east]] * 2))
    canvas = MapCanvas(frame, (int(1.3 * height), height - 30))
    add_scenery(canvas, None, _FEW_CORNERS, spare=0.5)
    if data.areas is not None:
        add_shading(canvas, data, column, is_count)
    else:
        points = frame.points(data.items.positions)
        rows = frame.thinned(points, np.flatnonzero(frame.holds(points)), MOST_DOTS)
        shading = shading_of(data, column, is_count, rows)
        for place, (label, colour) in enumerate(zip(shading.labels, shading.colours, strict=True)):
            canvas.dots(
                points[rows[shading.classes[rows] == place]],
                {"color": colour, "size": 7},
                name=plain(label),
            )
    return canvas.figure((56, 2, 2, 28), 2, legend=_LEGEND, showlegend=True, hovermode=False)


def frame_of(sites: Sites) -> Frame:
    if not sites.has_positions:
        raise no_positions("A map")
    return Frame.around(sites.positions)


def _add_ground(
    canvas: MapCanvas, study: StudyResults, most_corners: int, spare: float, usual: str = ""
) -> None:
    if shading := study.shading or study.shaded_by(usual):
        add_shading(canvas, *shading, study.spec.delivery.labels.get(shading[1], ""))
    add_scenery(canvas, study.surroundings, most_corners, spare)


def _add_stores(
    canvas: MapCanvas, study: StudyResults, stores: Rows, points: Floats, size: float
) -> None:
    """They are hollow, so that they hide nothing."""
    sizes, signs = store_sizes(study, stores)
    by_result = (
        "Store, by result" if np.ptp(np.append(sizes, sizes[:1].sum())) else "Existing store"
    )
    kinds = (
        (0, by_result, STORE_COLOUR),
        (1, "Store, above its place", "#117733"),
        (-1, "Store, below its place", LEAVING),
    )
    for sign, name, colour in kinds:
        own = stores[signs == sign]
        line = {"width": 1.3 if len(stores) < 150 else 0.7}
        marker = {
            "color": colour,
            "size": size * sizes[signs == sign],
            "symbol": "square-open",
            "line": line,
        }
        canvas.dots(
            points[own],
            marker,
            name=name,
            text=list(map(plain, display_names(study.sites, own.tolist()))),
        )


def _add_changes(canvas: MapCanvas, plan: Shortlist, points: Floats) -> None:
    changes, view = plan.changes, canvas.view
    for rows, name, symbol in (
        (changes.closed, "Closes", "x"),
        (changes.targets, "Moves here", "circle"),
    ):
        canvas.dots(
            points[rows][view.holds(points[rows])],
            _outlined(LEAVING, 11, symbol),
            name=name,
            legendrank=0,
        )
    for start, end in zip(points[changes.moved], points[changes.targets], strict=True):
        canvas.line(start, end, LEAVING)
    if added := plan.market.inputs.choices.added if plan.market else ():
        places = view.points(np.array([(it.lat, it.lon) for it in added]))
        canvas.dots(
            places,
            _outlined("#e6b800", 12, "diamond"),
            name="New competitor",
            text=[plain(it.name) for it in added],
        )


def _outlined(colour: str, size: float, symbol: str = "circle") -> dict[str, Any]:
    return {
        "color": colour,
        "size": size,
        "symbol": symbol,
        "line": {"color": "white", "width": 1.2},
    }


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
