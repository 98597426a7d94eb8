"""Sites as points in two or three dimensions, by projection or by multidimensional scaling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.manifold import smacof
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.ranking.ranking import Ranking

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


SAMPLE_SIZE, TOP_SITES, LANDMARKS = 5000, 100, 300
_CHECKED_SITES = 500
# An axis whose spread is below this share of the coordinates' size is rounding noise.
_NOISE = 1e-6
_VERDICTS = ((0.1, "a faithful picture"), (0.2, "a fair picture"), (np.inf, "only a rough picture"))


@dataclass(frozen=True, eq=False)
class Embedding:
    """Some rows' coordinates, and what they mean. There may be fewer axes than were asked for.

    Attributes
    ----------
    rows : ndarray of shape (m,)
    coordinates : ndarray of shape (m, len(axes))
    axes : tuple of str
        What each axis is.
    reading : str
        How to read the picture, and how far to trust it.
    place : callable
        Coordinates for further rows, in the same picture.
    stress : float or None
        For multidimensional scaling, the relative error of its distances.
    """

    rows: Rows
    coordinates: Floats
    axes: tuple[str, ...]
    reading: str
    place: Callable[[Rows], Floats]
    stress: float | None = None

    def including(self, rows: Sequence[int] | Rows) -> "Embedding":
        """The same picture with these rows in it too. No site moves."""
        new = np.setdiff1d(np.asarray(rows, dtype=np.intp), self.rows)
        if not len(new):
            return self
        coordinates = np.vstack([self.coordinates, self.place(new)])
        return replace(self, rows=np.concatenate([self.rows, new]), coordinates=coordinates)


def project_sites(ranking: Ranking, dimensions: int) -> Embedding:
    """The model's own axes, or else its score and the principal axes of what remains."""
    rows, points = _sample(ranking), ranking.geometry.points
    known = points(rows)
    if ranking.geometry.has_own_axes:
        directions, axes, reading = _own_axes(known, ranking.values[rows], dimensions)
        centre = known.mean(axis=0)

        def place(rows: Rows) -> Floats:
            return (points(rows) - centre) @ directions
    else:
        scored = int(np.ptp(ranking.values) > 0)
        rest = _principal_axes(known[:, 1:], np.abs(known).max())[:, : dimensions - scored]
        axes = ["Learned score"] if scored else []
        axes += [f"Remaining variation {number + 1} (not learned)" for number in range(len(rest.T))]
        reading = (
            "From its examples this method learns only one axis, the score. Any other "
            "axis shows how the sites' features differ apart from that."
            if scored
            else "All sites have the same score, so no axis here is learned."
        )

        def place(rows: Rows) -> Floats:
            return np.hstack([ranking.values[rows, None][:, :scored], points(rows)[:, 1:] @ rest])

    reading += _shortage(len(axes), dimensions)
    return Embedding(rows, place(rows), tuple(axes), reading, place).including(_key_rows(ranking))


def scale_distances(ranking: Ranking, dimensions: int) -> Embedding:
    """Multidimensional scaling of the learned distances, as in the ordinal paper's Figure 2."""
    rows = _sample(ranking)
    points, spreads = ranking.geometry.points(rows), _spreads(ranking, rows)
    landmarks = _landmarks(points)
    directions = _principal_axes(points[landmarks], np.abs(points).max())[:, :dimensions]
    shortage = _shortage(len(directions.T), dimensions)
    start = points @ _towards_better(directions, points, ranking.values[rows])
    scaling = Scaling(points[landmarks], spreads[landmarks], start[landmarks])

    def place(rows: Rows) -> Floats:
        return scaling.place(ranking.geometry.points(rows), _spreads(ranking, rows))

    is_whole = len(landmarks) == len(rows)
    layout = scaling.layout if is_whole else scaling.place(points, spreads)
    # Landmarks come first in the sample, and would flatter the figure.
    checked = slice(-_CHECKED_SITES, None)
    error = stress(points[checked], spreads[checked], layout[checked])
    verdict = next(words for limit, words in _VERDICTS if error < limit)
    reading = (
        f"Sites lie as far apart as {_distance_words(ranking)}. The axes have no meaning of their "
        f"own. Distances are off by about {error:.0%} (stress, among {len(layout[checked]):,} "
        f"sites): {verdict}."
    )
    if not is_whole:
        reading += f" Sites are placed from {len(landmarks)} landmarks."
    axes = tuple(f"Scaling axis {number + 1}" for number in range(len(layout.T)))
    embedding = Embedding(rows, layout, axes, reading + shortage, place, error)
    return embedding.including(_key_rows(ranking))


