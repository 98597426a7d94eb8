"""Aims in which actions bear on one another. Each is a sum of parts, with a column an action.

A part's ``planes`` gives heights and slopes, by which no plan ``x`` earns more from one of its
groups than ``height + slopes @ x``. They lie as low as they can at the given fractions of actions.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ordmetric_core.arrays import Floats, Mask, Rows

_GROUPS = 300
_SITES_AT_ONCE = 500
Planes = tuple[Floats, sparse.csr_array]


def _groups(weights: Floats) -> sparse.csc_array:
    """(groups, points): the weights of runs of points, which should be neighbours."""
    size, count = len(weights), min(len(weights), _GROUPS)
    return sparse.csc_array((weights, (np.arange(size) * count // size, np.arange(size))))


@dataclass(frozen=True, eq=False)
class Shared:
    """Of a total pull ``t`` on a point, an action's own wins ``pull / (1 + t)`` of its weight.

    ``pulls`` is (points, actions), and what an action wins counts ``rates`` times. Planes are exact
    at a whole plan if all rates are the ``least_rate``.
    """

    weights: Floats
    pulls: sparse.csc_array
    rates: Floats
    least_rate: float

    def take(self, actions: Rows | Mask) -> Self:
        return replace(self, pulls=self.pulls[:, actions], rates=self.rates[actions])

    def _state(self, picks: Rows) -> tuple[Floats, Floats]:
        """Each point's total pull, and what a unit of its weight earns."""
        own = self.pulls[:, picks]
        there = own @ np.ones(len(picks))
        return there, own @ self.rates[picks] / (1 + there)

    def total(self, picks: Rows) -> float:
        return float(self.weights @ self._state(picks)[1])

    def added(self, picks: Rows, actions: Rows) -> Floats:
        (there, earned), found = self._state(picks), np.empty(len(actions))
        for start in range(0, len(actions), _SITES_AT_ONCE):
            own = actions[start : start + _SITES_AT_ONCE]
            part = self.pulls[:, own]
            part.data = part.data / (1 + there[part.indices] + part.data)
            won, lost = part.T @ self.weights, part.T @ (self.weights * earned)
            found[start : start + _SITES_AT_ONCE] = self.rates[own] * won - lost
        return found

    @cached_property
    def _alone(self) -> Floats:
        return self.added(np.arange(0), np.arange(len(self.rates)))

    def at_most(self, _picks: Rows) -> Floats:
        return self._alone

    @property
    def ceilings(self) -> Floats:
        return np.append(self.least_rate * _groups(self.weights).sum(axis=1), np.inf)

    def planes(self, picked: Floats) -> Planes:
        """Each point's share lies under its tangent at some pull, and no action can add more than
        it wins alone above that tangent's height. The last group holds the higher rates' excess."""
        used, groups = np.flatnonzero(picked > 1e-9), self.least_rate * _groups(self.weights)
        pulls = self.pulls[:, used].tocoo()
        cells, parts, size = pulls.data, picked[used][pulls.col], len(self.weights)
        at = np.bincount(pulls.row, cells * parts, size).astype(np.float64)
        for _ in range(8):
            is_weak = cells < at[pulls.row]
            free = 1 - np.bincount(pulls.row, parts * ~is_weak, size)
            weak = np.bincount(pulls.row, cells * parts * is_weak, size)
            at = np.minimum(at, np.divide(weak, free, out=at.copy(), where=free > 1e-9))
        heights, slopes, blocks = (at / (1 + at)) ** 2, (1 + at) ** -2, []
        for start in range(0, len(picked), _SITES_AT_ONCE):
            part = self.pulls[:, start : start + _SITES_AT_ONCE].astype(np.float64)
            points, pull = part.indices, part.data
            lifted = pull / (1 + pull) - heights[points]
            part.data = np.where(pull < at[points], slopes[points] * pull, lifted)
            blocks.append(groups @ part)
        excess = self._alone * (1 - self.least_rate / np.maximum(self.rates, 1e-300))
        stacked = sparse.vstack([sparse.hstack(blocks), sparse.csr_array(excess[None])])
        return np.append(groups @ heights, 0), sparse.csr_array(stacked)


@dataclass(frozen=True, eq=False)
class Covered:
    """A point earns its weight while an outlet covers it. ``today`` counts those that do.

    ``pulls`` is (points, actions): 1 where one more does, and -1 where one fewer.
    """

    weights: Floats
    pulls: sparse.csc_array
    today: Floats

    def take(self, actions: Rows | Mask) -> Self:
        return replace(self, pulls=self.pulls[:, actions])

    def _counts(self, picks: Rows) -> Floats:
        return np.asarray(self.today + self.pulls[:, picks] @ np.ones(len(picks)))

    def total(self, picks: Rows) -> float:
        return float(self.weights @ (np.sign(self._counts(picks)) - np.sign(self.today)))

    def added(self, picks: Rows, actions: Rows) -> Floats:
        counts, part = self._counts(picks), self.pulls[:, actions]
        part.data = np.sign(counts[part.indices] + part.data) - np.sign(counts[part.indices])
        return np.asarray(part.T @ self.weights)

    def at_most(self, picks: Rows) -> Floats:
        return np.asarray(np.maximum(self.pulls.T @ (self.weights * (self._counts(picks) == 0)), 0))

    @property
    def ceilings(self) -> Floats:
        return np.asarray(_groups(self.weights) @ (self.today == 0))

    def planes(self, picked: Floats) -> Planes:
        is_short, groups = self.today + self.pulls @ picked < 1 + 1e-9, _groups(self.weights)
        heights = np.where(is_short, self.today, 1) - np.sign(self.today)
        return groups @ heights, sparse.csr_array(sparse.csr_array(groups * is_short) @ self.pulls)


