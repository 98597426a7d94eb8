"""Seeded small cases, and an exhaustive search that shares no code with the solver."""

import copy
import itertools
from collections import Counter
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
from pyproj import Geod

from ordmetric_core import rank_sites
from ordmetric_core.planning.rules import Budget, Quota, Rules, Stores
from ordmetric_core.planning.screening import Pin, SingleRule
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.sites.conditions import Condition

EARTH = Geod(ellps="WGS84")
CENTRES = [(52.0, 5.0), (-17.0, 180.0), (89.99, 0.0), (1.0, 103.0)]
SIZE = 13


def ranked(frame, scores=None, bad=()):
    """A ranking with these scores, or else the first row best."""
    frame = pd.DataFrame(frame)
    frame = frame.assign(size=np.arange(len(frame)) * 1.5)
    if "id" not in frame:
        frame["id"] = [f"S{row:02}" for row in range(len(frame))]
    ranking = rank_sites(frame, good=[frame["id"].iloc[0]], id="id", features=["size"])
    return rescored(ranking, -np.arange(len(frame)) if scores is None else scores, bad)


def rescored(ranking, scores, bad=()):
    ranking = copy.copy(ranking)
    ranking.values = np.array(scores, dtype=float)
    ranking.marks = dict.fromkeys(bad, Mark(Verdict.BAD))
    return ranking


def along_a_road(*metres, start=(52.0, 5.0), bearing=90):
    ends = [EARTH.fwd(start[1], start[0], bearing, away) for away in metres]
    return {"lat": [end[1] for end in ends], "lon": [end[0] for end in ends]}


@cache
def table(number, size=SIZE):
    random = np.random.default_rng(number)
    north, east = (np.full(size, degrees) for degrees in CENTRES[number % 4])
    away = 3000 * np.sqrt(random.random(size))
    lon, lat, _ = EARTH.fwd(east, north, random.uniform(0, 360, size), away)
    lat[1], lon[1], lat[2] = lat[0], lon[0], np.nan
    rent = [
        random.integers(1, 9, size) / 10,
        random.integers(-300, 900, size) * 1.0,
        random.choice([1, 2, 3, 5, 1e15, -1e15], size, p=[0.2] * 4 + [0.1] * 2),
        1e9 + random.integers(0, 9, size) / 100,
        random.integers(100_000, 900_000, size) / 100,
    ][number % 5]
    rent[3] = np.nan
    return ranked(
        {
            "lat": lat,
            "lon": lon,
            "rent": rent,
            "area": random.integers(10, 99, size),
            "region": random.choice(["north", "south", "west", None], size, p=[0.3] * 3 + [0.1]),
            "format": random.choice(["mall", "street"], size),
        }
    )


def case(seed, tables=10):
    random = np.random.default_rng(seed)
    ranking = table(seed % tables)
    frame, count = ranking.sites.frame, int(random.integers(1, 6))

    def sometimes(chance, *values):
        return [value for value in values if random.random() < chance]

    def ids(chance):
        return sometimes(chance, *frame["id"])

    rents = frame["rent"].dropna()
    limit = float(sum(Decimal(str(rent)) for rent in random.choice(rents, count)))
    rules = Rules(
        count,
        conditions=sometimes(
            0.2, Condition("area", ">=", ("30",)), Condition("region", "!=", ("west",))
        ),
        apart=random.choice([0, 1, 1500, 2200, 3000]),
        from_stores=random.choice([0, 0, 900]),
        quotas=sometimes(
            0.2,
            Quota("region", most=int(random.integers(1, 3))),
            Quota("region", least=1),
            Quota("format", "mall", 1, 2),
            Quota("format", "street", most=1),
        ),
        budget=Budget("rent", limit) if random.random() < 0.6 else None,
        pins=ids(0.035),
        vetoes=ids(0.04),
        seconds=600,
    )
    stores = Stores(ids(0.04))
    scores = random.normal(size=SIZE).round(9) if seed % 3 else random.integers(0, 3, SIZE)
    return rescored(ranking, scores, ids(0.05)), rules, stores


class Exhaustive:
    """Every list of the right length, with the rules that it breaks."""

    def __init__(self, ranking, rules, stores):
        self.ranking, self.rules, self.stores = ranking, rules, stores.ids
        self.sites = ranking.sites.frame.to_dict("records")
        self.metres = [
            [EARTH.inv(a["lon"], a["lat"], b["lon"], b["lat"])[2] for b in self.sites]
            for a in self.sites
        ]
        self.alone = [set(self._broken_by_site(row)) for row in range(len(self.sites))]
        lists = itertools.combinations(range(len(self.sites)), rules.count)
        self.broken = {frozenset(rows): set(self._broken(rows)) for rows in lists}
        self.valid = [rows for rows, broken in self.broken.items() if not broken]

    def total(self, rows):
        return round(sum(self.ranking.values[row] for row in rows), 9)

    def can_keep(self, some):
        return any(broken.isdisjoint(some) for broken in self.broken.values())

    def _broken_by_site(self, row):
        rules, site = self.rules, self.sites[row]
        if site["id"] in self.stores:
            yield SingleRule.STORES
        if site["id"] in rules.vetoes:
            yield SingleRule.VETOES
        if site["id"] in self.ranking.marks and site["id"] not in rules.pins:
            yield SingleRule.BAD_MARKS
        for condition in rules.conditions:
            if site["area"] < 30 if condition.column == "area" else site["region"] == "west":
                yield condition
        unplaced = np.isnan(site["lat"])
        for store, metres in zip(self.sites, self.metres[row], strict=True):
            near = unplaced or metres < rules.from_stores
            if rules.from_stores and store["id"] in self.stores and near:
                yield SingleRule.FROM_STORES
        if rules.apart and unplaced:
            yield SingleRule.APART
        if rules.budget and np.isnan(site["rent"]):
            yield rules.budget

    def _broken(self, rows):
        rules, picks = self.rules, [self.sites[row] for row in rows]
        for row, site in enumerate(self.sites):
            if row in rows:
                yield from self.alone[row]
            elif site["id"] in rules.pins:
                yield Pin(row)
        if any(self.metres[a][b] < rules.apart for a, b in itertools.combinations(rows, 2)):
            yield SingleRule.APART
        if rules.budget:
            spent = sum(Decimal(str(site["rent"])) for site in picks)
            if spent.is_nan() or spent > Decimal(str(rules.budget.limit)):
                yield rules.budget
        for quota in rules.quotas:
            used = Counter(site[quota.column] for site in picks)
            values = [quota.value] if quota.value else {site[quota.column] for site in self.sites}
            for value in values:
                fits = quota.least <= used[value] <= (quota.most or rules.count)
                if isinstance(value, str) and not fits:
                    yield quota
