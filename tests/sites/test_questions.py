import numpy as np
import pandas as pd
import pytest

from ordmetric_core.sites.describing import describe_sites, outcome_copies, unordered_columns


def test_only_levels_of_unknown_order_are_asked_about():
    frame = pd.DataFrame(
        {
            "view": ["yard", "street", "sea"] * 4,
            "district": ["north", "docks", "centre"] * 4,
            "state of repair": [" VERY  good", "poor", "Fair"] * 4,
        }
    )
    assert unordered_columns(describe_sites(frame)) == ["view"]
    ordered = describe_sites(frame, ordinal={"view": ["yard", "street", "sea"]})
    assert unordered_columns(ordered) == []


@pytest.mark.parametrize("form", ["{} - {}", "{} = {}", "{}. {}", "{} ({})", "{}: {}"])
def test_numbered_levels_follow_their_numbers(form):
    levels = [form.format(*pair) for pair in [(1, "yard"), (2, "side street"), (10, "sea")]]
    sites = describe_sites(pd.DataFrame({"view": levels[::-1] * 3}))
    assert sites.values("view")[:3].tolist() == [2, 1, 0]


def test_copies_of_the_outcome_are_found_by_their_values():
    random = np.random.default_rng(0)
    sales = random.lognormal(10, size=200)
    frame = pd.DataFrame(
        {
            "sales": sales,
            "scaled": -np.log(sales),
            "mistyped": np.where(np.arange(200) < 15, sales[::-1], sales),
            "group": pd.qcut(sales, 3, labels=["oak", "elm", "fir"]).astype(str),
            "footfall": np.log(sales) + random.normal(size=200) / 2,
            "corner": random.integers(2, size=200),
            "flat": 1.5,
        }
    )
    sites = describe_sites(frame)
    warnings = outcome_copies(sites)
    assert [warning.column for warning in warnings] == ["scaled", "mistyped", "group"]
    assert {warning.code for warning in warnings} == {"outcome_copy"}
    assert set(map(str, warnings)) <= set(sites.notices)
    assert outcome_copies(describe_sites(frame.head(5))) == []
