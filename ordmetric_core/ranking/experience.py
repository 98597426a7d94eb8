"""Whether a site lies outside what the stores have seen."""

import numpy as np
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.position_maps import on_sphere
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import listed

# A number may pass the stores' range by this share of it before it is called out.
_LEEWAY = 0.25
# Features with less than this share of the mean relevance raise no flag.
_LEAST_RELEVANCE = 0.4


class Experience:
    """``places`` are the stores' points on the sphere, or none if position does not count."""

    def __init__(self, stores: Features, relevance: Floats, places: Floats) -> None:
        self._stores, self._relevance, self._places = stores, relevance, places

    def warnings(self, features: Features) -> list[str]:
        """For each row, how it lies outside the stores' experience, or an empty text."""
        relevance, known = self._relevance, self._stores.values
        least = _LEAST_RELEVANCE / len(relevance)
        causes: dict[str, Mask] = {}
        for place, column in enumerate(features.columns):
            cells, seen = features.values[:, place], known[np.isfinite(known[:, place]), place]
            # If the stores are all alike in a feature, the model cannot tell whether it matters.
            is_constant = len(np.unique(seen)) == 1
            if not len(seen) or not (is_constant or relevance[place] >= least):
                continue
            if column.role is Role.NOMINAL:
                is_new = np.isfinite(cells) & ~np.isin(cells, seen)
                causes[f"no store has its {column.name}"] = is_new
            else:
                leeway = _LEEWAY * np.ptp(seen)
                causes[f"{column.name} is far above theirs"] = cells > seen.max() + leeway
                causes[f"{column.name} is far below theirs"] = cells < seen.min() - leeway
        causes["it lies far from all of them"] = self._is_remote(features.positions)
        causes["most of its features are missing"] = np.isnan(features.values).mean(axis=1) > 0.5
        flags, words = np.column_stack(list(causes.values())), np.array(list(causes))
        patterns, which = np.unique(np.packbits(flags, axis=1), axis=0, return_inverse=True)
        texts = [
            f"Outside the stores' experience: {listed(words[found])}" if found.any() else ""
            for found in np.unpackbits(patterns, axis=1, count=len(words)).astype(bool)
        ]
        return [texts[number] for number in which.ravel()]

    def _is_remote(self, positions: Floats) -> Mask:
        """Farther from every store than half the width of the area that the stores cover."""
        points, is_remote = on_sphere(positions), np.zeros(len(positions), dtype=bool)
        placed = np.isfinite(points[:, 0])
        if len(self._places) > 1 and placed.any():
            half_width = np.linalg.norm(np.ptp(self._places, axis=0)) / 2
            is_remote[placed] = KDTree(self._places).query(points[placed])[0] > half_width
        return is_remote
