from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
import shapely

from ordmetric_core import rank_sites
from ordmetric_core.planning.market import trip_costs
from ordmetric_core.planning.market.choices import NewCompetitor
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.reporting.prose.market import SalesStory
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
    assert [trial.decay for trial in shortlist.trials] == [1, 2, 3]
    assert len({trial.taken for trial in shortlist.trials}) == 3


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
        sales = NetSales(market, np.array([row]))
        assert sales.gross[0] == table["expected"][row] and not sales.shared.any()
        assert sales.net + sales.taken + sales.unmet == pytest.approx(sales.gross, rel=1e-4)


def test_the_planted_transfers_come_back(town, ranking, monkeypatch):
    """Given true forecasts, each store's loss is the true one."""
    stores, market = town.stores, town.market(ranking)
    alone = [town.sales(pd.concat([stores, town.sites.iloc[[row]]]))[-1] for row in range(32)]
    monkeypatch.setattr(type(market), "expected", lambda _, rows: np.array(alone)[rows])
    after = town.sales(pd.concat([stores, town.sites.iloc[PICKS]]))
    sales = NetSales(market, PICKS)
    assert sales.lost == pytest.approx(town.sales(stores) - after[:20], rel=0.03, abs=200)
    assert sales.net.sum() == pytest.approx(after.sum() - town.sales(stores).sum(), rel=0.01)
    assert sales.gross - sales.shared - sales.taken == pytest.approx(sales.net, rel=1e-4)


def test_a_closure_and_a_new_competitor_match_the_planted_market(town, ranking):
    stores, typical = town.stores, town.stores["sqm"].median()
    rival = NewCompetitor("New", 0.012, 10.003, 2)
    market = town.market(ranking, CHOICES.changed(closed=("S03",), added=(rival,)))
    sales = NetSales(market, PICKS[:0])
    rivals = pd.concat(
        [town.rivals, pd.DataFrame([{"lat": 0.012, "lon": 10.003, "sqm": 2 * typical}])]
    )
    truth = replace(town, rivals=rivals).sales(stores.drop(3))
    assert sales.after == pytest.approx(np.insert(truth, 3, 0), rel=0.01)
    assert sales.change == pytest.approx(truth.sum() - town.sales(stores).sum(), rel=0.02)


def test_a_forecast_with_nobody_in_reach_adds_nothing(town):
    far = replace(
        town, sites=town.sites.assign(lat=town.sites["lat"].mask(town.sites.index == 20, 1))
    )
    sales = NetSales(far.market(far.ranking()), PICKS)
    assert sales.net[0] == 0 and sales.unmet[0] == sales.gross[0] > 0


def test_without_forecasts_figures_count_the_demand(town):
    ranking = rank_sites(town.sites.drop(columns="revenue"), good=["S00"], bad=["S01"], id="id")
    sales = NetSales(town.market(ranking), PICKS[:1])
    truth = town.sales(pd.concat([town.stores, town.sites.iloc[PICKS[:1]]]))[-1] / 900
    assert not sales.market.is_in_sales and sales.gross[0] == pytest.approx(truth, rel=0.005)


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
    assert market.inputs.unserved(PICKS).sum() == town.homes["people"][is_far].sum()
    picks, stores = NetSales(market, PICKS).trade_areas
    assert 0 < len(stores) < len(NetSales(market, PICKS[:0]).trade_areas[1]) == 20
    assert shapely.contains_xy(picks, *town.sites.iloc[PICKS][["lon", "lat"]].to_numpy().T).all()


def test_too_many_pairs_are_refused(town, ranking, monkeypatch):
    monkeypatch.setattr(trip_costs, "MOST_PAIRS", 100)
    with refused("over_limit"):
        town.shortlist(ranking)


def test_merging_keeps_the_total_across_the_date_line():
    positions = np.array([[10, 179.99999], [10, -179.99999], [11, 179.0]])
    demand = trip_costs.Demand.of("people", positions, np.array([1.0, 2, 4]), 5000)
    assert demand.amounts.sum() == 7 and (np.abs(demand.positions[:, 1]) > 178).all()


def test_a_market_without_its_competitors_warns_of_the_overstated_transfers(town, ranking):
    whole = SalesStory(NetSales(town.market(ranking), PICKS))
    bare = SalesStory(NetSales(town.market(ranking, CHOICES.changed(competitors="")), PICKS))
    assert bare.sales.taken.sum() > whole.sales.taken.sum()
    assert bare.sales.messages[0].code == "market_without_competitors" and not whole.sales.messages


def test_net_sales_have_the_range_of_the_share_that_is_kept(town, ranking):
    lone = NetSales(town.market(ranking), PICKS[:1])
    kept, own = lone.net[0] / lone.gross[0], ranking.total(["C00"]).tolist()
    assert kept < 0.95 and astuple(lone.gross_total)[:3] == pytest.approx(own, rel=1e-3)
    assert astuple(lone.net_total)[:3] == pytest.approx(kept * np.array(own), rel=1e-3)
    sales = NetSales(town.market(ranking, CHOICES.changed(closed=("S03",))), PICKS)
    net, change, story = sales.net_total, sales.change_total, SalesStory(sales)
    assert (net.expected, change.expected) == (sales.net.sum(), sales.change)
    assert change.low - net.low == pytest.approx(sales.store_shift.sum())
    assert story.headline.count("80% range") == 3 and story.units.total(net) in story.headline


def test_with_no_forecast_in_it_a_total_spans_the_exponents(town, ranking):
    marked = rank_sites(town.sites.drop(columns="revenue"), good=["S00"], bad=["S01"], id="id")
    closing = CHOICES.changed(closed=("S03",), decay=2.0)
    for ranked, picks in ((marked, PICKS), (ranking, PICKS[:0])):
        sales = NetSales(town.market(ranked, closing), picks)
        changes = [
            NetSales(town.market(ranked, closing.changed(decay=decay)), picks).change
            for decay in (1.0, 2.0, 3.0)
        ]
        total, said = sales.change_total, SalesStory(sales).headline
        assert (total.low, total.high) == pytest.approx((min(changes), max(changes)))
        assert total.low < total.high and "exponents from 1.0 to 3.0" in said and "80%" not in said
