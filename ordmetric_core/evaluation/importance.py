"""Which features matter over the whole table, and how the score responds to each."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.bands import Bands, find_bands
from ordmetric_core.evaluation.counting import Basis, Counting, Standing
from ordmetric_core.features.encoding import MOST_CATEGORIES
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.contributions import (
    background,
    factor_columns,
    position_name,
    typical_rows,
)
from ordmetric_core.ranking.methods.base import Model
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.steps import ONE_SIDED, SURE, Steps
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
    """A feature's ``cells``, the mean score in each of its bands, and its share of 100 points.

    It counts if it has points, and its ``standing`` says why.
    """

    column: Column
    cells: Floats
    bands: Bands
    scores: Floats
    points: int
    standing: Standing

    def opposes(self, steps: Steps) -> bool:
        """Whether the score goes against an ordered feature's worth. It may have been told to."""
        return bool(np.cov(steps.worth_at(self.bands.values), self.scores)[0, 1] < 0)


class Weighing:
    """Tries models on a few sites that stand for a ranking's table."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking, self._known = ranking, ranking.prepared.features
        self._rows, self._shares = background(ranking)
        self._counting = Counting(self._known, ranking.ranker.method)
        self._bands: dict[tuple[float, ...], Bands] = {}

    def mean_scores(self, model: Model, place: int | None, grid: Floats) -> Floats:
        """If every site had each of these values of a feature or, with no place, positions."""
        sites = self._known.take(np.tile(self._rows, len(grid)))
        tried = np.repeat(grid, len(self._rows), axis=0)
        if place is not None:
            sites.values[:, place] = tried
        positions = tried if place is None else sites.positions
        scores = model.score(self._ranking.prepared.encoder.encode(sites.values, positions))
        return np.asarray(scores.reshape(len(grid), -1) @ self._shares)

    def of_features(self, model: Model, steps: Mapping[str, Steps]) -> list[Weight]:
        """Heaviest first. A feature that counts weighs as its best band outscores its worst."""
        known, places = self._known, dict(sorted(factor_columns(self._ranking).items()))
        bands = {name: self._bands_of(place, steps.get(name)) for name, place in places.items()}
        scores = {name: self.mean_scores(model, places[name], bands[name].values) for name in bands}
        spans = {name: round(float(np.ptp(own)), 8) for name, own in scores.items()}
        spans |= self._by_steps(spans, bands, steps)
        standings = self._counting.decide(spans, steps)
        bases = np.array([standings[name].basis for name in places])
        kept = np.where(bases == Basis.NONE, 0.0, [spans[name] for name in places])
        points = _whole_points(kept, (bases != Basis.UNSURE) & (kept > 0))
        weights = []
        for (name, place), own in zip(places.items(), points, strict=True):
            column, cells = known.columns[place], known.values[:, place]
            weights.append(Weight(column, cells, bands[name], scores[name], own, standings[name]))
        return sorted(weights, key=lambda weight: (-weight.points, -spans[weight.column.name]))

    def of_position(self, model: Model) -> float:
        """The span between the middles of the best and the worst fifth of the sites' places."""
        places = self._known.positions[typical_rows(self._ranking, _PLACES_TRIED)]
        return float(np.ptp(np.quantile(self.mean_scores(model, None, places), [0.1, 0.9])))

    def _by_steps(
        self, spans: Mapping[str, float], bands: Mapping[str, Bands], steps: Mapping[str, Steps]
    ) -> dict[str, float]:
        """The scales that results show to matter share out their spans as their steps do.

        A ranking shrinks light features more than heavy ones, and overshoots a long step.
        """
        learned = {
            name: np.ptp(own.worth_draws.mean(axis=0)[bands[name].values.astype(np.intp)])
            for name, own in steps.items()
            if own.is_scale and own.outcome and own.sureness >= SURE
            if spans.get(name) and name not in self._counting.stated
        }
        stretch = sum(spans[name] for name in learned) / (sum(learned.values()) or 1.0)
        return {name: round(float(stretch * span), 8) for name, span in learned.items()}

    def _bands_of(self, place: int, steps: Steps | None) -> Bands:
        key = (place, *(threshold.value for threshold in (steps.thresholds if steps else ())))
        if key not in self._bands:
            known = self._known
            self._bands[key] = find_bands(known.columns[place], known.values[:, place], key[1:])
        return self._bands[key]


def known_steps(ranking: Ranking, progress: Progress = no_progress) -> Mapping[str, Steps]:
    """The ranking's steps. Marks of one kind give none, and it has weights all the same."""
    try:
        return ranking.steps(progress)
    except InputError as error:
        if error.code != ONE_SIDED.code:
            raise
        return {}


def weigh(ranking: Ranking, progress: Progress = no_progress) -> list[Weight]:
    """The weights that Steps, the scorecard and What matters all read."""
    return Weighing(ranking).of_features(ranking.model, known_steps(ranking, progress))


def importance(ranking: Ranking) -> "pd.Series[int]":
    """The features' weights in whole points out of 100, largest first. They are the scorecard's.

    Position, where it counts, comes on top of the 100. ``attrs["position"]`` is then its name.
    """
    weights, position = weigh(ranking), position_name(ranking)
    points = {weight.column.name: weight.points for weight in weights}
    if position:
        span = Weighing(ranking).of_position(ranking.model)
        total = sum(np.ptp(weight.scores) for weight in weights if weight.points)
        points[position] = round(TOTAL * span / (total or span or 1.0))
    sizes = pd.Series(points, name="importance").sort_values(ascending=False, kind="stable")
    sizes.attrs["position"] = position
    return sizes


def _whole_points(spans: Floats, is_firm: NDArray[np.bool_]) -> list[int]:
    """Shares of 100 by largest remainder, or all 0. Rounding leaves a firm one at least a point.

    >>> _whole_points(np.array([1.0, 1.0, 1.0, 0.0]), np.zeros(4, dtype=bool))
    [34, 33, 33, 0]
    >>> _whole_points(np.array([1.0, 0.001, 0.001]), np.array([True, True, False]))
    [99, 1, 0]
    """
    exact = TOTAL * spans / (spans.sum() or 1.0)
    is_raised = np.zeros(len(spans), dtype=bool)
    while is_firm.sum() < TOTAL and (is_firm & (exact < 1)).any():
        is_raised |= is_firm & (exact < 1)
        exact = np.where(is_raised, 1, (TOTAL - is_raised.sum()) * spans / spans[~is_raised].sum())
    exact = exact.round(6)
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
