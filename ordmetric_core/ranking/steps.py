"""What each level of each ordinal feature is worth, learned from a ranking's own examples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.position_maps import PositionMaps
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.methods.base import Examples, Results
from ordmetric_core.sites.columns import Role

_ENDS = (0.05, 0.95)
_MOST_NUMBERS = 20_000
_FEWEST_POSITIONS, _MOST_POSITION_AXES, _ANCHORS = 30, 60, 2000
_BENDS = (0.2, 0.4, 0.6, 0.8)
# A turn counts if the scale goes back by this share of its whole movement.
_LEAST_TURN = 0.1
SURE = 0.95


@dataclass(frozen=True, eq=False)
class Steps:
    """One ordinal feature.

    ``draws`` holds posterior draws of what each step adds, in deviations of the outcome, and
    ``counts`` the examples at each level.
    """

    levels: tuple[str, ...]
    counts: Rows
    draws: Floats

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
        return max(self.turn_chances) >= SURE

    @cached_property
    def signs(self) -> Floats:
        """For each step, +1 if the higher level is better and -1 if it is worse."""
        worth, places = np.r_[0, self.draws.mean(axis=0).cumsum()], np.arange(self.draws.shape[1])
        if not self.turns:
            return np.full(len(places), 1.0 if worth[-1] >= 0 else -1.0)
        side = 1.0 if self.turn_chances[0] >= SURE else -1.0
        return np.where(places < (side * worth).argmax(), side, -side)

    @property
    def effect(self) -> float:
        """How far the scale moves a typical example, in deviations of the outcome."""
        worth, weights = np.r_[0, self.draws.mean(axis=0).cumsum()], self.counts + 1e-9
        return float(np.sqrt(np.cov(worth, aweights=weights, ddof=0)))

    @property
    def sureness(self) -> float:
        """The chance that the scale works in the direction of its signs."""
        return float(np.mean(self.draws @ self.signs > 0))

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
    low, high = np.quantile(draws, _ENDS, axis=0)
    return np.array([np.minimum(low, estimates), np.maximum(high, estimates)])


def learn_steps(
    features: Features,
    known: Examples | Results,
    progress: Progress = no_progress,
    sweeps: int = 4000,
) -> dict[str, Steps]:
    """By name, every ordinal feature's steps, with the other features and position held equal."""
    places = [
        place
        for place, column in enumerate(features.columns)
        if column.role is Role.ORDINAL and len(column.levels) > 1
    ]
    if not places:
        return {}
    rows, y, is_classes = _outcome(known)
    if len(np.unique(y)) < 2:
        fact = "What each level is worth can only be learned from both good and bad examples."
        raise InputError(fact, "Mark some of each.", code="too_few_marks")
    # Numba is slow to load.
    from ordmetric_core.learners.steps.model import draw_steps

    examples, columns = features.take(rows), features.columns
    # The chain's luck must not follow the order of the table's columns.
    by_name = sorted(range(len(columns)), key=lambda place: columns[place].name)
    scales = [place for place in by_name if place in places]
    others = [it for place in by_name if place not in places for it in _blocks(examples, place)]
    draws = draw_steps(
        examples.values[:, scales],
        [len(columns[place].levels) for place in scales],
        others + _position_blocks(examples),
        y,
        is_classes=is_classes,
        sweeps=sweeps,
        progress=progress,
    )
    found, sign = {}, -1 if isinstance(known, Results) and not known.target.higher_is_better else 1
    for place in places:
        cells, levels = examples.values[:, place], columns[place].levels
        counts = np.bincount(cells[np.isfinite(cells)].astype(np.intp), minlength=len(levels))
        found[columns[place].name] = Steps(levels, counts, sign * draws[scales.index(place)])
    return found


def steps_table(steps: dict[str, Steps]) -> pd.DataFrame:
    rows = [
        (name, *row)
        for name, it in steps.items()
        for row in zip(it.levels[:-1], it.levels[1:], it.shares, *it.share_ranges, strict=True)
    ]
    table = pd.DataFrame(
        rows, columns=["feature", "from_level", "to_level", "share", "low", "high"]
    )
    table.attrs["best_level"] = {name: it.levels[it.worth.argmax()] for name, it in steps.items()}
    table.attrs["turns"] = [name for name, it in steps.items() if it.turns]
    return table


def example_count(known: Examples | Results) -> int:
    return len(_outcome(known)[0])


def _outcome(known: Examples | Results) -> tuple[Rows, Floats, bool]:
    """The rows, their outcomes, and whether that only puts classes in order."""
    if isinstance(known, Examples):
        return known.rows, known.targets, True
    target = known.target
    rows = target.sample(known.rows) if target.classes else known.rows[:_MOST_NUMBERS]
    return rows, target.values[rows], bool(target.classes)


def _blocks(examples: Features, place: int) -> list[Floats]:
    """A feature as it is encoded. A number also gets its own values, and room to bend."""
    encoded, cells = examples.matrix[:, examples.sources == place], examples.values[:, place]
    known = cells[np.isfinite(cells)]
    if examples.columns[place].role is not Role.NUMERIC or len(np.unique(known)) < 3:
        return [encoded]
    values = np.nan_to_num(cells, nan=known.mean()).clip(*np.quantile(known, [0.002, 0.998]))
    straight = np.column_stack([encoded[:, 0], (values - values.mean()) / (values.std() or 1.0)])
    bends = np.abs(encoded - np.unique(np.quantile(encoded, _BENDS)))
    # Near-copies slow the chain down, so each block is turned to its principal axes.
    return [_axes(straight), _axes(np.column_stack([bends, np.isnan(cells)]))]


def _position_blocks(examples: Features) -> list[Floats]:
    is_placed = np.isfinite(examples.positions).all(axis=1)
    placed = examples.take(is_placed)
    if len(np.unique(placed.positions, axis=0)) < _FEWEST_POSITIONS:
        return []
    anchors = placed.take(slice(_ANCHORS))
    maps = PositionMaps(anchors.positions, anchors.matrix).transform(placed.positions)
    blocks = []
    for name in ("broad", "local"):
        axes = _axes(maps[name])[:, :_MOST_POSITION_AXES]
        blocks.append(np.zeros((len(examples), axes.shape[1])))
        blocks[-1][is_placed] = axes
    return blocks


def _axes(block: Floats) -> Floats:
    centred = block - block.mean(axis=0)
    return np.asarray(centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1])
