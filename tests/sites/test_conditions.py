import json

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.errors import InputError
from ordmetric_core.planning.rules import Budget, Quota, Rules
from ordmetric_core.sites.browsing import meeting, sorted_by
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.conditions import Check, Condition, groups_in
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec

CELLS = {
    Column("id", Role.ID): ["007", "7", "b", "B", "10"],
    Column("name", Role.NAME): ["Zoo", "Émile", "a.c (Mall)", None, "abc mall"],
    Column("rent", Role.NUMERIC): ["€4.000,50", "€900,00", "on request", "€4.000,00", "-€5,00"],
    Column("view", Role.ORDINAL, ("poor", "fair", "good")): ["Good", "poor", "fair", None, "good"],
    Column("stars", Role.ORDINAL, ("1", "2", "10")): [10, 2, 1, 2, 10],
    Column("parking", Role.YES_NO, ("no", "yes")): ["yes", "N", "Y", "no", None],
    Column("region", Role.IGNORED): ["North", " north", "South", "n/a", "North"],
    Column("cost", Role.IGNORED): ["100", "20", "3", None, "1000"],
    Column("free", Role.IGNORED): ["2025-01-31", "2024-12-01", None, "2025-02-01", "2023-05-05"],
    Column("seen", Role.IGNORED): pd.to_datetime(
        ["2025-01-31 18:00", None, "2025-02-01 00:00", "2020-01-01 00:00", "2021-01-01 00:00"]
    ),
}
SITES = Sites(pd.DataFrame({column.name: cells for column, cells in CELLS.items()}), tuple(CELLS))
ALL = np.arange(5)


@pytest.mark.parametrize(
    ("column", "check", "values", "rows"),
    [
        ("rent", "<=", ["4.000"], [1, 3, 4]),
        ("rent", "<", ["€4000"], [1, 4]),
        ("rent", ">", ["4000,25"], [0]),
        ("rent", "=", ["900", "on request"], [1, 2]),
        ("view", ">=", ["Fair"], [0, 2, 4]),
        ("view", "!=", ["good"], [1, 2, 3]),
        ("stars", ">=", ["2"], [0, 1, 3, 4]),
        ("stars", ">=", ["3"], [0, 4]),
        ("parking", "=", ["true"], [0, 2]),
        ("region", "=", ["NORTH"], [0, 1, 4]),
        ("id", "=", ["7", "b"], [1, 2]),
        ("name", "~", ["A.C ("], [2]),
        ("cost", ">=", ["100"], [0, 4]),
        ("free", "<=", ["2025-01-31"], [0, 1, 4]),
        ("seen", "<=", ["2025-01-31"], [0, 3, 4]),
    ],
)
def test_a_condition_reads_cells_as_the_table_does(column, check, values, rows):
    assert meeting(SITES, ALL, [Condition(column, check, values)]).tolist() == rows


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: Condition("rnet", ">", ["1"]).holds(SITES), "unknown_column"),
        (lambda: Condition("rent", ">", ["lots"]).holds(SITES), "not_a_number"),
        (lambda: Condition("view", ">", ["great"]).holds(SITES), "unknown_levels"),
        (lambda: Condition("region", ">", ["North"]).holds(SITES), "not_comparable"),
        (lambda: Condition("free", ">", ["31.1.2025"]).holds(SITES), "not_a_date"),
        (lambda: Condition("rent", ">", ["1", "2"]), "condition_needs_value"),
        (lambda: Condition("rent", "=", [" "]), "condition_needs_value"),
    ],
)
def test_a_condition_that_makes_no_sense_is_refused(make, code):
    with pytest.raises(InputError) as refusal:
        make()
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Quota("region", least=3, most=2), "smaller one first"),
        (lambda: Quota("region"), "has no limit"),
        (lambda: Budget("rent", float("nan")), "not a number"),
        (lambda: Rules(count=-1), "0 or more"),
        (lambda: Rules(apart=float("nan")), "0 or more"),
        (lambda: Rules(seconds=0), "more than 0"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_long_limit_is_easy_to_read_and_a_code_stays_as_it_is():
    assert str(Condition("price", "<=", ["3000000"])) == "price is at most 3,000,000"
    assert str(Condition("zip", "=", ["98001", "98002"])) == "zip is 98001 or 98002"


def test_regions_ignore_case_and_spacing():
    places, names = groups_in(SITES, "region")
    assert (places.tolist(), names) == ([0, 0, 1, -1, 0], ("North", "South"))


@pytest.mark.parametrize(
    ("column", "rising", "falling"),
    [
        ("rent", [4, 1, 3, 0, 2], [0, 3, 1, 4, 2]),
        ("view", [1, 2, 0, 4, 3], [0, 4, 2, 1, 3]),
        ("name", [2, 4, 1, 0, 3], [0, 1, 4, 2, 3]),
        ("cost", [2, 1, 0, 4, 3], [4, 0, 1, 2, 3]),
        ("free", [4, 1, 0, 3, 2], [3, 0, 1, 4, 2]),
        ("seen", [3, 4, 0, 2, 1], [2, 0, 4, 3, 1]),
    ],
)
def test_sorting_goes_by_meaning_with_empty_cells_last(column, rising, falling):
    assert sorted_by(SITES, ALL, column).tolist() == rising
    assert sorted_by(SITES, ALL, column, descending=True).tolist() == falling


def test_rules_survive_json_and_a_site_has_one_standing():
    rules = Rules(
        count=3,
        conditions=(Condition("view", ">=", ["fair"]),),
        apart=2000,
        quotas=(Quota("region", most=2), Quota("region", "South", 1)),
        budget=Budget("cost", 1500.5),
        pins=("7", "b"),
    )
    spec = Spec(rules=rules, stores={"condition": Condition("id", "=", ["10"])})
    assert Spec.from_stored(json.loads(json.dumps(spec.to_stored()))) == spec
    assert rules.in_words() == [
        "view is at least fair",
        "picks at least 2 km apart",
        "at most 2 for each region",
        "at least 1 where region is South",
        "total cost at most 1,500.5",
    ]
    moved = spec.with_status(["b", "B"], "stores")
    assert (moved.rules.pins, moved.stores.ids) == (("7",), ("b", "B"))
    assert np.flatnonzero(moved.stores.among(SITES)).tolist() == [2, 3, 4]
    assert moved.with_status(["7", "b", "B"], None).rules.pins == ()


def test_is_filled_takes_no_value_and_passes_over_remarks(shops):
    revenue = ["not open yet", None, "n/a", "0", *map(str, range(56))]
    sites = describe_sites(shops.assign(revenue=revenue, note=["", "n/a", *["Corner"] * 58]))
    filled = Condition("revenue", Check.FILLED)
    assert str(filled) == "revenue is filled"
    assert filled.holds(sites)[:5].tolist() == [False, False, False, True, True]
    assert Condition("note", Check.FILLED).holds(sites)[:3].tolist() == [False, False, True]
