"""The demand that a plan brings within reach of a store."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.planning.aims import coverage_gains
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.ranking.order import Order

_SITES_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Coverage:
    inputs: MarketInputs
    changes: Changes

    @cached_property
    def before(self) -> Floats:
        """The unserved demand at each point."""
        return self.inputs.unserved(Changes())

    @cached_property
    def after(self) -> Floats:
        return self.inputs.unserved(self.changes)

    @property
    def gain(self) -> float:
        return float((self.before - self.after).sum())

    @property
    def shares(self) -> tuple[float, float]:
        """Of all demand, what is covered before and after."""
        whole = self.inputs.trip_costs.demand.amounts.sum()
        return float(1 - self.before.sum() / whole), float(1 - self.after.sum() / whole)

    @cached_property
    def _gains(self) -> Gains:
        return coverage_gains(self.inputs, self.changes)

    @property
    def alone(self) -> Floats:
        return self._gains.added(np.arange(0), np.arange(len(self.changes)))

    @cached_property
    def net(self) -> Floats:
        """What each action adds to those before it. Openings come last."""
        order = np.roll(np.arange(len(self.changes)), -len(self.changes.opened))
        totals = [self._gains.total(order[:count]) for count in range(len(order) + 1)]
        return np.diff(totals)[np.argsort(order)]


def by_unserved_demand(inputs: MarketInputs) -> Order:
    """The sites by what each alone would newly cover."""
    rows, unserved = np.arange(len(inputs.sites)), inputs.unserved(Changes())
    parts = np.array_split(rows, 1 + len(rows) // _SITES_AT_ONCE)
    return Order(
        inputs.sites, np.concatenate([inputs.within_cover(it).T @ unserved for it in parts])
    )
