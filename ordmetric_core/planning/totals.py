"""A sum over some sites, with its range."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.ranking.chances import check_share
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.ranking.order import Order


@dataclass(frozen=True)
class Total:
    """A range that ``is_partial`` allows only for the transfers, and has no stated chance."""

    expected: float
    low: float
    high: float
    is_partial: bool = False

    @classmethod
    def of(
        cls, expected: float, draws: Floats, level: float = USUAL_LEVEL, is_partial: bool = False
    ) -> Self:
        check_share(level, "A range cannot hold {} of the results.", "0.8")
        low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2]).tolist()
        return cls(float(expected), low, high, is_partial)

    def __neg__(self) -> Self:
        return replace(self, expected=-self.expected, low=-self.high, high=-self.low)


def has_amounts(ranking: Order) -> bool:
    """Whether the ranking forecasts numbers, which can be added up."""
    return ranking.forecasts is not None and not ranking.forecasts.target.classes


def has_sales(ranking: Order) -> bool:
    """Whether those are amounts of which more is better."""
    forecasts = ranking.forecasts
    if forecasts is None or forecasts.target.classes or not forecasts.target.higher_is_better:
        return False
    return bool((forecasts.target.values[forecasts.stores] > 0).mean() > 0.5)


def expected_values(ranking: Order, rows: Rows) -> Floats:
    """Means. Forecasts are medians, and their sum would run low."""
    assert ranking.forecasts
    return ranking.forecasts.expected(ranking.values[rows])


def expected_total(ranking: Order, rows: Rows, level: float = USUAL_LEVEL) -> Total:
    assert ranking.forecasts
    found = ranking.forecasts.total(rows, ranking.values[rows], level)
    return Total(float(found["expected"]), float(found["low"]), float(found["high"]))
