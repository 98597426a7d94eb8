"""A shortlist's rules as arrays. Sites are numbered from the best down, whatever their rows."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy import sparse

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.planning.solver.spacing import Spacing

# Scores are stretched over 0 to SPAN. Totals within HiGHS's own absolute gap then count as equal.
SPAN = 1e4
TOLERANCE = 1e-6
_COST_SPAN = 100


def exact(number: float) -> Fraction:
    """A number as it is written, so that 0.1 and 0.2 fit a budget of 0.3."""
    return Fraction(repr(float(number)))


def at_most(room: Fraction) -> float:
    """The largest float that, as written, does not exceed the room."""
    largest = exact(np.finfo(np.float64).max)
    if abs(room) >= largest:
        return math.inf if room > 0 else -math.inf
    number = float(room)
    return number if exact(number) <= room else math.nextafter(number, -math.inf)


@dataclass(frozen=True, eq=False)
class GroupLimits:
    """A quota: each site's group, and each group's limits."""

    groups: Rows
    least: Rows
    most: Rows

    def used(self, sites: Rows) -> Rows:
        return np.bincount(self.groups[sites], minlength=len(self.least))

    def after(self, picks: Rows) -> "GroupLimits":
        used = self.used(picks)
        return GroupLimits(self.groups, np.maximum(self.least - used, 0), self.most - used)

    def holds(self, sites: Rows) -> bool:
        used = self.used(sites)
        return bool(((self.least <= used) & (used <= self.most)).all())


@dataclass(frozen=True, eq=False)
class Problem:
    """Pick ``count`` of the table's ``rows``, or in a joint search up to ``spare`` fewer.

    Without a budget, all ``costs`` are 0.
    """

    rows: Rows
    scores: Floats
    count: int
    spacing: Spacing | None
    quotas: tuple[GroupLimits, ...]
    costs: Floats
    limit: Fraction
    spare: int = 0

    @classmethod
    def empty(cls) -> "Problem":
        return cls(np.arange(0), np.zeros(0), 0, None, (), np.zeros(0), Fraction())

    @property
    def least(self) -> int:
        return max(self.count - self.spare, 0)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, sites: Rows | Mask) -> "Problem":
        return replace(
            self,
            rows=self.rows[sites],
            scores=self.scores[sites],
            spacing=self.spacing and self.spacing.take(sites),
            quotas=tuple(replace(limits, groups=limits.groups[sites]) for limits in self.quotas),
            costs=self.costs[sites],
        )

    def after(self, picks: Rows) -> "Problem":
        """What is left to decide once these sites, which do not clash, are picked."""
        if not len(picks):
            return self
        free = np.ones(len(self), dtype=bool)
        if self.spacing:
            free = ~self.spacing.near(np.arange(len(self)), picks)
        free[picks] = False
        quotas = tuple(limits.after(picks) for limits in self.quotas)
        count, limit = self.count - len(picks), self.limit - self.cost(picks)
        return replace(self, count=count, quotas=quotas, limit=limit).take(free)

    def cost(self, picks: Rows) -> Fraction:
        costs = self.costs[picks]
        return sum(map(exact, costs[costs != 0]), Fraction())

    @cached_property
    def cheapest(self) -> list[Fraction]:
        """The least that 0, 1, … ``count`` sites can cost."""
        return list(accumulate(map(exact, np.sort(self.costs)[: self.count]), initial=Fraction()))

    def holds(self, picks: Rows) -> bool:
        """Whether the picks keep every rule, with no tolerance."""
        return (
            self.least <= len(picks) <= self.count
            and all(limits.holds(picks) for limits in self.quotas)
            and self.cost(picks) <= self.limit
            and not (self.spacing and len(picks) and self.spacing.clashing_pair(picks))
        )

    def fails_by_counting(self) -> bool:
        """Whether mere counting shows that no list exists."""
        if (
            self.count < 0
            or self.least > len(self)
            or min(self.cheapest[self.least :]) > self.limit
        ):
            return True
        for limits in self.quotas:
            room = np.minimum(limits.most, limits.used(np.arange(len(self))))
            if (
                (room < limits.least).any()
                or limits.least.sum() > self.count
                or self.least > room.sum()
            ):
                return True
        return False


class LinearProgram:
    """The count, quotas and budget as linear rows, in numbers of a size that suits HiGHS.

    Maximise ``gains @ x`` with ``lower <= matrix @ x <= upper``. No valid list breaks a row.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        size, count = len(problem), problem.count
        self.unit = (float(np.ptp(problem.scores)) or 1.0) / SPAN
        self.gains: Floats = (problem.scores - problem.scores.min()) / self.unit
        blocks = [sparse.csr_array(np.ones((1, size)))]
        lower, upper = [np.array([problem.least])], [np.array([count])]
        for limits in problem.quotas:
            cells = (np.ones(size), (limits.groups, np.arange(size)))
            binding = (limits.least > 0) | (limits.most < count)
            blocks.append(sparse.csr_array(cells, shape=(len(binding), size))[binding])
            lower.append(limits.least[binding])
            upper.append(np.minimum(limits.most[binding], count))
        if problem.spare and problem.costs.any():
            size_of_costs = np.abs(problem.costs).max() / _COST_SPAN
            blocks.append(sparse.csr_array(problem.costs[None] / size_of_costs))
            lower.append(np.array([-_COST_SPAN * count]))
            upper.append(
                np.array([min(float(problem.limit) / size_of_costs, _COST_SPAN * count) + 1e-7])
            )
        elif count * exact(problem.costs.max()) > problem.limit:
            costs, limit = _scaled_budget(problem)
            blocks.append(sparse.csr_array(costs[None]))
            lower.append(np.zeros(1))
            upper.append(np.array([limit]))
        self.matrix = sparse.csc_array(sparse.vstack(blocks))
        self.lower: Floats = np.concatenate(lower).astype(np.float64)
        self.upper: Floats = np.concatenate(upper).astype(np.float64)

    def rows_for(self, sites: Rows) -> tuple[Rows, sparse.csr_array]:
        """The rows that matter if only these sites can be picked, and their cells."""
        matrix = self.matrix[:, sites].tocsr()
        rows = np.flatnonzero((np.diff(matrix.indptr) > 0) | (self.lower > 0))
        return rows, matrix[rows]

    def first_alike(self, sites: Rows, columns: Floats, most: int) -> Rows:
        """The first few sites of each kind. A kind shares its quota groups and these columns."""
        keys = [*(limits.groups[sites] for limits in self.problem.quotas), *columns.T]
        place = pd.Series(sites).groupby(keys, sort=False).cumcount().to_numpy()
        return sites[place < most]


def _scaled_budget(problem: Problem) -> tuple[Floats, float]:
    """Costs from 0 up, and a limit that errs on the generous side. Lists are checked later."""
    # A cost so low that it pays for any other picks need be no lower.
    enough = at_most(problem.limit - (problem.count - 1) * exact(problem.costs.max()))
    costs = np.maximum(problem.costs, enough)
    size = np.abs(costs).max() or 1.0
    costs = costs / size
    room = float(problem.limit / exact(size)) - problem.count * (costs.min() - 1e-14)
    scale = _COST_SPAN / max(np.ptp(costs), 1e-12)
    return (costs - costs.min()) * scale, room * scale + 1e-7
