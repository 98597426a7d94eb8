"""Which features matter over the whole table, and how the score responds to each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import MOST_CATEGORIES
from ordmetric_core.ranking.contributions import (
    background,
    explain_sites,
    factor_columns,
    typical_rows,
)
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.columns import Column, Role

_SITES_EXPLAINED = 48
_CURVE_POINTS = 21


@dataclass(frozen=True)
class Response:
    """The mean score if every site had each of these values. A level's value is its position."""

    column: Column
    values: Floats
    scores: Floats

    @property
    def levels(self) -> list[str]:
        return [self.column.levels[int(value)] for value in self.values]


def importance(ranking: Ranking) -> "pd.Series[float]":
    """The mean size of each feature's contribution, and position's, largest first."""
    sizes = explain_sites(ranking, typical_rows(ranking, _SITES_EXPLAINED), rough=True).abs().mean()
    return sizes.round(8).sort_values(ascending=False, kind="stable").rename("importance")


def responses(ranking: Ranking, names: list[str]) -> list[Response]:
    """The partial dependence of the score on each named feature."""
    prepared, places = ranking.prepared, factor_columns(ranking)
    known = prepared.features
    rows, weights = background(ranking)
    found = []
    for name in names:
        place = places[name]
        grid = _grid(known.columns[place], known.values[:, place])
        repeated: Rows = np.tile(rows, len(grid))
        values = known.values[repeated]
        values[:, place] = np.repeat(grid, len(rows))
        scores = ranking.model.score(prepared.encoder.encode(values, known.positions[repeated]))
        found.append(Response(known.columns[place], grid, scores.reshape(len(grid), -1) @ weights))
    return found


def _grid(column: Column, cells: Floats) -> Floats:
    """Values that occur: the commonest categories, or ordered values spread over the sites."""
    cells = cells[np.isfinite(cells)]
    distinct, counts = np.unique(cells, return_counts=True)
    if column.role is Role.NOMINAL:
        names = np.array([column.levels[int(value)] for value in distinct])
        return distinct[np.lexsort((names, -counts))[:MOST_CATEGORIES]]
    if column.levels and len(distinct) <= _CURVE_POINTS:
        return distinct
    # One far outlier would squeeze the curve into a corner, unless outliers are all that varies.
    shares = np.linspace(0.01, 0.99, _CURVE_POINTS)
    grid = np.unique(np.quantile(cells, shares, method="nearest"))
    return grid if len(grid) > 1 else np.unique(np.quantile(distinct, shares, method="nearest"))
