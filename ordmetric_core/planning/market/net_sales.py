"""What a plan's actions add to the network's sales, and what each store gains or loses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from scipy import sparse

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.geo.earth import circles
from ordmetric_core.messages import Message
from ordmetric_core.planning.changes import MOVE, Changes
from ordmetric_core.planning.effects import Effects
from ordmetric_core.planning.market.market import Market, won_alone
from ordmetric_core.planning.market.trip_costs import with_cells
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import listed, quoted

# A trade area holds the homes of this share of a store's customers.
TRADE_SHARE = 0.7
_HIT = 0.02
SALES_COLUMNS = ("shared_with_picks", "taken_from_stores", "net")


@dataclass(frozen=True, eq=False)
class NetSales:
    """For each site that is entered, ``gross - unmet + shift - shared - taken`` is ``won``.

    For each that is left, ``freed`` is ``lost`` and what is ``inherited``.
    """

    market: Market
    changes: Changes

    @cached_property
    def gross(self) -> Floats:
        """The expected result. Without forecasts, the demand that the site would win alone."""
        if not self.market.is_in_sales:
            return self._alone_today
        return self._fresh[0] * self.market.expected(self.changes.entered)

    @property
    def unmet(self) -> Floats:
        """The part of the gross that the demand within reach cannot supply."""
        return _unless_noise(self.gross - self._alone_today, self.gross)

    @property
    def shift(self) -> Floats:
        """What new competitors change."""
        return self._alone - self._alone_today

    @property
    def shared(self) -> Floats:
        """What the other new sites cost each."""
        return _unless_noise(self._alone - self.won - self.taken, self.gross)

    @cached_property
    def won(self) -> Floats:
        """From rivals, seen and unseen."""
        return np.asarray(self._shares.T @ self.market.scenario.others)

    @cached_property
    def drawn(self) -> Floats:
        return np.asarray((self._shares.T @ self.market.scenario.stores).toarray())

    @property
    def taken(self) -> Floats:
        return np.asarray(self.drawn.sum(axis=1))

    @property
    def transfers(self) -> Floats:
        """(entered, stores): the sales that move from stores which go on trading."""
        staying = np.ones(len(self.today))
        staying[self._leaving] -= self._fresh[1]
        return self.drawn * staying

    @property
    def freed(self) -> Floats:
        return self._fresh[1] * self.market.scenario.results[self._leaving]

    @cached_property
    def _odds(self) -> sparse.csr_array:
        """(left, stores and then entered)"""
        market, changes = self.market, self.changes
        sisters = market.sisters(changes.left) * ~np.isin(market.inputs.stores, changes.left)
        return sparse.csr_array(
            sparse.hstack([sisters, market.odds(changes.left, changes.entered)])
        )

    @property
    def lost(self) -> Floats:
        return np.asarray(self.freed / (1 + self._odds.sum(axis=1)))

    @property
    def inherited(self) -> Floats:
        """By each store, and then by each site that is entered."""
        return np.asarray(self._odds.T @ self.lost)

    def heirs(self, place: int) -> tuple["pd.Series[float]", float]:
        """Of a left site's sales: the shares that go to other rows, and the share that stays."""
        odds, fresh = self._odds[[place]].toarray()[0], self._fresh[1][place]
        rows = np.append(self.market.inputs.stores, self.changes.entered)
        shares = pd.Series(fresh * odds / (1 + odds.sum()), rows).sort_values(ascending=False)
        return shares, float(1 - fresh + shares.sum())

    @property
    def today(self) -> Floats:
        return self.market.today.results

    @property
    def after(self) -> Floats:
        """Each store's sales, a moved one's at its new site, and then those of the openings."""
        stores, opened = len(self.today), len(self.changes.opened)
        gained = self.inherited
        gained[stores:] += self.won + self.transfers.sum(axis=1)
        found = self.market.scenario.results - self.transfers.sum(axis=0) + gained[:stores]
        found[self._leaving] -= self.freed
        found[self._leaving[len(self.changes.closed) :]] += gained[stores + opened :]
        return np.append(found, gained[stores : stores + opened])

    @property
    def net(self) -> Floats:
        """By action."""
        return self.changes.by_action(self.won, -self.lost)

    @cached_property
    def effects(self) -> Effects:
        market, changes = self.market, self.changes
        lone = won_alone(self._pulls, market.scenario.others)[0]
        alone = changes.by_action(lone, -closure_losses(market, changes.left))
        for action in np.flatnonzero(changes.kinds == MOVE).tolist():
            alone[action] = NetSales(market, changes.only(action)).net[0]
        opened = np.append(self.gross[: len(changes.opened)], np.zeros(len(changes.moved)))
        return Effects(
            changes,
            market.ranking if market.is_in_sales else None,
            changes.by_action(opened, self.today[self._leaving]),
            alone,
            self.won,
            self.lost,
            np.divide(self.taken, self.won, out=np.zeros(len(opened)), where=self.won > 0),
            np.asarray(self._odds.sum(axis=1)),
            float((market.scenario.results - self.today).sum()),
            market.rule.doubt,
        )

    @property
    def parts(self) -> dict[str, Floats]:
        """For the openings, by a list's headings. Gross sales are there as ``expected``."""
        parts = {} if self.market.is_in_sales else {"gross": self.gross}
        parts |= zip(SALES_COLUMNS, (self.shared, self.taken, self.won), strict=True)
        return {name: cells[: len(self.changes.opened)] for name, cells in parts.items()}

    @property
    def messages(self) -> list[Message]:
        """What bears on these figures."""
        inputs, found = self.market.inputs, []
        if not self.market.is_in_sales:
            fact = (
                f"Net sales count {quoted(inputs.trip_costs.demand.name)}, and are no money, as no "
                "results of sales are learned from."
            )
            found.append(Message(fact, code="market_counts_demand"))
        if not len(inputs.stores):
            fact = "No site is an existing store, so nothing is taken from one."
            found.append(Message(fact, code="market_without_stores"))
        elif not len(inputs.competitors):
            fact = "No competitors are given, so they are taken to be spread evenly."
            found.append(Message(fact, "Add them if you can.", code="market_without_competitors"))
        if len(short := self.changes.entered[self.unmet > 0.05 * self.gross]):
            fact = (
                f"The demand within reach cannot supply the expected sales of "
                f"{listed(display_names(inputs.sites, short.tolist()))}. The rest is left out of "
                "net sales."
            )
            hint = "Check that the layer of demand covers the area."
            found.append(Message(fact, hint, code="demand_falls_short"))
        return found

    @cached_property
    def trade_areas(self) -> tuple[np.ndarray, np.ndarray]:
        """Polygons for the openings, and for the stores that they hit. With none, for all."""
        opened, stores = self.changes.opened, self.market.inputs.stores
        is_hit = (self.transfers.sum(axis=0) > _HIT * self.today) | (not len(opened))
        is_hit[self._leaving] = False
        spending, amounts = self.market.scenario, self.market.inputs.trip_costs.demand.amounts
        own = spending.stores[:, is_hit]
        shares = with_cells(own, own.data / amounts[own.indices])
        return self._areas(self._shares, opened, spending.whole), self._areas(
            shares, stores[is_hit], amounts
        )

    def _areas(self, shares: sparse.csc_array, rows: Rows, spending: Floats) -> np.ndarray:
        """Around the points where a store's share is highest."""
        inputs, found = self.market.inputs, []
        for column, place in enumerate(inputs.sites.positions[rows]):
            part = slice(*shares.indptr[column : column + 2])
            order = np.argsort(-shares.data[part])
            points = shares.indices[part][order]
            won = shares.data[part][order] * spending[points]
            homes = points[np.cumsum(won) - won < TRADE_SHARE * won.sum()]
            corners = [
                inputs.trip_costs.demand.positions[homes, ::-1],
                circles(place[None], 30, 8)[0],
            ]
            found.append(shapely.convex_hull(shapely.multipoints(np.vstack(corners))))
        return np.array(found, dtype=object)

    @cached_property
    def _fresh(self) -> tuple[Floats, Floats]:
        return self.market.fresh_shares(self.changes)

    @cached_property
    def _leaving(self) -> Rows:
        return self.market.inputs.store_numbers(self.changes.left)

    @cached_property
    def _pulls_today(self) -> sparse.csc_array:
        return self.market.site_pulls(self.changes.entered, self._fresh[0]).astype(np.float64)

    @cached_property
    def _pulls(self) -> sparse.csc_array:
        return self.market.beside_newcomers(self._pulls_today)

    @cached_property
    def _shares(self) -> sparse.csc_array:
        pulls = self._pulls
        return with_cells(pulls, pulls.data / (1 + pulls.sum(axis=1))[pulls.indices])

    @cached_property
    def _alone_today(self) -> Floats:
        return won_alone(self._pulls_today, self.market.today.whole)[0]

    @cached_property
    def _alone(self) -> Floats:
        return won_alone(self._pulls, self.market.scenario.whole)[0]


def closure_losses(market: Market, stores: Rows) -> Floats:
    """What the network would lose if each of these rows alone closed."""
    results = market.scenario.results[market.inputs.store_numbers(stores)]
    return np.asarray(results / (1 + market.sisters(stores).sum(axis=1)))


def _unless_noise(parts: Floats, wholes: Floats) -> Floats:
    return np.where(parts > 1e-5 * wholes, parts, 0.0)
