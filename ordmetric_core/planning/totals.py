"""A sum over some sites, with its range."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.ranking.ranking import Ranking


@dataclass(frozen=True)
class Total:
    """The range is the forecasts' usual one, unless it spans the distance ``exponents`` tried."""

    expected: float
    low: float
    high: float
    exponents: tuple[float, float] | None = None

    @classmethod
    def over_exponents(cls, expected: float, trials: Iterable[tuple[float, float]]) -> Self:
        """From pairs of an exponent and the sum under it, those in use included."""
        exponents, sums = zip(*trials, strict=True)
        return cls(expected, min(sums), max(sums), (min(exponents), max(exponents)))

    def moved_to(self, expected: float) -> Self:
        shift = expected - self.expected
        return replace(self, expected=expected, low=self.low + shift, high=self.high + shift)

    def __neg__(self) -> Self:
        return replace(self, expected=-self.expected, low=-self.high, high=-self.low)


def has_amounts(ranking: Ranking) -> bool:
    """Whether the ranking forecasts numbers, which can be added up."""
    return ranking.forecasts is not None and not ranking.forecasts.target.classes


def expected_values(ranking: Ranking, rows: Rows) -> Floats:
    """Means. Forecasts are medians, and their sum would run low."""
    assert ranking.forecasts
    return ranking.forecasts.expected(ranking.values[rows])


def expected_total(
    ranking: Ranking, rows: Rows, weights: Floats | None = None, level: float = USUAL_LEVEL
) -> Total:
    assert ranking.forecasts
    features, scores = ranking.prepared.features.take(rows), ranking.values[rows]
    found = ranking.forecasts.total(features, scores, level, weights)
    return Total(float(found["expected"]), float(found["low"]), float(found["high"]))
