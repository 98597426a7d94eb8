"""A market's demand, stores and competitors, read from the layers and the table of sites."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.geo.earth import in_space
from ordmetric_core.geo.speeds import METRES_A_MINUTE, journey
from ordmetric_core.messages import Message
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market.calibration import Calibration, fit_visits
from ordmetric_core.planning.market.choices import MarketChoices
from ordmetric_core.planning.market.demand import read_demand
from ordmetric_core.planning.market.trip_costs import (
    Demand,
    TripCosts,
    merged,
    usual_reach,
    with_cells,
)
from ordmetric_core.planning.rules import distance
from ordmetric_core.ranking.new_sites import PositionCheck
from ordmetric_core.reading.cells import rows_named
from ordmetric_core.sites.conditions import costs_in
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed, quoted

_USUAL_MINUTES = 20.0
# Areas, and layers of very many points, are gathered into cells of this share of the reach.
_CELL = 1 / 14
# A competitor this near a store may be that store.
_SAME_METRES, _GEOCODED_METRES = 2, 40
_MOST_VISIT_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class MarketInputs:
    """Today's market, before anything is fitted. Outlets are the stores, then the competitors.

    ``stores`` are rows of the sites. A size is 1 for a typical store, and where it is unknown.
    """

    choices: MarketChoices
    sites: Sites
    trip_costs: TripCosts
    stores: Rows
    site_sizes: Floats
    competitors: Floats
    competitor_sizes: Floats
    visits: LayerData | None = None
    messages: tuple[Message, ...] = ()

    @classmethod
    def of(
        cls,
        sites: Sites,
        is_store: Mask,
        choices: MarketChoices,
        around: Surroundings,
        labels: Mapping[str, str] | None = None,
    ) -> Self:
        if not sites.has_positions:
            fact = "The market model needs the sites' positions."
            raise InputError(fact, "Choose latitude and longitude.", code="no_positions")
        stores = np.flatnonzero(is_store & np.isfinite(sites.positions[:, 0]))
        usual = _USUAL_MINUTES if choices.travel else usual_reach(sites.positions[stores])
        reach = choices.reach or max(usual, choices.cover)
        cell = (
            _CELL * min(reach, 2 * choices.cover or reach) * METRES_A_MINUTE.get(choices.travel, 1)
        )
        metres = reach * METRES_A_MINUTE.get(choices.travel, 1)
        parts = [(part, _layer(around, part.layer)) for part in choices.demand_parts]
        demand, notices = read_demand(parts, labels or {}, sites.positions, metres, cell)
        trip_costs = TripCosts(
            demand, reach, around.network(choices.travel) if choices.travel else None
        )
        own = costs_in(sites, choices.size) if choices.size else np.full(len(sites), np.nan)
        places, theirs = np.empty((0, 2)), np.empty(0)
        if choices.competitors:
            data = _layer(around, choices.competitors)
            places, theirs = data.items.positions, _column(data, choices.competitor_size, np.nan)
            is_own = _are_own(places, sites.positions[stores])
            places, theirs = places[~is_own], theirs[~is_own]
            if is_own.any():
                fact = (
                    "Left out of the competitors, as they are own stores: "
                    f"{counted(is_own.sum(), 'outlet')}."
                )
                notices.append(Message(fact, code="own_stores_among_rivals"))
        unsized = (
            list(display_names(sites, np.flatnonzero(~(own > 0)).tolist())) if choices.size else []
        )
        if count := int((~(theirs > 0)).sum()) if choices.competitor_size else 0:
            unsized.insert(0, counted(count, "competitor"))
        if unsized:
            fact = f"With no size, or one of 0, these count as a typical store: {listed(unsized)}."
            notices.append(Message(fact, code="sizes_unknown"))
        typical = _median(own[stores]) or _median(own) or _median(theirs) or 1.0
        own, theirs = (np.where(it > 0, it / typical, 1.0) for it in (own, theirs))
        if added := choices.added:
            warnings = PositionCheck(sites.positions).warnings(
                np.array([(it.lat, it.lon) for it in added])
            )
            notices += [
                Message(
                    f"The competitor {quoted(it.name)}: {said}.",
                    "Check its position.",
                    code="competitor_far",
                )
                for it, said in zip(added, warnings, strict=True)
                if said
            ]
        visits = _layer(around, choices.visits) if choices.visits else None
        return cls(choices, sites, trip_costs, stores, own, places, theirs, visits, tuple(notices))

    @property
    def cover(self) -> float:
        return self.choices.cover or self.trip_costs.reach / 4

    @property
    def sizes(self) -> Floats:
        return np.append(self.site_sizes[self.stores], self.competitor_sizes)

    @cached_property
    def distances(self) -> sparse.csc_array:
        """To the outlets."""
        return self.trip_costs.distances(
            np.vstack([self.sites.positions[self.stores], self.competitors])
        )

    def store_numbers(self, rows: Rows) -> Rows:
        """Where these rows stand among the stores."""
        for name in display_names(self.sites, np.setdiff1d(rows, self.stores).tolist()):
            fact = (
                f"{quoted(name)} cannot close or move, as it is no existing store with a position."
            )
            raise InputError(fact, "Name it among the stores, and place it.", code="not_a_store")
        return np.searchsorted(self.stores, rows)

    @cached_property
    def settled(self) -> Changes:
        """The closures and moves that the user has named."""
        sites, moves = self.sites, self.choices.moves
        closed, moved, targets = map(
            sites.rows, (self.choices.closed, list(moves), list(moves.values()))
        )
        self.store_numbers(np.append(closed, moved))
        is_taken = np.isin(targets, self.stores) & (targets != moved)
        for name in display_names(
            sites, targets[is_taken | np.isnan(sites.positions[targets, 0])].tolist()
        ):
            fact = f"No store can move to {quoted(name)}, which is a store or has no position."
            raise InputError(fact, "Choose a candidate with a position.", code="site_taken")
        return Changes(closed=closed, moved=moved, targets=targets)

    def length(self, value: float) -> str:
        travel = self.choices.travel
        return journey(round(value, 1), travel) if travel else distance(value)

    def within_cover(self, rows: Rows) -> sparse.csc_array:
        """(points, rows): 1 where the site covers the point."""
        near = self.trip_costs.distances(self.sites.positions[rows], self.cover)
        return with_cells(near, np.ones_like(near.data))

    def unserved(self, changes: Changes) -> Floats:
        """Each point's demand, or 0 if a store covers it after these changes."""
        near = self.within_cover(
            np.append(np.setdiff1d(self.stores, changes.left), changes.entered)
        )
        return np.where(near.sum(axis=1) > 0, 0, self.trip_costs.demand.amounts)

    def expected_demand(self, positions: Floats, keys: pd.Index | None) -> Floats:
        """What a typical store would win at each place. An own store is not its own rival.

        Nothing here is fitted to results, so as a feature it gives none of them away.
        """
        usual, trip_costs = Calibration(self.choices.decay or Calibration.decay), self.trip_costs
        outlets = trip_costs.pulls(self.distances, usual.decay).astype(np.float64)
        totals = usual.elsewhere + outlets @ self.sizes
        stores = dict(zip(map(tuple, self.sites.positions[self.stores]), self.stores, strict=True))
        own = np.array([stores.get(tuple(place), -1) for place in positions], dtype=np.intp)
        is_store = (own >= 0) & (True if keys is None else keys.isin(self.sites.keys[self.stores]))
        extra = 1 - np.where(is_store, self.site_sizes[own], 0)
        found = np.empty(len(positions))
        for start in range(0, len(positions), 1000):
            part = slice(start, start + 1000)
            pulls = trip_costs.pulls(trip_costs.distances(positions[part]), usual.decay).tocoo()
            shares = pulls.data / (totals[pulls.row] + pulls.data * extra[part][pulls.col])
            won = trip_costs.demand.amounts[pulls.row] * shares
            found[part] = np.bincount(pulls.col, won, pulls.shape[1])
        return found

    @cached_property
    def from_visits(self) -> Calibration | None:
        if self.visits is None:
            return None
        keys = self.sites.keys[self.stores]
        if (used := rows_named(self.visits.table, keys)) is None:
            fact = f"No column of {quoted(self.choices.visits)} holds the existing stores' ids."
            hint = "Give each row the id of the store that these customers use."
            raise InputError(fact, hint, code="visits_without_stores")
        counts = _column(self.visits, self.choices.visit_count, 1.0)
        is_kept = (used >= 0) & (counts > 0)
        homes, used, counts = self.visits.items.positions[is_kept], used[is_kept], counts[is_kept]
        if not len(homes):
            return None
        cell = self.trip_costs.reach * METRES_A_MINUTE.get(self.choices.travel, 1) / 100
        while len((gathered := merged(homes, counts, cell))[0]) * len(keys) > _MOST_VISIT_CELLS:
            cell *= 1.5
        homes, cells = gathered
        trip_costs = replace(self.trip_costs, demand=Demand("", homes, np.ones(len(homes))))
        lengths = trip_costs.distances(self.sites.positions[self.stores]).toarray()
        visits = sparse.coo_array((counts, (cells, used)), shape=lengths.shape).toarray()
        softened = np.where(lengths > 0, trip_costs.softened(lengths), np.inf).astype(np.float64)
        return fit_visits(softened, self.site_sizes[self.stores], visits)


def _layer(around: Surroundings, name: str) -> LayerData:
    found = next((data for layer, data in around.layers if layer.name == name), None)
    if found is None or not len(found.items.positions):
        fact = f"The market model uses the layer {quoted(name)}, which has no points or is gone."
        raise InputError(fact, "Choose another, or add it again.", code="no_such_layer")
    return found


def _column(data: LayerData, name: str, otherwise: float) -> Floats:
    if not name:
        return np.full(len(data.items.positions), otherwise)
    return data.numbers(name)


def _are_own(rivals: Floats, stores: Floats) -> Mask:
    """A list of all outlets holds most of the stores. Otherwise, one next door is a true rival."""
    found = np.zeros(len(rivals), dtype=bool)
    if len(stores):
        gaps, nearest = map(np.asarray, KDTree(in_space(rivals)).query(in_space(stores)))
        is_listed = len(stores) > 2 and (gaps <= _GEOCODED_METRES).mean() > 0.6
        found[nearest[gaps <= (_GEOCODED_METRES if is_listed else _SAME_METRES)]] = True
    return found


def _median(sizes: Floats) -> float:
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0.0
