"""Position as a reason: which good or bad sites are near."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.earth import arc, in_space
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.table import display_names

# From farther away, one site is no reason.
_NEAR = 3000


def place_phrases(ranking: Ranking, rows: Rows, effects: Floats) -> NDArray[np.object_]:
    """What position stands for: the good site that is near, or where it counts against, the bad.

    A store is strong or weak by the side of the median that its result lies on.
    """
    sites = ranking.sites
    places, sides = in_space(sites.positions), np.zeros(len(sites))
    nouns = np.full(len(sites), "", dtype=object)
    if ranking.results:
        stores = ranking.results.rows
        results = ranking.results.merits(stores)
        # Where half of the stores share the best result, they are the strong ones.
        middle = np.median(results)
        sides[stores] = np.where((results > middle) | (results == results.max()), 1, -1)
        nouns[stores] = np.where(sides[stores] > 0, "the strong performer", "the weak performer")
    for row, mark in zip(sites.rows(list(ranking.marks)), ranking.marks.values(), strict=True):
        sides[row] = mark.verdict.target
        nouns[row] = f"the {mark.verdict.value} example"
    phrases = np.full(len(rows), "far from the good sites", dtype=object)
    phrases[effects > 0] = "away from the weak sites"
    is_placed = np.isfinite(places[rows, 0])
    phrases[~is_placed] = "no known position"
    known = np.flatnonzero((sides != 0) & np.isfinite(places[:, 0]))

    def nearest(side: int) -> tuple[Floats, Rows]:
        """Among the others."""
        among = known[sides[known] == side]
        metres, found = np.full(len(rows), np.inf), np.zeros(len(rows), dtype=np.intp)
        if len(among):
            chords, places_in = map(
                np.asarray, KDTree(places[among]).query(places[rows[is_placed]], [1, 2])
            )
            others = among[np.minimum(places_in, len(among) - 1)]
            which = np.arange(len(others)), (others[:, 0] == rows[is_placed]).astype(int)
            metres[is_placed], found[is_placed] = chords[which], others[which]
        return metres, found

    (to_good, good), (to_bad, bad) = nearest(1), nearest(-1)
    metres, other = np.where(effects > 0, to_good, to_bad), np.where(effects > 0, good, bad)
    # A site that lies well beyond one of the other kind explains nothing.
    is_nearest = np.isfinite(metres) & (metres <= 2 * np.minimum(to_good, to_bad) + 1)
    phrases[is_nearest] = np.where(effects[is_nearest] > 0, "in a strong area", "in a weak area")
    named = np.flatnonzero(is_nearest & (metres <= _NEAR))
    names = display_names(sites, other[named].tolist())
    phrases[named] = [
        f"{_rough_distance(away)} from {noun} {name}"
        for away, noun, name in zip(arc(metres[named]), nouns[other[named]], names, strict=True)
    ]
    is_own = (sides[rows] * effects > 0) & (metres > 0)
    phrases[np.setdiff1d(np.flatnonzero(is_own), named)] = "its own place among the examples"
    return phrases


def _rough_distance(metres: float) -> str:
    rounded = float(f"{metres:.2g}")
    return f"{rounded:.0f} m" if rounded < 1000 else f"{rounded / 1000:,g} km"
