"""A threshold planted in a number is found and held, and a smooth response is left alone."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.thresholds import is_called_stepped, planted_step, shops
from ordmetric_core.evaluation.intervals.findings import StepPattern
from ordmetric_core.evaluation.scorecard import make_scorecard
from ordmetric_core.reporting.figures.intervals import worth_figure
from ordmetric_core.reporting.prose.intervals import steps_findings
from tests.surveys import ranked


def stepped(count=400, size=0.4):
    table = shops(count, "skewed", 0)
    return table.assign(sales=table["sales"] * (1 + size * (table["passers"] >= 4000)))


def learned(table, **options):
    return ranked(table.rename(columns={"sales": "result"}), **options)


def thresholds(ranking):
    return ranking.intervals().dropna(subset="threshold")


def test_a_threshold_reaches_the_table_the_sentence_the_chart_and_the_scorecard():
    ranking = learned(stepped())
    (row,) = thresholds(ranking).itertuples()
    assert row.feature == "passers" and row.to_level.startswith(f"{row.threshold:.0f} ")
    assert 3500 < row.threshold_low <= 4000 <= row.threshold_high < 4500
    assert 0.25 < row.jump_low < 0.4 < row.jump_high < 0.55
    assert row.share > 0.6 and ranking.intervals().attrs["effect_unit"] == "share"
    said = steps_findings(ranking)["passers"].sentence
    assert said.startswith(f'From {row.threshold:.0f}, "result" is about {row.jump:.0%} higher (')
    shaded = worth_figure(ranking.steps()["passers"]).layout.shapes[0]
    assert (shaded.x0, shaded.x1) == (row.threshold_low, row.threshold_high)
    line = next(it for it in make_scorecard(ranking).lines if it.column.name == "passers")
    below, above = line.score(np.array([row.threshold - 1, row.threshold]))
    assert above - below > 0.7 * line.weight


@pytest.mark.parametrize("spread", ["uniform", "skewed", "counts"])
def test_thresholds_inside_a_level_and_near_the_tails_are_found_and_held(spread):
    places = enumerate((0.05, 0.44, 0.95))
    found = pd.DataFrame(planted_step(shops(300, spread, seed), at, 0.5) for seed, at in places)
    assert found["Found"].all() and found["Place held"].all()
    assert not found["Others stepped"].any()


def test_the_sites_beyond_a_very_large_step_are_not_taken_for_outliers():
    assert planted_step(shops(300, "uniform", 0), 0.95, 4.0)["Size held"]


def test_a_few_giants_with_like_values_are_no_threshold():
    table = shops(80, "uniform", 0).sort_values("passers", ignore_index=True)
    table.loc[50:52, "sales"] *= 300
    assert thresholds(learned(table)).empty


def test_a_step_among_the_last_few_examples_is_held_and_said_to_rest_on_few():
    table = shops(100, "uniform", 0).sort_values("passers", ignore_index=True)
    table.loc[96:, "sales"] *= 3
    ranking = learned(table)
    (row,) = thresholds(ranking).itertuples()
    assert row.threshold_low < table["passers"][96] <= row.threshold_high
    assert "examples lie on one side" in steps_findings(ranking)["passers"].detail


def test_a_rise_and_a_fall_are_both_found():
    table = stepped(600)
    table["sales"] *= np.where(table["passers"] >= 1000, 0.7, 1)
    fall, rise = thresholds(learned(table)).itertuples()
    assert fall.threshold_low <= 1000 <= fall.threshold_high and fall.jump_high < 0
    assert rise.threshold_low <= 4000 <= rise.threshold_high and rise.jump_low > 0


def test_smooth_responses_are_seldom_called_stepped():
    shapes = ["straight", "straight in sales", "logarithm"] * 4
    tables = [shops(200, ("skewed", "counts")[seed % 2], seed) for seed in range(len(shapes))]
    assert sum(map(is_called_stepped, tables, shapes)) <= 1


def test_a_smooth_response_is_told_by_what_it_is_worth_across_its_range():
    table = shops(400, "skewed", 0)
    table["sales"] *= table["passers"] ** 0.2
    found = steps_findings(learned(table))["passers"]
    high, low, _, least, most = map(float, re.findall(r"\d+", found.sentence.replace(",", "")))
    assert found.pattern is StepPattern.MATTERS
    assert least < 100 * ((high / low) ** 0.2 - 1) < most < least + 30


def test_a_result_that_can_be_negative_is_told_in_its_own_units_and_direction():
    table = shops(300, "uniform", 0)
    table["sales"] += 50_000 * (table["passers"] >= 4000) - 100_000
    ranking = learned(table, higher_is_better=False)
    (row,) = thresholds(ranking).itertuples()
    assert 35_000 < row.jump_low < 50_000 < row.jump_high < 65_000
    assert ranking.intervals().attrs["effect_unit"] == "result"
    assert re.search(r"is about \d\d,\d00 higher", steps_findings(ranking)["passers"].sentence)
    assert ranking.steps()["passers"].worth[0] > ranking.steps()["passers"].worth[-1]


def test_classes_give_a_place_and_no_amount():
    table = stepped(size=0.8)
    ranking = learned(
        table.assign(sales=pd.qcut(table["sales"], 4, labels=False)), classes=range(4)
    )
    (row,) = thresholds(ranking).itertuples()
    assert row.threshold_low <= 4000 <= row.threshold_high and np.isnan(row.jump)
    assert steps_findings(ranking)["passers"].sentence.endswith(", sites do better.")


def test_a_yes_or_no_and_categories_have_their_effects():
    table, random = shops(300, "uniform", 0), np.random.default_rng(0)
    table["corner"] = random.choice(["no", "yes"], 300)
    table["kind"] = random.choice(["street", "mall", "park"], 300)
    table["sales"] *= np.where(table["corner"] == "yes", 1.2, 1)
    table["sales"] *= table["kind"].map({"street": 1, "mall": 1.5, "park": 0.8})
    rows = learned(table).intervals().set_index(["feature", "from_level", "to_level"])
    planted = {("corner", "no", "yes"): 0.2, ("kind", "park", "street"): 0.25}
    for step, effect in (planted | {("kind", "street", "mall"): 0.5}).items():
        assert rows["effect"][step] == pytest.approx(effect, abs=0.07)


@pytest.mark.parametrize("as_classes", [False, True])
def test_the_order_of_rows_and_columns_changes_nothing(as_classes):
    table = stepped(120).assign(kind=["mall", "street", "park"] * 40)
    table["passers"] = table["passers"].mask(table["id"] % 9 == 0)
    options = {"classes": [0, 1, 2]} if as_classes else {}
    if as_classes:
        table["sales"] = pd.qcut(table["sales"], 3, labels=False)
    one, other = (learned(it, **options).intervals() for it in (table, table.iloc[::-1, ::-1]))
    pd.testing.assert_frame_equal(
        *(it.sort_values("feature", kind="stable", ignore_index=True) for it in (one, other))
    )
