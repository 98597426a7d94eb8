"""Openings, closures and moves together, against exhaustive search and sums done by hand."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from ordmetric_core.planning.aims import JointAim
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.closures import closing_problem
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.solver import joint_search
from tests.codes import codes, refused
from tests.markets import city, metres


def priced(seed, **costs):
    town = city(seed, stores=9, candidates=6, noise=0.3)
    random, typical = np.random.default_rng(seed), town.stores["revenue"].median()
    sites = town.sites.assign(
        rent=(typical * random.uniform(0.03, 0.25, 15)).round(),
        fit_out=(typical * random.uniform(0.1, 0.5, 15)).round(),
        margin=random.integers(20, 30, 15),
    )
    town = replace(town, sites=sites)
    costs = {
        "margin": 0.25,
        "yearly": "rent",
        "investment": "fit_out",
        "closing": typical / 10,
    } | costs
    return town, town.study(cover=1200).with_costs(**costs).with_settings(
        rules={"allow_outside": True}
    )


def worth(study, aim, opened, closed):
    rules = study.spec.rules.changed(aim=aim)
    plan = Shortlist(
        study.order,
        study.stores,
        np.array(opened, int),
        rules,
        market=study.market,
        costs=study.costs,
        closures=np.array(closed, int),
    )
    if aim == "profit":
        terms = study.costs.terms(plan.changes)
        return float((terms.rates * plan.sales.net - terms.burdens).sum())
    return plan.coverage.gain if aim == "coverage" else plan.sales.net.sum()


def subsets(rows, count, is_limit):
    return [
        it
        for size in range(0 if is_limit else count, count + 1)
        for it in itertools.combinations(rows, size)
    ]


@pytest.mark.parametrize("has_swaps", [True, False])
@pytest.mark.parametrize("aim", ["net_sales", "coverage", "profit"])
@pytest.mark.parametrize(
    ("seed", "count", "closures", "rules"),
    [
        (0, 0, 2, {"apart": 1500}),
        (1, 2, 1, {"stay": ["S00", "S03"], "quota": "side<=1"}),
        (2, 1, 2, {"move": {"S01": "C00"}}),
        (3, 2, 1, {"apart": 2000, "budget": 0.6}),
    ],
)
def test_plans_agree_with_exhaustive_search(
    seed, count, closures, rules, aim, has_swaps, monkeypatch
):
    if not has_swaps:  # the planes alone must find the best plan too
        monkeypatch.setattr(joint_search, "completed", lambda *_: None)
    town, study = priced(seed, margin="margin" if seed % 2 else 0.25)
    sites = town.sites
    if "budget" in rules:
        rules = rules | {"budget": rules["budget"] * town.stores["revenue"].median()}
    study = study.with_shortlist(count, close=closures, aim=aim, **rules)
    named = {*rules.get("stay", ()), *itertools.chain(*rules.get("move", {}).items())}
    free = np.flatnonzero(~sites["id"].isin(named))

    def holds(rows, is_spaced):
        own = sites.iloc[list(rows)]
        gaps = metres(own, own)[np.triu_indices(len(own), 1)]
        return (not is_spaced or (gaps >= rules.get("apart", 0)).all()) and (
            "quota" not in rules or own["side"].is_unique
        )

    plans = [
        (opened, closed)
        for opened in subsets(free[free >= 9], count, aim == "profit")
        for closed in subsets(free[free < 9], closures, aim == "profit")
        if holds(opened, True)
        and holds(closed, not count)
        and sites["fit_out"][list(opened)].sum() <= rules.get("budget", np.inf)
    ]
    found = study.shortlist()
    assert found.proven and (tuple(sorted(found.rows)), tuple(sorted(found.closures))) in plans
    own = worth(study, aim, found.rows, found.closures)
    assert own == pytest.approx(max(worth(study, aim, *it) for it in plans), rel=1e-5, abs=1e-6)
    assert found.outcome.total == pytest.approx(own, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("aim", ["score", "forecast"])
def test_under_a_plain_aim_the_closures_lose_least(aim):
    _, study = priced(0)
    found = study.shortlist(2, aim=aim, close=2)
    assert found.rows.tolist() == study.shortlist(2, aim=aim).rows.tolist()
    best = max(worth(study, "net_sales", found.rows, it) for it in subsets(range(9), 2, False))
    assert found.total()["expected"] == pytest.approx(best)
    assert found.table["action"].tolist() == ["open", "open", "close", "close"]
    assert found.actions["net"].sum() == pytest.approx(best)
    for key, action in found.actions.iterrows():
        given = {"pin": key} if action["action"] == "open" else {"close": [key]}
        alone = study.shortlist(int("pin" in given), **given).total()["expected"]
        assert action["alone"] == pytest.approx(alone)


@pytest.mark.parametrize(
    ("aim", "margin"), [("coverage", 0.2), ("profit", 0.2), ("profit", "margin")]
)
def test_no_plan_lies_above_a_plane(aim, margin):
    _, study = priced(4, margin=margin)
    rules, random = study.spec.rules.changed(count=2, closures=2, aim=aim), np.random.default_rng(0)
    screening = Screening(study.order, rules, study.stores, costs=study.costs)
    problems = screening.problem(screening.all_rules), closing_problem(screening, study.market)[0]
    gains = JointAim(screening, *problems, Changes(), study.market).gains
    plans = (random.random((200, 15)) < random.random((200, 1))).astype(float)
    totals = np.array([gains.total(np.flatnonzero(it)) for it in plans]) - plans @ gains.own
    slack = 1e-6 * np.abs(totals).max()
    for at in [*random.random((15, 15)) ** 2, *plans[:15]]:
        heights, slopes = gains.planes(at)
        assert (heights.sum() + plans @ slopes.sum(axis=0) >= totals - slack).all()
    for at, total in zip(plans[:15] if margin != "margin" else (), totals, strict=False):
        heights, slopes = gains.planes(at)
        assert heights.sum() + at @ slopes.sum(axis=0) == pytest.approx(total, abs=slack)


def test_the_money_is_that_of_a_sum_by_hand():
    town, study = priced(0, margin="25%", horizon=4, discount=10, closing=5000, ramp=(0.5, 0.8))
    plan = study.shortlist(1, pin="C02", close=["S04"], move={"S01": "C00"})
    sites, net, money = town.sites.set_index("id"), plan.actions["net"], plan.money
    rent, fit_out = sites["rent"], sites["fit_out"]
    flows = {
        "C02": [-fit_out["C02"], *(0.25 * net["C02"] * np.array([0.5, 0.8, 1, 1]) - rent["C02"])],
        "S04": [-5000, *[0.25 * net["S04"] + rent["S04"]] * 4],
        "S01": [-fit_out["C00"] - 5000, *[0.25 * net["S01"] + rent["S01"] - rent["C00"]] * 4],
    }
    for key, flow in (flows | {"Plan": np.sum(list(flows.values()), axis=0)}).items():
        assert money.loc[key].iloc[:5].tolist() == pytest.approx([-flow[0], *flow[1:]])
        assert money.at[key, "present_value"] == pytest.approx(flow @ 1.1 ** -np.arange(5.0))
    factors = 1.1 ** -np.arange(1.0, 5)
    needed = (fit_out["C02"] + rent["C02"] * factors.sum()) / (0.25 * factors @ [0.5, 0.8, 1, 1])
    assert money.at["C02", "break_even"] == pytest.approx(
        needed * plan.actions.at["C02", "sales"] / net["C02"]
    )


def test_profit_may_answer_none_and_the_chance_of_a_loss_follows_the_rent():
    _, study = priced(0)
    dear, cheap = (study.with_costs(0.25, yearly=it) for it in (1e9, 1))
    none = dear.shortlist(aim="profit")
    assert none.table.empty and none.total().tolist() == [0, 0, 0] and none.proven
    assert len(cheap.shortlist(aim="profit").table) == 6
    assert [it.shortlist(1).money["chance_of_loss"].iloc[-1] for it in (dear, cheap)] == [1, 0]


def test_a_site_with_no_cost_is_left_out_and_said_to_be():
    town, study = priced(0)
    best = study.shortlist(1, aim="net-sales").table.index[0]
    sites = town.sites.assign(rent=town.sites["rent"].mask(town.sites["id"].isin([best, "S02"])))
    study = replace(town, sites=sites).study().with_costs(0.25, yearly="rent")
    plan = study.shortlist(1, aim="net-sales", close=8)
    assert not {best, "S02"} & set(plan.table.index)
    assert {"candidates_without_cost", "stores_kept"} <= set(codes(plan.messages))
    with refused("cost_unknown"):
        study.shortlist(0, close=["S02"]).money  # noqa: B018
    for bad in ({"margin": 250}, {"margin": 0.2, "horizon": 2.5}):
        with refused("bad_cost"):
            study.with_costs(**bad)
