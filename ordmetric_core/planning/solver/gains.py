"""Aims in which picks share their customers, so that each further pick adds less."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ordmetric_core.arrays import Floats, Mask, Rows

_GROUPS = 300
_SITES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Gains:
    """A list earns ``weights @ share(pulls @ picked)``. ``pulls`` is (points, sites).

    For coverage the pulls are 1, and the share is 1 once any site pulls. Otherwise a total pull
    ``t`` wins the share ``t / (1 + t)``. Points that are neighbours should stand in a row.
    """

    weights: Floats
    pulls: sparse.csc_array
    is_coverage: bool = False

    def take(self, sites: Rows | Mask) -> Self:
        return replace(self, pulls=self.pulls[:, sites])

    def total(self, picks: Rows) -> float:
        return float(self.weights @ self._share(self.pull_of(picks)))

    def pull_of(self, picks: Rows) -> Floats:
        return np.asarray(self.pulls[:, picks] @ np.ones(len(picks)))

    def added(self, picks: Rows, sites: Rows) -> Floats:
        """What each of the sites would add to the picks."""
        there = self.pull_of(picks)
        left, found = self.weights * (1 - self._share(there)), np.empty(len(sites))
        for start in range(0, len(sites), _SITES_AT_ONCE):
            part = self.pulls[:, sites[start : start + _SITES_AT_ONCE]]
            if not self.is_coverage:
                part.data = part.data / (1 + there[part.indices] + part.data)
            found[start : start + _SITES_AT_ONCE] = part.T @ left
        return found

    @cached_property
    def alone(self) -> Floats:
        """No site adds more than this to any list."""
        return self.added(np.arange(0), np.arange(self.pulls.shape[1]))

    def in_order(self, picks: Rows) -> tuple[Rows, Floats]:
        """The picks with the largest further gain first, and those gains."""
        order, gains = picks[:0], []
        while len(picks):
            added = self.added(order, picks)
            best = int(added.argmax())
            order, picks = np.append(order, picks[best]), np.delete(picks, best)
            gains.append(added[best])
        return order, np.array(gains)

    @cached_property
    def groups(self) -> sparse.csr_array:
        """(groups, points): the weights of runs of neighbours."""
        size = len(self.weights)
        count = min(size, _GROUPS)
        places = np.arange(size) * count // size, np.arange(size)
        return sparse.csr_array((self.weights, places), shape=(count, size))

    def planes(self, picked: Floats) -> tuple[Floats, sparse.csr_array]:
        """Heights and slopes: no list ``x`` earns more from a group than ``height + slopes @ x``.

        Each point's share lies under its tangent at some pull, and no site can add more than it
        wins alone above that tangent's height. The pull is the one that gives the lowest plane at
        these fractions of sites. At a whole list, the planes are exact.
        """
        used = np.flatnonzero(picked > 1e-9)
        pulls = self.pulls[:, used].tocoo()
        cells, parts, size = pulls.data, picked[used][pulls.col], len(self.weights)
        at = np.bincount(pulls.row, cells * parts, size).astype(np.float64)
        if self.is_coverage:
            heights = (at > 1 + 1e-9).astype(np.float64)
            return self.groups @ heights, sparse.csr_array(self.groups * (1 - heights) @ self.pulls)
        for _ in range(8):
            is_weak = cells < at[pulls.row]
            free = 1 - np.bincount(pulls.row, parts * ~is_weak, size)
            weak = np.bincount(pulls.row, cells * parts * is_weak, size)
            at = np.minimum(at, np.divide(weak, free, out=at.copy(), where=free > 1e-9))
        heights, slopes, blocks = self._share(at) ** 2, (1 + at) ** -2, []
        for start in range(0, len(picked), _SITES_AT_ONCE):
            part = self.pulls[:, start : start + _SITES_AT_ONCE].astype(np.float64)
            points, pull = part.indices, part.data
            lifted = self._share(pull) - heights[points]
            part.data = np.where(pull < at[points], slopes[points] * pull, lifted)
            blocks.append(self._by_point @ part)
        return self.groups @ heights, sparse.csr_array(sparse.hstack(blocks))

    @cached_property
    def _by_point(self) -> sparse.csc_array:
        return self.groups.tocsc()

    def _share(self, pull: Floats) -> Floats:
        return np.minimum(pull, 1) if self.is_coverage else pull / (1 + pull)
