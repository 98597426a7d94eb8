"""Sales that move: what holds in any market, and planted truths that come back."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import Study
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market.choices import NewCompetitor
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.market.transfer_rule import TransferRule
from tests.codes import codes, refused
from tests.markets import METRE, city

SEEDS = range(4)


def lopsided(seed):
    """With a giant, a dwarf, and a candidate on each of two stores' very spots."""
    town = city(seed, noise=0.5)
    sites = town.sites.copy()
    sites.loc[:1, "revenue"] *= [400, 0.01]
    sites.loc[[20, 21], ["lat", "lon"]] = sites.loc[[0, 5], ["lat", "lon"]].to_numpy()
    return replace(town, sites=sites)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_store_earns_its_result_and_sales_are_conserved(seed):
    town, random = lopsided(seed), np.random.default_rng(seed)
    market = town.study(added=[NewCompetitor("New", 0.012, 10.003, 2)]).market
    results = town.stores["revenue"].to_numpy()
    assert NetSales(town.study().market, Changes()).after == pytest.approx(results)
    assert market.scenario.whole == pytest.approx(market.today.whole)
    stores, sites = random.permutation(20), 20 + random.permutation(12)
    sales = NetSales(market, Changes(sites[:3], stores[:4], stores[4:6], sites[3:5]))
    assert sales.after.min() > -1e-6 and sales.after[stores[:4]] == pytest.approx(0, abs=1e-6)
    assert sales.after.sum() - results.sum() == pytest.approx(sales.effects.total().expected)
    assert sales.inherited.sum() + sales.lost.sum() == pytest.approx(sales.freed.sum())
    kept = sales.gross - sales.unmet + sales.shift - sales.shared - sales.taken
    assert kept == pytest.approx(sales.won, rel=1e-3, abs=1)


