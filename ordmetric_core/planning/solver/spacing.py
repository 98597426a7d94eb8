"""The least distance between picks: which sites clash, and cliques that say so in linear rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.geo.earth import chord, in_space, metres_between
from ordmetric_core.geo.network import Network, Reach

# Rounding must not turn exactly the limit into a breach.
_NOISE_METRES = 1e-6
# No part of the Earth curves this many times as sharply as its mean sphere.
_SHARPEST = 1.006
_ALMOST_HALF_WAY_ROUND = 19e6
_LEAST_VIOLATED_SUM = 1.01
_SEEDS_AT_ONCE = 512
_MOST_NEIGHBOURS = 1000
_MOST_TIMES_KEPT = 30_000_000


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

    def take(self, sites: Rows | Mask) -> "Spacing":
        return replace(self, positions=self.positions[sites])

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
        borderline = np.flatnonzero(np.isfinite(lines) & ~found)
        for part in np.array_split(borderline, 1 + len(borderline) * len(others) // 1_000_000):
            found[part] = self.clashes(sites[part], others).any(axis=1)
        return found

    def clashing_pair(self, sites: Rows) -> tuple[int, int] | None:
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


class Journeys:
    """The minutes between a table's rows, the quicker way, up to a limit."""

    def __init__(self, network: Network, positions: Floats, minutes: float) -> None:
        self._stops, self._minutes = network.locate(positions), minutes
        self._reaches = [Reach(network, self._stops, back) for back in (False, True)]
        self._found: dict[int, Floats] = {}

    def minutes(self, rows: Rows, others: Rows) -> Floats:
        """(rows, others), infinite beyond the limit."""
        if len(rows) > len(others):
            return self.minutes(others, rows).T
        times = [self._from(row)[others] for row in rows.tolist()]
        return np.reshape(times, (len(rows), len(others)))

    def _from(self, row: int) -> Floats:
        if row not in self._found:
            if len(self._found) * len(self._stops) > _MOST_TIMES_KEPT:
                self._found.clear()
            times = self._found[row] = np.full(len(self._stops), np.inf)
            times[row] = 0
            for reach in self._reaches:
                _, targets, minutes = reach.pairs(self._stops.take([row]), self._minutes)
                times[targets] = np.minimum(times[targets], minutes)
        return self._found[row]


