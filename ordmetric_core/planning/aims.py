"""What a shortlist makes as large as it can, and how the picks that were found meet that aim."""

from dataclasses import dataclass, replace

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.market.trip_costs import with_cells
from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.planning.solver.joint_search import (
    beside,
    best_addition,
    best_joint_list,
    swapped,
)
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.planning.solver.search import Clock, SearchResult, best_list
from ordmetric_core.planning.totals import expected_values, has_amounts

_LEAST_FURTHER = 4


@dataclass(frozen=True, eq=False)
class Outcome:
    """What each pick adds to those before it, and what ``further`` picks would add after them.

    Further picks keep the conditions and distances, but no quota or budget. No list of as many
    picks has a total that is higher by more than ``gap``.
    """

    gains: Floats
    further: Floats
    gap: float

    @property
    def total(self) -> float:
        return float(self.gains.sum())


class Aim:
    """Sites count one by one: by score, or by expected result."""

    def __init__(self, screening: Screening, problem: Problem) -> None:
        self.screening, self.problem, ranking = screening, problem, screening.ranking
        self.values = ranking.values
        if screening.rules.aim == "forecast":
            assert ranking.forecasts
            rows, self.values = np.append(problem.rows, screening.pins), np.zeros(len(self.values))
            sign = 1 if ranking.forecasts.target.higher_is_better else -1
            self.values[rows] = sign * expected_values(ranking, rows)
            by_value = np.argsort(-self.values[problem.rows], kind="stable")
            self.problem = replace(problem, scores=self.values[problem.rows]).take(by_value)

    def search(self, clock: Clock) -> SearchResult:
        return best_list(self.problem, clock)

    def in_order(self, picks: Rows) -> tuple[Rows, Floats]:
        picks = picks[np.lexsort((self.screening.ranking.ranks[picks], -self.values[picks]))]
        return picks, self.values[picks]

    def added(self, picks: Rows, rows: Rows) -> Floats:
        """What each of these candidates would add to the picks."""
        return self.values[rows]

    def further(self, picks: Rows) -> Floats:
        problem, gains = self.problem, []
        sites = np.arange(len(problem))
        taken = np.flatnonzero(np.isin(problem.rows, picks))
        for _ in range(max(_LEAST_FURTHER, len(picks) // 2)):
            if len(taken):
                sites = sites[~(problem.spacing.near if problem.spacing else np.isin)(sites, taken)]
            if not len(sites):
                break
            taken = np.array([self._next(picks, sites)])
            gains.append(self.added(picks, problem.rows[taken])[0])
            picks = np.append(picks, problem.rows[taken])
        return np.array(gains)

    def _next(self, picks: Rows, sites: Rows) -> int:
        return int(sites[0])


class JointAim(Aim):
    """Picks share their customers: net sales, or coverage."""

    def __init__(self, screening: Screening, problem: Problem, market: Market) -> None:
        super().__init__(screening, problem)
        self.market, self._rows = market, np.append(problem.rows, screening.pins)
        self._columns = np.full(len(screening.sites), -1)
        self._columns[self._rows] = np.arange(len(self._rows))
        self.gains = self._gains()

    def _gains(self) -> Gains:
        market, inputs = self.market, self.market.inputs
        if self.screening.rules.aim == "coverage":
            return Gains(inputs.unserved(np.arange(0)), inputs.within_cover(self._rows), True)
        # Sales that move from an own store add nothing.
        before, pulls = market.scenario, market.site_pulls(self._rows)
        pulls = with_cells(pulls, pulls.data / before.total.astype(np.float32)[pulls.indices])
        return Gains(market.worth * (1 - before.own / before.total), pulls)

    def search(self, clock: Clock) -> SearchResult:
        pins = self._columns[self.screening.pins]
        return best_joint_list(self.problem, self.gains, pins, clock)

    def repicked(self, picks: Rows, clock: Clock) -> Rows:
        """The list that swaps lead to from these picks."""
        problem, pins = self.problem, self.screening.pins
        gains = beside(self.gains, self._columns[pins], len(problem))
        start = np.flatnonzero(np.isin(problem.rows, picks))
        return np.append(pins, problem.rows[swapped(problem, gains, start, clock)])

    def in_order(self, picks: Rows) -> tuple[Rows, Floats]:
        order, gains = self.gains.in_order(self._columns[super().in_order(picks)[0]])
        return self._rows[order], gains

    def added(self, picks: Rows, rows: Rows) -> Floats:
        return self.gains.added(self._columns[picks], self._columns[rows])

    def _next(self, picks: Rows, sites: Rows) -> int:
        best = best_addition(self.gains, self._columns[picks], sites)
        assert best is not None
        return best


def check_aim(screening: Screening, market: Market | None) -> None:
    aim = screening.rules.aim
    start = f'The aim "{AIMS[aim]}" needs'
    if aim == "forecast" and not has_amounts(screening.ranking):
        hint = "Learn from a column of numbers with a method that forecasts, or choose another aim."
        raise InputError(f"{start} forecasts in numbers.", hint, code="aim_needs_forecasts")
    if screening.rules.is_joint and market is None:
        hint = "Add one, such as census areas, and name it as the demand, or choose another aim."
        raise InputError(f"{start} a layer of demand.", hint, code="aim_needs_demand")
