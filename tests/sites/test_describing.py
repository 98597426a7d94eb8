import datetime
import decimal
import io

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.errors import InputError
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.describing import conform, describe_sites

AMOUNTS = [12.5, 40.0, 33.1, 18.0]


def guessed(name, cells):
    return describe_sites(pd.DataFrame({"id": range(len(cells)), name: cells})).column(name)


@pytest.fixture
def shops():
    return pd.DataFrame(
        {
            "id": ["a", "b", "c", "d"],
            "lat": [1.0, 2.0, 3.0, 4.0],
            "lon": [5.0, 6.0, 7.0, 8.0],
            "rent": ["1.250", "980,5", "2.100", "75"],
            "view": ["Good", "poor", "Fair", "Good"],
            "zone": ["mall", "street", "mall", "street"],
            "parking": ["yes", "no", "no", "yes"],
            "revenue": AMOUNTS,
        }
    )


@pytest.mark.parametrize(
    "name",
    ["price", "SalePrice", "median_house_value", "price_per_sqm", "Sales 2024", "class", "score"],
)
def test_an_outcome_is_known_by_its_heading(name):
    sites = describe_sites(pd.DataFrame({"rent": AMOUNTS, name: AMOUNTS}))
    assert sites.column(name).role is Role.OUTCOME
    assert [(m.code, m.column) for m in sites.messages] == [("outcome_guessed", name)]
    assert sites.with_role(name, Role.NUMERIC).notices == ()


@pytest.mark.parametrize(
    "name",
    ["rent", "footfall", "median_income", "sales_area", "walk_score", "value_mean", "long_stay"],
)
def test_ordinary_headings_are_features(name):
    assert guessed(name, AMOUNTS).role is Role.NUMERIC


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("owner_id", [7, 7, 9, 30]),
        ("Unnamed: 0", [0, 1, 2, 3]),
        ("ZipCode", [98178, 98178, 98125, 98125]),
        ("area", ["SW1A 1AA", "SW1A 1AA", "N1 9GU", "N1 9GU"]),
        ("contact", ["+49 89 123456", "+49 89 123456", "089 654321", "089 654321"]),
        ("opened", ["2020-01-05", "2020-01-05", "3/4/2021", "3/4/2021"]),
        ("opened", [20200105, 20210304, 20210305, 20220101]),
        ("opened", pd.date_range("2020", periods=4)),
        ("story", ["by the river", "needs a roof", "new lease", "corner plot"]),
        ("easting", [302024.6, 300477.2, 304656.1, 303561.4]),
        ("nothing", [None] * 4),
    ],
)
def test_labels_are_no_features(name, cells):
    assert guessed(name, cells).role is Role.IGNORED


@pytest.mark.parametrize(
    "levels",
    [
        ("Very poor", "Fair", "good", "EXCELLENT"),
        ("None", "low", "Medium", "very_high"),
        ("Strongly disagree", "Neutral", "Agree"),
        ("<5", "5-10", "10 – 20", "100+"),
        ("500-1,000", "1,000-5,000", "over 5,000"),
        ("1", "2", "3", "4+"),
        ("1", "2", "3"),
    ],
)
def test_scales_are_put_in_order(levels):
    assert guessed("grade", [*levels[1:], levels[0]]) == Column("grade", Role.ORDINAL, levels)


def test_other_kinds_of_feature():
    assert guessed("zone", list("bab")).role is Role.NOMINAL
    assert guessed("zone_code", [1, 2, 3, 1]).role is Role.NOMINAL
    assert guessed("rivals", [1, 2, 3, 1]).role is Role.NUMERIC
    assert guessed("corner", [True, None, False]).levels == ("False", "True")
    assert guessed("has_website", ["Y", "N"]).levels == ("N", "Y")
    ticks = describe_sites(pd.DataFrame({"corner": ["x", None, "X"]}))
    assert ticks.values("corner").tolist() == [1, 0, 1]


def test_a_misspelt_level_is_pointed_out():
    sites = describe_sites(pd.DataFrame({"view": ["Poor", "Good", "Exellent", "Good"]}))
    assert sites.column("view").role is Role.NOMINAL
    assert sites.messages[0].code == "level_off_scale"
    assert '"Exellent"' in sites.notices[0]


def test_small_whole_numbers_keep_their_distances():
    assert describe_sites(pd.DataFrame({"view": [1, 5, 2]})).values("view").tolist() == [0, 4, 1]


def test_projected_coordinates_are_no_features():
    sites = describe_sites(
        pd.DataFrame({"x": [3e5, 4e5], "y": [2e6, 3e6], "rent": [20, 30]}), crs="none"
    )
    assert [column.name for column in sites.feature_columns] == ["rent"]
    assert not sites.has_positions
    assert [(m.code, m.column) for m in sites.messages] == [("projected_unused", "x")]


