"""A feature as the additive model sees it: each row's level, and the shapes its worth may take."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Rows

# Fewer examples than this, at a level or on one side of a threshold, are no finding.
LEAST_LEVEL_ROWS = 5
# An equally spaced scale's deviation is about a third of its span. Other columns are scaled to
# match, so that one prior suits all.
_DEVIATION_OF_A_SPAN = 0.35
_MOST_BINS = 250
_BENDS = (0.2, 0.4, 0.6, 0.8)
# With fewer different values, a bend could not be told from a jump.
_FEWEST_TO_BEND = 8
# Bends are expected to be this small beside a slope. Larger ones would pass for many a true jump.
_BENDING = 0.25


@dataclass(frozen=True, eq=False)
class Term:
    """``codes`` holds each row's level, and -1 where it is missing.

    Each of ``blocks`` has a row for each level, and its columns share a prior variance. They are
    centred on the rows, so that a missing level is worth the mean. ``jump_places`` holds, for each
    pair of neighbouring levels, the prior chance that a jump lies there and not elsewhere.
    """

    codes: Rows
    counts: Rows
    blocks: list[Floats]
    is_scale: bool = False
    jump_places: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def basis(self) -> Floats:
        return np.column_stack([np.empty((len(self.counts), 0)), *self.blocks])

    def at_rows(self, by_level: Floats) -> Floats:
        return np.concatenate([by_level, np.zeros_like(by_level[:1])])[self.codes]


@dataclass(frozen=True, eq=False)
class TermDraws:
    """Posterior draws, one a row. A jump lies after the level at its place; -1 stands for none."""

    term: Term
    coefficients: Floats
    places: Rows
    sizes: Floats

    def times(self, factor: float) -> Self:
        return replace(self, coefficients=factor * self.coefficients, sizes=factor * self.sizes)

    @property
    def smooth(self) -> Floats:
        """Each level's worth without the jumps, (draws, levels)."""
        return self.coefficients @ self.term.basis.T

    @property
    def worth(self) -> Floats:
        """Each level's worth, centred on the rows, (draws, levels)."""
        counts = self.term.counts
        jumps = (self.sizes[..., None] * (np.arange(len(counts)) > self.places[..., None])).sum(1)
        return np.asarray(self.smooth + jumps - (jumps @ counts)[:, None] / max(counts.sum(), 1))


@dataclass(frozen=True, eq=False)
class Bins:
    """A number in fine bins, from ``lows`` to ``highs``. Up to 250 values get one each."""

    codes: Rows
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, cells: Floats) -> Self:
        ordered = np.sort(cells[np.isfinite(cells)])
        lows = np.unique(ordered)
        if len(lows) > _MOST_BINS:
            starts = ordered[np.arange(_MOST_BINS) * len(ordered) // _MOST_BINS]
            # A value that many sites share, such as 0, gets a bin of its own.
            shared = starts[1:][starts[1:] == starts[:-1]]
            after = np.searchsorted(lows, shared, side="right").clip(max=len(lows) - 1)
            lows = np.union1d(starts, lows[after])
        highs = ordered[np.r_[np.searchsorted(ordered, lows[1:]), len(ordered)] - 1]
        codes = np.where(np.isfinite(cells), np.searchsorted(lows, cells, side="right") - 1, -1)
        return cls(codes, lows, highs)


def scale_term(codes: Rows, n_levels: int) -> Term:
    """Indicators of "above level k", whose coefficients are the steps."""
    counts, above = _counts(codes, n_levels), np.tri(n_levels, n_levels - 1, -1)
    return Term(codes, counts, [above - counts @ above / max(counts.sum(), 1)], is_scale=True)


def category_term(codes: Rows, n_levels: int) -> Term:
    counts = _counts(codes, n_levels)
    return Term(codes, counts, [scaled(np.eye(n_levels), counts)])


def number_term(cells: Floats, bins: Bins) -> Term:
    """Straight in its value, its logarithm or its rank, with room to bend and to jump."""
    counts, is_known = _counts(bins.codes, len(bins.lows)), bins.codes >= 0
    known, below = cells[is_known], counts.cumsum()
    values = known.clip(*np.quantile(known, [0.002, 0.998], method="nearest"))
    shifted = values - values.min()
    positive = values if values.min() > 0 else shifted + (0.1 * shifted.mean() or 1.0)
    value, logarithm = (
        _standard(np.bincount(bins.codes[is_known], form) / counts, counts)
        for form in (shifted, np.log(positive))
    )
    rank = _standard(below - counts / 2, counts)
    # Near-copies slow the chain down, so each block is turned to its principal axes.
    blocks = [scaled(principal_axes(np.column_stack([rank, value, logarithm]), counts), counts)]
    if len(counts) >= _FEWEST_TO_BEND:
        knots = np.unique(np.searchsorted(below, np.array(_BENDS) * below[-1]))
        bends = np.column_stack([np.abs(rank[:, None] - rank[knots]), _curl(value, counts)])
        blocks.append(_BENDING * scaled(principal_axes(bends, counts), counts))
    has_room = np.minimum(below, below[-1] - below)[:-1] >= LEAST_LEVEL_ROWS
    places = (counts[:-1] + counts[1:]) * has_room
    if len(counts) < 3 or not places.any():
        return Term(bins.codes, counts, blocks)
    return Term(bins.codes, counts, blocks, jump_places=places / places.sum())


def scaled(block: Floats, counts: Rows | None = None) -> Floats:
    """Without its constant columns, centred, and as large as a scale with a span of 1."""
    block = block[:, np.ptp(block, axis=0) > 1e-6]
    block = block - np.average(block, axis=0, weights=counts) if block.size else block
    spread = np.average(np.square(block).sum(axis=1), weights=counts)
    return np.asarray(block * _DEVIATION_OF_A_SPAN / np.sqrt(spread or 1.0))


def principal_axes(block: Floats, counts: Rows | None = None) -> Floats:
    centred = block - np.average(block, axis=0, weights=counts)
    weighted = centred if counts is None else centred * counts[:, None]
    return np.asarray(centred @ np.linalg.eigh(weighted.T @ centred)[1][:, ::-1])


def _counts(codes: Rows, n_levels: int) -> Rows:
    return np.bincount(codes[codes >= 0], minlength=n_levels)


def _standard(by_level: Floats, counts: Rows) -> Floats:
    centred = by_level - np.average(by_level, weights=counts)
    return np.asarray(centred / (np.sqrt(np.average(centred**2, weights=counts)) or 1.0))


def _curl(value: Floats, counts: Rows) -> Floats:
    """A parabola in the value, since ranks cannot follow a curve out into a long tail."""
    return 0.5 * _standard(value**2, counts)
