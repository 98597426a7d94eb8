"""Multidimensional scaling: minimise stress among landmarks, then place any site from them."""

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.manifold import smacof
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats

_PLACING_STEPS = 30
_ROWS_AT_ONCE = 250


class Scaling:
    """A layout whose distances approach ``sqrt(‖a − b‖² + spread_a + spread_b)``.

    That is the root of equation 3 of Shi, Li and Sha (2016). With spreads of zero it is the
    straight distance. ``start`` is the landmarks' first layout, and sets the number of axes.
    """

    def __init__(self, points: Floats, spreads: Floats, start: Floats) -> None:
        self._points, self._spreads = points, spreads
        wanted = squareform(pair_distances(points, spreads))
        self.layout: Floats = smacof(wanted, n_components=start.shape[1], init=start)[0]

    def place(self, points: Floats, spreads: Floats) -> Floats:
        """Put each row where its own stress against the landmarks is least."""
        batches = gen_batches(len(points), _ROWS_AT_ONCE)
        return np.vstack([self._place(points[batch], spreads[batch]) for batch in batches])

    def _place(self, points: Floats, spreads: Floats) -> Floats:
        apart = cdist(points, self._points, "sqeuclidean")
        wanted = np.sqrt(apart + spreads[:, None] + self._spreads)
        centre = self.layout.mean(axis=0)
        # Start by trilateration, which is exact if the distances fit into the layout's axes.
        offsets = self.layout - centre
        excess = (offsets**2).sum(axis=1) - wanted**2
        places = centre + excess @ np.linalg.pinv(offsets, rcond=1e-6).T / 2
        # SMACOF's step for one free point. A landmark that it sits on gives no direction.
        least = 1e-9 * np.abs(self.layout).max()
        for _ in range(_PLACING_STEPS):
            shown = cdist(places, self.layout)
            shown[shown < least] = np.inf
            ratios = wanted / shown
            pushes = ratios.sum(axis=1, keepdims=True) * places - ratios @ self.layout
            places = centre + pushes / len(self.layout)
        return places


def pair_distances(points: Floats, spreads: Floats) -> Floats:
    """The distance of every pair, in the order of ``pdist``."""
    first, second = np.triu_indices(len(points), 1)
    return np.asarray(np.sqrt(pdist(points, "sqeuclidean") + spreads[first] + spreads[second]))


def stress(points: Floats, spreads: Floats, layout: Floats) -> float:
    """The root mean square error of the layout's distances, over that of the true distances."""
    wanted = pair_distances(points, spreads)
    return float(np.linalg.norm(pdist(layout) - wanted) / (np.linalg.norm(wanted) or 1.0))
