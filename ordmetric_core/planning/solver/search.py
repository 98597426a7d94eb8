"""The exact search: bound every site, then solve in whole numbers over those not ruled out."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, OptimizeResult, milp

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.solver.greedy import fill, improve
from ordmetric_core.planning.solver.problem import (
    TOLERANCE,
    GroupLimits,
    LinearProgram,
    Problem,
    at_most,
)
from ordmetric_core.planning.solver.relaxation import Relaxation
from ordmetric_core.planning.solver.spacing import Clique, covering, members
from ordmetric_core.progress import Progress

_SOLVED, _INFEASIBLE = 0, 2


def is_infeasible(result: OptimizeResult) -> bool:
    """SciPy gives HiGHS's "model error" the same status, and that proves nothing."""
    return bool(result.status == _INFEASIBLE and "infeasible" in result.message.lower())


class Clock:
    """The time left for a search. Each look at it calls ``progress``, and so may cancel."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self._seconds, self._progress = seconds, progress
        self._start = time.monotonic()

    def left(self) -> float:
        spent = min(time.monotonic() - self._start, self._seconds)
        self._progress(spent / self._seconds if self._seconds else 1.0)
        return self._seconds - spent

    def part(self, share: float) -> "Clock":
        """A clock for this share of the time left."""
        return Clock(share * self.left(), lambda _: self.left())


@dataclass(frozen=True, eq=False)
class SearchResult:
    """``rows`` are the table's, best first. With None, ``proven`` means that no list exists.

    ``gap`` is the most by which another list's total could be higher.
    """

    rows: Rows | None
    proven: bool
    gap: float = 0.0

    @property
    def impossible(self) -> bool:
        return self.proven and self.rows is None


def best_list(problem: Problem, clock: Clock) -> SearchResult:
    """The list with the highest total. Among lists of the same scores, the best ranks win."""
    outcome = search(problem, clock)
    if outcome.rows is None:
        return outcome
    picks = np.flatnonzero(np.isin(problem.rows, outcome.rows))
    settled = outcome.proven
    if settled and (tied := _ties(problem, picks)):
        by_rank = search(tied, clock, np.flatnonzero(np.isin(tied.rows, outcome.rows)))
        assert by_rank.rows is not None
        picks, settled = np.flatnonzero(np.isin(problem.rows, by_rank.rows)), by_rank.proven
    if settled:
        return SearchResult(problem.rows[picks], True)
    better = improve(problem, picks)
    gap = outcome.gap - (problem.scores[better].sum() - problem.scores[picks].sum())
    return SearchResult(problem.rows[better], outcome.proven, max(gap, 0.0))


def _ties(problem: Problem, picks: Rows) -> Problem | None:
    """The choice among lists with these picks' scores, unless no pick has an equal above it."""
    above = np.setdiff1d(picks - 1, [-1, *picks])
    if not (problem.scores[above] == problem.scores[above + 1]).any():
        return None
    scores, counts = np.unique(problem.scores[picks], return_counts=True)
    sites = np.flatnonzero(np.isin(problem.scores, scores))
    tied = problem.take(sites)
    same_scores = GroupLimits(np.searchsorted(scores, tied.scores), counts, counts)
    by_rank = -np.arange(len(sites), dtype=np.float64)
    return replace(tied, scores=by_rank, quotas=(*tied.quotas, same_scores))


def search(problem: Problem, clock: Clock, known: Rows | None = None) -> SearchResult:
    """A list with the highest total, at least as good as the ``known`` picks."""
    if problem.fails_by_counting():
        return SearchResult(None, True)
    if problem.holds(np.arange(problem.count)):
        return SearchResult(problem.rows[: problem.count], True)
    # One absurd cost would blur all the others.
    affordable = problem.costs <= at_most(problem.limit - problem.cheapest[-2])
    if not affordable.all():
        known = known if known is None else np.cumsum(affordable)[known] - 1
        return search(problem.take(affordable), clock, known)
    return _Search(problem, clock).run(known)


def _first_core_size(count: int) -> int:
    return 200 + 2 * count


