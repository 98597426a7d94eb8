"""A number's worth along its range: its curve, its thresholds, and its levels."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.cuts import band_name, in_full, round_cuts, roundest, with_cuts_at
from ordmetric_core.learners.steps.terms import LEAST_LEVEL_ROWS, Bins, TermDraws

_MOST_LEVELS, _CURVE_POINTS = 8, 50
# A threshold needs this chance, and a range that spans at most this share of the examples.
_LIKELY, _WIDEST = 0.75, 0.5
# A jump must be this share of the number's whole movement, and this many deviations of the
# outcome. With thousands of examples, every wrinkle would otherwise be one.
_LEAST_SHARE, _LEAST_SIZE = 0.2, 0.08
# Jumps with no more than this share of the examples between them are one.
_NEAR = 0.02
_POCKET = 0.05


@dataclass(frozen=True, eq=False)
class Threshold:
    """From ``value`` on, worth is higher or lower. ``low`` to ``high`` is its place's 90% range.

    ``before`` and ``after`` are draws of the worth on either side.
    """

    value: float
    low: float
    high: float
    before: Floats
    after: Floats

    @property
    def rises(self) -> bool:
        return bool(np.median(self.after - self.before) > 0)


@dataclass(frozen=True, eq=False)
class Curve:
    """``draws`` of the worth at these ``values``, of which each has this share of the examples.

    Level ``k`` runs from ``cuts[k - 1]`` up to, but not including, ``cuts[k]``.
    """

    values: Floats
    shares: Floats
    draws: Floats
    cuts: Floats
    thresholds: tuple[Threshold, ...]

    def place(self, share: float) -> int:
        """The first of the values up to which this share of the examples lies."""
        return min(int(np.searchsorted(self.shares.cumsum(), share)), len(self.values) - 1)

    def round_value(self, place: int) -> float:
        """One of the values, rounded by less than would show on the curve."""
        own = self.values[place]
        room = min(0.05 * abs(own), 0.01 * np.ptp(self.values))
        return roundest(own, own - room, own + room)


def read_number(
    cells: Floats, bins: Bins, drawn: TermDraws
) -> tuple[tuple[str, ...], Rows, Floats, Curve]:
    """Its levels' names, their examples, draws of their worth, and its curve."""
    is_known, worth, counts = bins.codes >= 0, drawn.worth, drawn.term.counts
    ordered = np.sort(cells[is_known])
    thresholds = _without_pockets(_thresholds(bins, drawn, worth), ordered)
    jumps = [threshold.value for threshold in thresholds]
    count = int(np.clip(len(ordered) // LEAST_LEVEL_ROWS, 2, _MOST_LEVELS))
    if len(bins.lows) <= count:
        cuts, names = bins.lows[1:], tuple(map(in_full, bins.lows))
    else:
        cuts = with_cuts_at(ordered, round_cuts(ordered, count), jumps)
        ends, is_whole = [None, *cuts.tolist(), None], not (ordered % 1).any()
        names = tuple(band_name(*pair, is_whole) for pair in pairwise(ends))
    members = np.zeros((len(counts), len(names)), dtype=np.intp)
    np.add.at(members, (bins.codes[is_known], np.searchsorted(cuts, cells[is_known], "right")), 1)

    shown = np.searchsorted(counts.cumsum(), np.linspace(0.01, 0.99, _CURVE_POINTS) * len(ordered))
    edges = np.searchsorted(bins.lows, jumps).clip(1, len(counts) - 1)
    shown = np.unique(np.r_[shown, edges - 1, edges])
    shown = shown if len(shown) > 1 else np.arange(len(counts))
    shares = np.add.reduceat(counts, np.r_[0, shown[:-1] + 1]) / len(ordered)
    curve = Curve(bins.lows[shown], shares, worth[:, shown], cuts, thresholds)
    return names, members.sum(axis=0), worth @ members / members.sum(axis=0), curve


def _thresholds(bins: Bins, drawn: TermDraws, worth: Floats) -> tuple[Threshold, ...]:
    """Where most draws agree on a large jump, lowest first."""
    below, rows = drawn.term.counts.cumsum() / drawn.term.counts.sum(), np.arange(len(worth))
    first, last = np.searchsorted(below, [0.05, 0.95])
    least = max(_LEAST_SHARE * np.ptp(worth.mean(axis=0)[first : last + 1]), _LEAST_SIZE)
    shares, smooth, found = below[drawn.places], drawn.smooth, {}
    is_near = np.abs(shares[:, :, None] - shares[:, None, :]) <= _NEAR
    sizes = (is_near * drawn.sizes[:, None, :]).sum(axis=2) * (drawn.places >= 0)
    for direction in (1, -1):
        is_free = direction * sizes >= least
        while (has_one := is_free.any(axis=1)).mean() >= _LIKELY:
            # Each draw gives up its jump that is nearest to where most of them lie.
            free = np.sort(shares[is_free])
            crowds = np.searchsorted(free, free + 2 * _NEAR) - np.searchsorted(free, free - _NEAR)
            slots = np.where(is_free, np.abs(shares - free[crowds.argmax()]), 2).argmin(axis=1)
            is_free &= ~is_near[rows, slots]
            own, slots = rows[has_one], slots[has_one]
            places = drawn.places[own, slots]
            ends = np.quantile(places, [0.05, 0.25, 0.5, 0.75, 0.95], method="nearest")
            if below[ends[-1]] - below[ends[0]] <= _WIDEST:
                before = worth[own, places]
                rise = sizes[own, slots] + smooth[own, places + 1] - smooth[own, places]
                value, low, high = _place(bins, ends, drawn.term.jump_places)
                found[value] = Threshold(value, low, high, before, before + rise)
    return tuple(found[value] for value in sorted(found))


def _without_pockets(found: tuple[Threshold, ...], ordered: Floats) -> tuple[Threshold, ...]:
    """A rise and a fall with few examples between them only fence in some odd sites."""
    fewest, odd = max(2 * LEAST_LEVEL_ROWS, _POCKET * len(ordered)), set()
    for one, other in pairwise(found):
        between = np.ptp(np.searchsorted(ordered, [one.value, other.value]))
        if between < fewest and one.rises != other.rises:
            odd |= {one, other}
    return tuple(threshold for threshold in found if threshold not in odd)


def _place(bins: Bins, quantiles: Rows, allowed: Floats) -> tuple[float, float, float]:
    """A round value in the middle half of the places, and their range, rounded outwards."""
    first, lower, middle, upper, last = quantiles
    least = np.nextafter(bins.highs[lower], np.inf)
    value = roundest(bins.lows[middle + 1], least, bins.lows[upper + 1])
    # A jump between two bins may truly lie anywhere in either.
    # One at the outermost place that is allowed may lie among the few examples beyond.
    low = bins.lows[first if allowed[:first].any() else 0]
    high = bins.highs[last + 1 if allowed[last + 1 :].any() else -1]
    digits = 1 - int(np.floor(np.log10(high - low)))
    unit = 10.0**-digits
    low, high = np.floor(round(low / unit, 6)) * unit, np.ceil(round(high / unit, 6)) * unit
    return value, round(float(low), digits), round(float(high), digits)
