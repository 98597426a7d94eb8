"""Which features matter over the whole table, and how the score responds to each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.evaluation.bands import Bands, find_bands
from ordmetric_core.features.encoding import MOST_CATEGORIES
from ordmetric_core.ranking.contributions import (
    background,
    factor_columns,
    position_name,
    typical_rows,
)
from ordmetric_core.ranking.methods.base import Model
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.columns import Column, Role

TOTAL = 100
_PLACES_TRIED = 48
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


@dataclass(frozen=True, eq=False)
class Weight:
    """A feature's ``cells``, the mean score in each of its bands, and its share of 100 points."""

    column: Column
    cells: Floats
    bands: Bands
    scores: Floats
    points: int


class Weighing:
    """Tries models on a few sites that stand for a ranking's table."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking, self._known = ranking, ranking.prepared.features
        self._rows, self._shares = background(ranking)

    def mean_scores(self, model: Model, place: int | None, grid: Floats) -> Floats:
        """If every site had each of these values of a feature or, with no place, positions."""
        sites = self._known.take(np.tile(self._rows, len(grid)))
        tried = np.repeat(grid, len(self._rows), axis=0)
        if place is not None:
            sites.values[:, place] = tried
        positions = tried if place is None else sites.positions
        scores = model.score(self._ranking.prepared.encoder.encode(sites.values, positions))
        return np.asarray(scores.reshape(len(grid), -1) @ self._shares)

    def of_features(self, model: Model) -> list[Weight]:
        """Heaviest first. A feature weighs as much as its best band outscores its worst."""
        known = self._known
        scores = [self.mean_scores(model, place, it.values) for place, it in self._bands.items()]
        spans = np.array([np.ptp(it) for it in scores]).round(8)
        found = zip(self._bands.items(), scores, _whole_points(spans), strict=True)
        weights = [
            Weight(known.columns[place], known.values[:, place], bands, own, points)
            for (place, bands), own, points in found
        ]
        return [weights[index] for index in np.argsort(-spans, kind="stable")]

    def of_position(self, model: Model) -> float:
        """The span between the middles of the best and the worst fifth of the sites' places."""
        places = self._known.positions[typical_rows(self._ranking, _PLACES_TRIED)]
        return float(np.ptp(np.quantile(self.mean_scores(model, None, places), [0.1, 0.9])))

    @cached_property
    def _bands(self) -> dict[int, Bands]:
        columns, values = self._known.columns, self._known.values
        places = [place for _, place in sorted(factor_columns(self._ranking).items())]
        return {place: find_bands(columns[place], values[:, place]) for place in places}


def importance(ranking: Ranking) -> "pd.Series[int]":
    """The features' weights in whole points out of 100, largest first. They are the scorecard's.

    Position, where it counts, comes on top of the 100. ``attrs["position"]`` is then its name.
    """
    weighing, position = Weighing(ranking), position_name(ranking)
    weights = weighing.of_features(ranking.model)
    points = {weight.column.name: weight.points for weight in weights}
    if position:
        span, total = weighing.of_position(ranking.model), sum(np.ptp(it.scores) for it in weights)
        points[position] = round(TOTAL * span / (total if weights[0].points else span or 1.0))
    sizes = pd.Series(points, name="importance").sort_values(ascending=False, kind="stable")
    sizes.attrs["position"] = position
    return sizes


def _whole_points(spans: Floats) -> list[int]:
    """Shares of 100 by largest remainder, or all 0.

    >>> _whole_points(np.array([1.0, 1.0, 1.0, 0.0]))
    [34, 33, 33, 0]
    """
    exact = (TOTAL * spans / (spans.sum() or 1.0)).round(6)
    points = np.floor(exact).astype(np.intp)
    points[np.argsort(points - exact, kind="stable")[: round(exact.sum()) - points.sum()]] += 1
    return list(points.tolist())


def responses(ranking: Ranking, names: list[str]) -> list[Response]:
    """The partial dependence of the score on each named feature."""
    weighing, known, found = Weighing(ranking), ranking.prepared.features, []
    for place in map(factor_columns(ranking).__getitem__, names):
        grid = _grid(known.columns[place], known.values[:, place])
        scores = weighing.mean_scores(ranking.model, place, grid)
        found.append(Response(known.columns[place], grid, scores))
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
