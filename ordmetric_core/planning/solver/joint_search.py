"""The best plan where actions bear on one another: swaps find it, and cutting planes bound it."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.planning.solver.actions import Actions, completed, swapped
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.planning.solver.problem import LinearProgram
from ordmetric_core.planning.solver.search import Clock, SearchResult, is_infeasible
from ordmetric_core.planning.solver.spacing import Clique, covering, members, violated

# While more actions than this could be in a better plan, the search ends this near to the bound.
_MOST_SOLVED_EXACTLY, _NEAR_ENOUGH = 150, 0.005
# The totals that HiGHS sees are about so large, and it is trusted to so much of that unit.
_SPAN, _EXACT = 1e4, 1e-3


def best_plan(actions: Actions, gains: Gains, clock: Clock) -> SearchResult:
    """Its ``rows`` are the numbers of the actions, with the fixed ones."""
    if any(problem.fails_by_counting() for problem in actions.problems):
        return SearchResult(None, True)
    if not any(problem.count and len(problem) for problem in actions.problems):
        return SearchResult(np.arange(actions.fixed), True)
    return _JointSearch(actions, gains, clock).run()


class _JointSearch:
    """Variables are the actions that could be in a better plan, then each group's earnings."""

    def __init__(self, actions: Actions, gains: Gains, clock: Clock) -> None:
        self.actions, self.gains, self.clock = actions, gains, clock
        self.numbers = np.arange(len(actions))
        self.picks: Rows | None = None
        self.total, self.bound = -math.inf, math.inf
        sizes = np.sort(np.abs(gains.at_most(np.arange(0))))[::-1]
        count = actions.fixed + sum(problem.count for problem in actions.problems)
        self._offer(np.arange(actions.fixed))
        self.unit = (float(sizes[:count].sum()) or 1.0) / _SPAN
        if self.picks is not None and len(self.picks):
            # One giant among the stores must not blur the plans that leave it alone.
            own = np.abs(gains.added(np.arange(0), self.picks)).sum()
            self.unit = max(own / _SPAN, self.unit / 1000)
        self.ceilings = gains.ceilings / self.unit
        self.heights, self.owners = np.empty(0), np.arange(0)
        self.slopes = sparse.csr_array((0, len(actions)))
        self.cliques: list[list[Clique]] = [[] for _ in actions.problems]

    def run(self) -> SearchResult:
        self._cut(np.zeros(len(self.actions)))
        if self.picks is not None:
            self._cut(np.isin(np.arange(len(self.actions)), self.picks).astype(np.float64))
        self._relax()
        self._branch()
        if self.picks is None:
            return SearchResult(None, self.bound == -math.inf)
        gap = max(self.bound - self.total, 0.0)
        return SearchResult(self.numbers[self.picks], gap <= _EXACT * self.unit, gap)

    def _seconds(self) -> float:
        """The time left, or 0 once the search is done."""
        seconds, slack = self.clock.left(), _EXACT * self.unit
        if len(self.actions) > _MOST_SOLVED_EXACTLY and self.picks is not None:
            slack += _NEAR_ENOUGH * abs(self.total)
        return 0.0 if self.bound <= self.total + slack else seconds

    def _offer(self, start: Rows) -> None:
        picks = completed(self.actions, self.gains, start)
        if picks is None or (self.picks is not None and set(picks) == set(self.picks)):
            return
        if self.gains.total(picks) > self.total - _NEAR_ENOUGH * abs(self.total):
            picks = swapped(self.actions, self.gains, picks, self.clock)
            if (total := self.gains.total(picks)) > self.total + 1e-12 * abs(total):
                self.picks, self.total = picks, total

    def _cut(self, picked: Floats, claimed: Floats | None = None) -> float:
        """Add planes for the groups that are claimed to earn too much. Gives the excess."""
        heights, slopes = self.gains.planes(picked)
        heights, slopes = heights / self.unit, sparse.csr_array(slopes * (1 / self.unit))
        excess = np.ones(len(heights)) if claimed is None else claimed - heights - slopes @ picked
        groups = np.flatnonzero(excess > max(1e-7, 1e-3 * excess.max(initial=0)))
        self.heights = np.append(self.heights, heights[groups])
        self.owners = np.append(self.owners, groups)
        self.slopes = sparse.csr_array(sparse.vstack([self.slopes, slopes[groups]]))
        return float(excess[groups].sum() * self.unit)

    def _program(
        self, sets: list[sparse.csr_array]
    ) -> tuple[Floats, sparse.csr_array, Floats, Floats]:
        """Costs, rows, their upper limits, and the variables' two limits."""
        actions, cuts, groups = self.actions, len(self.owners), len(self.ceilings)
        rules, limits = [sparse.csr_array((0, actions.fixed))], []
        for problem, own in zip(actions.problems, sets, strict=True):
            if len(problem):
                model = LinearProgram(problem)
                rules.append(sparse.csr_array(sparse.vstack([model.matrix, -model.matrix, own])))
                limits += [model.upper, -model.lower, np.ones(own.shape[0])]
        earnings = sparse.csr_array(
            (np.ones(cuts), (np.arange(cuts), self.owners)), shape=(cuts, groups)
        )
        blocks: Any = [[sparse.block_diag(rules), None], [-self.slopes, earnings]]
        least = np.append(np.arange(len(actions)) < actions.fixed, np.full(groups, -np.inf))
        bounds = np.column_stack([least, np.append(np.ones(len(actions)), self.ceilings)])
        costs = -np.append(self.gains.own / self.unit, np.ones(groups))
        return (
            costs,
            sparse.csr_array(sparse.block_array(blocks)),
            np.concatenate([*limits, self.heights]),
            bounds,
        )

    def _sets(self) -> list[sparse.csr_array]:
        pairs = zip(self.actions.problems, self.cliques, strict=True)
        return [members(problem.spacing, own, np.arange(len(problem))) for problem, own in pairs]

    def _relax(self) -> None:
        """With fractions of actions, until further planes gain little."""
        while seconds := self._seconds():
            size = len(self.actions)
            costs, rows, limits, bounds = self._program(self._sets())
            given: Any = {"A_ub": rows, "bounds": bounds}
            found = linprog(costs, b_ub=limits, options={"time_limit": seconds}, **given)
            if not found.success or found.x is None or found.fun is None:
                return
            picked, bound = found.x[:size], -found.fun * self.unit
            self.bound = min(self.bound, bound)
            self._offer(self.actions.rounded(picked))
            used, known = np.flatnonzero(picked > 1e-6), sum(map(len, self.cliques))
            for (problem, start, own), cliques in zip(
                self.actions.parts(used), self.cliques, strict=True
            ):
                if problem.spacing and len(own):
                    cliques += violated(problem.spacing, own, picked[start + own])
            is_kept = (
                bound - found.lower.marginals[:size] * self.unit >= self.total - _EXACT * self.unit
            )
            is_kept[used] = True
            self._keep(is_kept)
            excess = self._cut(picked[is_kept], found.x[size:])
            if sum(map(len, self.cliques)) == known and excess <= 0.05 * (bound - self.total):
                return

    def _keep(self, is_kept: Mask) -> None:
        if self.picks is None:
            return
        is_kept[self.picks] = True
        is_kept[self.actions.fixed] |= not is_kept[self.actions.fixed :].any()
        if is_kept.all():
            return
        parts = zip(self.actions.parts(np.flatnonzero(is_kept)), self.cliques, strict=True)
        self.cliques = [[it.among(kept) for it in own] for (_, _, kept), own in parts]
        self.actions, self.gains = self.actions.take(is_kept), self.gains.take(is_kept)
        self.numbers, self.slopes = self.numbers[is_kept], self.slopes[:, is_kept]
        self.picks = np.cumsum(is_kept)[self.picks] - 1

    def _branch(self) -> None:
        """With whole actions. Each plan that is found gets its own planes, and is then barred."""
        actions, size, sets = self.actions, len(self.actions), self._sets()
        barred: list[LinearConstraint] = []
        while seconds := self._seconds():
            costs, rows, limits, bounds = self._program(sets)
            gap = 0 if size <= _MOST_SOLVED_EXACTLY else _NEAR_ENOUGH / 2
            found = milp(
                costs,
                integrality=(np.arange(len(costs)) < size).astype(int),
                bounds=Bounds(*bounds.T),
                constraints=[LinearConstraint(rows, ub=limits), *barred],
                options={"time_limit": seconds, "mip_rel_gap": gap},
            )
            if is_infeasible(found):
                self.bound = self.total
            if found.x is None:
                return
            picked = found.x[:size].round()
            self._offer(actions.rounded(picked))
            picks = np.flatnonzero(picked)
            if actions.holds(picks) and (total := self.gains.total(picks)) > self.total:
                self.picks, self.total = picks, total
            if math.isfinite(found.mip_dual_bound):
                self.bound = min(self.bound, max(-found.mip_dual_bound * self.unit, self.total))
            for place, (problem, _, own) in enumerate(actions.parts(picks)):
                if problem.spacing and len(own) and problem.spacing.clashing_pair(own):
                    more = covering(problem.spacing, np.arange(len(problem)), own, sets[place])
                    sets[place] = sparse.csr_array(sparse.vstack([sets[place], more]))
            is_optional = any(problem.spare for problem in actions.problems)
            row = np.append(2 * picked - 1 if is_optional else picked, np.zeros(len(self.ceilings)))
            barred += [LinearConstraint(row, ub=len(picks) - 1)]
            self._cut(picked, found.x[size:])