@dataclass(frozen=True, eq=False)
class TimedSpacing(Spacing):
    """A least travel time. No straight line settles a pair, so a clique is its kernel alone.

    ``metres`` only says how near two sites are much alike, and ``rows`` are the sites in the table.
    """

    limit: float
    journeys: Journeys
    rows: Rows

    @cached_property
    def sure(self) -> float:
        return 0.0

    def take(self, sites: Rows | Mask) -> "Spacing":
        return replace(self, positions=self.positions[sites], rows=self.rows[sites])

    def clashes(self, sites: Rows, others: Rows) -> Mask:
        return self.journeys.minutes(self.rows[sites], self.rows[others]) < self.limit

    def near(self, sites: Rows, others: Rows) -> Mask:
        found = np.zeros(len(sites), dtype=bool)
        for part in np.array_split(others, 1 + len(sites) * len(others) // 1_000_000):
            found |= self.clashes(sites, part).any(axis=1)
        return found

    def clashing_pair(self, sites: Rows) -> tuple[int, int] | None:
        pairs = np.argwhere(np.triu(self.clashes(sites, sites), 1))
        return (int(sites[pairs[0, 0]]), int(sites[pairs[0, 1]])) if len(pairs) else None

    def nearest(self, site: int, others: Rows) -> tuple[int, float]:
        [minutes] = self.journeys.minutes(self.rows[[site]], self.rows[others])
        return int(others[minutes.argmin()]), float(minutes.min())


def spacing_of(length: float, positions: Floats, network: Network | None) -> Spacing:
    """`length` is in metres, or along a network in minutes."""
    if network is None or not length:
        return Spacing(length, positions)
    journeys = Journeys(network, positions, length)
    return TimedSpacing(60 * length, positions, length, journeys, np.arange(len(positions)))


@dataclass(frozen=True, eq=False)
class Clique:
    """Sites that all clash, so that at most one of them is picked.

    They are a kernel, and the sites of a ball that clash with all of it. The ball's diameter is the
    least distance, so any site can be tested alone. ``beyond`` are the kernel's points outside it.
    """

    kernel: Rows
    centre: Floats
    beyond: Floats

    def among(self, kept: Rows) -> "Clique":
        """Once only these sites, which are sorted, are left and numbered anew."""
        return replace(self, kernel=np.flatnonzero(np.isin(kept, self.kernel)))


def around(spacing: Spacing, kernel: Rows) -> Clique:
    """The ball lies between the kernel's two farthest sites."""
    points = spacing.points[kernel]
    one, other = divmod(cdist(points, points).argmax(), len(kernel))
    centre = (points[one] + points[other]) / 2
    outside = ((points - centre) ** 2).sum(axis=1) > (spacing.sure / 2) ** 2
    return Clique(kernel, centre, points[outside])


def members(spacing: Spacing | None, cliques: Sequence[Clique], sites: Rows) -> sparse.csr_array:
    """(cliques, sites): 1 for a member. The sites are sorted."""
    shape = (len(cliques), len(sites))
    if not (spacing and cliques and len(sites)):
        return sparse.csr_array(shape)
    points = spacing.points[sites]
    pairs = KDTree([clique.centre for clique in cliques]).sparse_distance_matrix(
        KDTree(points, balanced_tree=False), spacing.sure / 2, output_type="ndarray"
    )
    owners, places = pairs["i"], pairs["j"]
    beyond = np.concatenate([clique.beyond for clique in cliques])
    counts = np.array([len(clique.beyond) for clique in cliques])
    starts, kept = np.cumsum(counts) - counts, np.ones(len(pairs), dtype=bool)
    asked = np.arange(len(pairs))
    for turn in range(counts.max()):
        asked = asked[counts[owners[asked]] > turn]
        lines = points[places[asked]] - beyond[starts[owners[asked]] + turn]
        kept[asked] &= np.einsum("ij,ij->i", lines, lines) < spacing.sure**2
    kernels = np.concatenate([clique.kernel for clique in cliques])
    holders = np.repeat(np.arange(len(cliques)), [len(clique.kernel) for clique in cliques])
    found = np.searchsorted(sites, kernels) % len(sites)
    present = sites[found] == kernels
    cells = np.append(owners[kept], holders[present]), np.append(places[kept], found[present])
    return _ones(cells, shape)


def _ones(cells: tuple[Rows, Rows], shape: tuple[int, int]) -> sparse.csr_array:
    # Repeated cells are found by sorting, which is far quicker in the short columns.
    matrix = sparse.csc_array((np.ones(len(cells[0])), cells), shape=shape)
    matrix.data[:] = 1
    return matrix.tocsr()


def violated(spacing: Spacing, sites: Rows, shares: Floats) -> list[Clique]:
    """Cliques of which more than one site in all is taken, by these shares of the sites."""
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > 1e-6)]
    sites, shares = sites[order], shares[order]
    found = {}
    for start in range(0, len(sites), _SEEDS_AT_ONCE):
        seeds = np.arange(start, min(start + _SEEDS_AT_ONCE, len(sites)))
        near = spacing.clashes(sites[seeds], sites)
        around_seeds = np.flatnonzero(near.any(axis=0))
        clash = spacing.clashes(sites[around_seeds], sites[around_seeds])
        np.fill_diagonal(clash, False)
        for seed in np.searchsorted(around_seeds, seeds[near @ shares >= _LEAST_VIOLATED_SUM]):
            kernel = around_seeds[_grown(clash, [seed], clash[seed])]
            if shares[kernel].sum() >= _LEAST_VIOLATED_SUM:
                found[frozenset(kernel)] = sites[kernel]
    return [around(spacing, kernel) for kernel in found.values()]


def _grown(clash: Mask, clique: list[int], wanted: Mask) -> list[int]:
    """The clique, with each wanted site in turn that clashes with all before it."""
    free = wanted & clash[clique].all(axis=0)
    while free[place := int(free.argmax())]:
        clique = [*clique, place]
        free &= clash[place]
    return clique


def covering(
    spacing: Spacing, sites: Rows, seeds: Rows, known: sparse.csr_array
) -> sparse.csr_array:
    """Cliques that, with the known ones, forbid every clash of the seeds with the sites.

    Seeds are places among the sites. Cliques are rows, as ``members`` gives them.
    """
    by_site, cells = known.T.tocsr(), [np.empty((2, 0), dtype=np.intp)]
    for seed in seeds:
        others = np.flatnonzero(spacing.clashes(sites[[seed]], sites)[0])
        left = (by_site[[seed]] @ known).toarray()[0, others] == 0
        left[own := int(np.searchsorted(others, seed))] = False
        if not left.any():
            continue
        # Far more neighbours than this would cost more memory than they save rounds.
        keep = np.argsort(~np.isin(others, seeds), kind="stable")[:_MOST_NEIGHBOURS]
        keep = np.append(own, keep[keep != own])
        others, left = others[keep], left[keep]
        clash = spacing.clashes(sites[others], sites[others])
        np.fill_diagonal(clash, False)
        while left.any():
            clique = _grown(clash, _grown(clash, [0], left), clash[0])
            left[clique] = False
            cells.append(np.array([[len(cells) - 1] * len(clique), others[clique]]))
    owners, places = np.hstack(cells)
    return _ones((owners, places), (len(cells) - 1, len(sites)))
