"""Seeded markets whose shoppers do not follow Huff's model.

Custom falls exponentially with distance, at one rate for walkers and another for drivers. Every
store has a quality that no column shows, and results are noisy.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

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
        )

    def sales(self, picks: Rows) -> Floats:
        """The true sales of the stores, then of the picks."""
        rows = np.append(np.arange(self.store_count), picks)
        outlets = np.vstack([self.sites[rows], self.rivals])
        sizes = np.append(self.site_sizes[rows], self.rival_sizes)
        appeal = (sizes / 665) ** 0.7 * np.append(self.quality[rows], np.ones(len(self.rivals)))
        away, won = np.linalg.norm(self.homes[:, None] - outlets, axis=2), 0
        for reach in self.ranges:
            pulls = appeal * np.exp(-away / reach)
            won += self.people / 2 @ (pulls / (pulls.sum(axis=1, keepdims=True) + 0.3))
        return np.asarray(_SPEND * won)[: len(rows)]

    def net(self, picks: Rows) -> float:
        return float(self.sales(picks).sum() - self.sales(picks[:0]).sum())

    def study(self) -> Study:
        """As an analyst would set it up, with no setting fitted to the truth."""
        revenue = np.full(len(self.sites), np.nan)
        revenue[: self.store_count] = (self.sales(np.arange(0)) * self.noise).round()
        ids = [f"S{row}" for row in range(len(revenue))]
        table = _table(self.sites, id=ids, sqm=self.site_sizes, revenue=revenue)
        recipe = Recipe((1000, 3000), False, shares=False, own_stores=True, expected_demand=True)
        return (
            Study(table, id="id", features=["sqm"], outcome="revenue")
            .learn_from("revenue")
            .with_layer(_table(self.homes, people=self.people), sum=["people"], name="homes")
            .with_layer(_table(self.rivals, sqm=self.rival_sizes), name="rivals")
            .with_market("people", "rivals", competitor_size="sqm", size="sqm")
            .with_settings(recipe=recipe, rules={"count": 8})
        )


def _table(places: Floats, **columns: object) -> pd.DataFrame:
    lat, lon = (places * _KM + [0.5, 10]).round(6).T
    return pd.DataFrame({"lat": lat, "lon": lon, **columns})
