"""What the levels of one feature are worth, as posterior draws and their summaries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.steps.outcome import AdditiveScale
from ordmetric_core.ranking.steps.numbers import Curve, Threshold
from ordmetric_core.sites.columns import Role

ENDS = (0.05, 0.95)
# A turn counts if the scale goes back by this share of its whole movement.
_LEAST_TURN = 0.1
SURE = 0.95


@dataclass(frozen=True, eq=False)
class OutcomeUnits:
    """A column of numbers that was learned from. ``sign`` is -1 if less of it is better."""

    name: str
    scale: AdditiveScale
    sign: int

    @property
    def is_relative(self) -> bool:
        return self.scale.is_relative

    def change(self, start: Floats, end: Floats) -> Floats:
        """A typical site's change between draws of two worths: the median, low and high."""
        changes = self.scale.change(self.sign * start, self.sign * end)
        return np.asarray(np.quantile(changes, [0.5, *ENDS], axis=0))


@dataclass(frozen=True, eq=False)
class Steps:
    """One feature. A number is cut into levels, and categories run from the worst to the best.

    ``draws`` holds posterior draws of what each step adds, in deviations of the outcome, and
    ``counts`` the examples at each level. Only a number has a ``curve``. Marks and classes give no
    ``outcome``.
    """

    levels: tuple[str, ...]
    counts: Rows
    draws: Floats
    role: Role = Role.ORDINAL
    curve: Curve | None = None
    outcome: OutcomeUnits | None = None

    @property
    def thresholds(self) -> tuple[Threshold, ...]:
        return self.curve.thresholds if self.curve else ()

    @property
    def is_scale(self) -> bool:
        """Whether it has given levels, whose steps can be compared with equal ones."""
        return self.role is Role.ORDINAL and len(self.levels) > 2

    def worth_at(self, values: Floats) -> Floats:
        """The mean worth at these values of a number, or positions of a scale's levels."""
        if self.curve:
            return np.interp(values, self.curve.values, self.curve.draws.mean(axis=0))
        return np.asarray(self.worth[values.astype(np.intp)])

    @property
    def worth_draws(self) -> Floats:
        """Draws of each level's worth, beside that of the mean example."""
        worth = np.insert(self.draws.cumsum(axis=1), 0, 0, axis=1)
        return np.asarray(worth - (worth @ self._weights)[:, None])

    @property
    def _weights(self) -> Floats:
        return np.asarray((self.counts + 1e-9) / (self.counts + 1e-9).sum())

    @cached_property
    def turn_chances(self) -> tuple[float, float]:
        """The chances that the best level lies in the middle, and that the worst does."""
        worth = self.draws.cumsum(axis=1)
        least, last = _LEAST_TURN * np.abs(self.draws).sum(axis=1), worth[:, -1]
        peak = worth.max(axis=1) - np.maximum(last, 0) > least
        valley = np.minimum(last, 0) - worth.min(axis=1) > least
        return float(peak.mean()), float(valley.mean())

    @property
    def turns(self) -> bool:
        return self.role is not Role.NOMINAL and max(self.turn_chances) >= SURE

    @cached_property
    def signs(self) -> Floats:
        """For each step, +1 if the higher level is better and -1 if it is worse."""
        worth, places = np.r_[0, self.draws.mean(axis=0).cumsum()], np.arange(self.draws.shape[1])
        if not self.turns:
            return np.full(len(places), 1.0 if worth[-1] >= 0 else -1.0)
        side = 1.0 if self.turn_chances[0] >= SURE else -1.0
        return np.where(places < (side * worth).argmax(), side, -side)

    @cached_property
    def sureness(self) -> float:
        """How sure it is to matter, from 0.5 to 1: by its direction, or else by any difference."""
        # Some of many levels always differ by luck, so their spread is held against a chi-square.
        worth = self.worth_draws * np.sqrt(self._weights)
        doubt = np.cov(worth, rowvar=False)
        unit = np.square(doubt).sum() / (np.trace(doubt) or 1.0) or 1.0
        luck = chdtrc(np.trace(doubt) / unit or 1.0, np.square(worth.mean(axis=0)).sum() / unit)
        return float(max(1 - luck / 2, self.direction_sureness))

    @property
    def direction_sureness(self) -> float:
        """The chance that it rises, or that it falls. Categories do neither."""
        rises = 0.5 if self.role is Role.NOMINAL else float(np.mean(self.trend_draws > 0))
        return max(rises, 1 - rises)

    @property
    def trend_draws(self) -> Floats:
        """Draws of how far worth goes with the rank of the level."""
        ranks = self._weights.cumsum() - self._weights / 2
        return np.asarray(self.worth_draws @ (self._weights * ranks))

    @cached_property
    def share_draws(self) -> Floats:
        """Each step's part of the whole. A step against the scale's direction is worth nothing."""
        along = self.draws * self.signs
        along = np.maximum(along * np.where(along.sum(axis=1, keepdims=True) < 0, -1, 1), 0)
        return np.asarray(along / along.sum(axis=1, keepdims=True))

    @cached_property
    def shares(self) -> Floats:
        """Halfway between the mean and the median, which misplaces least."""
        draws = self.share_draws
        middle = draws.mean(axis=0) + np.median(draws, axis=0)
        return np.asarray(middle / middle.sum())

    @cached_property
    def share_ranges(self) -> Floats:
        """The low and the high ends, (2, steps)."""
        return _ranges(self.shares, self.share_draws)

    @property
    def worth(self) -> Floats:
        """Each level's worth, from 0 for the worst to 1 for the best."""
        return _worth(self.shares * self.signs)

    @property
    def worth_ranges(self) -> Floats:
        return _ranges(self.worth, _worth(self.share_draws * self.signs))


def _worth(steps: Floats) -> Floats:
    worth = np.insert(steps.cumsum(axis=-1), 0, 0, axis=-1)
    return np.asarray((worth - worth.min(-1, keepdims=True)) / np.ptp(worth, -1, keepdims=True))


def _ranges(estimates: Floats, draws: Floats) -> Floats:
    low, high = np.quantile(draws, ENDS, axis=0)
    return np.array([np.minimum(low, estimates), np.maximum(high, estimates)])
