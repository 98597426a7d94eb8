"""What picks add to the network, and what each store loses to them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import sparse

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.earth import circles
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.totals import Total, expected_total
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import listed

# A trade area holds the homes of this share of a store's customers.
TRADE_SHARE = 0.7
_HIT = 0.02
SALES_COLUMNS = ("shared_with_picks", "taken_from_stores", "net")


@dataclass(frozen=True, eq=False)
class NetSales:
    """For each pick, ``gross - unmet + shift - shared - taken`` is ``net``.

    For each store, ``today + store_shift - lost`` is ``after``.
    """

    market: Market
    picks: Rows

    @cached_property
    def gross(self) -> Floats:
        """The expected result. Without forecasts, the demand that the pick would win alone."""
        return self.market.expected(self.picks) if self.market.is_in_sales else self._alone_today

    @property
    def unmet(self) -> Floats:
        """The part of the gross that the demand within reach cannot supply."""
        return _unless_noise(self.gross - self._alone_today, self.gross)

    @property
    def shift(self) -> Floats:
        """What closures and new competitors change."""
        return self._alone(self.market.scenario.total) - self._alone_today

    @property
    def shared(self) -> Floats:
        """What the other picks cost each pick."""
        return _unless_noise(self._alone(self.market.scenario.total) - self._together, self.gross)

    @cached_property
    def transfers(self) -> Floats:
        """(picks, stores): the sales that move."""
        before = self.market.scenario
        weights = sparse.diags_array(self.market.worth / before.total / self._total)
        return np.asarray((self._pulls.T @ weights @ before.stores).toarray())

    @property
    def taken(self) -> Floats:
        return np.asarray(self.transfers.sum(axis=1))

    @property
    def net(self) -> Floats:
        return self._together - self.taken

    @cached_property
    def today(self) -> Floats:
        """Each store's result, or what the model gives it."""
        pulls, results = self.market.today, self.market.results
        modelled = pulls.stores.T @ (self.market.worth / pulls.total)
        return np.where(np.isfinite(results), results, modelled)

    @cached_property
    def store_shift(self) -> Floats:
        market = self.market
        old, new = (
            it.stores.T @ (market.worth / it.total) for it in (market.today, market.scenario)
        )
        return np.where(market.inputs.closed, -self.today, new - old)

    @property
    def lost(self) -> Floats:
        return np.asarray(self.transfers.sum(axis=0))

    @property
    def after(self) -> Floats:
        return self.today + self.store_shift - self.lost

    @property
    def change(self) -> float:
        """Of the whole network, with picks, closures and new competitors."""
        return float(self.net.sum() + self.store_shift.sum())

    @cached_property
    def gross_total(self) -> Total:
        return self._total_of(lambda sales: float(sales.gross.sum()), np.ones(len(self.picks)))

    @cached_property
    def net_total(self) -> Total:
        return self._total_of(lambda sales: float(sales.net.sum()), self._kept)

    @cached_property
    def change_total(self) -> Total:
        return self.change_at(USUAL_LEVEL)

    def change_at(self, level: float) -> Total:
        return self._total_of(lambda sales: sales.change, self._kept, level)

    @property
    def parts(self) -> dict[str, Floats]:
        """By the headings of a list. Gross sales are there as ``expected``, if they are sales."""
        parts = dict(zip(SALES_COLUMNS, (self.shared, self.taken, self.net), strict=True))
        return parts if self.market.is_in_sales else {"gross": self.gross} | parts

    @property
    def messages(self) -> list[Message]:
        """What bears on these figures."""
        inputs, found = self.market.inputs, list(self.market.inputs.messages)
        if not len(inputs.stores):
            fact = "No site is an existing store, so nothing is taken from one."
            found.append(Message(fact, code="market_without_stores"))
        elif not len(inputs.competitors):
            fact = (
                "The market has no competitors. If there are any, far less is taken from own "
                "stores than is shown here."
            )
            hint = "Add them as a layer, and name it in the market model."
            on_page = "Add them under Net sales, on the Ranking page."
            found.append(
                Message(fact, hint, code="market_without_competitors", dashboard_hint=on_page)
            )
        if len(short := self.picks[self.unmet > 0.05 * self.gross]):
            fact = (
                f"The demand within reach cannot supply the expected sales of "
                f"{listed(display_names(inputs.sites, short.tolist()))}. The rest is left out of "
                "net sales."
            )
            hint = "Check that the layer of demand covers the area."
            found.append(Message(fact, hint, code="demand_falls_short"))
        return found

    @cached_property
    def trials(self) -> "tuple[NetSales, ...]":
        """These picks at the distance exponent in use and at its range's ends, lowest first."""
        others = (NetSales(market, self.picks) for market in self.market.alternatives)
        return tuple(sorted([self, *others], key=lambda it: it.market.calibration.decay))

    def _total_of(
        self, figure: "Callable[[NetSales], float]", weights: Floats, level: float = USUAL_LEVEL
    ) -> Total:
        """``weights`` are the shares of the picks' results that reach the figure."""
        if self.market.is_in_sales and len(self.picks):
            return expected_total(self.market.ranking, self.picks, weights, level).moved_to(
                figure(self)
            )
        trials = ((it.market.calibration.decay, figure(it)) for it in self.trials)
        return Total.over_exponents(figure(self), trials)

    @property
    def _kept(self) -> Floats:
        return np.divide(self.net, self.gross, out=np.zeros(len(self.picks)), where=self.gross > 0)

    @cached_property
    def trade_areas(self) -> tuple[np.ndarray, np.ndarray]:
        """Polygons for the picks, and for the stores that they hit. With no picks, for all."""
        inputs = self.market.inputs
        stores = np.flatnonzero(
            ~inputs.closed & ((self.lost > _HIT * self.today) | (not len(self.picks)))
        )
        pulls = self.market.scenario.stores[:, stores]
        return self._areas(self._pulls, self.picks), self._areas(pulls, inputs.stores[stores])

    def _areas(self, pulls: sparse.csc_array, rows: Rows) -> np.ndarray:
        """Around the points where a store's share is highest."""
        inputs, found = self.market.inputs, []
        for column, place in enumerate(inputs.sites.positions[rows]):
            part = slice(*pulls.indptr[column : column + 2])
            points = pulls.indices[part]
            shares = pulls.data[part] / self._total[points]
            order = np.argsort(-shares)
            won = (shares * self.market.worth[points])[order]
            if not won.any():
                continue
            homes = points[order[np.cumsum(won) - won < TRADE_SHARE * won.sum()]]
            places = inputs.trip_costs.demand.positions[homes, ::-1]
            corners = [places, circles(place[None], 30, 8)[0]]
            found.append(shapely.convex_hull(shapely.multipoints(np.vstack(corners))))
        return np.array(found, dtype=object)

    @cached_property
    def _pulls(self) -> sparse.csc_array:
        return self.market.site_pulls(self.picks).astype(np.float64)

    @cached_property
    def _total(self) -> Floats:
        return np.asarray(self.market.scenario.total + self._pulls.sum(axis=1))

    @cached_property
    def _together(self) -> Floats:
        return np.asarray(self._pulls.T @ (self.market.worth / self._total))

    @cached_property
    def _alone_today(self) -> Floats:
        return self._alone(self.market.today.total)

    def _alone(self, others: Floats) -> Floats:
        pulls = self._pulls.tocoo()
        won = self.market.worth[pulls.row] * pulls.data / (others[pulls.row] + pulls.data)
        return np.bincount(pulls.col, won, len(self.picks)).astype(np.float64)


def _unless_noise(parts: Floats, wholes: Floats) -> Floats:
    return np.where(parts > 1e-5 * wholes, parts, 0.0)
