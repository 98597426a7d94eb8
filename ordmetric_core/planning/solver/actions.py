"""The actions that a joint search chooses among, and good plans found quickly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.planning.solver.greedy import PartialList
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.planning.solver.search import Clock

_TRIED_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Actions:
    """The first ``fixed`` are in every plan. Each problem's sites follow, under its own rules."""

    fixed: int
    problems: tuple[Problem, ...]

    def __len__(self) -> int:
        return self.fixed + sum(map(len, self.problems))

    def parts(self, actions: Rows) -> Iterator[tuple[Problem, int, Rows]]:
        """Each problem, the number of its first action, and its own numbers for those given."""
        start = self.fixed
        for problem in self.problems:
            yield (
                problem,
                start,
                actions[(actions >= start) & (actions < start + len(problem))] - start,
            )
            start += len(problem)

    def take(self, is_kept: Mask) -> Self:
        parts = self.parts(np.flatnonzero(is_kept))
        return type(self)(self.fixed, tuple(problem.take(own) for problem, _, own in parts))

    def holds(self, picks: Rows) -> bool:
        return all(problem.holds(own) for problem, _, own in self.parts(picks))

    def allowed(self, picks: Rows, only_needed: bool = False) -> Rows:
        """What the rules allow next, perhaps only where they ask for more."""
        found = [
            start + PartialList(problem, own).allowed(np.arange(len(problem)))
            for problem, start, own in self.parts(picks)
            if len(own) < problem.count and not (only_needed and problem.holds(own))
        ]
        return np.concatenate([picks[:0], *found])

    def rounded(self, picked: Floats) -> Rows:
        """The largest of these fractions that the rules allow together."""
        order = np.argsort(-picked, kind="stable")[: np.count_nonzero(picked > 1e-6)]
        found = [np.arange(self.fixed)]
        for problem, start, sites in self.parts(order):
            draft = PartialList(problem, sites[:0])
            for site in sites.tolist():
                most = problem.count if picked[start + site] > 0.5 else problem.least
                if len(draft.picks) < most and len(draft.allowed(np.array([site]))):
                    draft.add(site)
            found.append(start + draft.picks)
        return np.concatenate(found)


def best_addition(gains: Gains, picks: Rows, actions: Rows, least: float = -np.inf) -> int | None:
    """The action that adds most to the picks, if that is more than ``least``."""
    limits, best = gains.at_most(picks), None
    actions = actions[np.argsort(-limits[actions], kind="stable")]
    for start in range(0, len(actions), _TRIED_AT_ONCE):
        part = actions[start : start + _TRIED_AT_ONCE]
        if limits[part[0]] <= least:
            break
        added = gains.added(picks, part)
        if added.max() > least:
            best, least = int(part[added.argmax()]), float(added.max())
    return best


def completed(actions: Actions, gains: Gains, picks: Rows) -> Rows | None:
    """Each further action in turn adds the most that the rules allow. None if that ends short."""
    while True:
        best = best_addition(gains, picks, actions.allowed(picks), 0.0)
        if best is None:
            best = best_addition(gains, picks, actions.allowed(picks, only_needed=True))
        if best is None:
            return picks if actions.holds(picks) else None
        picks = np.append(picks, best)


def swapped(actions: Actions, gains: Gains, picks: Rows, clock: Clock) -> Rows:
    """Swap single actions for better ones, or drop them, while there is time."""
    is_better = True
    while is_better:
        is_better = False
        for pick in picks[picks >= actions.fixed].tolist():
            if not clock.left():
                return picks
            rest = picks[picks != pick]
            own, may_go = gains.added(rest, np.array([pick]))[0], actions.holds(rest)
            allowed = actions.allowed(rest, only_needed=not may_go)
            least = own + 1e-7 * abs(own)
            other = best_addition(gains, rest, allowed, max(least, 0) if may_go else least)
            if other is not None and actions.holds(changed := np.append(rest, other)):
                picks, is_better = changed, True
            elif may_go and own < 0:
                picks, is_better = rest, True
    return picks