def _sample(ranking: Ranking) -> Rows:
    """Rows in a seeded random order that does not depend on the table's."""
    order = ranking.prepared.content_order(ranking.values)
    return np.random.default_rng(0).permutation(order)[:SAMPLE_SIZE]


def _key_rows(ranking: Ranking) -> Rows:
    return np.concatenate([ranking.sites.rows(list(ranking.marks)), ranking.order[:TOP_SITES]])


def _landmarks(points: Floats) -> Rows:
    """All of a few points, or else the first distinct ones, since duplicates would add nothing."""
    if len(points) <= LANDMARKS:
        return np.arange(len(points))
    return np.sort(np.unique(points, axis=0, return_index=True)[1])[:LANDMARKS]


def _spreads(ranking: Ranking, rows: Rows) -> Floats:
    spreads = ranking.model.spreads(ranking.prepared.features.take(rows))
    return np.zeros(len(rows)) if spreads is None else spreads


def _distance_words(ranking: Ranking) -> str:
    if ranking.model.ordinal_fit:
        return "their expected distances say, which include each level's variance"
    if ranking.geometry.has_own_axes:
        return "this method's distances say"
    return "the learned score and their remaining features put them"


def _own_axes(points: Floats, scores: Floats, dimensions: int) -> tuple[Floats, list[str], str]:
    """Directions in the model's space, their names, and a sentence about them."""
    size, variances = np.abs(points).max(), points.var(axis=0)
    principal = _principal_axes(points, size)
    varying = np.flatnonzero(np.sqrt(variances) > _NOISE * size)
    if len(points.T) <= 3 and len(varying) == len(principal.T):
        directions = np.eye(len(points.T))[:, varying[:dimensions]]
        name, reading = "Learned axis", "These are the method's own axes."
    else:
        directions = _towards_better(principal[:, :dimensions], points, scores)
        name = "Learned direction"
        reading = f"These are the main directions among the method's {len(points.T):,} axes."
    shares = (points @ directions).var(axis=0) / (variances.sum() or 1.0)
    axes = [f"{name} {number} ({share:.0%})" for number, share in enumerate(shares, 1)]
    reading += " Each percentage is a share of the variance along all of the method's axes."
    return directions, axes, reading


def _principal_axes(points: Floats, size: float) -> Floats:
    """Directions as columns, widest first, without those that hold only rounding noise."""
    if not points.size:
        return np.empty((0, 0))
    _, lengths, directions = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    kept = directions[lengths > _NOISE * size * np.sqrt(len(points))]
    heaviest = kept[np.arange(len(kept)), np.abs(kept).argmax(axis=1)]
    return np.asarray(kept.T * np.sign(heaviest))


def _towards_better(directions: Floats, points: Floats, scores: Floats) -> Floats:
    """Turn each direction so that scores rise along it, and two pictures are easy to compare."""
    return np.where((scores - scores.mean()) @ points @ directions < 0, -directions, directions)


def _shortage(count: int, dimensions: int) -> str:
    if not count:
        raise InputError(
            "This method puts all sites in one place, so there is nothing to draw.",
            "Mark sites that differ, or choose another method.",
            code="nothing_to_draw",
        )
    if count == dimensions:
        return ""
    axes = "one axis" if count == 1 else "two axes"
    return f" The sites differ along only {axes}, so no more is drawn."
