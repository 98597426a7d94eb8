"""A shortlist's rules as arrays. Sites are numbered from the best down, whatever their rows."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.planning.solver.spacing import Spacing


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

    def holds(self, sites: Rows) -> bool:
        used = self.used(sites)
        return bool(((self.least <= used) & (used <= self.most)).all())


@dataclass(frozen=True, eq=False)
class Problem:
    """Pick ``count`` of the table's ``rows``. Without a budget, all ``costs`` are 0."""

    rows: Rows
    scores: Floats
    count: int
    spacing: Spacing | None
    tallies: tuple[GroupLimits, ...]
    costs: Floats
    limit: Fraction

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, sites: Rows | Mask) -> "Problem":
        spacing = self.spacing
        return replace(
            self,
            rows=self.rows[sites],
            scores=self.scores[sites],
            spacing=spacing and replace(spacing, positions=spacing.positions[sites]),
            tallies=tuple(replace(tally, groups=tally.groups[sites]) for tally in self.tallies),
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
        tallies = tuple(
            GroupLimits(old.groups, np.maximum(old.least - used, 0), old.most - used)
            for old in self.tallies
            for used in [old.used(picks)]
        )
        count, limit = self.count - len(picks), self.limit - self.cost(picks)
        return replace(self, count=count, tallies=tallies, limit=limit).take(free)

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
            len(picks) == self.count
            and all(tally.holds(picks) for tally in self.tallies)
            and self.cost(picks) <= self.limit
            and not (self.spacing and self.spacing.crowded(picks))
        )

    def hopeless(self) -> bool:
        """Whether mere counting shows that no list exists."""
        if not 0 <= self.count <= len(self) or self.cheapest[-1] > self.limit:
            return True
        for tally in self.tallies:
            room = np.minimum(tally.most, tally.used(np.arange(len(self))))
            if (room < tally.least).any() or not tally.least.sum() <= self.count <= room.sum():
                return True
        return False
