"""The least distance as linear rules: of sites that all clash, at most one is picked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ordmetric_core.ranking.methods.base import Floats, Rows
from ordmetric_core.ranking.shortlist.spacing import Spacing

_BREACH = 1.01


@dataclass(frozen=True, eq=False)
class Clique:
    """Some sites that all clash, and the sites of a ball that clash with each of those.

    The ball's diameter is the least distance. So any site can be tested, without the others.
    """

    kernel: Rows
    centre: Floats


def around(spacing: Spacing, kernel: Rows) -> Clique:
    """The ball lies between the kernel's two farthest sites."""
    points = spacing.points[kernel]
    ends = np.unravel_index(cdist(points, points).argmax(), (len(kernel),) * 2)
    return Clique(kernel, points[list(ends)].mean(axis=0))


def members(spacing: Spacing, cliques: Sequence[Clique], sites: Rows) -> Iterator[Rows]:
    """For each clique, the places of its members among these sites, which are sorted."""
    points, radius = spacing.points[sites], spacing.sure / 2
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    for clique in cliques:
        inside = np.array(tree.query_ball_point(clique.centre, radius), dtype=np.intp)
        kernel = spacing.points[clique.kernel]
        beyond = kernel[((kernel - clique.centre) ** 2).sum(axis=1) > radius**2]
        if len(beyond):
            inside = inside[(cdist(beyond, points[inside]) < spacing.sure).all(axis=0)]
        places = np.searchsorted(sites, clique.kernel) % len(sites)
        yield np.union1d(inside, places[sites[places] == clique.kernel])


def as_matrix(sets: Sequence[Rows], width: int) -> sparse.csr_array:
    """One row of ones and zeros for each set of places."""
    starts = np.cumsum([0, *map(len, sets)])
    places = np.concatenate([np.empty(0, dtype=np.intp), *sets])
    return sparse.csr_array((np.ones(len(places)), places, starts), shape=(len(sets), width))


def breached(spacing: Spacing, sites: Rows, shares: Floats) -> list[Clique]:
    """Cliques of which more than one site in all is taken, by these shares of the sites."""
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > 1e-6)]
    sites, shares = sites[order], shares[order]
    tree = KDTree(spacing.points[sites])
    found = {}
    for seed, point in enumerate(tree.data):
        others = np.sort(tree.query_ball_point(point, spacing.reach))
        if shares[others].sum() < _BREACH:
            continue
        clash = spacing.clashes(sites[others], sites[others])
        np.fill_diagonal(clash, False)
        kernel, free = [seed], clash[np.searchsorted(others, seed)]
        while free.any():
            kernel.append(others[free.argmax()])
            free = free & clash[free.argmax()]
        if shares[kernel].sum() >= _BREACH:
            found[frozenset(kernel)] = sites[kernel]
    return [around(spacing, kernel) for kernel in found.values()]


def covering(spacing: Spacing, sites: Rows, seeds: Rows, known: Sequence[Rows]) -> list[Rows]:
    """Cliques that, with the known ones, forbid every clash of the seeds with the sites.

    Seeds and cliques are places among the sites.
    """
    matrix = as_matrix(known, len(sites)).tocsc()
    uncovered = {}
    for seed in seeds:
        left = spacing.clashes(sites[[seed]], sites)[0]
        left[seed] = False
        for clique in matrix.indices[matrix.indptr[seed] : matrix.indptr[seed + 1]]:
            left[known[clique]] = False
        uncovered[seed] = left
    found = []
    for seed, left in uncovered.items():
        if not left.any():
            continue
        others = np.flatnonzero(spacing.clashes(sites[[seed]], sites)[0])
        clash = spacing.clashes(sites[others], sites[others])
        np.fill_diagonal(clash, False)
        while left.any():
            wanted, free, taken = left[others], np.ones(len(others), dtype=bool), []
            while free.any():
                place = first.argmax() if (first := free & wanted).any() else free.argmax()
                taken.append(place)
                free &= clash[place]
            found.append(clique := others[taken])
            for member in clique:
                if member in uncovered:
                    uncovered[member][clique] = False
    return found
