"""What past openings took from own stores nearby, and what closures gave them.

Single events are mostly noise, so they are pooled by distance.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import t as student
from scipy.stats import trim_mean

from ordmetric_core.arrays import Floats
from ordmetric_core.geo.earth import arc, chord, in_space
from ordmetric_core.history.levels import History, Use
from ordmetric_core.ranking.cohorts import RANGE_LEVEL

OPENING, CLOSURE = "opening", "closure"
BANDS = (0, 200, 500, 1000, 2000, 5000)
FEWEST_EVENTS = 3
_TRIMMED = 0.25
# A change is put down to an event unless another, within a year, is less than this much farther.
_CLEAR_LEAD = 1.5
# The share of a year that must have been traded on each side of the event.
_ENOUGH = 0.45
_TOUCHED = 2000


@dataclass(frozen=True, eq=False)
class Transfers:
    """``pairs`` has a line for each event and each settled store near it.

    Its columns are ``kind``, the ``event``'s and the ``store``'s place in the history, the
    ``metres`` between them, and whether the store ``is_nearest``. The store's gain from the year
    before to the year after, beyond the chain's, is ``change`` as a share of its own results, and
    ``moved`` as a share of the event's. ``full_change`` is the change if all of that had moved.

    ``neighbours`` also has the pairs that could not be measured.
    """

    neighbours: pd.DataFrame

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return self.neighbours.dropna(ignore_index=True)

    @property
    def for_fitting(self) -> pd.DataFrame:
        """A store's opening and its closure are two events."""
        pairs = self.neighbours
        return pairs.assign(event=2 * pairs["event"] + (pairs["kind"] == OPENING), is_own=True)

    @cached_property
    def table(self) -> pd.DataFrame:
        """By kind and distance. Each figure has a 90% interval, and none with too few events."""
        lines = []
        for kind in (OPENING, CLOSURE):
            for near, far in pairwise(BANDS):
                pairs = self.pairs[self.pairs["kind"] == kind]
                events = pairs[pairs["metres"].between(near, far, "left")].groupby("event")
                figures = [pooled(events[name].mean().to_numpy()) for name in ("change", "moved")]
                lines.append((kind, near, far, events.ngroups, *np.concatenate(figures)))
        names = [f"{name}{end}" for name in ("change", "moved") for end in ("", "_low", "_high")]
        return pd.DataFrame(lines, columns=["kind", "from_m", "to_m", "events", *names])


def pooled(values: Floats) -> Floats:
    """The mean of the middle half, with Yuen's interval."""
    if (count := len(values)) < FEWEST_EVENTS:
        return np.full(3, np.nan)
    cut, ordered = int(_TRIMMED * count), np.sort(values)
    kept = count - 2 * cut
    variance = ordered.clip(ordered[cut], ordered[-1 - cut]).var() * count / kept / (kept - 1)
    reach = student.ppf((1 + RANGE_LEVEL) / 2, kept - 1) * np.sqrt(variance)
    return np.asarray(trim_mean(values, _TRIMMED) + reach * np.array([0, -1, 1]))


def measure_transfers(history: History, positions: Floats) -> Transfers:
    """``positions`` are those of the history's stores, NaN where unknown."""
    per_year, near = history.periods.per_year, _near_pairs(history, positions)
    both = near.merge(near[["store", "number", "time", "metres"]], on="store", suffixes=("", "_2"))
    is_rival = (both["number"] != both["number_2"]) & (
        both["metres_2"] <= _CLEAR_LEAD * both["metres"]
    )
    blurred = both[is_rival & ((both["time"] - both["time_2"]).abs() <= per_year)]
    keys = [pd.MultiIndex.from_frame(it[["store", "number"]]) for it in (near, blurred)]
    is_used = history.uses == Use.USED
    running = [
        np.pad(np.where(is_used, it, 0).cumsum(axis=1), ((0, 0), (1, 0)))
        for it in (history.results, history.shares * history.normal, history.shares)
    ]

    def levels(start: int) -> Floats:
        """Each store's, against the chain's, over the year from this period."""
        first, end = np.clip([start, start + per_year], 0, len(history.periods))
        made, weights, counts = (it[:, end] - it[:, first] for it in running)
        is_enough = (counts > _ENOUGH * per_year) & (made > 0)
        return np.asarray(np.divide(made, weights, out=made * np.nan, where=is_enough))

    is_blurred = keys[0].isin(keys[1])
    parts = [near[is_blurred].assign(change=np.nan, moved=np.nan, full_change=np.nan)]
    for _, pairs in near[~is_blurred].groupby("time"):
        time = pairs["time"].iloc[0]
        before, after = levels(time - per_year), levels(time + 1)
        changes = np.where(time - history.opened > 3 * per_year, after / before, np.nan)
        # The chain's own change is that of the stores that no event came close to.
        touched = near[((near["time"] - time).abs() <= per_year) & (near["metres"] < _TOUCHED)]
        others = np.delete(changes, touched["store"])
        if np.isfinite(others).sum() >= FEWEST_EVENTS:
            changes /= np.nanmedian(others)
        sizes = np.where(pairs["kind"] == OPENING, after[pairs["event"]], before[pairs["event"]])
        ratios = sizes / before[pairs["store"]]
        change = np.where(np.isfinite(ratios), changes[pairs["store"]] - 1, np.nan)
        full = np.where(pairs["kind"] == OPENING, -ratios, ratios)
        parts.append(pairs.assign(change=change, moved=change / ratios, full_change=full))
    return Transfers(pd.concat(parts, ignore_index=True).drop(columns=["number", "time"]))


def _near_pairs(history: History, positions: Floats) -> pd.DataFrame:
    """Each event, with its ``number`` and ``time``, and each store within the last band of it."""
    is_placed = np.isfinite(positions[:, 0]) & history.has_traded
    opened, closed = (
        np.flatnonzero(it & is_placed) for it in (history.is_opening, history.has_closed)
    )
    events, stores = np.r_[opened, closed], np.flatnonzero(is_placed)
    near = KDTree(in_space(positions[events])).sparse_distance_matrix(
        KDTree(in_space(positions[stores])), chord(BANDS[-1]), output_type="ndarray"
    )
    number, store = near["i"], stores[near["j"]]
    time = np.r_[history.first[opened], history.last[closed]][number]
    pairs = pd.DataFrame({"kind": np.where(number < len(opened), OPENING, CLOSURE)})
    pairs = pairs.assign(event=events[number], store=store, metres=arc(near["v"]))
    is_there = (history.first[store] <= time) & (history.last[store] >= time)
    pairs = pairs.assign(number=number, time=time)[is_there & (events[number] != store)]
    nearest = pairs.groupby("number")["metres"].transform("min")
    return pairs.assign(is_nearest=pairs["metres"] == nearest)
