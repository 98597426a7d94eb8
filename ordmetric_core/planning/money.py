"""A plan's actions in money: profit by year, payback, present value and the chance of a loss."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.history.choices import USUAL_RAMP
from ordmetric_core.planning.changes import CLOSE, MOVE, OPEN, Changes
from ordmetric_core.planning.costs import COST_NAMES, SHARES, Costs, check_cost
from ordmetric_core.planning.effects import Effects
from ordmetric_core.planning.totals import Total, has_sales
from ordmetric_core.ranking.order import Order
from ordmetric_core.sites.conditions import costs_in
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import quoted

_OF_BOTH = ("margin", "yearly", "horizon", "discount")
_NEEDED = {OPEN: (*_OF_BOTH, "investment"), CLOSE: (*_OF_BOTH, "closing")}


@dataclass(frozen=True, eq=False)
class SiteCosts:
    """Each of the ``costs`` by row, NaN where unknown. ``ranking`` forecasts the sales."""

    costs: Costs
    ranking: Order
    values: dict[str, Floats]
    ramp: Floats
    currency: str

    @classmethod
    def of(cls, costs: Costs, ranking: Order, currency: str = "") -> Self:
        if not (ranking.forecasts and has_sales(ranking)):
            hint = "Learn from the stores' sales, or remove the costs."
            raise InputError("Profit needs forecasts of sales.", hint, code="aim_needs_forecasts")
        values = {}
        for field in COST_NAMES:
            if not isinstance(given := getattr(costs, field), str):
                values[field] = np.full(len(ranking.sites), given)
                continue
            cells = costs_in(ranking.sites, given)
            values[field] = cells / 100 if field in SHARES and (cells > 1).any() else cells
            for value in np.unique(values[field][np.isfinite(cells)]).tolist():
                check_cost(field, value, given)
        growth = ranking.forecasts.growth
        ramp = costs.ramp or (growth.shares if growth else USUAL_RAMP)
        return cls(costs, ranking, values, np.array(ramp), currency)

    def lacking(self, kind: str) -> Mask:
        """The sites that could not be priced if they opened, or closed."""
        return np.asarray(np.isnan([self.values[field] for field in _NEEDED[kind]]).any(axis=0))

    def lacking_columns(self, kind: str, rows: Rows) -> list[str]:
        fields = (field for field in _NEEDED[kind] if np.isnan(self.values[field][rows]).any())
        return [quoted(getattr(self.costs, field)) for field in fields]

    def terms(self, changes: Changes) -> "Terms":
        """A move has its store's margin, horizon and rate, and both sites' one-off costs."""

        def of(field: str, rows: Rows) -> Floats:
            found = self.values[field][rows]
            for name in display_names(self.ranking.sites, rows[np.isnan(found)].tolist()):
                column = getattr(self.costs, field)
                fact = f"{quoted(name)} has no {COST_NAMES[field]} in column {quoted(column)}."
                raise InputError(
                    fact, "Fill it in, or give one number for all.", code="cost_unknown"
                )
            return found

        entered, left = changes.entered, changes.left
        return Terms(
            of("margin", changes.rows),
            of("horizon", changes.rows),
            of("discount", changes.rows),
            changes.by_action(of("yearly", entered), -of("yearly", left)),
            changes.by_action(of("investment", entered), of("closing", left)),
            changes.kinds == OPEN,
            self.ramp,
        )


@dataclass(frozen=True, eq=False)
class Terms:
    """By action. ``yearly`` is the change in yearly costs, and ``one_off`` is paid before year 1.

    An action's margin applies to its whole net effect. A year's profit comes at its end.
    """

    margin: Floats
    horizon: Floats
    discount: Floats
    yearly: Floats
    one_off: Floats
    is_ramped: Mask
    ramp: Floats

    @cached_property
    def years(self) -> Rows:
        return np.arange(1, int(self.horizon.max(initial=1)) + 1)

    def ramp_over(self, years: int) -> Floats:
        return np.append(self.ramp, np.ones(years))[:years]

    @cached_property
    def _shares(self) -> Floats:
        """(actions, years): of the settled net sales, what is profit."""
        ramps = np.where(self.is_ramped[:, None], self.ramp_over(len(self.years)), 1)
        return self.margin[:, None] * ramps

    @cached_property
    def _factors(self) -> Floats:
        return np.asarray(
            (self.years <= self.horizon[:, None]) / (1 + self.discount[:, None]) ** self.years
        )

    @property
    def rates(self) -> Floats:
        """The present value of a unit of net sales a year."""
        return np.asarray((self._shares * self._factors).sum(axis=1))

    @property
    def burdens(self) -> Floats:
        """The present value of the costs."""
        return np.asarray(self.one_off + self.yearly * self._factors.sum(axis=1))

    def profits(self, net: Floats) -> Floats:
        """(actions, years)"""
        return np.asarray(
            (self._shares * net[:, None] - self.yearly[:, None]) * (self._factors > 0)
        )


@dataclass(frozen=True, eq=False)
class Money:
    effects: Effects
    terms: Terms

    @cached_property
    def _draws(self) -> Floats:
        return self.terms.rates[:, None] * self.effects.draws - self.terms.burdens[:, None]

    @cached_property
    def total(self) -> Total:
        """The plan's present value."""
        return Total.of(self.table["present_value"].iloc[-1], self._draws.sum(axis=0))

    @property
    def cash_flows(self) -> Floats:
        """The plan's, from year 0."""
        return np.append(
            -self.terms.one_off.sum(), self.terms.profits(self.effects.net).sum(axis=0)
        )

    @cached_property
    def needed(self) -> Floats:
        """The net sales that would just cover each action's costs, and last the plan's."""
        rates = self.terms.rates
        needed = np.divide(self.terms.burdens, rates, out=np.nan * rates, where=rates > 0)
        return np.append(needed, needed.sum())

    @property
    def slopes(self) -> Floats:
        """How much each action's net effect grows with its site's own sales."""
        effects = self.effects
        is_plain = (effects.changes.kinds == MOVE) | (effects.sales == 0)
        return np.divide(effects.net, effects.sales, out=np.ones(len(is_plain)), where=~is_plain)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each action, and last the plan's. ``break_even`` is a site's own sales at
        which the present value is 0, and for the plan, the network's net change."""
        terms, net = self.terms, self.effects.net
        values = terms.rates * net - terms.burdens
        with np.errstate(divide="ignore", invalid="ignore"):
            even = self.effects.sales + (self.needed[:-1] - net) / self.slopes
        even = np.append(even, self.needed[-1])
        profits, draws = (
            np.vstack([it, it.sum(axis=0)]) for it in (terms.profits(net), self._draws)
        )
        one_off = np.append(terms.one_off, terms.one_off.sum())
        return pd.DataFrame(
            {
                "one_off_cost": one_off,
                **{f"profit_year_{year}": profits[:, year - 1] for year in terms.years},
                "payback_years": list(map(payback, one_off, profits)),
                "present_value": np.append(values, values.sum()),
                "break_even": np.where(np.isfinite(even), even, np.nan),
                "chance_of_loss": (draws < 0).mean(axis=1),
            }
        )


def payback(one_off: float, profits: Floats) -> float:
    """The years until the profits have covered all costs for good. NaN if they never do.

    >>> payback(100, np.array([-20.0, 80, 80])), payback(0, np.ones(2)), payback(9, np.ones(2))
    (2.5, 0.0, nan)
    """
    balances = np.cumsum([-one_off, *profits])
    if not len(owing := np.flatnonzero(balances < 0)):
        return 0.0
    last = owing[-1]
    return float(last - balances[last] / profits[last]) if last < len(profits) else np.nan
