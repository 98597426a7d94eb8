"""A small picture of a column's values, with its range and its gaps."""

from functools import partial
from html import escape

import numpy as np
import streamlit as st

from ordmetric_core.arrays import Floats
from ordmetric_core.reading.cells import filled, holds_numbers
from ordmetric_core.reporting.prose.values import readable, told_apart
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted
from pages.components.runtime.memory import CACHE
from pages.components.runtime.workspace import Workspace

_MOST_BARS = 24
_MEASURED = (Role.NUMERIC, Role.LATITUDE, Role.LONGITUDE, Role.OUTCOME)

# What each bar stands for, and its number of sites.
_Bars = list[tuple[str, int]]


def distribution(workspace: Workspace, column: Column) -> None:
    # Another column's new role leaves this picture as it is.
    is_result = column.role is Role.OUTCOME or column.name == workspace.study.learned_column()
    key = (workspace.state.table_digest, (column, is_result))
    draw = partial(_picture, workspace.sites, column, is_result)
    st.html(CACHE.get("distributions", key, draw, most=2_000))


def _picture(sites: Sites, column: Column, is_result: bool) -> str:
    bars, extent, known = _summary(sites, column)
    tallest = max((count for _, count in bars), default=0) or 1
    drawn = "".join(
        f'<i style="height:{max(count / tallest, 0.06) if count else 0:.0%}" '
        f'title="{escape(label)}: {counted(count, "site")}"></i>'
        for label, count in bars
    )
    gaps = len(sites) - known
    missing = (
        f'<span class="gaps">{counted(gaps, "gap")}</span>' if gaps else "<span>no gaps</span>"
    )
    if gaps and is_result:
        missing = f"<span>{counted(known, 'result')}</span>"
    chart = f'<div class="bars">{drawn}</div>' if bars else ""
    return f'<div class="distribution">{chart}<p><span>{escape(extent)}</span>{missing}</p></div>'


def _summary(sites: Sites, column: Column) -> tuple[_Bars, str, int]:
    """The bars, a few words on the range, and the number of sites that have a value."""
    cells = sites.frame[column.name]
    is_amount = column.role in _MEASURED or (column.role is Role.IGNORED and holds_numbers(cells))
    if column.levels or is_amount:
        values = sites.values(column.name)
        values = values[np.isfinite(values)]
        if not len(values):
            return [], "empty", 0
        if not column.levels:
            extent = " to ".join(dict.fromkeys(told_apart([values.min(), values.max()])))
            return _histogram(values), extent, len(values)
        counts = np.bincount(values.astype(int), minlength=len(column.levels))
        bars = list(zip(column.levels, counts.tolist(), strict=True))
        if column.role is Role.NOMINAL:
            bars.sort(key=lambda bar: -bar[1])
        return bars[: 3 * _MOST_BARS], counted(len(bars), "level"), len(values)
    texts, counts = filled(cells)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_BARS]
    bars = [(texts.iloc[place], int(counts[place])) for place in commonest]
    return bars if (counts > 1).any() else [], counted(len(texts), "value"), int(counts.sum())


def _histogram(values: Floats) -> _Bars:
    low, high = float(values.min()), float(values.max())
    if high - low < _MOST_BARS and (values == values.round()).all():
        counts = np.bincount((values - low).astype(int))
        return [(readable(low + step), int(count)) for step, count in enumerate(counts)]
    if low == high:
        return [(readable(low), len(values))]
    edges = np.linspace(low, high, _MOST_BARS + 1)
    texts = told_apart(edges.tolist())
    return [
        (f"{texts[place]} to {texts[place + 1]}", int(count))
        for place, count in enumerate(np.histogram(values, edges)[0])
    ]
