"""A shortlist, and the one function that picks it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.network import Network
from ordmetric_core.messages import Message, worded
from ordmetric_core.notebook import notebook_view
from ordmetric_core.planning.aims import Aim, JointAim, Outcome, check_aim
from ordmetric_core.planning.conflict import conflict_message, plain_conflict
from ordmetric_core.planning.left_out import left_out
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.sensitivity import DecayTrial, decay_trials
from ordmetric_core.planning.solver.search import Clock
from ordmetric_core.planning.totals import Total, expected_total, has_amounts
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.ids import by_id
from ordmetric_core.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Shortlist:
    """``rows`` are the picks, best first.

    ``left_out`` gives, best first, a row and a sentence for the high scorers that were passed over.
    ``messages`` includes a word if the list is not ``proven`` to be the best. With a market,
    ``sales`` splits the picks' sales, and ``trials`` repeats that with other distance exponents.
    """

    ranking: Ranking
    stores: Stores
    rows: Rows
    rules: Rules = Rules()
    proven: bool = True
    left_out: tuple[tuple[int, str], ...] = ()
    messages: tuple[Message, ...] = ()
    outcome: Outcome | None = None
    sales: NetSales | None = None
    trials: tuple[DecayTrial, ...] = ()

    @cached_property
    def gross(self) -> Total | None:
        """With forecasts in numbers, the sum of the picks' results, each as if it were alone."""
        is_chosen = self.outcome and has_amounts(self.ranking)
        return expected_total(self.ranking, self.rows) if is_chosen else None

    @property
    def spent(self) -> float:
        """What the picks use of the budget, if there is one."""
        if not (budget := self.rules.budget):
            return 0.0
        return float(np.nansum(numbers_in(self.ranking.sites, budget.column)[self.rows]))

    @property
    def table(self) -> pd.DataFrame:
        """By site id, in the order of picking: the user's columns, then the picks' figures."""
        ranking, rows = self.ranking, self.rows
        added: dict[str, Any] = {"pick": np.arange(1, len(rows) + 1), "rank": ranking.ranks[rows]}
        added["score"] = ranking.values[rows]
        if ranking.forecasts and len(rows):
            found = ranking.forecasts.table(ranking.prepared.features.take(rows), added["score"])
            added |= {name: found[name].to_numpy() for name in found.columns}
            added |= ranking.forecasts.by_year(added["forecast"])
        table = ranking.table_of(rows, added | (self.sales.parts if self.sales else {}))
        return by_id(table, ranking.sites.ids[rows])

    def total(self, level: float = USUAL_LEVEL) -> "pd.Series[float]":
        """The ``expected`` change in the whole network, and a range from ``low`` to ``high``.

        Without a market, nothing is taken from the stores, and it is the sum of the picks' results.
        """
        if self.sales is None:
            return self.ranking.total(self.ranking.sites.keys[self.rows], level)
        found = self.sales.change_at(level)
        parts = {"expected": found.expected, "low": found.low, "high": found.high}
        return pd.Series(parts, name="total")

    @property
    def notices(self) -> tuple[str, ...]:
        return worded([*self.messages, *(self.sales.messages if self.sales else ())])

    def __repr__(self) -> str:
        return f"<Shortlist of {counted(len(self.rows), 'site')}>"

    def _repr_html_(self) -> str:
        return notebook_view(repr(self), self.table, self.notices, len(self.rows))


def choose_shortlist(
    ranking: Ranking,
    rules: Rules,
    stores: Stores = Stores(),
    progress: Progress = no_progress,
    network: Network | None = None,
    market: Market | None = None,
) -> Shortlist:
    """The ``rules.count`` sites that best meet the aim. ``progress`` may raise, to cancel.

    Rules that cannot all hold raise an InputError that names them.
    """
    if not rules.count:
        fact = "The shortlist has no places."
        raise InputError(fact, "Ask for 1 or more sites.", code="bad_shortlist_count")
    closed = market.inputs.choices.closed if market else ()
    screening = Screening(ranking, rules, stores, network, closed)
    check_aim(screening, market)
    if message := plain_conflict(screening):
        raise InputError(message)
    problem = screening.problem(screening.all_rules)
    if problem is None:
        raise InputError(conflict_message(screening, Clock(rules.seconds, progress)))
    aim = (
        JointAim(screening, problem, market)
        if market and rules.is_joint
        else Aim(screening, problem)
    )
    clock = Clock(rules.seconds, progress)
    found = aim.search(clock)
    if found.impossible:
        raise InputError(conflict_message(screening, clock))
    if found.rows is None and clock.left():
        fact = "The solver could not work with these rules. There may still be a list."
        raise InputError(fact, "Check the budget's column for absurd costs.", code="solver_failed")
    if found.rows is None:
        raise InputError(
            f"The time limit of {rules.seconds:g} s ran out before any list was found that keeps "
            "all the rules. There may still be one.",
            "Allow more time, or loosen a rule.",
            code="shortlist_timed_out",
        )
    rows, gains = aim.in_order(np.concatenate([screening.pins, found.rows]))
    outcome = Outcome(gains, aim.further(rows), 0.0 if found.proven else found.gap)
    messages = list(screening.messages())
    if not found.proven and (rules.aim == "score" or not clock.left()):
        messages.append(_unproven(rules, outcome))
    sales = NetSales(market, rows) if market else None
    trials = decay_trials(sales, aim, clock) if sales else ()
    passed_over = left_out(aim, rows, found.proven)
    return Shortlist(
        ranking,
        stores,
        rows,
        rules,
        found.proven,
        passed_over,
        tuple(messages),
        outcome,
        sales,
        trials,
    )


def _unproven(rules: Rules, outcome: Outcome) -> Message:
    fact = (
        f"This list keeps every rule, but the time limit of {rules.seconds:g} s ran out before "
        "it was proven the best."
    )
    if rules.aim == "score":
        fact += (
            f" Its total score is {outcome.total:.3f}, and no list can beat that by more than "
            f"{math.ceil(outcome.gap * 1000) / 1000:.3f}."
        )
    return Message(fact, "A longer time limit may help.", code="shortlist_unproven")
