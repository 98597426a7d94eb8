"""Planted steps between levels come back, and nothing is said without grounds."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.steps import Planted, measure
from ordmetric_core import rank_sites
from ordmetric_core.evaluation.intervals.findings import StepPattern, find_spacing
from ordmetric_core.learners.steps.model import draw_worth
from ordmetric_core.learners.steps.terms import scale_term
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.reporting.prose.intervals import steps_findings
from tests.codes import refused
from tests.surveys import LEVELS, STEPS, ranked, survey, surveyed


def shares(ranking, name):
    return ranking.intervals().query("feature == @name")["share"].to_numpy()


def misplaced(ranking, name):
    return np.abs(shares(ranking, name) - STEPS[name]).sum() / 2


def test_the_table_has_a_row_for_each_step_lowest_first():
    table = ranked(survey()).intervals()
    assert list(table)[:6] == ["feature", "from_level", "to_level", "share", "low", "high"]
    assert table["from_level"].tolist() == LEVELS[:-1] * 5
    assert table["to_level"].tolist() == LEVELS[1:] * 5
    assert table.groupby("feature")["share"].sum().to_numpy() == pytest.approx(1)
    assert (table["low"] <= table["share"]).all() and (table["share"] <= table["high"]).all()


def test_without_a_scale_the_numbers_have_rows(shops, clicks):
    table = rank_sites(shops[["id", "footfall", "vacancy"]], **clicks).intervals()
    assert table["feature"].unique().tolist() == ["footfall", "vacancy"]
    assert table["effect"].isna().all() and table.attrs["effect_unit"] is None


def test_only_the_uneven_scales_are_called_so():
    ranking = ranked(survey())
    patterns = {name: it.pattern for name, it in steps_findings(ranking).items()}
    assert [name for name in patterns if patterns[name] is StepPattern.UNEVEN] == ["view", "access"]
    assert patterns["colour"] is StepPattern.NO_EFFECT
    assert max(misplaced(ranking, name) for name in ("view", "access")) < 0.08


@pytest.mark.parametrize("source", ["classes", "marks", "gaps", "outlier", "multiplied"])
def test_steps_come_back_from_other_examples(source):
    table = survey()
    thirds = pd.qcut(table["result"], 3, labels=False)
    if source == "marks":
        bad, neutral, good = (table["id"][:150][thirds == it].tolist() for it in range(3))
        ranking = rank_sites(surveyed(table), good=good, bad=bad, neutral=neutral)
    elif source == "classes":
        ranking = ranked(table.assign(result=thirds), classes=[0, 1, 2])
    else:
        changes = {
            "gaps": {"view": table["view"].mask(table["id"] % 6 == 0)},
            "outlier": {"result": table["result"].mask(table["id"] == 7, 9000)},
            "multiplied": {"result": np.exp(table["result"] / 25)},
        }
        ranking = ranked(table.assign(**changes[source]))
    assert misplaced(ranking, "view") < 0.2
    assert shares(ranking, "access").argmax() == 0


def test_a_number_that_goes_with_a_level_gets_its_own_credit():
    table = survey()
    table["area"] = 10 * (table["signage"] == "e") + np.random.default_rng(1).normal(50, 5, 300)
    table["result"] += 3 * table["area"]
    assert misplaced(ranked(table), "signage") < 0.2


def test_less_can_be_better():
    steps = ranked(survey(), higher_is_better=False).steps()["view"]
    assert steps.worth == pytest.approx([1, 0.95, 0.9, 0.1, 0], abs=0.06)
    assert "Worth falls from a to e" in find_spacing(steps).detail


def test_a_best_level_in_the_middle_is_pointed_out():
    ranking = ranked(survey(signage=(0.5, 0.5, -0.5, -0.4)))
    assert ranking.intervals().attrs["turns"] == ["signage"]
    steps = ranking.steps()["signage"]
    assert find_spacing(steps).sentence == "Its best level lies in the middle, at c."
    assert steps.worth == pytest.approx([0, 0.5, 1, 0.5, 0.1], abs=0.12)


def test_the_order_of_rows_and_columns_changes_nothing():
    table = survey(100)
    one, other = (ranked(it).intervals() for it in (table, table.iloc[::-1, ::-1]))
    pd.testing.assert_frame_equal(
        *(it.sort_values(["feature", "from_level"], ignore_index=True) for it in (one, other))
    )


def test_eight_marks_give_wide_ranges_and_no_finding():
    table = survey().sort_values("result")
    good, bad = table["id"][-4:].tolist(), table["id"][:4].tolist()
    ranking = rank_sites(surveyed(table), good=good, bad=bad)
    assert not any(it.is_news for it in steps_findings(ranking).values())
    assert ranking.intervals().eval("high - low").min() > 0.3
    with refused("too_few_marks"):
        rank_sites(surveyed(table), good=good).intervals()


def test_a_long_step_to_a_level_that_few_sites_have_is_no_finding():
    draws = np.random.default_rng(0).dirichlet([100, 900], 500)
    common, rare = (Steps(tuple("abc"), np.array([50, 50, last]), draws) for last in (5, 4))
    assert find_spacing(common).sentence.startswith("The step from b to c is 90% of its worth")
    assert not find_spacing(rare).is_news
    assert find_spacing(rare).detail == "Under 5 examples each: c."


def test_with_plenty_of_rows_the_chain_gives_the_estimates_and_errors_of_least_squares():
    random = np.random.default_rng(0)
    levels = random.integers(4, size=(3000, 2))
    X = (levels[:, :, None] > np.arange(3)).reshape(3000, -1).astype(float)
    y = X @ [1, 3, 0.6, -2, -0.7, -1] + random.normal(size=3000)
    X -= X.mean(axis=0)
    drawn, _ = draw_worth([scale_term(cells, 4) for cells in levels.T], [], y)
    draws = np.column_stack([it.coefficients for it in drawn]) * y.std()
    assert draws.mean(axis=0) == pytest.approx(np.linalg.lstsq(X, y)[0], abs=0.02)
    assert draws.std(axis=0) == pytest.approx(np.diag(np.linalg.inv(X.T @ X)) ** 0.5, rel=0.15)


def test_planted_tables_beat_least_squares_and_their_ranges_hold():
    planted = [Planted.draw(100, count, seed) for count in (3, 5, 10) for seed in range(3)]
    found = pd.DataFrame(measure(it, "numbers", with_regressor=False) for it in planted).mean()
    assert found["Ordmetric"] < found["Least squares"]
    assert 0.85 < found["Uneven steps held"] < 0.95
    assert found[["Equal, called uneven", "Irrelevant, called uneven"]].max() <= 0.1
