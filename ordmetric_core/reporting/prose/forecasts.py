"""Results and forecasts in the client's units, and the sentences that go with them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.planning.totals import Total
from ordmetric_core.ranking.forecasts import SURPRISE_LEVEL, USUAL_LEVEL, Forecasts
from ordmetric_core.reporting.prose.values import unit_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, quoted

RANGE_NAME = f"{USUAL_LEVEL:.0%} range"
SURPRISE_RANGE_NAME = f"{SURPRISE_LEVEL:.0%} range"
EXPECTED_MEANING = (
    "A result is as likely to pass its forecast as to fall short. The expected value is the mean, "
    "which also weighs the extremes, so totals are sums of expected values."
)
_DIGITS, _DIGITS_OF_SPREAD, _MOST_DECIMALS = 3, 2, 9


@dataclass(frozen=True)
class Units:
    """How the results of one column are written. The names of classes stay as they are.

    A forecast keeps three digits, but from ``fewest_decimals`` to ``most_decimals`` places. These
    are negative for tens, hundreds and so on.

    >>> euros = Units("€", "", most_decimals=-2, fewest_decimals=-4)
    >>> euros.rough(446_123.4), euros.rough(-3.0), euros.span(-21_470, 1_234_567)
    ('€446,000', '€0', '-€21,500 to €1,230,000')
    >>> euros.exact(446_123.4), euros.span("Fair", "Fair")
    ('€446,123.40', 'Fair')
    """

    before: str
    after: str
    most_decimals: int
    fewest_decimals: int

    @classmethod
    def of(cls, sites: Sites, forecasts: Forecasts) -> Self:
        target = forecasts.target
        results = target.values[forecasts.stores]
        before, after = ("", "") if target.classes else unit_of(sites, target.column)
        sizes = np.abs(results[results != 0])
        typical = np.quantile(sizes, 0.25) if len(sizes) else 1.0
        # Results that differ little, such as 99.1 and 99.4, need more digits to be told apart.
        fewest = _DIGITS_OF_SPREAD - 1 - int(_magnitude(results.std()))
        most = max(_DIGITS - 1 - int(_magnitude(typical)), fewest)
        return cls(before, after, most, fewest)

    def rounded(self, forecasts: Floats) -> Floats:
        scale = 10.0 ** self._decimals(forecasts)
        return np.asarray(np.round(forecasts * scale) / scale)

    def rough(self, forecast: Any) -> str:
        if isinstance(forecast, str):
            return forecast
        value = self.rounded(np.asarray(forecast, dtype=np.float64))
        return self._written(float(value), max(int(self._decimals(value)), 0))

    def span(self, low: Any, high: Any) -> str:
        return " to ".join(dict.fromkeys([self.rough(low), self.rough(high)]))

    def total(self, total: Total, column: str = "") -> str:
        """A total with its range, and the column that it is in, if that is given.

        >>> Units("€", "", 0, -2).total(Total(5210, 4000, 6500), "sales")
        '€5,210 in "sales" (80% range: €4,000 to €6,500)'
        """
        what = f" in {quoted(column)}" if column else ""
        return f"{self.rough(total.expected)}{what} ({self.range_of(total)})"

    def range_of(self, total: Total) -> str:
        span = self.span(total.low, total.high)
        return (
            f"{span}, by how much moves within the chain"
            if total.is_partial
            else f"{RANGE_NAME}: {span}"
        )

    def like(self, typical: float) -> Self:
        """With every figure rounded as this one would be."""
        decimals = min(_DIGITS - 1 - int(_magnitude(typical)), max(self.most_decimals, 0))
        return replace(self, most_decimals=decimals, fewest_decimals=decimals)

    def adding_up(self, parts: Floats) -> Floats:
        """Rounded so that they add up to their rounded sum.

        >>> Units("", "", -1, -1).adding_up(np.array([14.0, 13, 14.5])).tolist()
        [10.0, 10.0, 20.0]
        """
        step = 10.0**-self.most_decimals
        steps = np.round(parts / step)
        short = round(parts.sum() / step) - int(steps.sum())
        steps[np.argsort(np.sign(short) * (steps - parts / step))[: abs(short)]] += np.sign(short)
        return np.asarray(steps * step)

    def signed(self, change: float) -> str:
        return ("+" if self.rounded(np.asarray(change)) > 0 else "") + self.rough(change)

    def exact(self, result: Any) -> str:
        """An actual result. It loses only the decimals that are far beyond a forecast's."""
        if isinstance(result, str):
            return result
        most = min(max(self.most_decimals + 1, 2), _MOST_DECIMALS)
        needed = len(f"{result:.{most}f}".rstrip("0").partition(".")[2])
        # Money is written with its cents, or with none.
        return self._written(result, 2 if needed == 1 and self.before else needed)

    def _decimals(self, values: Floats) -> Floats:
        wanted = np.where(values == 0, 0, _DIGITS - 1 - _magnitude(values))
        return np.asarray(np.clip(wanted, self.fewest_decimals, self.most_decimals))

    def _written(self, value: float, decimals: int) -> str:
        sign = "-" if round(float(value), decimals) < 0 else ""
        return f"{sign}{self.before}{abs(value):,.{decimals}f}{self.after}"


def _magnitude(values: Any) -> Any:
    return np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))


def median_result(forecasts: Forecasts) -> Any:
    """The middle store's result: a number, or the name of a class."""
    values, classes = forecasts.target.values[forecasts.stores], forecasts.target.classes
    return classes[int(np.quantile(values, 0.5, method="lower"))] if classes else np.median(values)


def forecast_meaning(forecasts: Forecasts) -> str:
    target, times = forecasts.target, round(10 * USUAL_LEVEL)
    # A range of classes takes in whole classes, so it tends to hold more than it must.
    what, often = ("class", "at least") if target.classes else ("value", "about")
    text = (
        f"A forecast is the typical {what} of {quoted(forecasts.title)} for a site, judging by the "
        f"{counted(len(forecasts.stores), 'store')}: the sites whose results were learned from. "
        f"Its range is meant to hold the true {what} {often} {times} times in 10."
    )
    return text if target.classes else f"{text} {EXPECTED_MEANING}"


def surprises_meaning(forecasts: Forecasts) -> str:
    count, stores = len(forecasts.surprises), counted(len(forecasts.stores), "store")
    found = (
        f"{count:,} of the {stores} {'lies' if count == 1 else 'lie'}" if count else "No store lies"
    )
    return (
        f"Each store was forecast without its own result. {found} outside the "
        f"{SURPRISE_RANGE_NAME} of that forecast. About one store in "
        f"{round(1 / (1 - SURPRISE_LEVEL))} does so by chance"
        + (", so a place on this list is a reason to look, and no verdict." if count else ".")
    )