def test_guesses_ignore_row_order_and_leave_the_input_alone(shops):
    before = shops.copy()
    sites = describe_sites(shops)
    assert describe_sites(shops.iloc[::-1]).columns == sites.columns
    pd.testing.assert_frame_equal(shops, before)
    shops.loc[0, "revenue"] = -1
    pd.testing.assert_frame_equal(sites.frame, before)


def test_the_index_can_be_the_id():
    frame = pd.DataFrame({"rent": [20, 30]})
    assert list(describe_sites(frame).ids) == [1, 2]
    assert list(describe_sites(frame.set_axis([8, 3])).ids) == [8, 3]
    named = describe_sites(frame.set_axis(pd.Index([80, 30], name="branch office")))
    assert (named.ids.name, list(named.ids)) == ("branch office", [80, 30])
    assert len(named.feature_columns) == 1


def test_choices_win_and_the_rest_is_kept(shops):
    sites = describe_sites(
        shops, features=["revenue", "zone"], ordinal={"zone": ["Street", "Mall"]}
    )
    assert sites.feature_values.tolist() == [[1, 12.5], [0, 40], [1, 33.1], [0, 18]]
    assert describe_sites(sites) is sites
    changed = describe_sites(sites, features=["zone"], outcome="rent", id=False)
    assert changed.feature_columns == (sites.column("zone"),)
    assert changed.column_for(Role.OUTCOME).name == "rent"
    assert list(changed.ids) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("choices", "code", "column"),
    [
        ({"features": ["rnet"]}, "unknown_column", "rnet"),
        ({"ordinal": {"view": ["poor", "good"]}}, "unknown_levels", "view"),
        ({"ordinal": {"view": ["poor", "fair", "good", "GOOD"]}}, "repeated_level", "view"),
        ({"features": ["rent"], "outcome": "rent"}, "two_roles", "rent"),
        ({"lat": "zone"}, "not_numeric", "zone"),
    ],
)
def test_wrong_choices(shops, choices, code, column):
    with pytest.raises(InputError) as refusal:
        describe_sites(shops, **choices)
    assert (refusal.value.code, refusal.value.message.column) == (code, column)


def test_any_frame_can_be_stored():
    frame = pd.DataFrame(
        {
            0: [1, "ask", 2.5],
            "day": [datetime.date(2020, 1, 1), None, None],
            "fee": [decimal.Decimal("1.50")] * 3,
            "tags": [["a"], {"b": 1}, None],
            "band": pd.cut([1, 15, 5], [0, 2, 10, 20]),
            "huge": [10**30, 1, 2],
            "gaps": pd.Series([1.5, None, pd.NA], dtype=object),
        }
    )
    sites = describe_sites(frame)
    stored = pd.read_parquet(io.BytesIO(sites.frame.to_parquet()))
    pd.testing.assert_frame_equal(stored, sites.frame)
    assert sites.values("band").tolist() == [0, 2, 1]
    np.testing.assert_array_equal(sites.values("0"), [1, np.nan, 2.5])


def test_each_single_row_conforms_as_it_was_read(shops):
    known = describe_sites(shops)
    assert known.values("rent").tolist() == [1250, 980.5, 2100, 75]
    for row in range(len(shops)):
        alone = conform(known, shops.iloc[[row], ::-1])
        assert alone.feature_columns == known.feature_columns
        assert alone.feature_values.tolist() == known.feature_values[[row]].tolist()
        assert list(alone.ids) == [known.ids[row]]


def test_new_rows_may_come_from_another_locale():
    known = describe_sites(pd.DataFrame({"rent": ["9,5", "8,25"], "visits": ["1.200", "900"]}))
    new = conform(known, pd.DataFrame({"Rent": [9.5], "Visits": ["1,200"]}))
    assert new.feature_values.tolist() == [[9.5, 1200]]


def test_new_rows_with_unknown_values(shops):
    known = describe_sites(shops)
    new = pd.DataFrame({"rent": [5], "view": ["FAIR"], "zone": ["airport"], "parking": [True]})
    sites = conform(known, new)
    np.testing.assert_array_equal(sites.feature_values, [[5, 1, np.nan, 1]])
    assert '"airport"' in sites.notices[-1]
    with pytest.raises(InputError, match=r'"view".*"Superb".*"poor", "Fair", "Good"') as refusal:
        conform(known, new.assign(view="Superb"))
    assert (refusal.value.code, refusal.value.message.column) == ("unknown_levels", "view")
    with pytest.raises(InputError, match='"rent" and "zone"') as refusal:
        conform(known, new[["view", "parking"]])
    assert refusal.value.code == "missing_features"


def test_a_misspelt_column_gets_a_suggestion(shops):
    with pytest.raises(InputError) as refusal:
        describe_sites(shops, features=["rnet"])
    assert '"rent"' in refusal.value.message.hint
