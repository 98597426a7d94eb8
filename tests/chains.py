"""An invented chain with planted seasons, trend, ramp and transfers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ordmetric_core import Study

SEASONS = np.array([0.8, 0.85, 0.95, 1, 1, 1.05, 1.1, 1.05, 0.95, 0.95, 1, 1.3])
RAMP = (0.6, 0.8, 0.93, 1, 1)
NEAR = 300


@dataclass(frozen=True)
class Chain:
    """`worth` is each site's settled year as an old store, in the last year's money."""

    sites: pd.DataFrame
    sales: pd.DataFrame
    worth: pd.Series

    def study(self, sales=None, **choices):
        study = Study(self.sites, id="id", features=["footfall", "area"])
        return study.with_history(self.sales if sales is None else sales, **choices)

    @property
    def candidates(self):
        return self.sites["id"][self.sites["id"].str.startswith("C")].tolist()

    @property
    def yearly(self):
        years = self.sales.groupby(["id", self.sales["period"].str[:4]])["sales"]
        return years.agg(sales="sum", months="size").reset_index()

    def with_sales(self, sales):
        return replace(self, sales=sales)


def chain(seed=0, old=40, new=15, years=6, growth=0.05, settling=1.0, taken=0.0, closing=0):
    """Each new store opens NEAR metres from an old one, and takes a share of that one's sales."""
    random, count = np.random.default_rng(seed), old + new + 30
    ids = [f"S{n:02}" for n in range(old)] + [f"N{n:02}" for n in range(new)]
    ids += [f"C{n:02}" for n in range(30)]
    places = np.column_stack(np.divmod(random.permutation(count), 10)) * 0.15 + (50, 8)
    places[old : old + new] = places[:new] + np.array([NEAR / 111_200, 0])
    footfall, area = random.lognormal(8, 0.4, count), random.lognormal(6, 0.3, count)
    worth = 40 * footfall**0.8 * area**0.6 * random.lognormal(0, 0.08, count)
    sites = pd.DataFrame({"id": ids, "lat": places[:, 0], "lon": places[:, 1]})
    sites = sites.assign(footfall=footfall.round(), area=area.round())

    months = pd.period_range(end="2025-12", periods=12 * years, freq="M")
    times = np.arange(len(months))
    calendar = SEASONS[times % 12] / 12 * (1 + growth) ** (times // 12 - years + 1)
    sales = worth[: old + new, None] * calendar * random.lognormal(0, 0.04, (old + new, len(times)))
    for store, opened in enumerate(random.integers(13, max(12 * years - 13, 14), new), old):
        ages = times // 12 - (opened + 11) // 12 + 1
        sales[store] *= (times >= opened) * settling * np.r_[0.5, RAMP][ages.clip(0, len(RAMP))]
        sales[store - old, opened:] *= 1 - taken
    for store in range(old - closing, old):
        sales[store, random.integers(14, 12 * years - 14) :] = 0
    store, month = np.nonzero(sales)
    cells = {"id": np.take(ids, store), "period": months.astype(str)[month]}
    table = pd.DataFrame(cells | {"sales": sales[store, month].round()})
    return Chain(sites, table, pd.Series(worth, ids))
