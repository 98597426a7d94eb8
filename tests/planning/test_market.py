from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market import trip_costs
from ordmetric_core.planning.market.net_sales import NetSales
from tests.codes import refused
from tests.markets import CHOICES, city, metres

PICKS = np.array([20, 23, 27])


@pytest.fixture(scope="module")
def town():
    return city(noise=0)


@pytest.fixture(scope="module")
def ranking(town):
    return town.ranking()


@pytest.mark.parametrize(("decay", "size_exponent"), [(1.4, 0.6), (2.6, 1.1)])
def test_planted_exponents_come_back_from_results(decay, size_exponent):
    town = city(1, stores=60, decay=decay, size_exponent=size_exponent)
    fit = town.market(town.ranking()).calibration
    assert (fit.decay, fit.size_exponent) == pytest.approx((decay, size_exponent), abs=0.15)
    assert fit.is_settled and fit.error < 0.1 < fit.plain_error


def test_results_that_owe_nothing_to_the_market_settle_nothing(town):
    revenue = town.sites["revenue"] * 0 + np.random.default_rng(0).lognormal(13, 0.2, 32)
    other = replace(town, sites=town.sites.assign(revenue=revenue))
    shortlist = other.shortlist(other.ranking())
    assert not shortlist.sales.market.calibration.is_settled


def test_planted_exponents_come_back_from_customers_homes():
    town = city(2, decay=1.5, size_exponent=0.7)
    counts = np.random.default_rng(0).poisson(60 * town.shares(town.stores))
    homes, stores = np.nonzero(counts)
    visits = town.homes.iloc[homes][["lat", "lon"]].assign(
        shop=town.stores["id"].to_numpy()[stores], cards=counts[homes, stores]
    )
    choices = CHOICES.changed(visits="cards", visit_count="cards")
    fit = town.market(town.ranking(), choices, cards=visits).calibration
    assert (fit.decay, fit.size_exponent) == pytest.approx((1.5, 0.7), abs=0.08)
    assert fit.basis == "visits" and fit.is_settled
    with refused("visits_without_stores"):
        town.market(town.ranking(), choices, cards=visits.assign(shop="x")).calibration  # noqa: B018


def test_a_lone_pick_earns_its_expected_result(town, ranking):
    market = town.market(ranking)
    table = ranking.forecasts.table(ranking.prepared.features, ranking.values)
    for row in PICKS:
        sales = NetSales(market, Changes(np.array([row])))
        assert sales.gross[0] == table["expected"][row] and not sales.shared.any()
        assert sales.net + sales.taken + sales.unmet == pytest.approx(sales.gross, rel=1e-4)


def test_a_forecast_with_nobody_in_reach_adds_nothing(town):
    far = replace(
        town, sites=town.sites.assign(lat=town.sites["lat"].mask(town.sites.index == 20, 1))
    )
    sales = NetSales(far.market(far.ranking()), Changes(PICKS))
    assert sales.net[0] == 0 and sales.unmet[0] == sales.gross[0] > 0


def test_expected_demand_is_what_a_typical_store_would_win(town, ranking):
    sites, stores = ranking.sites, town.stores
    found = town.market(ranking).inputs.expected_demand(sites.positions, sites.keys)
    for row in (2, 25):
        typical = town.sites.iloc[[row]].assign(sqm=stores["sqm"].median())
        truth = town.sales(pd.concat([stores.drop(row, errors="ignore"), typical]))[-1] / 900
        assert found[row] == pytest.approx(truth, rel=0.005)


def test_unserved_demand_and_trade_areas(town, ranking):
    market = town.market(ranking, CHOICES.changed(cover=700))
    is_far = (metres(town.homes, town.sites.iloc[[*range(20), *PICKS]]) > 700).all(axis=1)
    assert market.inputs.unserved(Changes(PICKS)).sum() == town.homes["people"][is_far].sum()
    picks, stores = (
        NetSales(market, Changes(PICKS)).trade_areas[0],
        NetSales(market, Changes(PICKS[1:2])).trade_areas[1],
    )
    assert 0 < len(stores) < len(NetSales(market, Changes()).trade_areas[1]) == 20
    assert shapely.contains_xy(picks, *town.sites.iloc[PICKS][["lon", "lat"]].to_numpy().T).all()


def test_too_many_pairs_are_refused(town, ranking, monkeypatch):
    monkeypatch.setattr(trip_costs, "MOST_PAIRS", 100)
    with refused("over_limit"):
        town.shortlist(ranking)


def test_merging_keeps_the_total_across_the_date_line():
    positions = np.array([[10, 179.99999], [10, -179.99999], [11, 179.0]])
    demand = trip_costs.Demand.of("people", positions, np.array([1.0, 2, 4]), 5000)
    assert demand.amounts.sum() == 7 and (np.abs(demand.positions[:, 1]) > 178).all()
