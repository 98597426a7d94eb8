"""What each action of a plan does to the network's sales, and how far off that may be."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.changes import CLOSE, OPEN, Changes
from ordmetric_core.planning.market.transfer_rule import STORE_DOUBT
from ordmetric_core.planning.totals import Total, expected_values
from ordmetric_core.ranking.forecasts import DRAWS, USUAL_LEVEL
from ordmetric_core.ranking.order import Order


@dataclass(frozen=True, eq=False)
class Effects:
    """
    Attributes
    ----------
    ranking : Ranking or None
        The source of the forecasts. Without it, a range allows for the transfers alone.
    sales, alone : ndarray
        By action: the site's own sales, and the network's change if nothing else were done.
    won, lost : ndarray
        Within the plan: from rivals at each site that is entered, and to them at each that is left.
    taken_odds, kept_odds : ndarray
        What moves within the chain at those sites, over those figures.
    to_newcomers : float
        The change that new competitors make.
    doubt : float
        The error that the logarithms of all those odds share.
    """

    changes: Changes
    ranking: Order | None
    sales: Floats
    alone: Floats
    won: Floats
    lost: Floats
    taken_odds: Floats
    kept_odds: Floats
    to_newcomers: float = 0.0
    doubt: float = 0.0

    @classmethod
    def without_market(cls, ranking: Order, opened: Rows) -> Self:
        sales, none = expected_values(ranking, opened), np.zeros(0)
        return cls(Changes(opened), ranking, sales, sales, sales, none, 0 * sales, none)

    @property
    def net(self) -> Floats:
        """By action. Together with ``to_newcomers``, they add up to the plan's."""
        return self.changes.by_action(self.won, -self.lost)

    def net_at(self, level: float) -> float:
        """The plan's, if the share that moves lies at this level of its range."""
        shift = np.exp(NormalDist().inv_cdf(level) * self.doubt)
        won, lost = (
            sales * (1 + odds) / (1 + odds * shift)
            for sales, odds in ((self.won, self.taken_odds), (self.lost, self.kept_odds))
        )
        return float(won.sum() - lost.sum() + self.to_newcomers)

    @cached_property
    def _errors(self) -> Floats:
        """In the odds: a row for each action, and one for the newcomers."""
        normal = np.random.default_rng(1).standard_normal((len(self.changes) + 2, DRAWS))
        by_id = np.append(np.argsort(np.argsort(self.sales, kind="stable")), len(self.changes))
        return np.asarray(np.exp(self.doubt * normal[-1] + STORE_DOUBT * normal[by_id]))

    @cached_property
    def draws(self) -> Floats:
        """(actions, draws) of ``net``."""
        kinds, errors = self.changes.kinds, self._errors[:-1]
        found = np.zeros(errors.shape)
        for is_own, sales, odds in (
            (kinds != CLOSE, self.won * self._luck.T, self.taken_odds),
            (kinds != OPEN, -self.lost, self.kept_odds),
        ):
            found[is_own] += (sales * (1 + odds) / (1 + odds * errors[is_own].T)).T
        return found

    @property
    def _luck(self) -> Floats:
        """Each entered site's results, over its expected one."""
        rows, ranking = self.changes.entered, self.ranking
        if not (ranking and ranking.forecasts and len(rows)):
            return np.ones((len(rows), DRAWS))
        expected = expected_values(ranking, rows)[:, None]
        drawn = ranking.forecasts.draws(rows, ranking.values[rows])
        return np.asarray(np.divide(drawn, expected, out=np.ones(drawn.shape), where=expected != 0))

    def total(self, level: float = USUAL_LEVEL) -> Total:
        """Of the whole network."""
        draws = self.draws.sum(axis=0) + self.to_newcomers * self._errors[-1]
        return Total.of(self.net.sum() + self.to_newcomers, draws, level, self.ranking is None)
