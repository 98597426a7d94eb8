"""Small line charts as SVG, which needs neither a browser nor a drawing library."""

from collections.abc import Iterator, Mapping
from html import escape

import numpy as np
import pandas as pd

_WIDTH, _HEIGHT = 420, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 300, 40, 235
_COLOURS = ("#8a8a8a", "#0072b2", "#e69f00", "#009e73", "#d55e00")
_TICK = 10


def line_charts(panels: Mapping[str, pd.DataFrame], unit: str) -> str:
    """Titled panels, two abreast and on one scale. Each row of a table is a line."""
    values = np.concatenate([table.to_numpy().ravel() for table in panels.values()])
    ticks = _TICK * np.arange(values.min() // _TICK, values.max() // _TICK + 2)
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12" '
        f'width="{2 * _WIDTH}" height="{(len(panels) + 1) // 2 * _HEIGHT}">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for number, (title, table) in enumerate(panels.items()):
        shift = f'<g transform="translate({number % 2 * _WIDTH} {number // 2 * _HEIGHT})">'
        parts += [shift, *_panel(title, table, ticks.tolist(), unit), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(title: str, table: pd.DataFrame, ticks: list[float], unit: str) -> Iterator[str]:
    def height(value: float) -> float:
        return round(float(np.interp(value, (ticks[0], ticks[-1]), (_BOTTOM, _TOP))), 1)

    across = np.linspace(_LEFT, _RIGHT, table.shape[1]).round(1)
    yield _text(_LEFT, _TOP - 16, title, 'font-weight="bold"')
    for tick in ticks:
        yield f'<path d="M{_LEFT} {height(tick)}H{_RIGHT}" stroke="#e4e4e4"/>'
        yield _text(_LEFT - 8, height(tick) + 4, f"{tick:g}{unit}", 'text-anchor="end"')
    for x, column in zip(across, table.columns, strict=True):
        yield _text(x, _BOTTOM + 18, column, 'text-anchor="middle"')
    for place, (name, *row) in enumerate(table.itertuples()):
        pen = f'fill="none" stroke="{_COLOURS[place % len(_COLOURS)]}" stroke-width="2"'
        points = " ".join(f"{x},{height(value)}" for x, value in zip(across, row, strict=True))
        yield f'<polyline points="{points}" {pen}/>'
        yield f'<path d="M{_RIGHT + 10} {_TOP + 18 * place}h14" {pen}/>'
        yield _text(_RIGHT + 28, _TOP + 18 * place + 4, name)


def _text(x: float, y: float, words: object, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(str(words))}</text>'
