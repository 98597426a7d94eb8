"""Colours. Blue against orange stays apart for colour-blind readers; marks differ by shape too."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.ranking.chances import TIERS
from ordmetric_core.ranking.marks import Verdict

MARK_COLOURS = {Verdict.GOOD: "#0b4f9e", Verdict.BAD: "#c2410c", Verdict.NEUTRAL: "#5f6b7a"}
# For points of interest, which are drawn as small squares over the ranks' blue and orange.
CATEGORY_COLOURS = ("#aa3377", "#117733", "#222222", "#ddcc00", "#00b3a4", "#8866ee", "#888888")
# Blue, orange and grey, which all stand out on white and on dark.
ACCENT, CONTRAST, MUTED = "#3b8bd0", "#dd7318", "#7f93a8"
INK, STORE_COLOUR, LEAVING = "#1c2733", "#7b3fa0", "#c81e1e"

# The share of the ranking at which each band ends, its name and its colour.
_RANK_BANDS = (
    (0.05, "Best 5%", "#14509b"),
    (0.15, "Next 10%", ACCENT),
    (0.35, "Next 20%", "#94c4e6"),
    (0.65, "Middle 30%", "#d3cfc4"),
    (0.85, "Next 20%", "#f6b667"),
    (1.00, "Worst 15%", CONTRAST),
)
# For the tiers of the chance of being in the top fifth, the best first.
TIER_COLOURS = dict(zip(TIERS, ("#4b1d7e", "#9668c4", "#cdb8e4", "#d3cfc4"), strict=True))


@dataclass(frozen=True)
class Colouring:
    """A band for each site, and each band's name and colour."""

    title: str
    bands: NDArray[np.uint8]
    labels: tuple[str, ...]
    colours: tuple[str, ...]


def colour_by_rank(ranks: Rows) -> Colouring:
    ends, labels, colours = zip(*_RANK_BANDS, strict=True)
    bands = np.searchsorted(ends, (ranks - 1) / len(ranks), side="right")
    return Colouring("Rank", bands.astype(np.uint8), labels, colours)


def colour_by_chance(chances: Floats) -> Colouring:
    least = list(TIERS.values())
    spans = [f"{low:.0%} to {high:.0%}" for high, low in pairwise(least[:-1])]
    spans = [f"{least[0]:.0%} or more", *spans, f"under {least[-2]:.0%}"]
    labels = tuple(f"{tier}: {span}" for tier, span in zip(TIERS, spans, strict=True))
    bands = np.searchsorted(-np.array(least), -chances).astype(np.uint8)
    return Colouring("Chance of the top fifth", bands, labels, tuple(TIER_COLOURS.values()))


def colour_by_gap(count: int, performance: pd.DataFrame) -> Colouring:
    """The stores by their gap, among this many sites."""
    labels = ("Much better than its place", "Better", "Worse", "Much worse", "No result")
    bands = np.full(count, len(labels) - 1, dtype=np.uint8)
    bands[performance.index] = (performance[["gap_low", "gap", "gap_high"]] < 0).sum(axis=1)
    return Colouring(
        "Stores", bands, labels, ("#14509b", "#94c4e6", "#f6b667", "#b8500a", "#e4e2dc")
    )


def colour_unranked(count: int, label: str = "Not ranked yet") -> Colouring:
    return Colouring("Sites", np.zeros(count, dtype=np.uint8), (label,), (MUTED,))
