"""Feature maps of position: trends, bumps, centrality, density and neighbourhood averages."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.kernels import Kernel, typical_distance

_LANDMARKS = 200
_NEIGHBOURS = 30
# RBF widths: the broad one in standard deviations, the local one in typical distances.
_BROAD, _LOCAL = 1.4, 0.2


class PositionMaps:
    """Learned from anchor sites, in a fair order, with their (lat, lon) and their features."""

    def __init__(self, positions: Floats, features: Floats) -> None:
        globe = on_sphere(positions)
        self._centre = np.median(globe, axis=0)
        # The plane that touches the globe at the centre has no seam at the date line.
        self._plane = np.linalg.svd(self._centre[None])[2][1:].T
        flat = (globe - self._centre) @ self._plane
        self._plane /= typical_distance(flat)
        # A stray site in another country must not set the scale for the rest.
        lengths = np.linalg.norm((globe - self._centre) @ self._plane, axis=1)
        self._reach = max(2 * float(np.quantile(lengths, 0.95)), 1.0)
        points = self.flatten(positions)
        spreads, axes = np.linalg.eigh(np.cov(points.T))
        self._whitening = axes / np.sqrt(spreads + 0.05 * spreads.mean())
        self._hubs = points[:_LANDMARKS]
        self._broad = Kernel("rbf", self._hubs @ self._whitening, _BROAD, 1)
        self._local = Kernel("rbf", self._hubs, _LOCAL, 1)
        self._maps = self._broad.feature_map(), self._local.feature_map()
        self._remoteness = np.sort(cdist(points, self._hubs).mean(axis=1))
        self._tree, self._features = KDTree(points), features
        self.n_neighbours = int(np.clip(len(points) // 4, 2, _NEIGHBOURS))
        self._gaps = np.sort(
            self._mean_gaps(self._tree.query(points, self.n_neighbours)[0]), axis=0
        )

    def transform(self, positions: Floats) -> dict[str, Floats]:
        """Each feature map by name, for rows that all have a position."""
        return {
            name: raw if mixing is None else raw @ mixing
            for name, (raw, mixing) in self._factors(positions).items()
        }

    def combine(self, positions: Floats, weights: Mapping[str, Floats]) -> Floats:
        """The sum of each map times its weights, without forming the maps."""
        parts = [
            raw @ (weights[name] if mixing is None else mixing @ weights[name])
            for name, (raw, mixing) in self._factors(positions).items()
        ]
        return np.asarray(np.sum(parts, axis=0))

    def _factors(self, positions: Floats) -> dict[str, tuple[Any, Floats | None]]:
        """Each map as a product of two matrices, or as one alone."""
        points = self.flatten(positions)
        trend = points @ self._whitening
        remoteness = cdist(points, self._hubs).mean(axis=1)
        shares = np.linspace(0, 1, len(self._remoteness))
        distances, nearest = self._tree.query(points, self.n_neighbours)
        nearest, gaps = nearest.ravel(), self._mean_gaps(distances)
        crowding = [np.interp(*both, shares) for both in zip(gaps.T, self._gaps.T, strict=True)]
        starts = np.arange(len(points) + 1) * self.n_neighbours
        shape = (len(points), len(self._features))
        averaging = csr_array(
            (np.full(len(nearest), 1 / self.n_neighbours), nearest, starts), shape
        )
        return {
            "trend": (trend, None),
            "broad": (self._broad(trend), self._maps[0]),
            "local": (self._local(points), self._maps[1]),
            "remoteness": (np.interp(remoteness, self._remoteness, shares)[:, None], None),
            "density": (np.column_stack(crowding), None),
            "neighbourhood": (averaging, self._features),
        }

    @staticmethod
    def _mean_gaps(distances: Any) -> Floats:
        """To the nearest few anchors and to all neighbours. The very nearest may be the site."""
        return np.column_stack([distances[:, 1:6].mean(axis=1), distances[:, 1:].mean(axis=1)])

    def flatten(self, positions: Floats) -> Floats:
        """Positions on a plane, in typical distances from the centre."""
        points = (on_sphere(positions) - self._centre) @ self._plane
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return np.asarray(points * (self._reach / np.maximum(lengths, self._reach)))


def on_sphere(positions: Floats) -> Floats:
    lat, lon = np.radians(positions).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
