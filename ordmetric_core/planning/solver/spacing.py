"""Which sites are nearer to each other than a least distance on the ground."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.geo.earth import chord, in_space, metres_between

# Rounding must not turn exactly the limit into a breach.
_NOISE_METRES = 1e-6
# No part of the Earth curves this many times as sharply as its mean sphere.
_SHARPEST = 1.006
_ALMOST_HALF_WAY_ROUND = 19e6


@dataclass(frozen=True, eq=False)
class Spacing:
    """Straight lines through the Earth settle most pairs. Close calls are measured on it."""

    metres: float
    positions: Floats

    @cached_property
    def points(self) -> Floats:
        return in_space(self.positions)

    @cached_property
    def reach(self) -> float:
        """Sites clash if the ground between them is shorter than this."""
        return max(self.metres - _NOISE_METRES, self.metres / 2)

    @cached_property
    def sure(self) -> float:
        """Sites clash for certain if the straight line between them is shorter than this."""
        arc = min(self.reach, _ALMOST_HALF_WAY_ROUND)
        return max(chord(arc * _SHARPEST) / _SHARPEST - _NOISE_METRES, 0.0)

    def clashes(self, sites: Rows, others: Rows) -> Mask:
        """(sites, others): which pairs are too near. A site clashes with itself."""
        lines = cdist(self.points[sites], self.points[others])
        found = lines < self.reach
        one, other = np.nonzero(found & (lines >= self.sure))
        if len(one):
            ground = metres_between(self.positions[sites[one]], self.positions[others[other]])
            found[one, other] = ground < self.reach
        return np.asarray(found)

    def near(self, sites: Rows, others: Rows) -> Mask:
        """Which of the sites clash with any of the others."""
        if not len(sites) or not len(others):
            return np.zeros(len(sites), dtype=bool)
        tree = KDTree(self.points[others])
        lines = tree.query(self.points[sites], distance_upper_bound=self.reach)[0]
        found = np.asarray(lines < self.sure)
        doubtful = np.flatnonzero(np.isfinite(lines) & ~found)
        for part in np.array_split(doubtful, 1 + len(doubtful) * len(others) // 1_000_000):
            found[part] = self.clashes(sites[part], others).any(axis=1)
        return found

    def crowded(self, sites: Rows) -> tuple[int, int] | None:
        """Two of the sites that clash, if any do."""
        points = self.points[sites]
        lines = KDTree(points).query(points, k=[2], distance_upper_bound=self.reach)[0]
        for place in np.flatnonzero(np.isfinite(lines)):
            others = np.delete(sites, place)
            if (found := self.clashes(sites[[place]], others)[0]).any():
                return int(sites[place]), int(others[found][0])
        return None

    def nearest(self, site: int, others: Rows) -> tuple[int, float]:
        """Of the others that clash with the site, the nearest and the metres to it."""
        others = others[self.clashes(np.array([site]), others)[0]]
        metres = metres_between(self.positions[np.full(len(others), site)], self.positions[others])
        return int(others[metres.argmin()]), float(metres.min())
