"""Walking and driving times along an extract's streets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import checked_positions, in_space
from ordmetric_core.geo.speeds import MODES, Speeds, speed_table
from ordmetric_core.geo.street_map import StreetMap, is_extract, read_street_map
from ordmetric_core.reading.files import load_bytes, naming_errors, source_name

# A place this far from any street is flagged, and one beyond the second distance is out of reach.
FAR_METRES, _OUT_OF_REACH_METRES = 250, 1000
_SAMPLE_METRES, _SAMPLES_TRIED = 40, 6
# A smaller piece of the network is a car park or a fault in the map, and not an island.
_LEAST_NODES = 2_000
# In a town, a cell this wide holds at least this many metres of road for each square kilometre.
_CELL_METRES, _TOWN_DENSITY = 1500, 8000
_JUNCTION_SECONDS = 2.0
_PAIRS_AT_ONCE = 1_000_000
Pairs = tuple[Rows, Rows, Floats]


@dataclass(frozen=True, eq=False)
class Stops:
    """Places on the network: each one's segment, its share along it, and its metres off it."""

    segments: Rows
    shares: Floats
    gaps: Floats

    def __len__(self) -> int:
        return len(self.segments)

    @property
    def are_in_reach(self) -> Mask:
        return self.gaps <= _OUT_OF_REACH_METRES

    def take(self, rows: Any) -> "Stops":
        return Stops(self.segments[rows], self.shares[rows], self.gaps[rows])


