"""The protocol "Openings": a panel is cut off after a year, and the next year's outlets follow.

The truth is worked out here with pandas alone, so that the product cannot move it.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

# The years after which each panel is cut: those with young stores before, and a full year after.
CUTS = {
    "england_pharmacies_north.csv": (2015, 2016, 2017),
    "chase_deposits.csv": (2012, 2013, 2014),
    "texas_hotels.csv": (2018, 2019),
    "washington_cannabis.csv": (2018, 2019),
}


@dataclass(frozen=True)
class Case:
    """``sites`` holds the stores as they were, and then the openings that ``truth`` is for.

    ``known`` is each store's last year or, for a young one, its first full year, at the cut.
    """

    sites: pd.DataFrame
    history: pd.DataFrame
    truth: pd.Series
    known: pd.Series
    is_young: pd.Series


class Panel:
    def __init__(self, folder: Path, name: str) -> None:
        about = json.loads((folder / "panels/manifest.json").read_text())[name]
        self.name, self.result, self.features = name, about["outcome"], about["features"]
        self.ordinal = about["ordinal"]
        rows = pd.read_csv(folder / "panels" / name, dtype={"period": str})
        rows["year"] = rows["period"].str[:4].astype(int)
        if "quarters" in rows:
            rows["months"] = 3 * rows["quarters"]
        self.rows = rows[rows[self.result] > 0]
        self.has_months = "months" in rows
        is_monthly = rows["period"].str.len().max() > 4
        months = 1 if is_monthly else rows.get("months", 12)
        years = self.rows.assign(traded=months).groupby(["id", "year"])
        self.months = years["traded"].sum().unstack()
        # A first and a last year may be short for all.
        self.is_whole = self.months >= self.months.max() - is_monthly
        self.yearly = years[self.result].sum().unstack() * 12 / self.months
        first = self.months.notna().idxmax(axis=1)
        is_late = self.months.iloc[:, 0].fillna(0) < min(self.months.iloc[:, 0].max(), 10)
        self.opened = first.where(is_late if self.has_months else first > first.min())

    @cached_property
    def trend(self) -> pd.Series:
        old = np.log(self.yearly.where(self.is_whole)[self.opened.isna()])
        return np.exp(old.diff(axis=1).median().fillna(0).cumsum())

    @cached_property
    def first_full(self) -> pd.DataFrame:
        """The year after the opening, or that of the opening if it is known to be whole."""
        found = []
        for key, year in self.opened.dropna().astype(int).items():
            is_prompt = self.months.at[key, year] == 12 and self.months.min().min() < 12
            full = year if is_prompt else year + 1
            if full in self.yearly and self.is_whole.at[key, full]:
                found.append((key, year, full, self.yearly.at[key, full] / self.trend[full]))
        return pd.DataFrame(found, columns=["id", "opened", "year", "value"]).set_index("id")

    def case(self, cut: int, settled: int, young: int, seed: int) -> Case:
        random, full = np.random.default_rng([seed, cut]), self.first_full
        pools = (
            self.opened.index[self.opened.isna() & self.is_whole[cut]],
            full.index[full["year"] <= cut],
        )
        old, new = (
            random.choice(pool, min(count, len(pool)), replace=False)
            for pool, count in zip(pools, (settled, young), strict=True)
        )
        truth = full["value"][full["opened"] == cut + 1] * self.trend[cut]
        history = self.rows[self.rows["id"].isin([*old, *new]) & (self.rows["year"] <= cut)]
        openings = self.rows[self.rows["id"].isin(truth.index)].drop_duplicates("id")
        sites = pd.concat([history.drop_duplicates("id", keep="last"), openings])
        known = pd.concat([self.yearly[cut][old], full["value"][new] * self.trend[cut]])
        columns = ["id", "period", self.result, *["months"] * self.has_months]
        return Case(
            sites[["id", "lat", "lon", *self.features]].reset_index(drop=True),
            history[columns],
            truth,
            known,
            pd.Series(known.index.isin(new), known.index),
        )
