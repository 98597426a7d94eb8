"""Forecasts in the outcome's units, with the stores that each rests on.

A store, here, is any site whose result the model learned from.
"""

import math
from copy import copy
from functools import cached_property

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.position_maps import on_sphere
from ordmetric_core.ranking.chances import check_share
from ordmetric_core.ranking.cohorts import Growth
from ordmetric_core.ranking.experience import Experience
from ordmetric_core.ranking.methods.base import Forecaster
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.target import Target

USUAL_LEVEL = 0.8
SIMILAR_STORES = 3
DRAWS, _MOST_SUMMED = 4000, 1000
# A store is listed if its result lies outside this range, which about one in ten does by chance.
SURPRISE_LEVEL = 0.9
# Position's weight in the likeness of two sites, where the features' weights add up to 1.
_POSITION_WEIGHT = 0.1
_SIGNIFICANT_DIGITS = 4


class Forecasts:
    """What a ranking from results says of any rows. No row's answer depends on the others.

    Attributes
    ----------
    target : Target
    stores : ndarray
        The rows that were learned from, in the table's order.
    """

    def __init__(
        self, forecaster: Forecaster, prepared: PreparedSites, target: Target, uses_position: bool
    ) -> None:
        self._forecaster, self._prepared, self.target = forecaster, prepared, target
        self.stores: Rows = np.sort(forecaster.rows)
        # In an order that the table's does not change, as ties go to the earlier store.
        self._known = known = prepared.features.take(forecaster.rows)
        results = np.abs(target.values[self.stores])
        typical = np.quantile(results[results > 0], 0.25) if results.any() else 1.0
        self._decimals = max(_SIGNIFICANT_DIGITS - 1 - int(np.floor(np.log10(typical))), 0)
        placed = on_sphere(known.positions)
        self._places = placed[np.isfinite(placed[:, 0])] if uses_position else placed[:0]

    @property
    def title(self) -> str:
        """What the client calls the results."""
        return self._prepared.sites.title(self.target.column)

    @property
    def growth(self) -> Growth | None:
        return self._forecaster.growth

    def in_year(self, year: int | None) -> "Forecasts":
        """For a new store's first, second or later full year. None is a settled store."""
        if year is None:
            return self
        if not isinstance(year, int | np.integer) or year < 1:
            hint = "Give 1 for the first full year of trading, 2 for the next, and so on."
            raise InputError(f"There is no year {year!r}.", hint, code="bad_year")
        if self.growth is None:
            fact = "A forecast for a year of trading needs the stores' results over time."
            raise InputError(fact, "Add a history, or leave the year out.", code="no_history")
        other = copy(self)
        other._forecaster = self._forecaster.in_year(int(year))
        return other

    def table(self, features: Features, scores: Floats, level: float = USUAL_LEVEL) -> pd.DataFrame:
        """The columns forecast, low and high, and unless they name classes, expected."""
        check_share(level, "A range cannot hold {} of the results.", "0.8")
        table = self._named(self._forecaster.forecast(features, scores, level))
        return table if self.target.classes else table.assign(expected=self.expected(scores))

    def by_year(self, forecasts: Floats) -> dict[str, Floats]:
        """A new store's first full years, from its settled forecast. Empty without a history."""
        return {
            f"forecast_year_{year}": (share * forecasts).round(self._decimals)
            for year, share in enumerate(self.growth.shares if self.growth else (), start=1)
        }

    def expected(self, scores: Floats) -> Floats:
        """The mean result at each score. A forecast is the median, and sums of those run low."""
        return np.asarray(self._forecaster.expected(scores).round(self._decimals) + 0.0)

    def total(self, rows: Rows, scores: Floats, level: float = USUAL_LEVEL) -> "pd.Series[float]":
        """Expected, low and high, for the sum of the results at these rows of the table."""
        check_share(level, "A range cannot hold {} of the results.", "0.8")
        self.check_amounts()
        low = high = expected = math.fsum(self.expected(scores))
        if count := min(len(rows), _MOST_SUMMED):
            spread = ((np.arange(count) + 0.5) * len(rows) / count).astype(np.intp)
            kept = np.argsort(scores.round(6), kind="stable")[spread]
            misses = (
                self.draws(rows[kept], scores[kept]).sum(axis=0) - self.expected(scores[kept]).sum()
            )
            low, high = (
                expected
                + np.quantile(misses, [(1 - level) / 2, (1 + level) / 2]) * len(rows) / count
            )
        found = pd.Series({"expected": expected, "low": low, "high": high}, name="total")
        return found.round(self._decimals) + 0.0

    def draws(self, rows: Rows, scores: Floats) -> Floats:
        """(rows, draws) of their results, with the errors that they share."""
        # Neither the order of the sites nor rounding noise may change the draws.
        order = np.argsort(scores.round(6), kind="stable")
        drawn = self._forecaster.draw_results(self.features(rows[order]), scores[order], DRAWS)
        return drawn[np.argsort(order)]

    def features(self, rows: Rows | None = None) -> Features:
        """Of these rows of the table, by default all."""
        return self._prepared.features if rows is None else self._prepared.features.take(rows)

    def check_amounts(self) -> None:
        if self.target.classes:
            fact = f'Column "{self.target.column}" holds classes, which cannot be added up.'
            hint = "Learn from a column of numbers."
            raise InputError(fact, hint, code="total_of_classes", column=self.target.column)

    def similar_stores(self, features: Features, own_rows: Rows | None = None) -> Rows:
        """For each row, the rows of the most similar stores, (n, 3), nearest first.

        Features count by their relevance. Given the rows' numbers, no store is similar to itself.
        """
        found = self._forecaster.rows[self._search.nearest(self._points(features))[0]]
        if own_rows is not None:
            last_if_own = np.argsort(found == own_rows[:, None], axis=1, kind="stable")
            found = np.take_along_axis(found, last_if_own, axis=1)
        return np.asarray(found[:, : min(SIMILAR_STORES, found.shape[1] - 1)])

    def results(self, rows: Rows) -> "pd.Series[float] | pd.Series[str]":
        """These stores' actual results: numbers, or the names of classes."""
        values, classes = self.target.values[rows], np.array(self.target.classes)
        return pd.Series(classes[values.astype(int)] if len(classes) else values)

    def warnings(self, features: Features) -> list[str]:
        """For each row, how it lies outside the stores' experience, or an empty text."""
        return self.experience.warnings(features)

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """Each store's forecast without its own result, by row.

        The columns are actual, forecast, low, high, and is_better.
        """
        rows, found = self._forecaster.rows, self._forecaster.left_out(SURPRISE_LEVEL)
        table = self._named(found).set_index(rows)
        table.insert(0, "actual", self.results(rows).to_numpy())
        is_higher = self.target.values[rows] > found[:, 0]
        return table.assign(is_better=is_higher == self.target.higher_is_better).sort_index()

    @cached_property
    def surprises(self) -> pd.DataFrame:
        """The stores of ``left_out`` that lie outside their range, the farthest first."""
        rows = self._forecaster.rows
        middle, low, high = self._forecaster.left_out(SURPRISE_LEVEL).T
        actual = self.target.values[rows]
        reach = np.where(actual > middle, high - middle, middle - low)
        size = np.abs(actual - middle) / np.maximum(reach, 1e-12)
        order = np.lexsort((rows, -size.round(9)))
        return self.left_out.loc[rows[order[((actual < low) | (actual > high))[order]]]]

    def _named(self, values: Floats) -> pd.DataFrame:
        classes = np.array(self.target.classes)
        cells = classes[values.astype(int)] if len(classes) else values.round(self._decimals) + 0.0
        return pd.DataFrame(cells, columns=["forecast", "low", "high"])

    @cached_property
    def experience(self) -> Experience:
        relevance = self._forecaster.relevance[: len(self._known.columns)]
        return Experience(self._known, relevance, self._places)

    @cached_property
    def _search(self) -> Neighbours:
        return Neighbours(self._points(self._known), SIMILAR_STORES + 1)

    def _points(self, features: Features) -> Floats:
        relevance, features = self._forecaster.relevance + 1e-6, self._forecaster.encode(features)
        points = features.matrix * (relevance / np.linalg.norm(relevance))[features.sources]
        if len(self._places) < 2:
            return np.asarray(points)
        centre, spread = self._places.mean(axis=0), self._places.var(axis=0).sum() or 1.0
        places = np.nan_to_num(on_sphere(features.positions) - centre)
        return np.column_stack([points, places * np.sqrt(_POSITION_WEIGHT / spread)])
