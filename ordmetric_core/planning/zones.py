"""White space: the distinct places where high ranks gather, away from what the user knows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.geo.earth import in_space
from ordmetric_core.geo.naming import place_names
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.table import Sites

MOST_ZONES = 10
_FEWEST_DENSE = 1000
_TOP_SHARE, _MOST_TOP = 0.2, 20_000
# In steps between neighbouring cells: how far a cell touches, and a zone reaches from its best.
_TOUCH, _RADIUS = 1.3, 3.2
# Scattered sites are taken as cells that hold about so many of them.
_SITES_A_CELL = 6


@dataclass(frozen=True, eq=False)
class Zone:
    """``rows`` are its sites, best first. ``square_km`` is known for hexagons."""

    name: str
    rows: Rows
    square_km: float | None

    @property
    def best(self) -> int:
        return int(self.rows[0])


def has_zones(sites: Sites) -> bool:
    """Whether the sites lie so densely that the best of them are one another's neighbours."""
    is_dense = np.isfinite(sites.positions[:, 0]).sum() >= _FEWEST_DENSE
    return bool(is_dense) or resolution_of(sites) is not None


def find_zones(ranking: Ranking, known: Mask, streets: StreetMap | None = None) -> list[Zone]:
    """Best first. Each is the unbroken patch of top-fifth sites around a best one.

    No zone holds a ``known`` site or one that touches it.
    """
    sites, is_hexagons = ranking.sites, resolution_of(ranking.sites) is not None
    places = in_space(sites.positions)
    placed = ranking.order[np.isfinite(places[ranking.order, 0])]
    distinct = np.unique(places[placed], axis=0)
    if len(distinct) <= _SITES_A_CELL:
        return []
    sample = distinct[:: len(distinct) // 2000 + 1]
    gaps = KDTree(distinct).query(sample, [2 if is_hexagons else _SITES_A_CELL + 1])[0]
    step = float(np.median(gaps))
    free = placed[: min(max(int(_TOP_SHARE * len(placed)), 1), _MOST_TOP)]
    if len(avoided := placed[known[placed]]):
        free = free[np.asarray(KDTree(places[avoided]).query(places[free])[0]) > _TOUCH * step]
    patches: list[Rows] = []
    while len(free) and len(patches) < MOST_ZONES:
        away = np.linalg.norm(places[free] - places[free[0]], axis=1)
        near = free[away <= _RADIUS * step]
        patches.append(near[_touching_first(places[near], _TOUCH * step)])
        # The next zone's best site must not be a mere outskirt of this one.
        free = free[np.asarray(KDTree(places[patches[-1]]).query(places[free])[0]) > _TOUCH * step]
    if not patches:
        return []
    names = place_names(sites.positions[[rows[0] for rows in patches]], streets, 2 * step)
    cell = np.sqrt(3) / 2 * (step / 1000) ** 2
    return [
        Zone(name, rows, cell * len(rows) if is_hexagons else None)
        for name, rows in zip(names, patches, strict=True)
    ]


def _touching_first(places: np.ndarray, reach: float) -> Mask:
    """Which places a chain of short steps links to the first."""
    cells, owners = np.unique((places / (reach / 20)).round(), axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(20, output_type="ndarray")
    links = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(cells), len(cells)))
    labels = connected_components(links, directed=False)[1][owners.ravel()]
    return np.asarray(labels == labels[0])
