"""Simulates the first demo's chain of shops on the census areas in a folder, and writes its tables.

The areas and their people are real. Everything else is made here, from the constants below. Money
is in dollars, floor areas are in square metres, and distances are in metres.
"""

import argparse
import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
import shapely
from numpy.random import RandomState  # unlike a Generator's, its draws never change with NumPy
from scipy.spatial.distance import cdist

AREAS = "chain_areas.geojson.gz"
SEED = 0
MONTHS = pd.period_range("2020-01", "2025-12", freq="M")

# The network. Stores open on the first of a month, and close on the last.
OLD_STORES, OPENINGS, CLOSURES, CANDIDATES, COMPETITORS = 44, 15, 4, 300, 110
OPENING_MONTHS = ("2021-01", "2024-09")  # each has a year of sales before it, and after it
CLOSING_MONTHS = ("2021-06", "2024-06")  # a store's first month with no sales
STORES_APART, SITES_APART = 2000, 300
INFILL_DISTANCE = (500, 1000)  # every other opening lies so far from an old store

# Demand: a person's yearly spending in this kind of shop, in the last year's money.
SPENDING, WEALTH_EXPONENT = 400, 0.4
HOMES_PER_AREA = 12

# Huff's model shares it out, and so makes the transfers between near stores.
TYPICAL_FLOOR_AREA, SIZE_EXPONENT, DISTANCE_EXPONENT = 600, 0.9, 2.0
SHORTEST_TRIP, LONGEST_TRIP = 400, 8000
OTHER_SHOPS_DISTANCE = 2000  # all unlisted shops pull like one typical store this far away

# What each level of the survey adds to the logarithm of a site's pull.
LEVELS = ("Very poor", "Poor", "Fair", "Good", "Very good")
LEVEL_SHARES = (0.12, 0.22, 0.28, 0.24, 0.14)
LEVEL_WORTH = {
    "visibility": (-0.25, -0.22, -0.18, 0.25, 0.30),
    "parking": (-0.45, -0.02, 0.04, 0.08, 0.10),
    "access": (-0.08, -0.06, -0.04, 0.00, 0.30),
    "condition": (0.0, 0.0, 0.0, 0.0, 0.0),  # it bears only on the cost of fitting out
}

# Time. A new store's pull starts at a share of its settled one, and closes the gap exponentially.
SEASONS = (0.88, 0.86, 0.95, 0.97, 1.02, 1.01, 0.98, 0.99, 1.00, 1.02, 1.08, 1.24)
YEARLY_GROWTH = 0.03
RAMP_START, RAMP_MONTHS = 0.5, 6

# Standard deviations of logarithms: what no column shows of a site, and the noise in its sales.
HIDDEN_QUALITY, YEARLY_NOISE, MONTHLY_NOISE = 0.12, 0.02, 0.04

# Costs. Rent for a square metre rises with the spending within 2 km.
RENT, RENT_EXPONENT = 380, 0.25
FIT_OUT_FIXED, FIT_OUT_BY_CONDITION = 300_000, (3200, 2700, 2200, 1900, 1600)
COST_NOISE = 0.12

_TO_METRES = pyproj.Transformer.from_crs(4326, 32619, always_xy=True)


@dataclass(frozen=True)
class Chain:
    """The tables by file name, and the truth that they hide.

    `settled_sales` is what each store and candidate would make in the last year, past its ramp and
    with no noise. A candidate opens alone, beside the stores that are open at the end.
    """

    tables: dict[str, pd.DataFrame]
    settled_sales: pd.Series