class Network:
    """The streets that are open to one mode, as straight segments with minutes each way."""

    def __init__(self, streets: StreetMap, mode: str, speeds: Speeds = ()) -> None:
        if mode not in MODES:
            raise InputError(f'The mode is "{mode}".', 'Give "walk" or "drive".', code="bad_mode")
        ways, table = streets.ways[streets.ways[mode]], speed_table(speeds)
        if ways.empty:
            fact = f"The extract has no streets to {mode} on."
            raise InputError(fact, "Use an extract of a larger area.", code="no_streets")
        corners, owners = shapely.get_coordinates(ways["shape"].to_numpy(), return_index=True)
        # OpenStreetMap keeps seven decimals, and ways meet where they share a position.
        nodes, _ = pd.factorize((corners * 1e7).round().astype(np.int64) @ [1 << 31, 1])
        self.positions = np.empty((nodes.max() + 1, 2))
        self.positions[nodes] = corners[:, ::-1]
        self._points = in_space(self.positions)
        is_segment = (owners[1:] == owners[:-1]) & (nodes[1:] != nodes[:-1])
        self._ends = np.column_stack([nodes[:-1], nodes[1:]])[is_segment]
        owners = owners[1:][is_segment]
        metres = np.linalg.norm(np.subtract(*self._points[self._ends.T]), axis=1)
        self._pace = 0.06 / table["town"]["walking" if mode == "walk" else "service"]
        self._minutes = np.column_stack([metres * self._pace] * 2)
        if mode == "drive":
            self._minutes[:] = self._driving_minutes(ways, owners, metres, table)[:, None]
            oneway = ways["oneway"].to_numpy()[owners]
            self._minutes[np.column_stack([oneway < 0, oneway > 0])] = np.inf
        parts = connected_components(self._graph(), connection="strong")[1]
        sizes = np.bincount(parts)
        first, second = parts[self._ends.T]
        is_kept = (first == second) & (sizes[first] >= min(sizes.max(), _LEAST_NODES))
        if not is_kept.any():
            is_kept[:] = True
        self._ends, self._minutes = self._ends[is_kept], self._minutes[is_kept]
        counts = np.ceil(metres[is_kept] / _SAMPLE_METRES).astype(np.intp)
        self._sampled = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        start, end = self._points[self._ends[self._sampled].T]
        samples = start + (end - start) * ((steps + 0.5) / counts[self._sampled])[:, None]
        self._tree = KDTree(samples, balanced_tree=False, compact_nodes=False)

    def locate(self, positions: Floats) -> Stops:
        """The nearest point on a street. A place with no position is infinitely far from it."""
        is_placed = np.isfinite(positions).all(axis=1)
        count = len(positions)
        stops = Stops(np.zeros(count, np.intp), np.zeros(count), np.full(count, np.inf))
        places, reach = in_space(positions[is_placed]), 2 * _OUT_OF_REACH_METRES
        _, near = self._tree.query(places, _SAMPLES_TRIED, distance_upper_bound=reach)
        segments = self._sampled[np.minimum(near, len(self._sampled) - 1)]
        start, end = (self._points[self._ends[segments, side]] for side in (0, 1))
        along, away = end - start, places[:, None] - start
        shares = np.clip((away * along).sum(axis=2) / (along**2).sum(axis=2), 0, 1)
        gaps = np.linalg.norm(away - shares[..., None] * along, axis=2)
        best = np.arange(len(places)), gaps.argmin(axis=1)
        stops.segments[is_placed], stops.shares[is_placed] = segments[best], shares[best]
        stops.gaps[is_placed] = gaps[best]
        return stops

    def outline(self, position: Floats, limit: float) -> Any:
        """A polygon around the streets that can be reached in time. Empty if there are none."""
        stop = self.locate(position[None])
        [nodes], [delays] = self._ends[stop.segments], self._delays(stop, leaving=True)
        reached = np.zeros(len(self.positions), dtype=bool)
        for node, delay in zip(nodes, delays, strict=True):
            if delay <= limit:
                reached |= np.isfinite(dijkstra(self._forward, indices=node, limit=limit - delay))
        corners = self.positions[reached, ::-1]
        return shapely.concave_hull(shapely.multipoints(corners[:: len(corners) // 4000 + 1]), 0.12)

    def _delays(self, stops: Stops, leaving: bool) -> Floats:
        """The minutes between each stop and its segment's two ends."""
        minutes = self._minutes[stops.segments][:, :: -1 if leaving else 1]
        shares = np.column_stack([stops.shares, 1 - stops.shares])
        return np.asarray(
            np.where(shares > 1e-9, minutes, 0) * shares + self._off_street(stops)[:, None]
        )

    def _off_street(self, stops: Stops) -> Floats:
        return np.where(stops.are_in_reach, stops.gaps * self._pace, np.inf)

    @cached_property
    def _forward(self) -> sparse.csr_array:
        return self._graph()

    @cached_property
    def _backward(self) -> sparse.csr_array:
        return self._forward.T.tocsr()

    def _graph(self) -> sparse.csr_array:
        starts, ends = self._ends.ravel(), self._ends[:, ::-1].ravel()
        minutes = self._minutes.ravel()
        # Of two ways between the same nodes, the quicker counts.
        order = np.argsort(minutes)[: np.isfinite(minutes).sum()]
        order = order[~pd.Index((starts.astype(np.int64) << 32 | ends)[order]).duplicated()]
        size = len(self.positions)
        return sparse.csr_array((minutes[order], (starts[order], ends[order])), shape=(size, size))

    def _driving_minutes(
        self, ways: pd.DataFrame, owners: Rows, metres: Floats, table: pd.DataFrame
    ) -> Floats:
        north, east = np.radians(self.positions[self._ends[:, 0]]).T * 6_371_000 / _CELL_METRES
        east = east * np.cos(np.radians(np.median(self.positions[:, 0])))
        cells = pd.factorize(np.floor(north) * 1e6 + np.floor(east))[0]
        is_town = np.bincount(cells, metres)[cells] > _TOWN_DENSITY * (_CELL_METRES / 1000) ** 2
        own = table.index.get_indexer(pd.Index(ways["kind"]))[owners], np.where(is_town, 0, 1)
        # An edited speed scales the posted limits of its kind of street too.
        usual, edits = table.to_numpy()[own], (table / speed_table(())).to_numpy()[own]
        limits = ways["limit"].to_numpy(np.float64)[owners]
        speeds = np.where(np.isnan(limits), usual, limits * edits)
        is_junction = np.bincount(self._ends.ravel()) > 2
        has_stops = (ways["kind"] != "motorway").to_numpy()[owners]
        stops = np.where(has_stops, is_junction[self._ends].mean(axis=1), 0)
        return np.asarray(0.06 * metres / speeds + stops * _JUNCTION_SECONDS / 60)


class Reach:
    """Targets on a network, ready to be searched for from any origins.

    With `back`, the times are those from the targets to the origins.
    """

    def __init__(self, network: Network, targets: Stops, back: bool = False) -> None:
        self._network, self._targets, self._back = network, targets, back
        graph = network._backward if back else network._forward
        self._graph = graph.indptr.astype(np.intp), graph.indices.astype(np.intp), graph.data
        nodes = network._ends[targets.segments].ravel()
        order = np.argsort(nodes, kind="stable")
        first = np.searchsorted(nodes[order], np.arange(graph.shape[0] + 1))
        self._exits = first, order // 2, network._delays(targets, leaving=back).ravel()[order]
        self._by_segment = np.argsort(targets.segments, kind="stable")

    def pairs(self, origins: Stops, limit: float) -> Iterator[Pairs]:
        """Batches of origins, targets and minutes, for all pairs within the limit."""
        from ordmetric_core.geo.street_search import search

        network, done = self._network, 0
        scratch = np.full(len(network.positions), np.inf), np.full(len(self._targets), np.inf)
        starts = np.ascontiguousarray(network._ends[origins.segments], dtype=np.intp)
        delays = np.ascontiguousarray(network._delays(origins, leaving=not self._back))
        limit = min(float(limit), np.finfo(float).max)
        while done < len(origins):
            count, rows, targets, minutes = search(
                self._graph,
                self._exits,
                starts[done:],
                delays[done:],
                limit,
                scratch,
                _PAIRS_AT_ONCE,
            )
            found = rows.astype(np.intp), targets.astype(np.intp), minutes
            rows, targets, minutes = self._with_direct(
                origins.take(slice(done, done + count)), found, limit
            )
            yield rows + done, targets, minutes
            done += count

    def _with_direct(self, origins: Stops, found: Pairs, limit: float) -> Pairs:
        """Two places on one segment need pass neither of its ends."""
        network, stops = self._network, self._targets
        ordered = stops.segments[self._by_segment]
        low, high = (np.searchsorted(ordered, origins.segments, side) for side in ("left", "right"))
        rows = np.repeat(np.arange(len(origins)), high - low)
        targets = self._by_segment[
            np.arange(len(rows)) + np.repeat(high - np.cumsum(high - low), high - low)
        ]
        along = (stops.shares[targets] - origins.shares[rows]) * (-1 if self._back else 1)
        whole = network._minutes[origins.segments[rows], (along < 0).astype(int)]
        minutes = np.where(along == 0, 0, whole) * np.abs(along)
        gaps = network._off_street(origins)[rows], network._off_street(stops)[targets]
        is_same = (along == 0) & (gaps[0] == gaps[1]) & np.isfinite(gaps[0])
        minutes = np.where(is_same, 0, minutes + gaps[0] + gaps[1])
        is_rival = origins.segments[found[0]] == stops.segments[found[1]]
        rivals = pd.Series(found[2][is_rival], found[0][is_rival] * len(stops) + found[1][is_rival])
        minutes = np.fmin(minutes, rivals.reindex(rows * len(stops) + targets).to_numpy())
        direct = (part[minutes <= limit] for part in (rows, targets, minutes))
        joined = (np.append(old[~is_rival], new) for old, new in zip(found, direct, strict=True))
        rows, targets, minutes = joined
        return rows, targets, minutes


def travel_times(
    streets: str | PathLike[str] | bytes,
    origins: ArrayLike,
    destinations: ArrayLike,
    mode: str = "walk",
) -> Floats:
    """The minutes from each origin to each destination, along the streets of an extract.

    Parameters
    ----------
    streets : path of an ``.osm.pbf`` file, or its bytes
    origins, destinations : array-like of shape (n, 2) and (m, 2)
        Latitudes and longitudes.
    mode : {"walk", "drive"}

    Returns
    -------
    ndarray of shape (n, m)
        Infinite where there is no way, as for a point over 1 km from any street.
    """
    starts, ends = checked_positions(origins), checked_positions(destinations)
    network = Network(read_streets(streets), mode)
    reach, minutes = Reach(network, network.locate(ends)), np.full((len(starts), len(ends)), np.inf)
    for rows, columns, found in reach.pairs(network.locate(starts), np.inf):
        minutes[rows, columns] = found
    return minutes


def read_streets(source: str | PathLike[str] | bytes, only_streets: bool = True) -> StreetMap:
    with naming_errors(source_name(source, None)):
        data = load_bytes(source)
        if not (is_extract(data) and (found := read_street_map(data, only_streets))):
            fact = "It is no OpenStreetMap extract with streets."
            raise InputError(fact, "Download the area as .osm.pbf.", code="no_streets")
    return found
