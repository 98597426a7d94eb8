"""A forecast depends on the stores and its own site, and no ranking on the columns' order."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ordmetric_core import METHODS, rank_sites
from tests.codes import refused

STORES, COUNT = 30, 120
FEATURES = ["people", "rent", "floors", "corner", "brand", "view"]


def town(seed):
    """Skewed numbers, gaps, and counts, brands and places that only candidates have."""
    random, is_store = np.random.default_rng(seed), np.arange(COUNT) < STORES
    table = pd.DataFrame(
        {
            "id": [f"S{row:03}" for row in range(COUNT)],
            "lat": 50 + random.normal(size=COUNT) * np.where(is_store, 0.1, 0.3),
            "lon": 4 + random.normal(0, 0.1, COUNT),
            "people": random.lognormal(8, 1, COUNT).round(),
            "rent": np.where(random.random(COUNT) < 0.2, np.nan, random.normal(50, 9, COUNT)),
            "floors": np.where(
                is_store, random.integers(2, 6, COUNT), random.integers(0, 9, COUNT)
            ),
            "corner": random.choice(["yes", "no"], COUNT),
            "brand": np.where(
                is_store, np.resize(list("bcde"), COUNT), np.resize(list("abz"), COUNT)
            ),
            "view": np.resize(["poor", "fair", "good"], COUNT),
        }
    )
    sales = table["people"] ** 0.7 * table["floors"] * random.lognormal(0, 0.3, COUNT)
    return table.assign(sales=sales.where(is_store))


def learn(table):
    return rank_sites(table, options={"learn_from": "sales"})


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    st.integers(0, 100),
    st.sets(st.integers(STORES, COUNT - 1), min_size=1, max_size=40),
    st.permutations(FEATURES),
)
def test_other_candidates_and_the_order_of_rows_and_columns_move_no_forecast(seed, kept, columns):
    table = town(seed)
    whole, rows = learn(table), [*range(STORES), *kept]
    part = learn(
        table.loc[rows, ["sales", "id", *columns, "lon", "lat"]].sample(frac=1, random_state=0)
    )
    found, ids = part.forecast(), table["id"][list(kept)]
    assert found.to_numpy() == pytest.approx(whole.forecast().loc[found.index].to_numpy(), rel=1e-3)
    assert part.total(ids[::-1]).tolist() == pytest.approx(whole.total(ids).tolist(), rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_site_scored_later_gets_the_forecast_that_it_has_in_the_table(seed):
    table = town(seed)
    later = learn(table[:STORES]).forecast(table[STORES:].drop(columns="sales"))
    assert later.to_numpy() == pytest.approx(learn(table).forecast()[STORES:].to_numpy(), rel=1e-3)


def test_the_ranking_follows_the_forecasts_and_goes_on_beyond_the_stores():
    table = town(0)
    ranking, site = learn(table), table.iloc[[table["people"].argmax()] * 3].drop(columns="id")
    for name in ("forecast", "expected"):
        assert ranking.forecast()[name].iloc[ranking.order].is_monotonic_decreasing
    larger = site.assign(people=site["people"] * [1, 1.2, 1.5]).reset_index(drop=True)
    assert (np.diff(ranking.score(larger)) > 0).all()


def test_stores_that_differ_only_in_position_may_come_in_any_order():
    table = town(0)[["lat", "lon", "corner", "view", "sales"]].assign(
        sales=lambda it: it["sales"].rank(pct=True).round(1)
    )
    backwards = learn(table[::-1].reset_index(drop=True)).forecast()
    assert backwards.to_numpy()[::-1] == pytest.approx(learn(table).forecast().to_numpy(), rel=1e-3)


def test_stores_that_are_all_alike_are_refused():
    table = pd.DataFrame({"size": [1] * 5 + [2, 3], "sales": [1, 2, 3, 4, 5, None, None]})
    with refused("stores_alike"):
        learn(table)


@pytest.mark.parametrize("method", METHODS)
def test_no_ranking_from_marks_depends_on_the_columns_order_or_headings(method):
    table = town(0).drop(columns="sales")
    marks = {"good": table["id"][:4], "bad": table["id"][4:8], "method": method}
    turned = table[["id", "lat", "lon", *FEATURES[::-1]]].rename(columns={"people": "Zone people"})
    assert rank_sites(turned, **marks).scores.equals(rank_sites(table, **marks).scores)