class _Search:
    def __init__(self, problem: Problem, clock: Clock) -> None:
        self.problem, self.clock, self.model = problem, clock, LinearProgram(problem)
        self.picks: Rows | None = None
        # Gains are never negative, so a bound below this shows that there is no list.
        self.total = -1.0
        self.bound = math.inf

    @property
    def proven(self) -> bool:
        return bool(self.bound <= self.total + TOLERANCE)

    def run(self, known: Rows | None) -> SearchResult:
        problem = self.problem
        self._offer(np.arange(len(problem)) if known is None else known)
        if self.picks is None and problem.costs.any():
            self._offer(np.argsort(problem.costs, kind="stable"))
        relaxation = Relaxation(self.model, np.arange(1) if self.picks is None else self.picks)
        self.bound = relaxation.bound
        clock = self.clock.part(0.6)
        while not self.proven and not relaxation.settled and (seconds := clock.left()):
            relaxation.step(seconds)
            self.bound = relaxation.bound
            self._offer(relaxation.preferred)
        if not self.proven and self.clock.left():
            margins, _ = relaxation.prices.margins(self.total - self.bound)
            self._close_gap(relaxation.prices.upper_bounds(margins), relaxation)
        rows = None if self.picks is None else problem.rows[self.picks]
        return SearchResult(rows, self.proven, max(self.bound - self.total, 0) * self.model.unit)

    def _offer(self, order: Rows) -> None:
        """Fill a list in this order, and keep it if it is the best yet."""
        picks = fill(self.problem, order)
        if picks is not None and (total := self.model.gains[picks].sum()) > self.total:
            self.picks, self.total = picks, float(total)

    def _close_gap(self, upper_bounds: Floats, relaxation: Relaxation) -> None:
        """Solve over ever more sites, until none of the rest could be in a better list."""
        problem, spacing = self.problem, self.problem.spacing
        sites = np.flatnonzero(upper_bounds > self.total + TOLERANCE)
        # Of sites that no rule tells apart, a list needs only the best.
        traits = np.column_stack([problem.costs, *([spacing.positions] if spacing else [])])
        sites = self.model.first_alike(sites, traits[sites], 1 if spacing else problem.count)
        sites = sites[np.argsort(-upper_bounds[sites], kind="stable")]
        size = _first_core_size(problem.count)
        preferred = relaxation.preferred[: 3 * problem.count]
        while not self.proven and self.clock.left():
            sites = sites[upper_bounds[sites] > self.total + TOLERANCE]
            core = np.union1d(sites[:size], preferred)
            core = core if self.picks is None else np.union1d(core, self.picks)
            inside = self._solve(core, list(relaxation.cliques))
            outside = upper_bounds[sites[size:]].max(initial=-math.inf)
            self.bound = min(self.bound, max(inside, outside))
            if size >= len(sites):
                return
            size *= 3

    def _solve(self, core: Rows, cliques: list[Clique]) -> float:
        """Offer the best list of these sites, and return a limit on the total of any of them."""
        problem, model, spacing = self.problem, self.model, self.problem.spacing
        rows, cells = model.rows_for(core)
        rules = [LinearConstraint(cells, model.lower[rows], model.upper[rows])]
        sets = members(spacing, cliques, core)
        bound = math.inf
        while seconds := self.clock.left():
            result = milp(
                -model.gains[core],
                integrality=np.ones(len(core), dtype=int),
                bounds=Bounds(0, 1),
                constraints=[*rules, LinearConstraint(sets, ub=1)],
                options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": False},
            )
            if is_infeasible(result):
                return -math.inf
            if result.x is None:
                break
            bound = min(bound, -result.mip_dual_bound)
            chosen = np.flatnonzero(result.x > 0.5)
            picks = core[chosen]
            self._offer(np.concatenate([picks, core]))
            if result.status != _SOLVED:
                break
            if problem.holds(picks) or bound <= self.total + TOLERANCE:
                return self.total
            if spacing and spacing.clashing_pair(picks):
                sets = sparse.vstack([sets, covering(spacing, core, chosen, sets)], format="csr")
            else:
                # Over budget by less than HiGHS's tolerance. So is any list of dearer sites.
                dear = problem.costs[core] >= problem.costs[picks].max()
                dear[chosen] = True
                rules.append(LinearConstraint(dear.astype(np.float64), ub=problem.count - 1))
        return bound
