"""The market, tuned so that each store earns its result and each lone pick its expected one.

So there is one sales figure for a site. The model only says where those sales come from.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.market.calibration import USUAL_RANGE, Calibration, fit_results
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.planning.market.trip_costs import by_column, with_cells
from ordmetric_core.planning.totals import expected_values
from ordmetric_core.ranking.ranking import Ranking

# Tuning makes no site more than so many times as attractive as its size says.
_MOST_TUNING = 30.0
_SITES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Pulls:
    """The total pull on each point of demand, and the stores' parts of it, (points, stores)."""

    total: Floats
    stores: sparse.csc_array

    @cached_property
    def own(self) -> Floats:
        return np.asarray(self.stores.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Market:
    """``decay`` overrules the inputs's distance exponent, to see what depends on it."""

    inputs: MarketInputs
    ranking: Ranking
    decay: float = 0.0

    @cached_property
    def is_in_sales(self) -> bool:
        """Whether figures are in the results' units. If not, they are in the demand's."""
        forecasts = self.ranking.forecasts
        if forecasts is None or forecasts.target.classes or not forecasts.target.higher_is_better:
            return False
        return bool((forecasts.target.values[forecasts.stores] > 0).mean() > 0.5)

    @cached_property
    def results(self) -> Floats:
        """The stores', NaN where unknown."""
        forecasts, stores = self.ranking.forecasts, self.inputs.stores
        if forecasts is None or not self.is_in_sales:
            return np.full(len(stores), np.nan)
        return np.maximum(forecasts.target.values[stores], 0)

    @cached_property
    def calibration(self) -> Calibration:
        inputs, decay = self.inputs, self.decay or self.inputs.choices.decay
        results = np.append(self.results, np.full(len(inputs.competitors), np.nan))
        known = inputs.trip_costs, inputs.distances, inputs.sizes, results
        if (seen := inputs.from_visits) is None or not seen.is_useful:
            return fit_results(*known, decay)
        fit = fit_results(*known, decay or seen.decay, seen.size_exponent)
        return replace(seen, decay=fit.decay, half_way=fit.half_way)

    @cached_property
    def alternatives(self) -> "tuple[Market, ...]":
        """The market at the ends of the distance exponent's range."""
        fit = self.calibration
        ends = USUAL_RANGE if self.inputs.choices.decay else fit.decay_range
        others = {round(end, 1) for end in ends} - {round(fit.decay, 1)}
        return tuple(replace(self, decay=decay) for decay in sorted(others))

    @cached_property
    def worth(self) -> Floats:
        """The sales that each point of demand holds."""
        amounts, results = self.inputs.trip_costs.demand.amounts, self.results
        if not self.is_in_sales:
            return amounts
        pulls = self._pulls(self._attractions(self.inputs.stores))
        won = pulls.stores.T @ (amounts / pulls.total)
        if not ((results > 0) & (won > 0)).any():
            assert self.ranking.forecasts
            rows = self.ranking.forecasts.stores[:_SITES_AT_ONCE]
            results = self.ranking.forecasts.target.values[rows]
            won = _alone(self._plain_pulls(rows), pulls.total, amounts, np.ones(len(rows)))[0]
        known = (results > 0) & (won > 0)
        return amounts * (np.median(results[known] / won[known]) if known.any() else 1.0)

    @cached_property
    def today(self) -> Pulls:
        stores = self.inputs.stores
        start = attractions = self._attractions(stores)
        if not self.is_in_sales:
            return self._pulls(start)
        wanted = np.where(np.isfinite(self.results), self.results, self.expected(stores))
        for _ in range(300):
            pulls = self._pulls(attractions)
            won = pulls.stores.T @ (self.worth / pulls.total)
            step = np.divide(wanted, won, out=np.ones(len(won)), where=won > 0)
            tuned = np.minimum(attractions * step, start * _MOST_TUNING)
            if np.allclose(tuned, attractions, rtol=1e-7, atol=0):
                break
            attractions = tuned
        return pulls

    @cached_property
    def scenario(self) -> Pulls:
        """After the closures and the new competitors, and before any pick."""
        inputs, today = self.inputs, self.today
        stores = today.stores @ sparse.diags_array(1.0 - inputs.closed)
        total = today.total - today.stores @ inputs.closed.astype(np.float64)
        if added := inputs.choices.added:
            near = inputs.trip_costs.distances(np.array([(it.lat, it.lon) for it in added]))
            pulls = inputs.trip_costs.pulls(near, self.calibration.decay)
            total = total + pulls @ np.array([it.times for it in added])
        return Pulls(total, sparse.csc_array(stores))

    def expected(self, rows: Rows) -> Floats:
        return np.maximum(expected_values(self.ranking, rows), 0)

    def site_pulls(self, rows: Rows) -> sparse.csc_array:
        """(points, rows): the pull of a store at each of these sites."""
        pulls = self._plain_pulls(rows)
        if not self.is_in_sales:
            return pulls
        wanted = self.expected(rows)
        for start in range(0, len(rows), _SITES_AT_ONCE):
            part = pulls[:, start : start + _SITES_AT_ONCE]
            times = self._tuning(part, wanted[start : start + _SITES_AT_ONCE])
            first = pulls.indptr[start]
            pulls.data[first : first + part.nnz] *= by_column(part, times)
        return pulls

    def _tuning(self, pulls: sparse.csc_array, wanted: Floats) -> Floats:
        """Sales are concave in attraction, so Newton's steps from 0 never overshoot."""
        times = np.zeros(len(wanted))
        for _ in range(60):
            won, slope = _alone(pulls, self.today.total, self.worth, times)
            step = np.divide(wanted - won, slope, out=np.zeros(len(won)), where=slope > 0)
            before, times = times, np.minimum(times + step, _MOST_TUNING)
            if np.allclose(times, before, rtol=1e-4, atol=0):
                break
        return times

    def _attractions(self, rows: Rows) -> Floats:
        """Before tuning. Without sizes or forecasts, from a half to twice the usual, by rank."""
        if self.inputs.choices.size or self.is_in_sales:
            return np.asarray(self.inputs.site_sizes[rows] ** self.calibration.size_exponent)
        return np.asarray(2 ** (1 - 2 * (self.ranking.ranks[rows] - 0.5) / len(self.ranking.ranks)))

    def _plain_pulls(self, rows: Rows) -> sparse.csc_array:
        trip_costs = self.inputs.trip_costs
        near = trip_costs.distances(self.inputs.sites.positions[rows])
        pulls = trip_costs.pulls(near, self.calibration.decay)
        pulls.data *= by_column(pulls, self._attractions(rows))
        return pulls

    def _pulls(self, attractions: Floats) -> Pulls:
        stores, others = self._outlets
        stores = with_cells(stores, stores.data * by_column(stores, attractions))
        return Pulls(others + stores.sum(axis=1), stores)

    @cached_property
    def _outlets(self) -> tuple[sparse.csc_array, Floats]:
        """Typical stores' pulls, and the total pull of competitors and of everything else."""
        inputs, fit, count = self.inputs, self.calibration, len(self.inputs.stores)
        pulls = inputs.trip_costs.pulls(inputs.distances, fit.decay).astype(np.float64)
        rivals = pulls[:, count:] @ inputs.competitor_sizes**fit.size_exponent
        return pulls[:, :count], fit.elsewhere + rivals


def _alone(
    pulls: sparse.csc_array, others: Floats, worth: Floats, times: Floats
) -> tuple[Floats, Floats]:
    """What each site wins alone with so many times its pull, and how fast that grows."""
    rivals = others[pulls.indices]
    totals = rivals + pulls.data * by_column(pulls, times)
    shares = pulls.data / totals
    won = times * (with_cells(pulls, shares).T @ worth)
    return won, with_cells(pulls, shares * rivals / totals).T @ worth
