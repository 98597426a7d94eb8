"""Valid lists found quickly, with no promise that they are the best."""

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.planning.solver.problem import Problem, at_most, exact

# So many sites are told why they were left out, which needs a list that none of them can improve.
MOST_EXPLAINED = 200
_SITES_AT_ONCE = 2048


class PartialList:
    """A list in the making."""

    def __init__(self, problem: Problem, picks: Rows) -> None:
        self.problem = problem
        self.picks = picks
        self._used = [limits.used(picks) for limits in problem.quotas]
        self._room = problem.limit - problem.cost(picks)

    def add(self, site: int) -> None:
        self.picks = np.append(self.picks, site)
        self._count(site, 1)

    def remove(self, site: int) -> None:
        self.picks = self.picks[self.picks != site]
        self._count(site, -1)

    def fitting(self, sites: Rows) -> Rows:
        """The sites that quotas and budget allow next, given the places still to fill."""
        problem = self.problem
        later = problem.count - len(self.picks) - 1
        fits = problem.costs[sites] <= at_most(
            self._room - problem.cheapest[max(later - problem.spare, 0)]
        )
        for limits, used in zip(problem.quotas, self._used, strict=True):
            groups, owed = limits.groups[sites], np.maximum(limits.least - used, 0)
            fits &= used[groups] < limits.most[groups]
            fits &= owed.sum() - (owed[groups] > 0) <= later
        return sites[fits]

    def allowed(self, sites: Rows) -> Rows:
        """The sites that every rule allows next."""
        sites, spacing = self.fitting(sites), self.problem.spacing
        is_barred = spacing.near(sites, self.picks) if spacing else np.isin(sites, self.picks)
        return sites[~is_barred]

    def _count(self, site: int, step: int) -> None:
        self._room -= step * exact(self.problem.costs[site])
        for limits, used in zip(self.problem.quotas, self._used, strict=True):
            used[limits.groups[site]] += step


def fill(problem: Problem, order: Rows) -> Rows | None:
    """Take each site in this order that the rules allow. None if that ends short."""
    draft = PartialList(problem, order[:0])
    for start in range(0, len(order), _SITES_AT_ONCE):
        sites = draft.allowed(order[start : start + _SITES_AT_ONCE])
        while len(sites):
            draft.add(sites[0])
            if len(draft.picks) == problem.count:
                return np.sort(draft.picks)
            if problem.spacing:
                sites = sites[~problem.spacing.clashes(sites[:1], sites)[0]]
            else:
                sites = sites[sites != sites[0]]
            sites = draft.fitting(sites)
    return None


def improve(problem: Problem, picks: Rows) -> Rows:
    """Swap picks for better ranks until none of the best other sites can replace a lower pick."""
    draft = PartialList(problem, picks)
    while _swap(draft):
        pass
    return np.sort(draft.picks)


def _swap(draft: PartialList) -> bool:
    problem, picks = draft.problem, np.sort(draft.picks)[::-1]
    others = np.setdiff1d(np.arange(min(len(problem), len(picks) + MOST_EXPLAINED)), picks)
    possible = others < picks[:, None]
    if problem.spacing:
        clashes = problem.spacing.clashes(picks, others)
        possible &= clashes.sum(axis=0) == clashes
    for place in np.flatnonzero(possible.any(axis=1)):
        draft.remove(picks[place])
        better = draft.fitting(others[possible[place]])
        draft.add(better[0] if len(better) else picks[place])
        if len(better):
            return True
    return False
