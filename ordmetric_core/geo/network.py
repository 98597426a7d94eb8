"""Walking and driving times along an extract's streets."""

from dataclasses import dataclass
from functools import cached_property, partial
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
from ordmetric_core.cores import on_all_cores
from ordmetric_core.errors import InputError
from ordmetric_core.geo.earth import checked_positions, in_space
from ordmetric_core.geo.speeds import MODES, Speeds, speed_table
from ordmetric_core.geo.street_map import StreetMap, is_extract, read_street_map
from ordmetric_core.geo.street_tags import FERRY, ROADS
from ordmetric_core.reading.files import load_bytes, naming_errors, source_name

# A place this far from any street is flagged, and one beyond the second distance is out of reach.
FAR_METRES, OUT_OF_REACH_METRES = 250, 1000
_SAMPLE_METRES, _SAMPLES_TRIED = 40, 6
# A smaller piece of the network is a car park or a fault in the map, unless it is an island: a
# piece of some length that lies this far from the rest.
_LEAST_NODES, _ISLAND_LENGTH, _ISLAND_GAP = 2_000, 500, 250
# As in Valhalla, a town has 12 km of road for each square kilometre, within about 2 km.
_CELL_METRES, _TOWN_DENSITY = 1180, 12_000
_JUNCTION_SECONDS = 2.0
_PLACES_AT_ONCE, _BATCHES = 50_000, 32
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
        return self.gaps <= OUT_OF_REACH_METRES

    def take(self, rows: Any) -> "Stops":
        return Stops(self.segments[rows], self.shares[rows], self.gaps[rows])


