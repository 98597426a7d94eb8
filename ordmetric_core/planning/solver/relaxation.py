"""An upper limit on any list's total, from a linear programme over a small pool of sites.

The programme's prices for the rules hold for every site, in the pool or not. A site's margin is
its gain less the prices of the rules that it uses up, and no list can total more than the worth
of the rules plus the highest margins. Sites with a positive margin join the pool.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.solver.problem import SPAN, TOLERANCE, LinearProgram
from ordmetric_core.planning.solver.spacing import Clique, around, members, violated

# Breaking a row is allowed at this price a pick, so that a pool with no list still gives prices.
_PENALTY = 100 * SPAN
_IDLE_ROUNDS = 4
_ROUNDS_A_FULL_PRICING = 8
_PRICED_AT_ONCE = 30_000


def _pool_growth(count: int) -> int:
    return 100 + 2 * count


@dataclass(frozen=True, eq=False)
class Prices:
    """What one more unit of each of the model's rows, and of some cliques, would gain."""

    model: LinearProgram
    rows: Floats
    cliques: dict[Clique, float]

    def margins(self, floor: float, turn: int | None = None) -> tuple[Floats, Rows]:
        """Each site's margin or more, and the sites for which it is exact.

        Those are the sites that could reach the floor, or with a ``turn``, a sample of them.
        """
        margins = self.model.gains - self.rows @ self.model.matrix
        sites, spacing = np.flatnonzero(margins >= floor), self.model.problem.spacing
        if not self.cliques:
            return margins, sites
        if turn is not None:
            stride = 1 + len(sites) // _PRICED_AT_ONCE
            sites = sites[turn % stride :: stride]
        cliques, prices = list(self.cliques), np.array(list(self.cliques.values()))
        for start in range(0, len(sites), _PRICED_AT_ONCE):
            part = sites[start : start + _PRICED_AT_ONCE]
            margins[part] -= prices @ members(spacing, cliques, part)
        return margins, sites

    def upper_bounds(self, margins: Floats) -> Floats:
        """For each site, a total that no list with that site can exceed."""
        model, count = self.model, self.model.problem.count
        worth = self.rows @ np.where(self.rows > 0, model.upper, model.lower)
        top = np.sort(margins)[-count:]
        bound = worth + sum(self.cliques.values()) + top.sum()
        return np.asarray(bound - np.maximum(top[0] - margins, 0))


class Relaxation:
    """Each ``step`` solves the programme, then adds the sites and cliques that it lacked."""

    def __init__(self, model: LinearProgram, start: Rows) -> None:
        self.model = model
        self.prices = Prices(model, np.zeros(len(model.lower)), {})
        self.bound = float(self.prices.upper_bounds(model.gains).max())
        self.preferred = start
        self.settled = False
        # For each site and clique in the programme, the last round in which it is sure to stay.
        self._sites: dict[int, int] = {}
        self.cliques: dict[Clique, int] = {}
        self._round = 0
        self._admit(np.union1d(start, self._varied(np.arange(len(model.gains)))))

    def step(self, seconds: float) -> None:
        """``prices`` and ``bound`` are the tightest yet; ``preferred`` the pool, best first."""
        spacing = self.model.problem.spacing
        pool = np.array(sorted(self._sites))
        solved = self._solve(pool, seconds)
        if solved is None:
            self.settled = True
            return
        shares, margins, prices = solved
        self.preferred = pool[np.lexsort((-margins, -shares.round(6)))]
        self._round += 1
        self._retire(pool[(shares > 0) | (margins > -TOLERANCE)], list(prices.cliques))
        cuts = violated(spacing, pool, shares) if spacing else []
        self.cliques |= dict.fromkeys(cuts, self._expiry)
        # A sample finds new sites far sooner, but only the whole table gives a tight bound.
        sample = self._round % _ROUNDS_A_FULL_PRICING
        wanted = self._wanted(prices, pool, self._round if sample else None)
        if sample and not cuts and not len(wanted):
            wanted = self._wanted(prices, pool, None)
        self._admit(self._varied(wanted))
        self.settled = not cuts and not len(wanted)

    def _wanted(self, prices: Prices, pool: Rows, turn: int | None) -> Rows:
        """Sites outside the pool that are worth their price, the highest margin first."""
        margins, sites = prices.margins(0, turn)
        if (bound := float(prices.upper_bounds(margins).max())) <= self.bound + TOLERANCE:
            self.bound, self.prices = bound, prices
        margins[pool] = 0
        sites = sites[margins[sites] > TOLERANCE / 10]
        return sites[np.argsort(-margins[sites], kind="stable")]

    @property
    def _expiry(self) -> int:
        """The last round for an idle site. It recedes, so that none comes and goes for ever."""
        return self._round + _IDLE_ROUNDS + self._round // 4

    def _retire(self, busy_sites: Rows, busy_cliques: list[Clique]) -> None:
        self._sites |= dict.fromkeys(busy_sites.tolist(), self._expiry)
        self.cliques |= dict.fromkeys(busy_cliques, self._expiry)
        self._sites = {site: end for site, end in self._sites.items() if end >= self._round}
        self.cliques = {clique: end for clique, end in self.cliques.items() if end >= self._round}

    def _varied(self, sites: Rows) -> Rows:
        """The first of these sites, but few from one spot or one quota group."""
        problem = self.model.problem
        most = _pool_growth(problem.count)
        sites = sites[: 200 * most]
        if problem.spacing:
            cells = problem.spacing.points[sites] // (problem.spacing.metres / 3)
            return self.model.first_alike(sites, cells, 1)[:most]
        return self.model.first_alike(sites, np.zeros((len(sites), 1)), problem.count)[:most]

    def _admit(self, sites: Rows) -> None:
        self._sites |= dict.fromkeys(sites.tolist(), self._expiry)
        if spacing := self.model.problem.spacing:
            cells = spacing.points[sites] // (spacing.metres / 2)
            firsts = np.sort(np.unique(cells, axis=0, return_index=True)[1])
            self.cliques |= {around(spacing, sites[[first]]): self._round for first in firsts}

    def _solve(self, pool: Rows, seconds: float) -> tuple[Floats, Floats, Prices] | None:
        """The pool's shares and margins, and the prices. None if HiGHS gave up."""
        model, spacing, cliques = self.model, self.model.problem.spacing, list(self.cliques)
        rows, cells = model.rows_for(pool)
        matrix = sparse.vstack([cells, -cells, members(spacing, cliques, pool)])
        limits = np.concatenate([model.upper[rows], -model.lower[rows], np.ones(len(cliques))])
        n_slacks = 2 * len(rows)
        result = linprog(  # type: ignore[call-overload]  # the stubs lack sparse matrices
            np.append(-model.gains[pool], np.full(n_slacks, _PENALTY * model.problem.count)),
            A_ub=sparse.hstack([matrix, -sparse.eye_array(len(limits), n_slacks)]),
            b_ub=limits,
            bounds=[(0, 1)] * len(pool) + [(0, None)] * n_slacks,
            options={"time_limit": seconds, "presolve": False},
        )
        if not result.success:
            return None
        upper, lower, rest = np.split(-result.ineqlin.marginals, [len(rows), n_slacks])
        prices = np.zeros(len(model.lower))
        prices[rows] = upper - lower
        priced = {clique: price for clique, price in zip(cliques, rest, strict=True) if price > 0}
        margins = -(result.lower.marginals + result.upper.marginals)
        return result.x[: len(pool)], margins[: len(pool)], Prices(model, prices, priced)
