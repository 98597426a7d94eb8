"""Steps, the scorecard and What matters agree on which features count."""

import numpy as np
import pytest

from benchmarks.counting import measure
from ordmetric_core import rank_sites
from ordmetric_core.evaluation.importance import Weighing, importance
from ordmetric_core.evaluation.intervals.findings import StepPattern
from ordmetric_core.evaluation.scorecard import make_scorecard
from ordmetric_core.reporting.prose.intervals import steps_findings
from tests.surveys import ranked, survey, surveyed


def counting(ranking):
    """The features that count, after checking that all three views name the same."""
    findings, sizes = steps_findings(ranking), importance(ranking)
    names = {name for name, it in findings.items() if it.pattern is not StepPattern.NO_EFFECT}
    assert names == set(sizes.index[sizes > 0])
    assert names == {line.column.name for line in make_scorecard(ranking).lines}
    assert sizes.sum() == 100
    return names


def marked(table, **options):
    ids = table.sort_values("result")["id"].tolist()
    return rank_sites(surveyed(table), good=ids[-4:], bad=ids[:4], **options)


@pytest.mark.parametrize("kind", ["scales", "numbers", "mixed"])
def test_idle_features_get_no_points_and_real_ones_keep_theirs(kind):
    found = measure(kind, 0, 300)
    assert found["Idle, with points"] == found["Real, with none"] == 0
    assert found["Points off"] < 1.5


def test_many_results_weed_out_a_scale_a_number_and_categories():
    random = np.random.default_rng(1)
    table = survey().assign(age=random.random(300), kind=random.choice(list("pqrstu"), 300))
    assert counting(ranked(table)) == {"view", "access", "signage", "lighting"}


@pytest.mark.parametrize("source", ["marks", "results"])
def test_few_examples_leave_the_main_features_their_points(source):
    ranking = marked(survey()) if source == "marks" else ranked(survey(35, noise=20))
    unweeded = Weighing(ranking).of_features(ranking.model, {})
    main = {it.column.name for it in unweeded if it.points >= 5}
    assert len(main) >= 3 and main <= counting(ranking)
    assert StepPattern.UNSURE in {it.pattern for it in steps_findings(ranking).values()}


def test_two_light_near_copies_that_matter_together_both_count():
    table, random = survey(), np.random.default_rng(1)
    size = random.normal(size=300)
    area, rooms = size + 0.02 * random.normal(size=(2, 300))
    ranking = ranked(table.assign(area=area, rooms=-rooms, result=table["result"] + 2 * size))
    assert {"area", "rooms"} <= counting(ranking)
    assert steps_findings(ranking)["area"].sentence == "It matters together with rooms."


def test_a_stated_direction_counts_whatever_the_results_say():
    ranking = ranked(survey(), directions={"colour": 1, "lighting": -1})
    findings = steps_findings(ranking)
    assert "colour" in counting(ranking) and "as stated" in findings["colour"].sentence
    assert "the other way round" in findings["lighting"].detail
    assert "the other way round" not in findings["view"].detail


def test_own_weights_decide_what_counts():
    weights = {"access": 30, "colour": 1}
    ranking = marked(survey(), method="weighted_sum", options={"weights": weights})
    assert counting(ranking) == set(weights)


def test_marks_of_one_kind_still_give_weights():
    assert importance(rank_sites(surveyed(survey()), good=[1, 2])).sum() == 100
