import itertools

import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Budget, Quota, Rules
from ordmetric_core.planning.solver import joint_search, search
from ordmetric_core.spec import Spec
from tests.codes import refused
from tests.markets import CHOICES, city, metres

RULES = [
    {},
    {"apart": 2000},
    {"budget": Budget("rent", 10)},
    {"quotas": (Quota("side", "east", 2, 2),), "pins": ("C03",)},
    {"apart": 1200, "budget": Budget("rent", 13), "vetoes": ("C00",), "from_stores": 200},
]


def allowed(town, rules):
    sites, stores = town.sites, town.stores
    for rows in itertools.combinations(range(len(stores), len(sites)), 3):
        picks = sites.iloc[list(rows)]
        if (
            metres(picks, picks)[np.triu_indices(3, 1)].min() >= rules.get("apart", 0)
            and metres(picks, stores).min() >= rules.get("from_stores", 0)
            and ("budget" not in rules or picks["rent"].sum() <= rules["budget"].limit)
            and ("quotas" not in rules or (picks["side"] == "east").sum() == 2)
            and set(rules.get("pins", ())) <= set(picks["id"]) - set(rules.get("vetoes", ()))
            and not picks["id"].isin(rules.get("vetoes", ())).any()
        ):
            yield np.array(rows)


@pytest.mark.parametrize("has_swaps", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_every_aim_agrees_with_exhaustive_search(seed, has_swaps, monkeypatch):
    if not has_swaps:  # the planes alone must find the best list too
        monkeypatch.setattr(joint_search, "swapped", lambda actions, gains, picks, clock: picks)
        monkeypatch.setattr(joint_search, "completed", lambda *_: None)
    town, rules = city(seed, candidates=10), RULES[seed]
    ranking, choices = town.ranking(), CHOICES.changed(cover=900)
    market, is_near = town.market(ranking, choices), metres(town.homes, town.sites) <= 900
    unserved = town.homes["people"].to_numpy() * ~is_near[:, :20].any(axis=1)
    totals = {
        "net_sales": lambda rows: NetSales(market, Changes(rows)).net.sum(),
        "coverage": lambda rows: unserved @ is_near[:, rows].any(axis=1),
        "forecast": lambda rows: market.expected(rows).sum(),
    }
    lists = list(allowed(town, rules))
    for aim, total in totals.items():
        found = choose_shortlist(ranking, Rules(3, aim=aim, **rules), town.existing, market=market)
        assert found.proven and sorted(found.rows) in [it.tolist() for it in lists]
        assert total(found.rows) == pytest.approx(max(map(total, lists)), rel=1e-6)
        assert found.outcome.total == pytest.approx(total(found.rows), rel=1e-5)
        assert (np.diff(found.outcome.gains) <= 0).all()
        assert all(why.endswith(".") for _, why in found.left_out)


def test_a_further_pick_adds_what_the_chart_says():
    town = city()
    ranking = town.ranking()
    found, market = town.shortlist(ranking), town.market(ranking)
    others = np.setdiff1d(range(20, 32), found.rows)
    best = max(NetSales(market, Changes(np.append(found.rows, row))).net.sum() for row in others)
    assert found.outcome.further[0] == pytest.approx(best - found.outcome.total, rel=1e-4)


def test_an_aim_says_what_it_needs():
    town = city()
    ranking = rank_sites(town.sites.drop(columns="revenue"), good=["S00"], bad=["S01"], id="id")
    for aim, code in (("forecast", "aim_needs_forecasts"), ("net_sales", "aim_needs_demand")):
        with refused(code):
            choose_shortlist(ranking, Rules(2, aim=aim))


def test_a_model_error_is_no_proof_that_no_list_exists():
    from scipy.optimize import LinearConstraint, milp

    def solved(cell, least):
        return milp(
            [1], integrality=[1], bounds=(0, 1), constraints=LinearConstraint([[cell]], least)
        )

    assert search.is_infeasible(solved(1, 2))
    error = solved(1e30, 1)
    assert error.status == 2 and not search.is_infeasible(error)


def test_a_joint_aim_goes_with_the_layer_of_demand():
    spec = Spec(market=CHOICES, rules=Rules(3, aim="net_sales"))
    assert spec.with_layers([Layer("homes")]).rules.aim == "net_sales"
    assert spec.with_layers([Layer("rivals")]).rules.aim == "score"