@dataclass(frozen=True, eq=False)
class Losses:
    """A store that closes loses its weight over ``1 + odds + links @ x``.

    ``closers`` is (stores, actions), with a 1 where the action closes the store. ``links`` is
    positive for an opening nearby, and negative for a closure.
    """

    weights: Floats
    odds: Floats
    closers: sparse.csr_array
    links: sparse.csr_array

    def take(self, actions: Rows | Mask) -> Self:
        return replace(self, closers=self.closers[:, actions], links=self.links[:, actions])

    def _state(self, picks: Rows) -> tuple[Rows, Floats]:
        """The stores that close, and all stores' odds."""
        plan = np.bincount(picks, minlength=self.links.shape[1])
        return np.flatnonzero(self.closers @ plan), np.maximum(self.odds + self.links @ plan, 0)

    def total(self, picks: Rows) -> float:
        closed, odds = self._state(picks)
        return -float((self.weights / (1 + odds))[closed].sum())

    def at_most(self, picks: Rows) -> Floats:
        closed, odds = self._state(picks)
        links = self.links[closed].tocoo()
        before = 1 + odds[closed][links.row]
        saved = self.weights[closed][links.row] * (
            1 / before - 1 / np.maximum(before + links.data, 1)
        )
        own = self.closers.T @ (self.weights / (1 + odds))
        return np.asarray(np.bincount(links.col, saved, links.shape[1]) - own)

    def added(self, picks: Rows, actions: Rows) -> Floats:
        return self.at_most(picks)[actions]

    @property
    def ceilings(self) -> Floats:
        return np.zeros(len(self.weights))

    def planes(self, picked: Floats) -> Planes:
        """The loss lies above its tangent at some odds. That holds products of two actions, of
        which each is at most either, and at least their sum less 1."""
        links, closing, size = self.links.tocoo(), self.closers @ picked, len(self.weights)
        own, other = closing[links.row], picked[links.col]
        is_both = (links.data < 0) & (own + other > 1 + 1e-9)
        by_own = is_both | ((links.data > 0) & (other > own))
        by_other = is_both | ((links.data > 0) & (other <= own))

        def summed(factors: np.ndarray) -> Floats:
            return np.bincount(links.row, links.data * factors, size).astype(np.float64)

        joint = summed(by_own * own + by_other * other - is_both)
        at = np.maximum(
            self.odds + np.divide(joint, closing, out=0 * joint, where=closing > 1e-9), 0
        )
        steepness = self.weights / (1 + at) ** 2
        closer = steepness * (summed(by_own) + self.odds - at) - self.weights / (1 + at)
        heights = -steepness * summed(is_both)
        links.data = links.data * by_other * steepness[links.row]
        return heights, sparse.csr_array(links + self.closers * closer[:, None])


@dataclass(frozen=True, eq=False)
class Gains:
    """The ``parts``, and what each action earns by itself."""

    parts: tuple[Shared | Covered | Losses, ...]
    own: Floats

    def take(self, actions: Rows | Mask) -> Self:
        return type(self)(tuple(part.take(actions) for part in self.parts), self.own[actions])

    def total(self, picks: Rows) -> float:
        return float(self.own[picks].sum()) + sum(part.total(picks) for part in self.parts)

    def added(self, picks: Rows, actions: Rows) -> Floats:
        """What each of the actions would add to the picks."""
        return np.sum(
            [self.own[actions], *(part.added(picks, actions) for part in self.parts)], axis=0
        )

    def at_most(self, picks: Rows) -> Floats:
        """A quick limit on that, for all actions."""
        return np.sum([self.own, *(part.at_most(picks) for part in self.parts)], axis=0)

    @property
    def ceilings(self) -> Floats:
        """The most that each group can earn."""
        return np.concatenate([[], *(part.ceilings for part in self.parts)])

    def planes(self, picked: Floats) -> Planes:
        none = np.zeros(0), sparse.csr_array((0, len(picked)))
        heights, slopes = zip(none, *(part.planes(picked) for part in self.parts), strict=True)
        return np.concatenate(heights), sparse.csr_array(sparse.vstack(slopes))

    def in_order(self, picks: Rows, before: Rows) -> tuple[Rows, Floats]:
        """The picks with the largest further gain first, and those gains."""
        order, gains = picks[:0], []
        while len(picks):
            added = self.added(np.append(before, order), picks)
            best = int(added.argmax())
            order, picks = np.append(order, picks[best]), np.delete(picks, best)
            gains.append(added[best])
        return order, np.array(gains)