def simulate(areas: Path) -> Chain:
    random = RandomState(SEED)
    homes = _homes(areas, random)
    sites = _sites(homes, random)
    competitors = homes.iloc[_draw(homes, COMPETITORS, random)].reset_index(drop=True)
    competitors["floor_area"] = _floor_areas(COMPETITORS, 1.3 * TYPICAL_FLOOR_AREA, 0.5, random)
    competitors["name"] = [f"Competitor {number + 1}" for number in competitors.index]
    competitors["category"] = "competitors"

    worth = sum(np.take(LEVEL_WORTH[scale], sites[scale].cat.codes) for scale in LEVEL_WORTH)
    pulls = _pulls(homes, sites) * np.exp(worth + random.normal(0, HIDDEN_QUALITY, len(sites)))
    rival_pull = _pulls(homes, competitors).sum(axis=1) + _decay(np.array(OTHER_SHOPS_DISTANCE))
    spending = homes["spending"].to_numpy()

    def yearly_sales(strength: np.ndarray) -> np.ndarray:
        """Each site's strength is 0 while it is shut, and 1 once it has settled."""
        return spending / (pulls @ strength + rival_pull) @ pulls * strength

    is_old = np.arange(len(sites)) < OLD_STORES
    strengths = _strengths(yearly_sales(is_old), random)
    sales = _monthly_sales(sites, np.array([yearly_sales(it) for it in strengths]), random)
    last_year = sales[sales["period"].str.startswith(str(MONTHS[-1].year))]
    sites["annual_sales"] = last_year.groupby("id")["sales"].sum().astype("Int64")

    is_open = strengths[-1] > 0
    is_closed = is_old & ~is_open
    totals = (pulls @ is_open + rival_pull)[:, None] + pulls * ~is_open
    settled = pd.Series(spending @ (pulls / totals), sites.index)
    columns = ["name", "town", "lat", "lon", "floor_area", *LEVEL_WORTH, "rent", "fit_out"]
    tables = {
        "chain_sites.csv": sites.loc[~is_closed, [*columns, "annual_sales"]].reset_index(),
        "chain_closed.csv": sites.loc[is_closed, columns].reset_index(),
        "chain_sales.csv": sales,
        "chain_competitors.csv": competitors[["name", "category", "lat", "lon", "floor_area"]],
    }
    return Chain(tables, settled[~is_closed])


def _homes(areas: Path, random: RandomState) -> pd.DataFrame:
    """Random points in each area, which share its spending. Shops stand at such points too."""
    features = json.loads(gzip.decompress(areas.read_bytes()))["features"]
    parts = []
    for feature in features:
        shape = shapely.geometry.shape(feature["geometry"])
        tries = random.uniform(shape.bounds[:2], shape.bounds[2:], (1000, 2)).round(5)
        inside = tries[shapely.contains_xy(shape, *tries.T)][:HOMES_PER_AREA]
        parts.append(pd.DataFrame(inside, columns=["lon", "lat"]).assign(**feature["properties"]))
    homes = pd.concat(parts, ignore_index=True)
    homes["x"], homes["y"] = _TO_METRES.transform(homes["lon"], homes["lat"])
    wealth = homes["median_home_value"] / homes["median_home_value"].median()
    homes["spending"] = homes["population"] / HOMES_PER_AREA * SPENDING * wealth**WEALTH_EXPONENT
    return homes


def _draw(homes: pd.DataFrame, count: int, random: RandomState) -> np.ndarray:
    """Rows of homes, the likelier the more is spent there."""
    return random.choice(len(homes), count, False, homes["spending"] / homes["spending"].sum())


def _distances(origins: pd.DataFrame, destinations: pd.DataFrame) -> np.ndarray:
    return cdist(origins[["x", "y"]], destinations[["x", "y"]])


def _places(homes: pd.DataFrame, random: RandomState) -> list[int]:
    """The rows of homes at which the old stores, the openings and the candidates stand."""
    queue = _draw(homes, len(homes), random)
    queued = homes.iloc[queue]
    nearest = nearest_old = np.full(len(queue), np.inf)
    places = []
    for number in range(OLD_STORES + OPENINGS + CANDIDATES):
        if number >= OLD_STORES + OPENINGS:
            allowed = nearest >= SITES_APART
        elif number >= OLD_STORES and number % 2 == 0:
            allowed = (nearest >= INFILL_DISTANCE[0]) & (nearest_old <= INFILL_DISTANCE[1])
        else:
            allowed = nearest >= STORES_APART
        places.append(queue[allowed][0])
        nearest = np.minimum(nearest, _distances(queued, homes.iloc[places[-1:]])[:, 0])
        if number < OLD_STORES:
            nearest_old = nearest
    return places


def _floor_areas(count: int, typical: float, spread: float, random: RandomState) -> np.ndarray:
    return (typical * random.lognormal(0, spread, count)).round(-1).astype(int)


