"""The best list where picks share customers: swaps find it, and cutting planes bound it."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.planning.solver.greedy import PartialList, fill
from ordmetric_core.planning.solver.problem import LinearProgram, Problem
from ordmetric_core.planning.solver.search import Clock, SearchResult, is_infeasible, search
from ordmetric_core.planning.solver.spacing import Clique, covering, members, violated

_EXACT = 1e-7
# While more sites than this could be in a better list, the search ends this near to the bound.
_MOST_SOLVED_EXACTLY, _NEAR_ENOUGH = 150, 0.005
_TRIED_AT_ONCE = 100
# The totals that HiGHS sees are about so large.
_SPAN = 1e4


def best_joint_list(problem: Problem, gains: Gains, fixed: Rows, clock: Clock) -> SearchResult:
    """``gains`` has a column for each of the problem's sites, and then those ``fixed`` already."""
    if problem.fails_by_counting():
        return SearchResult(None, True)
    if not problem.count:
        return SearchResult(problem.rows[:0], True)
    gains = beside(gains, fixed, len(problem))
    picks = greedy_list(problem, gains)
    if picks is None:
        first = search(problem, clock)
        if first.rows is None:
            return first
        picks = np.flatnonzero(np.isin(problem.rows, first.rows))
    return _JointSearch(problem, gains, clock).run(picks)


def beside(gains: Gains, fixed: Rows, size: int) -> Gains:
    """What the first sites add to the fixed ones, which has the same form."""
    if not len(fixed):
        return gains
    there, pulls = gains.pull_of(fixed), gains.pulls[:, :size]
    if gains.is_coverage:
        return Gains(gains.weights * (there == 0), pulls, True)
    pulls.data = (pulls.data / (1 + there[pulls.indices])).astype(pulls.dtype)
    return Gains(gains.weights / (1 + there), pulls)


def best_addition(gains: Gains, picks: Rows, sites: Rows, least: float = -1.0) -> int | None:
    """The site that adds most to the picks, if that is more than ``least``."""
    sites, best = sites[np.argsort(-gains.alone[sites], kind="stable")], None
    for start in range(0, len(sites), _TRIED_AT_ONCE):
        part = sites[start : start + _TRIED_AT_ONCE]
        if gains.alone[part[0]] <= least:
            break
        added = gains.added(picks, part)
        if added.max() > least:
            best, least = int(part[added.argmax()]), float(added.max())
    return best


def greedy_list(problem: Problem, gains: Gains) -> Rows | None:
    """Each pick in turn adds the most that the rules allow. None if that ends short."""
    draft, everyone = PartialList(problem, np.arange(0)), np.arange(len(problem))
    for _ in range(problem.count):
        if (site := best_addition(gains, draft.picks, draft.allowed(everyone))) is None:
            return None
        draft.add(site)
    return draft.picks if problem.holds(draft.picks) else None


def swapped(problem: Problem, gains: Gains, picks: Rows, clock: Clock) -> Rows:
    """Swap single picks for better ones, while there is time."""
    draft, everyone, is_better = PartialList(problem, picks), np.arange(len(problem)), True
    while is_better:
        is_better = False
        for pick in draft.picks.tolist():
            if not clock.left():
                return draft.picks
            draft.remove(pick)
            own = gains.added(draft.picks, np.array([pick]))[0] * (1 + _EXACT)
            site = best_addition(gains, draft.picks, draft.allowed(everyone), own)
            draft.add(pick if site is None else site)
            is_better |= site is not None
    return draft.picks


