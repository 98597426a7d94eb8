import pandas as pd
import pytest

from ordmetric_core.sites.describing import describe_sites, unordered_columns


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
