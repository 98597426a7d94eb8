"""Areas that are shaded by one of their columns."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.arrays import Rows
from ordmetric_core.features.layers import LayerData
from ordmetric_core.reporting.figures.map_frame import Frame
from ordmetric_core.reporting.figures.palette import CATEGORY_COLOURS
from ordmetric_core.reporting.prose.values import told_apart

_GREENS = ("#f1f7e8", "#cfe8bb", "#9ccf94", "#5aa86f", "#237347")
_NO_FIGURE = "No figure", "#b9b9b9"
_MOST_AREAS = 20_000


@dataclass(frozen=True, eq=False)
class AreaClasses:
    """Each row's class, and each class's name and colour."""

    title: str
    classes: Rows
    labels: tuple[str, ...]
    colours: tuple[str, ...]


def shading_of(data: LayerData, column: str, is_count: bool, rows: Rows) -> AreaClasses:
    """Five classes that are equally full among these rows. A count is shown as a density."""
    cells = data.cells(column)
    if column not in data.amounts:
        names = (
            cells.iloc[rows][lambda it: it != ""].value_counts().index[: len(CATEGORY_COLOURS) - 1]
        )
        classes = names.get_indexer(pd.Index(cells))
        labels, colours = (*names, "Other"), (*CATEGORY_COLOURS[: len(names)], _NO_FIGURE[1])
        return AreaClasses(column, np.where(classes < 0, len(names), classes), labels, colours)
    values = data.numbers(column)
    if is_count and data.areas is not None:
        values, column = (
            data.counts(column).amounts / data.items.square_metres * 1e6,
            f"{column} per km²",
        )
    known = values[rows][np.isfinite(values[rows])]
    cuts = np.quantile(known, [0.2, 0.4, 0.6, 0.8]) if len(known) else np.zeros(1)
    edges = np.unique([float(f"{cut:.2g}") for cut in cuts])
    texts = told_apart(edges.tolist())
    labels = (f"Under {texts[0]}", *map(" to ".join, pairwise(texts)), f"{texts[-1]} or more")
    classes = np.where(np.isnan(values), len(labels), np.searchsorted(edges, values, "right"))
    return AreaClasses(
        column, classes, (*labels, _NO_FIGURE[0]), (*_GREENS[-len(labels) :], _NO_FIGURE[1])
    )


def shaded_areas(
    data: LayerData, column: str, is_count: bool, view: Frame
) -> tuple[AreaClasses, list[np.ndarray]]:
    """For each class, its outlines in the view, with no more detail than a screen shows."""
    assert data.areas is not None
    rows = np.flatnonzero(
        shapely.intersects(shapely.envelope(data.areas), shapely.box(*view.low, *view.high))
    )
    shading, shapes = shading_of(data, column, is_count, rows), data.areas
    if len(rows) > _MOST_AREAS:  # One area stands for each square of a coarser grid.
        side = np.sqrt((view.high - view.low).prod() / _MOST_AREAS)
        corners, first = np.unique(
            data.items.positions[rows, ::-1] // side * side, axis=0, return_index=True
        )
        rows, shapes = rows[first], shapes.copy()
        shapes[rows] = shapely.box(*corners.T, *(corners + side).T)
    drawn = shapely.simplify(shapes[rows], float(view.size.max()) / 2500)
    return shading, [drawn[shading.classes[rows] == own] for own in range(len(shading.labels))]
