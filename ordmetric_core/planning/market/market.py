"""Today's market, in which each store earns its whole result and each lone pick its expected one.

So there is one sales figure for a site. The model only says where those sales come from.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.speeds import METRES_A_MINUTE
from ordmetric_core.history.transfers import Transfers
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market.calibration import Calibration, fit_results
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.planning.market.transfer_rule import (
    FARTHEST,
    LOYALTY,
    USUAL_SHARE,
    TransferRule,
    crowding,
)
from ordmetric_core.planning.market.trip_costs import Demand, by_column, with_cells
from ordmetric_core.planning.totals import expected_values, has_sales
from ordmetric_core.ranking.order import Order

# Tuning makes no pick more than so many times as attractive as its size says.
_MOST_TUNING = 30.0
# The demand explains a store's result up to this many times what a typical store would make there.
# The rest is custom that follows the store: no newcomer takes it, but a closure sets it free.
_MOST_EXPLAINED = 3.0
# With no competitors given, there are taken to be so many for each own store.
_UNSEEN_RIVALS = 2.0
_TWIN_WEIGHT, _WIDEST = 0.1, 10.0
_SITES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Spending:
    """At each point of demand: the ``total`` pull, and the spending in own ``stores``,
    (points, stores), and at all ``others``. ``results`` include the custom that follows a store."""

    total: Floats
    stores: sparse.csc_array
    others: Floats
    results: Floats

    @cached_property
    def whole(self) -> Floats:
        return np.asarray(self.others + self.stores.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Market:
    """Without forecasts of sales from the ``ranking``, figures count the demand."""

    inputs: MarketInputs
    ranking: Order
    past: Transfers | None = None

    @cached_property
    def is_in_sales(self) -> bool:
        return has_sales(self.ranking)

    @cached_property
    def _known_results(self) -> Floats:
        """The stores', NaN where unknown."""
        forecasts, stores = self.ranking.forecasts, self.inputs.stores
        if forecasts is None or not self.is_in_sales:
            return np.full(len(stores), np.nan)
        return np.maximum(forecasts.target.values[stores], 0)

    @cached_property
    def calibration(self) -> Calibration:
        inputs, decay = self.inputs, self.inputs.choices.decay
        results = np.append(self._known_results, np.full(len(inputs.competitors), np.nan))
        known = inputs.trip_costs, inputs.distances, inputs.sizes, results
        if (seen := inputs.from_visits) is None or not seen.is_useful:
            return fit_results(*known, decay)
        fit = fit_results(*known, decay or seen.decay, seen.size_exponent)
        return replace(seen, decay=fit.decay, half_way=fit.half_way)

    @cached_property
    def rule(self) -> TransferRule:
        inputs, stores = self.inputs, self.inputs.stores
        rule = TransferRule(USUAL_SHARE, self._usual_trip)
        if len(stores):
            outlets = (
                inputs.competitors if len(inputs.competitors) else inputs.sites.positions[stores]
            )
            near = float(self.nearness(stores, outlets, rule).sum()) / len(stores)
            rule = rule.among(near if len(inputs.competitors) else _UNSEEN_RIVALS * (near - 1))
        if self.past:
            metres = METRES_A_MINUTE.get(inputs.choices.travel, 1)
            rule = replace(rule, half_way=rule.half_way * metres).fitted(self.past.for_fitting)
            rule = replace(rule, half_way=rule.half_way / metres)
        return replace(rule, share=inputs.choices.share or rule.share)

    @property
    def _usual_trip(self) -> float:
        """The length within which half of the stores' customers live."""
        (own, rivals), trip_costs = self._outlets, self.inputs.trip_costs
        if not own.nnz:
            return self.calibration.half_way * trip_costs.reach
        total = own.sum(axis=1) + rivals + self.calibration.elsewhere
        customers = own.data * (trip_costs.demand.amounts / total)[own.indices]
        lengths = trip_costs.reach * trip_costs.softened(self.inputs.distances.data[: own.nnz])
        return float(np.quantile(lengths, 0.5, weights=customers, method="inverted_cdf"))

    def nearness(
        self, stores: Rows, outlets: Floats, rule: TransferRule | None = None
    ) -> sparse.csr_array:
        """(stores, outlets), from the stores' rows and the outlets' positions."""
        if not len(stores):
            return sparse.csr_array((0, len(outlets)))
        homes = Demand("", self.inputs.sites.positions[stores], np.ones(len(stores)))
        trips = replace(self.inputs.trip_costs, demand=homes)
        rule = rule or self.rule
        lengths = trips.distances(outlets, FARTHEST * rule.half_way)
        return with_cells(lengths, rule.nearness(lengths.data)).tocsr()

    def odds(self, stores: Rows, sites: Rows) -> sparse.csr_array:
        """(stores, sites): the odds that a closed store's sale goes there, and not to a rival."""
        near = self.nearness(stores, self.inputs.sites.positions[sites])
        return sparse.csr_array(near / self._outside[self.inputs.store_numbers(stores), None])

    def sisters(self, stores: Rows) -> sparse.csr_array:
        """The odds from these stores to every other."""
        everyone = self.inputs.stores
        odds = self.odds(stores, everyone).tocoo()
        odds.data[stores[odds.row] == everyone[odds.col]] = 0
        return odds.tocsr()

    @cached_property
    def _outside(self) -> Floats:
        """For each store, the draw of all that is not the chain's."""
        (places, times), (today, rival) = self._newcomers, self._outside_today
        return np.asarray(today + rival * (self.nearness(self.inputs.stores, places) @ times))

    @cached_property
    def _outside_today(self) -> tuple[Floats, float]:
        """The same before the new competitors, and the draw of a rival next door."""
        rivals = self.nearness(self.inputs.stores, self.inputs.competitors).sum(axis=1)
        rival, unseen = self.rule.others(rivals.sum() / max(len(rivals), 1))
        near = self.nearness(stores := self.inputs.stores, self.inputs.sites.positions[stores])
        return crowding(near.sum(axis=1) - 1) * (unseen + rival * rivals), rival

    def fresh_shares(self, changes: Changes) -> tuple[Floats, Floats]:
        """How much each site that is entered is a new store, and each that is left a closed one.

        A moved store keeps its own custom as far as the distance allows.
        """
        kept = self.nearness(changes.moved, self.inputs.sites.positions[changes.targets]).diagonal()
        kept[kept > 1 - 1e-9] = 1
        opened, closed = (
            np.append(np.ones(len(it)), 1 - kept) for it in (changes.opened, changes.closed)
        )
        return opened, closed

    @cached_property
    def today(self) -> Spending:
        inputs, amounts = self.inputs, self.inputs.trip_costs.demand.amounts
        own, outside = self._outlets[0], self._outside_pull(self._outside_weight)
        total = outside + own.sum(axis=1)
        shares = with_cells(own, own.data * (amounts / total)[own.indices])
        won = shares.sum(axis=0)
        if not self.is_in_sales:
            return Spending(total, shares, amounts * outside / total, won)
        results = self._known_results
        results = np.where(np.isnan(results), self.expected(inputs.stores), results)
        worth = self._worth(results, won, total)
        rates = np.divide(results, won, out=np.zeros(len(won)), where=won > 0)
        shares.data *= by_column(shares, np.minimum(rates, _MOST_EXPLAINED * worth))
        return Spending(total, shares, worth * amounts * outside / total, results)

    def _worth(self, results: Floats, won: Floats, total: Floats) -> float:
        """The sales that a unit of demand holds."""
        if not ((results > 0) & (won > 0)).any():
            assert self.ranking.forecasts
            rows = self.ranking.forecasts.stores[:_SITES_AT_ONCE]
            results, amounts = (
                self.ranking.forecasts.target.values[rows],
                self.inputs.trip_costs.demand.amounts,
            )
            won = won_alone(self._plain_pulls(rows, total), amounts)[0]
        known = (results > 0) & (won > 0)
        return float(np.median(results[known] / won[known])) if known.any() else 1.0

    @cached_property
    def scenario(self) -> Spending:
        """After the new competitors, and before any action."""
        today, trip_costs, (places, times) = self.today, self.inputs.trip_costs, self._newcomers
        if not len(times):
            return today
        pulls = trip_costs.pulls(trip_costs.distances(places), self.calibration.decay)
        total = today.total + pulls @ times * min(self._outside_weight, 1 / LOYALTY)
        stores = with_cells(
            today.stores, today.stores.data * (today.total / total)[today.stores.indices]
        )
        lost = today.stores - stores
        return Spending(
            total, stores, today.others + lost.sum(axis=1), today.results - lost.sum(axis=0)
        )

    def expected(self, rows: Rows) -> Floats:
        return np.maximum(expected_values(self.ranking, rows), 0)

    def site_pulls(self, rows: Rows, shares: Floats) -> sparse.csc_array:
        """(points, rows): the pull of these shares of a new store, over today's total pull."""
        pulls = self._plain_pulls(rows, self.today.total)
        if not self.is_in_sales:
            return with_cells(pulls, pulls.data * by_column(pulls, shares))
        wanted = shares * self.expected(rows)
        for start in range(0, len(rows), _SITES_AT_ONCE):
            part = pulls[:, start : start + _SITES_AT_ONCE]
            times = self._tuning(part, wanted[start : start + _SITES_AT_ONCE])
            first = pulls.indptr[start]
            pulls.data[first : first + part.nnz] *= by_column(part, times)
        return pulls

    def beside_newcomers(self, pulls: sparse.csc_array) -> sparse.csc_array:
        """Such pulls, over the total with the new competitors."""
        if self.scenario is self.today:
            return pulls
        less = (self.today.total / self.scenario.total).astype(pulls.dtype)
        return with_cells(pulls, pulls.data * less[pulls.indices])

    def _tuning(self, pulls: sparse.csc_array, wanted: Floats) -> Floats:
        """Sales are concave in attraction, so Newton's steps from 0 never overshoot."""
        times, is_open = np.zeros(len(wanted)), wanted > 0
        while len(columns := np.flatnonzero(is_open)):
            before = times[columns]
            won, slope = won_alone(pulls[:, columns], self.today.whole, before)
            step = np.divide(wanted[columns] - won, slope, out=np.zeros(len(won)), where=slope > 0)
            times[columns] = np.minimum(before + step, _MOST_TUNING)
            is_open[columns] = times[columns] > before * (1 + 1e-4)
        return times

    def _attractions(self, rows: Rows) -> Floats:
        """Before tuning. Without sizes or forecasts, from a half to twice the usual, by rank."""
        if self.inputs.choices.size or self.is_in_sales:
            return np.asarray(self.inputs.site_sizes[rows] ** self.calibration.size_exponent)
        return np.asarray(2 ** (1 - 2 * (self.ranking.ranks[rows] - 0.5) / len(self.ranking.ranks)))

    def _plain_pulls(self, rows: Rows, total: Floats) -> sparse.csc_array:
        trip_costs = self.inputs.trip_costs
        near = trip_costs.distances(self.inputs.sites.positions[rows])
        pulls = trip_costs.pulls(near, self.calibration.decay)
        pulls.data *= by_column(pulls, self._attractions(rows))
        pulls.data /= total.astype(pulls.dtype)[pulls.indices]
        return pulls

    @cached_property
    def _newcomers(self) -> tuple[Floats, Floats]:
        """Their positions and attractions."""
        added = np.reshape(
            [(it.lat, it.lon, it.times) for it in self.inputs.choices.added], (-1, 3)
        )
        return added[:, :2], added[:, 2]

    @cached_property
    def _outlets(self) -> tuple[sparse.csc_array, Floats]:
        """The stores' pulls, and the competitors' total."""
        inputs, fit, count = self.inputs, self.calibration, len(self.inputs.stores)
        pulls = inputs.trip_costs.pulls(inputs.distances, fit.decay).astype(np.float64)
        own = pulls[:, :count]
        own.data *= by_column(own, self._attractions(inputs.stores))
        return own, pulls[:, count:] @ inputs.competitor_sizes**fit.size_exponent

    def _outside_pull(self, weight: float) -> Floats:
        return min(weight, 1 / LOYALTY) * self._outlets[1] + weight * self.calibration.elsewhere

    @cached_property
    def _outside_weight(self) -> float:
        """That of rivals, seen and unseen, at which openings agree with the transfer rule.

        An opening should take what its closure would give back. That is judged at the stores'
        sites, and a little by a twin beside each, which decides where stores lie far apart.
        """
        own, amounts, stores = (
            self._outlets[0],
            self.inputs.trip_costs.demand.amounts,
            self.inputs.stores,
        )
        if not (is_used := np.diff(own.indptr) > 0).any():
            return 1.0
        near = self.nearness(stores, self.inputs.sites.positions[stores]).sum(axis=1)[is_used]
        outside, chain, own = self._outside_today[0][is_used], own.sum(axis=1), own[:, is_used]

        def excess(log_weight: float) -> float:
            others, found = self._outside_pull(np.exp(log_weight))[own.indices], 0.0
            for twins, weight in ((0, 1.0), (1, _TWIN_WEIGHT)):
                sisters = np.maximum(chain[own.indices] + (twins - 1) * own.data, 0)
                shares = own.data / (own.data + sisters + others)
                whole, taken = (
                    with_cells(own, it).T @ amounts
                    for it in (shares, shares * sisters / (sisters + others))
                )
                ruled = 1 - outside / (near - 1 + twins + outside)
                found += weight * float(np.mean(taken / whole - ruled))
            return found

        if excess(-_WIDEST) <= 0:
            return float(np.exp(-_WIDEST))
        return float(np.exp(brentq(excess, -_WIDEST, 4 * _WIDEST, xtol=1e-3)))


def won_alone(
    pulls: sparse.csc_array, spending: Floats, times: Floats | None = None
) -> tuple[Floats, Floats]:
    """What each site wins alone with so many times its pull, and how fast that grows."""
    own = pulls.data if times is None else pulls.data * by_column(pulls, times)
    won, slope = (
        with_cells(pulls, it / (1 + own)).T @ spending for it in (own, pulls.data / (1 + own))
    )
    return won, slope
