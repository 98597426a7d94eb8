"""A map figure as a picture, drawn without a browser. Its texts are left to the document."""

import io
from dataclasses import dataclass
from html import unescape
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

# Each pixel of the figure becomes so many of the picture, after smoothing by half.
_SCALE, _FINE = 2, 2
_CORNERS = {
    "square": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "diamond": [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)],
    "triangle-up": [(0, -1.2), (1.1, 0.8), (-1.1, 0.8)],
    "triangle-down": [(0, 1.2), (1.1, -0.8), (-1.1, -0.8)],
}


@dataclass(frozen=True)
class MapText:
    """``x`` and ``y`` are shares of the picture, from its top left."""

    text: str
    x: float
    y: float
    is_badge: bool


@dataclass(frozen=True)
class MapPicture:
    """``legend`` holds a name, a colour and whether that is of an area. A heading has no colour."""

    png: bytes
    width: int
    height: int
    texts: list[MapText]
    legend: list[tuple[str, str, bool]]


def map_picture(figure: dict[str, Any], width: int, height: int) -> MapPicture:
    """``figure`` has a map's ``data`` and ``layout``. Its view should have this shape."""
    layout, scale = figure["layout"], _SCALE * _FINE
    (west, east), (south, north) = (layout[axis]["range"] for axis in ("xaxis", "yaxis"))
    image = Image.new("RGB", (width * scale, height * scale), "#f7f8fa")
    pen = ImageDraw.Draw(image, "RGBA")
    legend: list[Any] = []

    def shares(x: Any, y: Any) -> np.ndarray:
        return np.column_stack(
            [
                (np.asarray(x, float) - west) / (east - west),
                (north - np.asarray(y, float)) / (north - south),
            ]
        )

    def pixels(x: Any, y: Any) -> np.ndarray:
        return np.asarray((shares(x, y) * image.size).clip(-30_000, 30_000))

    for trace in figure["data"]:
        points, marker = pixels(trace["x"], trace["y"]), trace.get("marker")
        if marker:
            _draw_dots(pen, points, marker, scale)
        else:
            _draw_paths(pen, points, trace.get("fillcolor"), trace.get("line", {}), scale)
        if (group := trace.get("legendgrouptitle")) and all(it[2] for it in legend):
            legend.append(
                (trace["legendrank"], unescape(group["text"].replace("<br>", " ")), "", True)
            )
        if trace.get("name"):
            colour = marker["color"] if marker else trace["line"]["color"]
            legend.append(
                (
                    trace.get("legendrank", 1000),
                    unescape(trace["name"]),
                    _on_white(colour),
                    not marker,
                )
            )
    for line in layout.get("shapes", ()):
        _draw_paths(
            pen,
            pixels([line["x0"], line["x1"]], [line["y0"], line["y1"]]),
            None,
            {"width": 2} | line["line"],
            scale,
        )
    texts = []
    for note in layout.get("annotations", ()):
        at = np.array([0.86, 0.98]) if "xref" in note else shares([note["x"]], [note["y"]])[0]
        if is_badge := bool(note.get("showarrow")):
            ends = np.array([at, at + np.array([note["ax"] / width, note["ay"] / height])])
            _draw_paths(pen, ends * image.size, None, {"color": "#5f6b7a", "width": 1.3}, scale)
            at = ends[1]
        elif note.get("xanchor") == "left":
            at = at + np.array([20 / width, -9 / height])
        words = (
            note["text"]
            .replace("<b>", "")
            .replace("</b>", "")
            .replace("<i>", "")
            .replace("</i>", "")
        )
        texts.append(MapText(unescape(words), float(at[0]), float(at[1]), is_badge))
    image.reduce(_FINE).save(file := io.BytesIO(), "PNG", compress_level=2)
    return MapPicture(
        file.getvalue(),
        width,
        height,
        texts,
        [it[1:] for it in sorted(legend, key=lambda it: it[0])],
    )


def _rgba(colour: str) -> tuple[int, ...]:
    if not colour.startswith("rgba"):
        return (*ImageColor.getrgb(colour), 255)
    *parts, opacity = map(float, colour[5:-1].split(","))
    return (*map(int, parts), round(255 * opacity))


def _on_white(colour: str) -> str:
    *parts, opacity = _rgba(colour)
    return "#" + bytes(255 - (255 - part) * opacity // 255 for part in parts).hex()


def _draw_paths(
    pen: Any, points: np.ndarray, fill: str | None, line: dict[str, Any], scale: int
) -> None:
    """Rows of NaN part the paths."""
    width, flat = round(line.get("width", 0) * scale), points.ravel().tolist()
    inside, edge = fill and _rgba(fill), width and _rgba(line["color"])
    ends = [-1, *np.flatnonzero(np.isnan(points[:, 0])).tolist(), len(points)]
    for start, end in pairwise(ends):
        if len(path := flat[2 * start + 2 : 2 * end]) >= 4:
            if inside:
                pen.polygon(path, inside)
            if edge:
                pen.line(path, edge, width)


def _draw_dots(pen: Any, points: np.ndarray, marker: dict[str, Any], scale: int) -> None:
    symbol, colour, line = (
        marker.get("symbol", "circle"),
        _rgba(marker["color"]),
        marker.get("line", {}),
    )
    is_open, width = symbol.endswith("-open"), round(line.get("width", 0) * scale)
    look = (
        {"fill": None, "outline": colour, "width": width or scale} if is_open else {"fill": colour}
    )
    if not is_open and "color" in line:
        look |= {"outline": _rgba(line["color"]), "width": width}
    corners = np.array(_CORNERS.get(symbol.removesuffix("-open"), ()))
    radii = np.broadcast_to(marker["size"], len(points)) * scale / 2
    for (x, y), radius in zip(points.tolist(), radii.tolist(), strict=True):
        if symbol == "x":
            for side in (radius, -radius):
                pen.line([x - side, y - radius, x + side, y + radius], colour, 3 * scale)
        elif symbol.startswith("square"):
            pen.rectangle([x - radius, y - radius, x + radius, y + radius], **look)
        elif len(corners):
            pen.polygon((corners * radius + (x, y)).ravel().tolist(), colour)
        else:
            pen.ellipse([x - radius, y - radius, x + radius, y + radius], **look)