def _sites(homes: pd.DataFrame, random: RandomState) -> pd.DataFrame:
    """Stores and then candidates, by id, with their survey and their costs."""
    sites = homes.iloc[_places(homes, random)].copy()
    stores = [f"S{number + 1:02}" for number in range(OLD_STORES + OPENINGS)]
    candidates = [f"C{number + 1:03}" for number in range(CANDIDATES)]
    sites.index = pd.Index(stores + candidates, name="id")
    sites["name"] = sites["town"] + " " + (sites.groupby("town").cumcount() + 1).astype(str)
    sites["floor_area"] = _floor_areas(len(sites), TYPICAL_FLOOR_AREA, 0.3, random)
    for scale in LEVEL_WORTH:
        levels = random.choice(LEVELS, len(sites), p=LEVEL_SHARES)
        sites[scale] = pd.Categorical(levels, LEVELS)

    nearby = (_distances(sites, homes) <= 2000) @ homes["spending"].to_numpy()
    rent = RENT * (nearby / np.median(nearby)) ** RENT_EXPONENT * sites["floor_area"]
    works = np.take(FIT_OUT_BY_CONDITION, sites["condition"].cat.codes) * sites["floor_area"]
    for name, cost in (("rent", rent), ("fit_out", FIT_OUT_FIXED + works)):
        sites[name] = (cost * random.lognormal(0, COST_NOISE, len(sites))).round(-3).astype(int)
    return sites


def _decay(distances: np.ndarray) -> np.ndarray:
    return np.hypot(distances, SHORTEST_TRIP) ** -DISTANCE_EXPONENT * (distances <= LONGEST_TRIP)


def _pulls(homes: pd.DataFrame, shops: pd.DataFrame) -> np.ndarray:
    """A row for each home, and a column for each shop."""
    sizes = shops["floor_area"].to_numpy() / TYPICAL_FLOOR_AREA
    return sizes**SIZE_EXPONENT * _decay(_distances(homes, shops))


def _strengths(first_sales: np.ndarray, random: RandomState) -> np.ndarray:
    """The share of its settled pull that each site has, with a row for each month."""

    def months_between(first: str, last: str, count: int) -> np.ndarray:
        numbers = np.flatnonzero(MONTHS.isin(pd.period_range(first, last, freq="M")))
        return np.sort(random.choice(numbers, count, replace=False))

    strengths = np.zeros((len(MONTHS), len(first_sales)))
    strengths[:, :OLD_STORES] = 1
    for store, month in enumerate(months_between(*OPENING_MONTHS, OPENINGS), OLD_STORES):
        age = np.arange(len(MONTHS) - month)
        strengths[month:, store] = 1 - (1 - RAMP_START) * np.exp(-age / RAMP_MONTHS)
    weaker_half = np.argsort(first_sales[:OLD_STORES])[: OLD_STORES // 2]
    closing = random.choice(weaker_half, CLOSURES, replace=False)
    for store, month in zip(closing, months_between(*CLOSING_MONTHS, CLOSURES), strict=True):
        strengths[month:, store] = 0
    return strengths


def _monthly_sales(sites: pd.DataFrame, yearly: np.ndarray, random: RandomState) -> pd.DataFrame:
    """A row for each store and month of trading. `yearly` has their sales at a yearly rate."""
    # Growth is 1 in the middle of the last year.
    growth = (1 + YEARLY_GROWTH) ** ((np.arange(len(MONTHS)) - len(MONTHS) + 6.5) / 12)
    calendar = growth * np.take(SEASONS, MONTHS.month - 1) / 12
    good_years = random.lognormal(0, YEARLY_NOISE, (len(MONTHS) // 12, len(sites)))
    noise = good_years.repeat(12, axis=0) * random.lognormal(0, MONTHLY_NOISE, yearly.shape)
    amounts = (yearly * calendar[:, None] * noise).round(-1).astype(int)
    store, month = np.nonzero(amounts.T)
    return pd.DataFrame(
        {
            "id": sites.index[store],
            "period": MONTHS.astype(str)[month],
            "sales": amounts[month, store],
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {AREAS}, and gets the tables")
    folder = parser.parse_args().folder
    for name, table in simulate(folder / AREAS).tables.items():
        table.to_csv(folder / name, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