def _keys(corners: Floats) -> Rows:
    """OpenStreetMap keeps seven decimals, and ways meet where they share a position."""
    return np.asarray((corners * 1e7).round().astype(np.int64) @ [1 << 31, 1])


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
        nodes, keys = pd.factorize(_keys(corners))
        self.positions = np.empty((len(keys), 2))
        self.positions[nodes] = corners[:, ::-1]
        is_segment = (owners[1:] == owners[:-1]) & (nodes[1:] != nodes[:-1])
        self._ends = np.column_stack([nodes[:-1], nodes[1:]])[is_segment]
        ways = ways.drop(columns=["shape", "name"]).iloc[owners[1:][is_segment]]
        self._points = in_space(self.positions)
        metres = np.linalg.norm(np.subtract(*self._points[self._ends.T]), axis=1)
        self._pace = 0.06 / table["town"]["walking" if mode == "walk" else "service"]
        self._minutes = np.column_stack([metres * self._pace] * 2)
        if mode == "drive":
            at = _keys(streets.barriers[["lon", "lat"]].to_numpy(np.float64))
            waits = (
                pd.Series(streets.barriers["seconds"].to_numpy(np.float64), at).groupby(at).max()
            )
            waits_at_ends = waits.reindex(keys, fill_value=0).to_numpy()[self._ends[:, ::-1]]
            self._minutes = self._driving_minutes(ways, metres, table) + waits_at_ends / 60
        elif (is_ferry := (ways["kind"] == FERRY).to_numpy()).any():
            speeds_there = ways["limit"][is_ferry].fillna(table["town"][FERRY]).to_numpy()
            self._minutes[is_ferry] = (0.06 * metres[is_ferry] / speeds_there)[:, None]
        shut = streets.barriers[["lon", "lat"]][~streets.barriers[mode].astype(bool)]
        is_kept = self._cut_at(np.isin(keys, _keys(shut.to_numpy(np.float64))), metres)
        self._ends, self._minutes = self._ends[is_kept], self._minutes[is_kept]
        is_sealed = ways["is_sealed"].to_numpy(bool)[is_kept]
        counts = np.ceil(metres[is_kept] / _SAMPLE_METRES).astype(np.intp)
        counts *= ~is_sealed | is_sealed.all()
        self._sampled = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        start, end = self._points[self._ends[self._sampled].T]
        samples = start + (end - start) * ((steps + 0.5) / counts[self._sampled])[:, None]
        self._tree = KDTree(samples, balanced_tree=False, compact_nodes=False)

    def _cut_at(self, is_barrier: Mask, metres: Floats) -> Mask:
        """Give each segment an end of its own at these nodes. Returns the segments to keep."""
        joined = connected_components(self._graph(), connection="weak")[1][self._ends[:, 0]]
        cut = is_barrier[self._ends]
        copied = np.r_[: len(self.positions), self._ends[cut]]
        self._ends[cut] = np.arange(len(self.positions), len(copied))
        self.positions, self._points = self.positions[copied], self._points[copied]
        parts = connected_components(self._graph(), connection="strong")[1]
        sizes, (own, other) = np.bincount(parts), parts[self._ends.T]
        is_inner = own == other
        is_kept = is_inner & (sizes[own] >= min(sizes.max(), _LEAST_NODES))
        if not is_kept.any():
            return np.ones(len(own), dtype=bool)
        is_long = np.bincount(own, metres * is_inner)[own] >= _ISLAND_LENGTH
        if (apart := is_inner & is_long & ~np.isin(joined, joined[is_kept])).any():
            mainland = KDTree(self._points[self._ends[is_kept, 0]], balanced_tree=False)
            gaps = pd.Series(mainland.query(self._points[self._ends[apart, 0]])[0])
            is_kept[apart] = gaps.groupby(own[apart]).transform("median") > _ISLAND_GAP
        return is_kept

    @cached_property
    def top_speed(self) -> float:
        """In metres a minute."""
        metres = np.linalg.norm(np.subtract(*self._points[self._ends.T]), axis=1)
        return float(max((metres / self._minutes.min(axis=1)).max(), 1 / self._pace))

    def locate(self, positions: Floats) -> Stops:
        """The nearest point on a street that can be joined. With no position, it is never near."""
        count, placed = len(positions), np.flatnonzero(np.isfinite(positions).all(axis=1))
        stops = Stops(np.zeros(count, np.intp), np.zeros(count), np.full(count, np.inf))

        def fill(rows: Rows) -> None:
            places, reach = in_space(positions[rows]), 2 * OUT_OF_REACH_METRES
            _, near = self._tree.query(places, _SAMPLES_TRIED, distance_upper_bound=reach)
            segments = self._sampled[np.minimum(near, len(self._sampled) - 1)]
            start, end = (self._points[self._ends[segments, side]] for side in (0, 1))
            along, away = end - start, places[:, None] - start
            dot = "ijk,ijk->ij"
            shares = (np.einsum(dot, away, along) / np.einsum(dot, along, along)).clip(0, 1)
            away -= shares[..., None] * along
            gaps = np.einsum(dot, away, away)
            best = np.arange(len(places)), gaps.argmin(axis=1)
            stops.segments[rows], stops.shares[rows] = segments[best], shares[best]
            stops.gaps[rows] = np.sqrt(gaps[best])

        on_all_cores(fill, np.array_split(placed, 1 + len(placed) // _PLACES_AT_ONCE))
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

    def _driving_minutes(self, ways: pd.DataFrame, metres: Floats, table: pd.DataFrame) -> Floats:
        """Along each segment, and against it."""
        north, east = np.radians(self.positions[self._ends[:, 0]]).T * 6_371_000 / _CELL_METRES
        east = east * np.cos(np.radians(self.positions[self._ends[:, 0], 0].round()))
        cells, keys = pd.factorize(np.floor(north) * 1e6 + np.floor(east))
        kinds = table.index.get_indexer(pd.Index(ways["kind"]))
        # Car parks and ferries make no town.
        is_road = ways["kind"].isin(ROADS[:-1]).to_numpy()
        roads = pd.Series(np.bincount(cells, metres * is_road).astype(np.float64), keys)
        steps = (1e6 * row + column for row in (-1, 0, 1) for column in (-1, 0, 1))
        around = np.nansum([roads.reindex(keys + step) for step in steps], axis=0)
        is_town = around[cells] > _TOWN_DENSITY * 9 * (_CELL_METRES / 1000) ** 2
        own = kinds, np.where(is_town, 0, 1)
        # An edited speed scales the posted limits of its kind of street too.
        usual, edits = table.to_numpy()[own], (table / speed_table(())).to_numpy()[own]
        limits = ways[["limit", "back_limit"]].to_numpy(np.float64)
        usual = usual * ways["share"].to_numpy(np.float64)
        speeds = np.where(np.isnan(limits), usual[:, None], limits * edits[:, None])
        # A road that is of a higher class than those it meets has the right of way.
        meeting = np.zeros((len(self.positions), len(table)), dtype=np.int16)
        np.add.at(meeting, (self._ends, kinds[:, None]), 1)
        gives_way = meeting.cumsum(axis=1, dtype=np.int16)[self._ends, kinds[:, None]] > 2
        stops = np.where(ways["kind"] == "motorway", 0, gives_way.mean(axis=1))
        minutes = 0.06 * metres[:, None] / speeds + stops[:, None] * _JUNCTION_SECONDS / 60
        oneway = ways["oneway"].to_numpy()
        return np.where(np.column_stack([oneway < 0, oneway > 0]), np.inf, minutes)


class Reach:
    """Targets on a network, ready to be searched for from any origins.

    With `back`, the times are those from the targets to the origins.
    """

    def __init__(self, network: Network, targets: Stops, back: bool = False) -> None:
        self._network, self._targets, self._back = network, targets, back
        graph = network._backward if back else network._forward
        self._graph = graph.indptr.astype(np.int32), graph.indices.astype(np.int32), graph.data
        self._width = float(np.median(graph.data)) / 2 or 0.01
        nodes = network._ends[targets.segments].ravel()
        order = np.argsort(nodes, kind="stable")
        first = np.searchsorted(nodes[order], np.arange(graph.shape[0] + 1)).astype(np.int32)
        delays = network._delays(targets, leaving=back).ravel()[order]
        self._exits = first, (order // 2).astype(np.int32), delays
        self._by_segment = np.argsort(targets.segments, kind="stable")
        self._segments = targets.segments[self._by_segment]

    def totals(self, origins: Stops, limit: float, amounts: Floats) -> Floats:
        """For each origin, the sums of the targets' rows of ``amounts`` within the limit."""
        amounts = np.ascontiguousarray(amounts, dtype=np.float64)
        # Origins that lie together visit the same nodes, which keeps those in the cache.
        order = np.argsort(origins.segments, kind="stable")
        search = partial(self._search, origins, limit, amounts, False)
        totals = np.empty((len(order), amounts.shape[1]))
        batches = np.array_split(order, min(len(order), _BATCHES) or 1)
        totals[order] = np.vstack([found[0] for found in on_all_cores(search, batches)])
        return totals

    def pairs(self, origins: Stops, limit: float) -> Pairs:
        """Origins, targets and minutes, for all pairs within the limit."""
        rows = np.arange(len(origins))
        search = partial(self._search, origins, limit, np.empty((len(self._targets), 0)), True)
        found = on_all_cores(search, np.array_split(rows, min(1 + len(rows) // 16, _BATCHES)))
        _, counts, targets, minutes = map(np.concatenate, zip(*found, strict=True))
        return np.repeat(rows, counts), targets, minutes

    def _search(
        self, origins: Stops, limit: float, amounts: Floats, lists_pairs: bool, rows: Rows
    ) -> tuple[Floats, Rows, Rows, Floats]:
        from ordmetric_core.geo.street_search import search

        network, origins, limit = self._network, origins.take(rows), min(float(limit), 1e300)
        starts = np.ascontiguousarray(network._ends[origins.segments], dtype=np.int32)
        delays = np.ascontiguousarray(network._delays(origins, leaving=not self._back))
        ways = self._graph, self._exits, self._direct(origins, limit)
        found: tuple[Floats, Rows, Rows, Floats]
        found = search(*ways, starts, delays, limit, self._width, amounts, lists_pairs)
        return found

    def _direct(self, origins: Stops, limit: float) -> tuple[Any, Any, Floats]:
        """Two places on one segment need pass neither of its ends."""
        network, stops = self._network, self._targets
        low, high = (
            np.searchsorted(self._segments, origins.segments, it) for it in ("left", "right")
        )
        rows = np.repeat(np.arange(len(origins)), high - low)
        targets = self._by_segment[
            np.arange(len(rows)) + np.repeat(high - np.cumsum(high - low), high - low)
        ]
        along = (stops.shares[targets] - origins.shares[rows]) * (-1 if self._back else 1)
        whole = network._minutes[origins.segments[rows], (along < 0).astype(int)]
        minutes = np.where(along == 0, 0, whole) * np.abs(along)
        gaps = network._off_street(origins)[rows], network._off_street(stops.take(targets))
        is_same = (along == 0) & (gaps[0] == gaps[1]) & np.isfinite(gaps[0])
        minutes = np.where(is_same, 0, minutes + gaps[0] + gaps[1])
        first = np.searchsorted(rows[minutes <= limit], np.arange(len(origins) + 1))
        return (
            first.astype(np.int32),
            targets[minutes <= limit].astype(np.int32),
            minutes[minutes <= limit],
        )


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
    rows, columns, found = reach.pairs(network.locate(starts), np.inf)
    minutes[rows, columns] = found
    return minutes


def read_streets(source: str | PathLike[str] | bytes, only_streets: bool = True) -> StreetMap:
    with naming_errors(source_name(source, None)):
        data = load_bytes(source)
        if not (is_extract(data) and (found := read_street_map(data, only_streets))):
            fact = "It is no OpenStreetMap extract with streets."
            raise InputError(fact, "Download the area as .osm.pbf.", code="no_streets")
    return found
