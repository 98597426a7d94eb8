"""What a plan makes as large as it can, and how the actions that were found meet that aim."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.planning.changes import CLOSE, OPEN, Changes
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.money import SiteCosts
from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.solver.actions import Actions, best_addition
from ordmetric_core.planning.solver.gains import Covered, Gains, Losses, Shared
from ordmetric_core.planning.solver.joint_search import best_plan
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.planning.solver.search import Clock, SearchResult, best_list
from ordmetric_core.planning.totals import expected_values, has_amounts

_LEAST_FURTHER = 4


@dataclass(frozen=True, eq=False)
class Outcome:
    """What each pick adds to the other actions and the picks before it, and ``further`` ones.

    Further picks keep the conditions and distances, but no quota or budget. No plan under the rules
    has a ``total`` that is higher by more than ``gap``.
    """

    gains: Floats
    further: Floats
    total: float
    gap: float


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
        """For the picks beside the pins."""
        return best_list(self.problem, clock)

    def in_order(self, picks: Rows) -> tuple[Rows, Floats]:
        picks = picks[np.lexsort((self.screening.ranking.ranks[picks], -self.values[picks]))]
        return picks, self.values[picks]

    def total(self, picks: Rows) -> float:
        return float(self.values[picks].sum())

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
    """Actions bear on one another: coverage, profit, or else net sales.

    The ``fixed`` ones are in every plan. After the search, ``closures`` holds the rows it closes.
    """

    def __init__(
        self,
        screening: Screening,
        opening: Problem,
        closing: Problem,
        fixed: Changes,
        market: Market | None,
    ) -> None:
        super().__init__(screening, opening)
        everything = fixed.adding(self.problem.rows, closing.rows)
        self.actions = Actions(len(fixed), (self.problem, closing))
        # In the search, the fixed actions come first.
        is_free = np.zeros(len(everything), dtype=bool)
        is_free[: len(opening)] = is_free[len(everything.opened) + np.arange(len(closing))] = True
        order, aim = np.argsort(is_free, kind="stable"), screening.rules.aim
        if market and aim == "coverage":
            self.gains = coverage_gains(market.inputs, everything).take(order)
        else:
            costs = screening.site_costs if aim == "profit" else None
            self.gains = _sales_gains(market, everything, costs).take(order)
        self._rows, self._kinds = everything.rows[order], everything.kinds[order]
        self._numbers = np.full(len(screening.sites), -1)
        self._numbers[self._rows] = np.arange(len(order))
        self.closures = self._others = np.arange(0)

    def search(self, clock: Clock) -> SearchResult:
        if (found := best_plan(self.actions, self.gains, clock)).rows is None:
            return found
        is_opening = self._kinds[found.rows] == OPEN
        is_free, self._others = found.rows >= self.actions.fixed, found.rows[~is_opening]
        closures = found.rows[is_free & ~is_opening]
        self.closures = self._rows[
            self.gains.in_order(closures, np.setdiff1d(found.rows, closures))[0]
        ]
        return replace(found, rows=self._rows[found.rows[is_free & is_opening]])

    def _with_others(self, picks: Rows) -> Rows:
        return np.append(self._others, self._numbers[picks])

    def in_order(self, picks: Rows) -> tuple[Rows, Floats]:
        order, gains = self.gains.in_order(self._numbers[super().in_order(picks)[0]], self._others)
        return self._rows[order], gains

    def total(self, picks: Rows) -> float:
        return self.gains.total(self._with_others(picks))

    def added(self, picks: Rows, rows: Rows) -> Floats:
        return self.gains.added(self._with_others(picks), self._numbers[rows])

    def _next(self, picks: Rows, sites: Rows) -> int:
        best = best_addition(self.gains, self._with_others(picks), self.actions.fixed + sites)
        assert best is not None
        return best - self.actions.fixed


def _by_action(changes: Changes) -> tuple[sparse.csc_array, sparse.csc_array]:
    """(entered, actions) and (left, actions), with a 1 where the site is the action's."""
    each = sparse.eye_array(len(changes), dtype=np.float32, format="csr")
    return each[changes.kinds != CLOSE].tocsc(), each[changes.kinds != OPEN].tocsc()


def coverage_gains(inputs: MarketInputs, changes: Changes) -> Gains:
    entered, left = _by_action(changes)
    pulls = (
        inputs.within_cover(changes.entered) @ entered - inputs.within_cover(changes.left) @ left
    )
    today = inputs.within_cover(inputs.stores).sum(axis=1).astype(np.float64)
    covered = Covered(inputs.trip_costs.demand.amounts, sparse.csc_array(pulls), today)
    return Gains((covered,), np.zeros(len(changes)))


def _sales_gains(market: Market | None, changes: Changes, costs: SiteCosts | None) -> Gains:
    """With ``costs``, in present value."""
    rates, own = np.ones(len(changes)), np.zeros(len(changes))
    if costs:
        terms = costs.terms(changes)
        rates, own = terms.rates, -terms.burdens
    if market is None:
        assert costs
        return Gains((), own + rates * expected_values(costs.ranking, changes.opened))
    (entered, left), fresh = _by_action(changes), market.fresh_shares(changes)
    pulls = market.beside_newcomers(market.site_pulls(changes.entered, fresh[0]))
    # Closures pull nobody. This spares a copy of what may be very many pairs.
    ends = np.append(0, np.cumsum(changes.by_action(np.diff(pulls.indptr)))).astype(
        pulls.indptr.dtype
    )
    pulls = sparse.csc_array(
        (pulls.data, pulls.indices, ends), shape=(pulls.shape[0], len(changes))
    )
    least_rate = float(rates[changes.kinds != CLOSE].min(initial=rates.max(initial=1)))
    leaving, sisters = market.inputs.store_numbers(changes.left), market.sisters(changes.left)
    links = market.odds(changes.left, changes.entered) @ entered - sisters[:, leaving] @ left
    # What a move does for its own store is no link between two actions.
    own_links = links * left
    losses = Losses(
        left @ rates * fresh[1] * market.scenario.results[leaving],
        sisters.sum(axis=1) + own_links.sum(axis=1),
        left.tocsr(),
        sparse.csr_array(links - own_links),
    )
    return Gains((Shared(market.scenario.others, pulls, rates, least_rate), losses), own)


def check_aim(screening: Screening, market: Market | None) -> None:
    rules = screening.rules
    start = f'The aim "{AIMS[rules.aim]}" needs'
    if rules.aim == "forecast" and not has_amounts(screening.ranking):
        hint = "Learn from a column of numbers with a method that forecasts, or choose another aim."
        raise InputError(f"{start} forecasts in numbers.", hint, code="aim_needs_forecasts")
    if rules.aim == "profit" and not screening.site_costs:
        raise InputError(f"{start} a margin.", "Give the costs first.", code="aim_needs_costs")
    if (rules.needs_market or rules.closures) and market is None:
        fact = f"{start if rules.needs_market else 'Choosing closures needs'} a layer of demand."
        hint = "Add one, such as census areas, and name it as the demand."
        raise InputError(fact, hint, code="aim_needs_demand")
