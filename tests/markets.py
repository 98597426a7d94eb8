"""An invented city whose stores earn what a known market gives them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ordmetric_core import Study, rank_sites
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.planning.market.choices import MarketChoices
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Rules, Stores

METRE = np.array([1 / 110_574.3, 1 / 111_319.5])
REACH, SPEND = 4000.0, 900.0
CHOICES = MarketChoices("homes", "people", "rivals", "sqm", size="sqm", reach=REACH)


def scattered(random, count, **columns):
    lat, lon = (random.normal(0, 2000, (count, 2)) * METRE + [0.01, 10]).round(6).T
    return pd.DataFrame({"lat": lat, "lon": lon, **columns})


def metres(homes, outlets):
    steps = homes[["lat", "lon"]].to_numpy()[:, None] - outlets[["lat", "lon"]].to_numpy()
    return np.linalg.norm(steps / METRE, axis=2)


def layer(table):
    return read_layer(table.to_csv(index=False).encode(), "layer.csv")


@dataclass
class City:
    homes: pd.DataFrame
    rivals: pd.DataFrame
    sites: pd.DataFrame
    decay: float
    size_exponent: float

    def shares(self, outlets):
        """(homes, outlets), among these and the rivals, with plain loops' arithmetic."""
        everyone = pd.concat([outlets, self.rivals])
        away = metres(self.homes, everyone) / REACH
        sizes = everyone["sqm"].to_numpy() / self.stores["sqm"].median()
        pulls = sizes**self.size_exponent * np.hypot(away, 0.03) ** -self.decay * (away <= 1)
        return (pulls / (pulls.sum(axis=1, keepdims=True) + 0.2**-self.decay))[:, : len(outlets)]

    def sales(self, outlets):
        return SPEND * self.homes["people"].to_numpy() @ self.shares(outlets)

    @property
    def stores(self):
        return self.sites[self.sites["id"].str.startswith("S")]

    def ranking(self):
        return rank_sites(
            self.sites, id="id", features=["sqm", "footfall"], options={"learn_from": "revenue"}
        )

    @property
    def existing(self):
        return Stores(tuple(self.stores["id"]))

    def market(self, ranking, choices=CHOICES, **layers):
        layers = {"homes": self.homes, "rivals": self.rivals} | layers
        around = Surroundings([(Layer(name), layer(it)) for name, it in layers.items()], Recipe())
        stores = self.existing.among(ranking.sites)
        return Market(MarketInputs.of(ranking.sites, stores, choices, around), ranking)

    def shortlist(self, ranking, market=CHOICES, count=3, aim="net_sales", **rules):
        rules = Rules(count, aim=aim, **rules)
        return choose_shortlist(ranking, rules, self.existing, market=self.market(ranking, market))

    def study(self, **choices):
        study = Study(self.sites, id="id", features=["sqm", "footfall"]).learn_from("revenue")
        study = study.with_layer(self.homes, sum=[], name="homes")
        sizes = {"competitor_size": "sqm", "size": "sqm"}
        return study.with_market("people", self.rivals, **{"reach": REACH} | sizes | choices)

    def write(self, folder):
        self.sites.assign(status=np.where(self.sites["revenue"].notna(), "open", "offer")).to_csv(
            folder / "sites.csv", index=False
        )
        self.homes.to_csv(folder / "homes.csv", index=False)
        self.rivals.to_csv(folder / "rivals.csv", index=False)


def city(seed=0, stores=20, candidates=12, decay=2.0, size_exponent=1.0, noise=0.03):
    random, count = np.random.default_rng(seed), stores + candidates
    homes = scattered(random, 400, people=random.integers(50, 400, 400))
    rivals = scattered(random, 10, sqm=random.integers(200, 900, 10))
    ids = [f"S{n:02}" for n in range(stores)] + [f"C{n:02}" for n in range(candidates)]
    sites = scattered(random, count, sqm=random.integers(200, 900, count), id=ids)
    sites = sites.assign(
        rent=random.integers(1, 9, count), side=np.where(sites.lon > 10, "east", "west")
    )
    made = City(homes, rivals, sites[["id", *sites.columns.drop("id")]], decay, size_exponent)
    footfall = homes["people"].to_numpy() @ (metres(homes, sites) < 1000)
    revenue = (made.sales(made.stores) * random.lognormal(0, noise, stores)).round(-2)
    revenue = np.append(revenue, np.full(candidates, np.nan))
    return replace(made, sites=made.sites.assign(footfall=footfall, revenue=revenue))
