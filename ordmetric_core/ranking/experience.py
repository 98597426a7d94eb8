"""Whether a site lies far outside what the stores have seen."""

from collections import Counter

import numpy as np
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.position_maps import on_sphere
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import listed

# In widths of the stores' range: how far a feature of mean relevance may pass that range. One that
# matters twice as much may go half as far, down to the second number.
_LEEWAY, _LEAST_LEEWAY = 1.5, 0.5
# A new category counts if its feature has this share of the mean relevance.
_LEAST_WEIGHT = 0.5


class Experience:
    """What it says of a site depends on the stores and on that site alone.

    The best sites often pass the stores a little, and few stores miss many a rare category.
    Ranges hold about as well there as elsewhere, so neither counts.

    ``places`` are the stores' points on the sphere, or none if position does not count.
    """

    def __init__(self, stores: Features, relevance: Floats, places: Floats) -> None:
        self._stores, self._places = stores, places
        self._weights = relevance / (relevance.mean() or 1.0)

    def is_outside(self, features: Features) -> Mask:
        return np.asarray(np.logical_or.reduce(list(self._causes(features).values())))

    def warnings(self, features: Features) -> list[str]:
        """For each row, how it lies outside the stores' experience, or an empty text."""
        causes = self._causes(features)
        flags, words = np.column_stack(list(causes.values())), np.array(list(causes))
        patterns, which = np.unique(np.packbits(flags, axis=1), axis=0, return_inverse=True)
        texts = [
            f"Outside the stores' experience: {listed(words[found])}" if found.any() else ""
            for found in np.unpackbits(patterns, axis=1, count=len(words)).astype(bool)
        ]
        return [texts[number] for number in which.ravel()]

    def commonest_cause(self, features: Features) -> str:
        counts = Counter({words: int(rows.sum()) for words, rows in self._causes(features).items()})
        return counts.most_common(1)[0][0]

    def _causes(self, features: Features) -> dict[str, Mask]:
        causes: dict[str, Mask] = {}
        for column, cells, known, weight in zip(
            features.columns, features.values.T, self._stores.values.T, self._weights, strict=True
        ):
            seen, counts = np.unique(known[np.isfinite(known)], return_counts=True)
            if len(seen) < 2 or not weight:
                continue
            if column.role is not Role.NOMINAL:
                leeway = max(_LEEWAY / weight, _LEAST_LEEWAY) * np.ptp(seen)
                causes[f"{column.title} is far above theirs"] = cells > seen[-1] + leeway
                causes[f"{column.title} is far below theirs"] = cells < seen[0] - leeway
            # Where some store has a category to itself, further ones are to be expected.
            elif weight >= _LEAST_WEIGHT and counts.min() > 1:
                is_new = np.isfinite(cells) & ~np.isin(cells, seen)
                causes[f"no store has its {column.title}"] = is_new
        causes["it lies far from all of them"] = self._is_remote(features.positions)
        causes["most of its features are missing"] = np.isnan(features.values).mean(axis=1) > 0.5
        return causes

    def _is_remote(self, positions: Floats) -> Mask:
        """Farther from every store than half the width of the area that the stores cover."""
        points, is_remote = on_sphere(positions), np.zeros(len(positions), dtype=bool)
        placed = np.isfinite(points[:, 0])
        if len(self._places) > 1 and placed.any():
            half_width = np.linalg.norm(np.ptp(self._places, axis=0)) / 2
            is_remote[placed] = KDTree(self._places).query(points[placed])[0] > half_width
        return is_remote