class _JointSearch:
    """Variables are the sites that could still be in a better list, then each group's earnings."""

    def __init__(self, problem: Problem, gains: Gains, clock: Clock) -> None:
        self.problem, self.gains, self.clock = problem, gains, clock
        self.picks, self.total = np.arange(0), -1.0
        self.bound = float(np.sort(gains.alone)[::-1][: problem.count].sum())
        self.unit = (self.bound or 1.0) / _SPAN
        self.groups = gains.groups.shape[0]
        self.heights, self.owners = np.empty(0), np.arange(0)
        self.slopes = sparse.csr_array((0, len(problem)))
        self.cliques: list[Clique] = []

    def run(self, picks: Rows) -> SearchResult:
        self._offer(picks)
        self._cut(np.zeros(len(self.problem)))
        self._cut(np.isin(np.arange(len(self.problem)), self.picks).astype(np.float64))
        self._relax()
        self._branch()
        gap = max(self.bound - self.total, 0.0)
        return SearchResult(self.problem.rows[self.picks], gap <= _EXACT * self.total, gap)

    def _seconds(self) -> float:
        """The time left, or 0 once the search is done."""
        seconds = self.clock.left()
        slack = _EXACT if len(self.problem) <= _MOST_SOLVED_EXACTLY else _NEAR_ENOUGH
        return 0.0 if self.bound <= self.total * (1 + slack) else seconds

    def _offer(self, picks: Rows | None) -> None:
        if picks is not None and self.gains.total(picks) > self.total * (1 - _NEAR_ENOUGH):
            if len(self.picks) and set(picks) == set(self.picks):
                return
            picks = swapped(self.problem, self.gains, picks, self.clock)
            if (total := self.gains.total(picks)) > self.total * (1 + 1e-12):
                self.picks, self.total = picks, total

    def _cut(self, picked: Floats, claimed: Floats | None = None) -> float:
        """Add planes for the groups that are claimed to earn too much. Gives the excess."""
        heights, slopes = self.gains.planes(picked)
        heights, slopes = heights / self.unit, sparse.csr_array(slopes * (1 / self.unit))
        excess = np.ones(self.groups) if claimed is None else claimed - heights - slopes @ picked
        groups = np.flatnonzero(excess > max(1e-7, 1e-3 * excess.max()))
        self.heights = np.append(self.heights, heights[groups])
        self.owners = np.append(self.owners, groups)
        self.slopes = sparse.csr_array(sparse.vstack([self.slopes, slopes[groups]]))
        return float(excess[groups].sum() * self.unit)

    def _program(self, sets: sparse.csr_array) -> tuple[Floats, sparse.csr_array, Floats, Floats]:
        """Costs, rows, their upper limits, and those of the variables."""
        model, size, cuts = LinearProgram(self.problem), len(self.problem), len(self.owners)
        earnings = sparse.csr_array(
            (np.ones(cuts), (np.arange(cuts), self.owners)), shape=(cuts, self.groups)
        )
        rules = sparse.vstack([model.matrix, -model.matrix, sets])
        blocks: Any = [[rules, None], [-self.slopes, earnings]]
        rows = sparse.csr_array(sparse.block_array(blocks))
        limits = np.concatenate([model.upper, -model.lower, np.ones(sets.shape[0]), self.heights])
        most = np.append(np.ones(size), self.gains.groups.sum(axis=1) / self.unit)
        return np.append(np.zeros(size), -np.ones(self.groups)), rows, limits, most

    def _sets(self) -> sparse.csr_array:
        return members(self.problem.spacing, self.cliques, np.arange(len(self.problem)))

    def _relax(self) -> None:
        """With fractions of sites, until further planes gain little."""
        while seconds := self._seconds():
            size, spacing = len(self.problem), self.problem.spacing
            costs, rows, limits, most = self._program(self._sets())
            given: Any = {"A_ub": rows, "bounds": np.column_stack([np.zeros(len(most)), most])}
            found = linprog(costs, b_ub=limits, options={"time_limit": seconds}, **given)
            if not found.success or found.x is None or found.fun is None:
                return
            picked, bound = found.x[:size], -found.fun * self.unit
            self.bound = min(self.bound, bound)
            self._offer(fill(self.problem, np.lexsort((-self.gains.alone, -picked))))
            used = np.flatnonzero(picked > 1e-6)
            cliques = violated(spacing, used, picked[used]) if spacing else []
            self.cliques += cliques
            is_kept = bound - found.lower.marginals[:size] * self.unit >= self.total * (1 - _EXACT)
            is_kept[used] = is_kept[self.picks] = True
            self._keep(is_kept)
            excess = self._cut(picked[is_kept], found.x[size:])
            if not cliques and excess <= 0.05 * (bound - self.total):
                return

    def _keep(self, sites: np.ndarray) -> None:
        if not sites.all():
            self.problem, self.gains = self.problem.take(sites), self.gains.take(sites)
            self.slopes, self.picks = self.slopes[:, sites], np.cumsum(sites)[self.picks] - 1

    def _branch(self) -> None:
        """With whole sites. Each list that is found gets exact planes."""
        problem, size, sets = self.problem, len(self.problem), self._sets()
        barred: list[LinearConstraint] = []
        while seconds := self._seconds():
            costs, rows, limits, most = self._program(sets)
            gap = 0 if size <= _MOST_SOLVED_EXACTLY else _NEAR_ENOUGH / 2
            found = milp(
                costs,
                integrality=(costs == 0).astype(int),
                bounds=Bounds(0, most),
                constraints=[LinearConstraint(rows, ub=limits), *barred],
                options={"time_limit": seconds, "mip_rel_gap": gap},
            )
            if is_infeasible(found):
                self.bound = self.total
            if found.x is None:
                return
            if math.isfinite(found.mip_dual_bound):
                self.bound = min(self.bound, max(-found.mip_dual_bound * self.unit, self.total))
            picked = found.x[:size].round()
            picks = np.flatnonzero(picked)
            self._offer(fill(problem, np.append(picks, np.arange(size))))
            if problem.spacing and problem.spacing.clashing_pair(picks):
                more = covering(problem.spacing, np.arange(size), picks, sets)
                sets = sparse.csr_array(sparse.vstack([sets, more]))
            else:  # this list has been judged
                row = np.append(picked, np.zeros(self.groups))
                barred += [LinearConstraint(row, ub=problem.count - 1)]
            self._cut(picked, found.x[size:])
