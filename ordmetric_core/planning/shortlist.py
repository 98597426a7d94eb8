"""A plan: the sites that open, the stores that close or move, and what that brings."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message, worded
from ordmetric_core.notebook import notebook_view
from ordmetric_core.planning.aims import Outcome
from ordmetric_core.planning.changes import MOVE, NO_CHANGES, Changes
from ordmetric_core.planning.coverage import Coverage
from ordmetric_core.planning.effects import Effects
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.money import Money, SiteCosts
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.planning.totals import Total, expected_total, has_amounts
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.ranking.order import Order
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.ids import by_id
from ordmetric_core.wording import counted

_MONEY_IN_LISTS = ("payback_years", "present_value", "break_even", "chance_of_loss")


@dataclass(frozen=True, eq=False, repr=False)
class Shortlist:
    """``rows`` are the picks, best first, and ``closures`` the stores that the search closes.

    ``left_out`` gives, best first, a row and a sentence for the high scorers that were passed over.
    ``messages`` includes a word if the plan is not ``proven`` to be the best. ``spent`` is what the
    picks use of the budget.
    """

    ranking: Order
    stores: Stores
    rows: Rows
    rules: Rules = Rules()
    proven: bool = True
    left_out: tuple[tuple[int, str], ...] = ()
    messages: tuple[Message, ...] = ()
    outcome: Outcome | None = None
    market: Market | None = None
    costs: SiteCosts | None = None
    closures: Rows = field(default_factory=lambda: np.arange(0))
    spent: float = 0.0

    @cached_property
    def changes(self) -> Changes:
        """With the closures and moves that the user has named."""
        settled = self.market.inputs.settled if self.market else NO_CHANGES
        return settled.adding(self.rows, self.closures)

    @property
    def chosen(self) -> Rows:
        return np.append(self.rows, self.closures)

    @cached_property
    def gross(self) -> Total | None:
        """With forecasts in numbers, the sum of the picks' results, each as if it were alone."""
        is_chosen = self.outcome and len(self.rows) and has_amounts(self.ranking)
        return expected_total(self.ranking, self.rows) if is_chosen else None

    @cached_property
    def coverage(self) -> Coverage | None:
        """If that is the aim."""
        is_aim = self.market and self.rules.aim == "coverage"
        return Coverage(self.market.inputs, self.changes) if self.market and is_aim else None

    @cached_property
    def sales(self) -> NetSales | None:
        """With a market, unless they would be a second figure in people beside the coverage."""
        if self.market is None or (self.coverage and not self.market.is_in_sales):
            return None
        return NetSales(self.market, self.changes)

    @cached_property
    def effects(self) -> Effects | None:
        if self.sales:
            return self.sales.effects
        ranking = self.costs.ranking if self.costs else self.ranking
        return Effects.without_market(ranking, self.rows) if has_amounts(ranking) else None

    @cached_property
    def priced(self) -> Money | None:
        if not (self.costs and self.effects):
            return None
        return Money(self.effects, self.costs.terms(self.changes))

    @property
    def figures(self) -> dict[str, Floats]:
        """For the ``chosen`` rows, by the headings of a list."""
        count, found = len(self.chosen), {}
        if self.coverage:
            found["newly_covered"] = self.coverage.net
        if self.sales:
            blanks = np.full(len(self.closures), np.nan)
            found |= {name: np.append(cells, blanks) for name, cells in self.sales.parts.items()}
            found["net"] = self.sales.net
        if self.priced:
            found |= {name: self.priced.table[name].to_numpy() for name in _MONEY_IN_LISTS}
        return {name: cells[:count] for name, cells in found.items()}

    @property
    def table(self) -> pd.DataFrame:
        """By site id, in the order of picking: the user's columns, then the picks' figures.

        Closures that the search chose follow, and ``action`` then tells them from the openings.
        """
        ranking, rows = self.ranking, self.chosen
        added: dict[str, Any] = {"pick": np.arange(1, len(rows) + 1)}
        if self.rules.closures:
            added["action"] = self.changes.kinds[: len(rows)]
        if isinstance(ranking, Ranking):
            added |= {"rank": ranking.ranks[rows], "score": ranking.values[rows]}
        if (forecasts := ranking.forecasts) and len(rows):
            found = forecasts.table(forecasts.features(rows), ranking.values[rows])
            added |= {name: found[name].to_numpy() for name in found.columns}
            added |= forecasts.by_year(added["forecast"])
        return by_id(ranking.table_of(rows, added | self.figures), ranking.sites.ids[rows])

    @property
    def actions(self) -> pd.DataFrame:
        """Every opening, closure and move, by site id, with the site's own ``sales``.

        ``alone`` is the network's change if nothing else were done. ``net`` is the action's part of
        the plan's. For coverage, both count the demand that is newly covered.
        """
        changes, sites = self.changes, self.ranking.sites
        targets = np.full(len(changes), None, dtype=object)
        targets[changes.kinds == MOVE] = sites.ids[changes.targets]
        table = pd.DataFrame({"action": changes.kinds, "to": targets}, sites.ids[changes.rows])
        if self.effects:
            table["sales"] = self.effects.sales
        if own := self.coverage or self.effects:
            table["alone"], table["net"] = own.alone, own.net
        return table

    @property
    def money(self) -> pd.DataFrame:
        """By action: profit by year, payback, present value, break-even and the chance of a loss.

        The last row is the whole plan's.
        """
        if not self.priced:
            raise InputError(
                "The plan has no costs.", "Give a margin first.", code="aim_needs_costs"
            )
        return self.priced.table.set_axis([*self.ranking.sites.ids[self.changes.rows], "Plan"])

    def total(self, level: float = USUAL_LEVEL) -> "pd.Series[float]":
        """The ``expected`` change in the whole network, and a range from ``low`` to ``high``.

        Without a market, it is the sum of the picks' results. For coverage, it is the demand that
        is newly covered.
        """
        if self.coverage:
            found = Total(gain := self.coverage.gain, gain, gain)
        elif self.sales:
            found = self.sales.effects.total(level)
        else:
            ranking = self.costs.ranking if self.costs else self.ranking
            assert isinstance(ranking, Ranking)
            return ranking.total(ranking.sites.keys[self.rows], level)
        parts = {"expected": found.expected, "low": found.low, "high": found.high}
        return pd.Series(parts, name="total")

    @property
    def market_messages(self) -> list[Message]:
        of_inputs = self.market.inputs.messages if self.market else ()
        return [*of_inputs, *(self.sales.messages if self.sales else ())]

    @property
    def notices(self) -> tuple[str, ...]:
        return worded([*self.messages, *self.market_messages])

    def __repr__(self) -> str:
        return f"<Shortlist of {counted(len(self.chosen), 'site')}>"

    def _repr_html_(self) -> str:
        return notebook_view(repr(self), self.table, self.notices, len(self.chosen))
