"""Seeded markets whose shoppers do not follow Huff's model.

Custom falls exponentially with distance, at one rate for walkers and another for drivers. Shoppers
first choose a chain, to which they are more or less loyal. Every store has a quality that no column
shows, and results are noisy.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ordmetric_core import Recipe, Study
from ordmetric_core.arrays import Floats, Rows

_KM = np.array([1 / 110.574, 1 / 111.32])
_SPEND = 400


@dataclass(frozen=True)
class SimulatedMarket:
    """Places are in km. The sites are the stores, then the candidates."""

    homes: Floats
    people: Floats
    sites: Floats
    site_sizes: Floats
    quality: Floats
    rivals: Floats
    rival_sizes: Floats
    ranges: Floats
    store_count: int
    noise: Floats
    rents: Floats
    nesting: float
    elsewhere: float

    @classmethod
    def drawn(
        cls, seed: int, stores: int = 40, candidates: int = 300, homes: int = 2500
    ) -> "SimulatedMarket":
        random, width = np.random.default_rng(seed), 4 * np.sqrt(stores)
        centres = random.uniform(0, width, (stores // 5, 2))
        spreads, weights = random.uniform(1, 3, len(centres)), random.dirichlet([3] * len(centres))

        def places(count: int) -> Floats:
            towns = random.choice(len(centres), count, p=weights)
            return np.asarray(
                centres[towns] + random.normal(size=(count, 2)) * spreads[towns, None]
            )

        count = stores + candidates
        return cls(
            places(homes),
            random.lognormal(5.5, 0.5, homes).round(),
            places(count),
            random.lognormal(6.5, 0.3, count).round(),
            random.lognormal(0, 0.15, count),
            places(stores),
            random.lognormal(6.5, 0.3, stores).round(),
            np.array([random.uniform(0.3, 0.8), random.uniform(1, 2.5)]),
            stores,
            random.lognormal(0, 0.08, stores),
            random.lognormal(0, 0.4, count),
            random.uniform(0.6, 1),
            random.uniform(0.2, 1),
        )

    def merged(self) -> "SimulatedMarket":
        """After the chain has bought a rival, a quarter of whose stores stand beside its own."""
        count, random = self.store_count, np.random.default_rng(0)
        sites, pairs = self.sites.copy(), count // 4
        sites[count : count + pairs] = sites[:pairs] + random.normal(0, 0.15, (pairs, 2))
        noise = np.append(self.noise, self.noise[::-1])
        return replace(self, sites=sites, store_count=2 * count, noise=noise)

    def sales(self, picks: Rows, closed: Rows | None = None) -> Floats:
        """The true sales of the stores that stay, then of the picks."""
        rows = np.append(
            np.setdiff1d(np.arange(self.store_count), [] if closed is None else closed), picks
        )
        outlets = np.vstack([self.sites[rows], self.rivals])
        sizes = np.append(self.site_sizes[rows], self.rival_sizes)
        appeal = (sizes / 665) ** 0.7 * np.append(self.quality[rows], np.ones(len(self.rivals)))
        won = np.zeros(len(rows))
        for part in np.array_split(np.arange(len(self.homes)), 1 + len(self.homes) // 2500):
            away = cdist(self.homes[part], outlets)
            for reach in self.ranges:
                pulls = appeal * np.exp(-away / reach)
                own = pulls[:, : len(rows)] ** (1 / self.nesting) + 1e-300
                chain, others = own.sum(axis=1) ** self.nesting, pulls[:, len(rows) :].sum(axis=1)
                shares = chain / (chain + others + self.elsewhere)
                won += self.people[part] / 2 * shares / own.sum(axis=1) @ own
        return _SPEND * won

    def net(self, picks: Rows, closed: Rows | None = None) -> float:
        return float(self.sales(picks, closed).sum() - self.sales(picks[:0]).sum())

    def study(self) -> Study:
        """As an analyst would set it up, with no setting fitted to the truth."""
        revenue = np.full(len(self.sites), np.nan)
        revenue[: self.store_count] = (self.sales(np.arange(0)) * self.noise).round()
        ids = [f"S{row}" for row in range(len(revenue))]
        # Rent goes with floor space, and with luck.
        rent = (0.1 * np.nanmedian(revenue) * self.site_sizes / 665 * self.rents).round()
        table = _table(self.sites, id=ids, sqm=self.site_sizes, revenue=revenue, rent=rent)
        recipe = Recipe((1000, 3000), False, shares=False, own_stores=True, expected_demand=True)
        return (
            Study(table, id="id", features=["sqm"], outcome="revenue")
            .learn_from("revenue")
            .with_layer(_table(self.homes, people=self.people), sum=["people"], name="homes")
            .with_layer(_table(self.rivals, sqm=self.rival_sizes), name="rivals")
            .with_market("people", "rivals", competitor_size="sqm", size="sqm")
            .with_settings(recipe=recipe, rules={"count": 8})
            .with_costs(0.25, yearly="rent", investment=0.4 * np.nanmedian(revenue))
        )


def _table(places: Floats, **columns: object) -> pd.DataFrame:
    lat, lon = (places * _KM + [0.5, 10]).round(6).T
    return pd.DataFrame({"lat": lat, "lon": lon, **columns})
