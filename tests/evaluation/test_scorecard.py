import numpy as np
import pytest

from ordmetric_core import rank_sites, ranking_evidence
from ordmetric_core.evaluation.importance import importance
from ordmetric_core.evaluation.scorecard import check_scorecard, make_scorecard
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.reporting.prose.scorecard import band_points
from ordmetric_core.sites.describing import describe_sites
from tests.surveys import WEIGHTS, ranked, survey


def lines(ranking):
    return {line.column.name: line for line in make_scorecard(ranking).lines}


def test_planted_weights_and_steps_come_back_as_points():
    found = lines(ranked(survey()))
    assert {name: found[name].weight if name in found else 0 for name in WEIGHTS} == pytest.approx(
        WEIGHTS, abs=3
    )
    assert found["view"].points == pytest.approx([0, 2, 4, 36, 40], abs=3)


def test_scales_share_their_points_as_their_steps_do():
    ranking = ranked(survey(noise=12))
    spans = {name: np.ptp(it.worth_draws.mean(axis=0)) for name, it in ranking.steps().items()}
    sizes = importance(ranking)
    total = sum(spans[name] for name in sizes.index[sizes > 0])
    assert all(abs(points - 100 * spans[it] / total) < 1 for it, points in sizes[:4].items())


@pytest.mark.parametrize("method", METHODS)
def test_the_weights_are_those_of_what_matters_and_add_up_to_100(shops, clicks, method):
    ranking = rank_sites(describe_sites(shops, outcome="revenue"), **clicks, method=method)
    weights = {name: line.weight for name, line in lines(ranking).items()}
    matters = importance(ranking).drop("position", errors="ignore")
    assert weights == matters[matters > 0].to_dict()
    assert sum(weights.values()) == 100


def test_a_number_gets_round_bands_and_a_gap_gets_the_mean():
    table = survey().assign(area=np.random.default_rng(1).permutation(np.arange(100, 400)))
    line = lines(ranked(table.assign(result=table["result"] + table["area"] / 3)))["area"]
    names, points = zip(*band_points(line), strict=True)
    assert (names[0], names[-1]) == ("under 160", "340 or more")
    assert points == tuple(sorted(points)) and points[0] == 0
    assert line.score(np.array([159.9, 160, np.nan])).tolist() == [0, points[1], line.otherwise]
    assert line.otherwise == round(line.score(table["area"].to_numpy(float)).mean())


def test_its_stated_accuracy_is_that_on_new_sites():
    table = survey(1100, noise=10)
    ranking = ranked(table.assign(result=table["result"].mask(table["id"] >= 100)))
    accuracy = check_scorecard(ranking, ranking_evidence(ranking, {}))
    points = make_scorecard(ranking).score(ranking.prepared.features)
    true = table.assign(points=points)[100:][["points", "result"]].corr("spearman").iloc[0, 1]
    assert accuracy.measures.spearman.low < true < accuracy.measures.spearman.high


def test_a_scorecard_of_noise_is_not_praised():
    table = survey(60).assign(result=np.random.default_rng(0).normal(size=60))
    ranking = ranked(table)
    assert check_scorecard(ranking, ranking_evidence(ranking, {})).measures.spearman.low < 0