@pytest.mark.parametrize("seed", SEEDS)
def test_moving_on_the_spot_or_closing_and_reopening_changes_nothing(seed):
    study = lopsided(seed).study()
    for moves in ({"S00": "C00", "S05": "C01"}, {"S00": "S00"}):
        assert study.shortlist(0, move=moves).total().tolist() == [0, 0, 0]
        plans = [
            study.shortlist(1, pin="C07", close=["S03"], move=it).total() for it in (moves, {})
        ]
        assert plans[0]["expected"] == pytest.approx(plans[1]["expected"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_nearer_sister_never_keeps_less_and_a_nearer_move_loses_less(seed):
    town, kept, own = lopsided(seed), [], []
    for metres in (30, 200, 600, 1500, 3000):
        sites = town.sites.copy()
        sites.loc[[1, 22], ["lat", "lon"]] = sites.loc[0, ["lat", "lon"]].to_numpy(
            float
        ) + METRE * [metres, 0]
        study = replace(town, sites=sites).study(decay=2.0)
        # Where the sister stands also bears on what the results say of distance.
        vars(study.market)["rule"] = TransferRule(0.45, 800)
        kept.append(study.closures().at["S00", "kept"])
        own.append(
            NetSales(study.market, Changes(moved=np.array([0]), targets=np.array([22]))).net[0]
        )
    assert (np.diff(kept) < 0).all() and (np.diff(own) < 0).all()
    assert kept[0] > 0.4 * town.sites["revenue"][0]


@pytest.mark.parametrize("share", [0.2, 0.45, 0.8])
def test_the_share_is_what_a_twin_keeps_and_takes(share):
    north, east = np.mgrid[:6, :3].reshape(2, -1) * 20_000
    grid = np.mgrid[-3000:3001:300, -3000:3001:300].reshape(2, -1).T
    places = np.column_stack([north, east])
    homes = pd.DataFrame(
        np.vstack([it + grid for it in places]) * METRE + [1, 10], columns=["lat", "lon"]
    )
    sites = pd.DataFrame(
        np.vstack([places, places[:1], places[5:6]]) * METRE + [1, 10], columns=["lat", "lon"]
    )
    sites = sites.assign(size=np.arange(20) % 4, sales=[*(1000 + np.arange(19) % 3), None])
    study = (
        Study(sites, features=["size"])
        .learn_from("sales")
        .with_layer(homes.assign(people=1), sum=[])
    )
    study = study.with_market("people", reach=3000, share=share)
    assert study.closures().at[1, "kept"] == pytest.approx(1000 * share)
    pick = study.shortlist(1).table.iloc[0]
    assert pick["taken_from_stores"] / pick["expected"] == pytest.approx(share, abs=0.05)
    assert "market_without_competitors" in codes(study.messages)


@pytest.mark.parametrize(("share", "half_way"), [(0.25, 400), (0.7, 900)])
def test_a_planted_rule_comes_back_from_past_events(share, half_way):
    random = np.random.default_rng(0)
    pairs = pd.DataFrame(
        {"event": np.arange(900) // 3, "metres": random.uniform(0, 2500, 900), "is_own": True}
    )
    pairs["full_change"] = np.where(pairs["event"] % 2, 1, -1) * random.lognormal(0, 0.4, 900)
    pairs["change"] = pairs["full_change"] * TransferRule(share, half_way).shares(
        pairs
    ) + 0.05 * random.standard_t(3, 900)
    usual = TransferRule(0.45, 600)
    fitted = usual.fitted(pairs)
    assert fitted.share == pytest.approx(share, abs=0.05) and fitted.doubt < usual.doubt
    assert fitted.half_way == pytest.approx(half_way, rel=0.2) and fitted.events == 300
    assert usual.fitted(pairs[:12]) == usual


def test_what_a_store_loses_is_near_the_planted_loss():
    town = city(noise=0)
    stores, picks = town.stores, np.array([20, 23, 27])
    after = town.sales(pd.concat([stores, town.sites.iloc[picks]]))
    truth, sales = town.sales(stores) - after[:20], NetSales(town.study().market, Changes(picks))
    assert np.corrcoef(sales.transfers.sum(axis=0), truth)[0, 1] > 0.9
    share = sales.taken.sum() / (sales.taken + sales.won).sum()
    assert share == pytest.approx(truth.sum() / after[20:].sum(), abs=0.15)


def test_transfers_have_a_range_and_a_new_competitor_costs_sales():
    study = city().study()
    expected, low, high = study.shortlist(0, close=["S03"]).total()
    assert -study.sites.values("revenue")[3] < low < expected < high < 0
    assert expected == pytest.approx(-study.closures().at["S03", "lost"])
    near, far = (city().study(added=[NewCompetitor("New", *it)]) for it in ((0.01, 10), (10, 0.01)))
    assert near.shortlist(0).total()["high"] < 0 == far.shortlist(0).total()["expected"]
    assert "exchanged" in " ".join(far.notices)


def test_another_method_keeps_the_unit_and_marks_announce_theirs():
    study = city().study().with_shortlist(2, aim="net-sales")
    other = study.with_method("sskdml").with_marks(good=["S00"], bad=["S01"])
    assert other.shortlist().total().tolist() == pytest.approx(study.shortlist().total().tolist())
    assert "sales_by_default_method" in codes(other.messages)
    assert "market_counts_demand" in codes(other.with_settings(target=None).messages)


def test_several_columns_of_demand_add_up_by_their_weights():
    town = city()
    study = town.study().with_layer(town.rivals.assign(workers=100), sum=[], name="jobs")
    demand = study.with_market({"people": 1, "workers": 0.5}).market.inputs.trip_costs.demand
    assert demand.amounts.sum() == town.homes["people"].sum() + 500
    assert (
        study.with_market(["people", "workers"])
        .spec.with_layers(study.spec.layers[1:])
        .market.amount
        == "workers"
    )
    with refused("bad_weight"):
        study.with_market({"people": -1})


@pytest.mark.parametrize(
    ("code", "given"),
    [
        ("not_a_store", {"move": {"C01": "C02"}}),
        ("site_taken", {"move": {"S01": "S02"}}),
        ("site_taken", {"move": {"S01": "C02", "S02": "C02"}}),
        ("closes_and_moves", {"move": {"S01": "C02"}, "close": ["S01"]}),
        ("rules_conflict", {"close": 20, "stay": "S01"}),
        ("aim_needs_costs", {"close": 1, "aim": "profit"}),
    ],
)
def test_a_plan_that_cannot_be_is_refused(code, given):
    with refused(code):
        city().study().shortlist(0, **given).total()
