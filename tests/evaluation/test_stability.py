import numpy as np
import pytest

from ordmetric_core.evaluation.influence import (
    Settling,
    contradicting_marks,
    mark_influences,
    settling,
)
from ordmetric_core.evaluation.stability import rank_stability
from ordmetric_core.ranking.api import rank_sites
from ordmetric_core.ranking.marks import Mark, Verdict
from tests.codes import refused

both_methods = pytest.mark.parametrize("method", ["auto", "sskdml"])


@pytest.fixture
def table(shops):
    return shops.drop(columns="revenue")


def test_draws_are_summed_up_as_a_naive_count_does(table, clicks, monkeypatch):
    ranking = rank_sites(table, **clicks)
    drawn = ranking.values[:, None] + np.random.default_rng(1).normal(0.2, 0.3, (60, 200))
    monkeypatch.setattr(type(ranking.model), "draw_scores", lambda *_: drawn)
    found = rank_stability(ranking, top=7)
    ranks = np.sort(1 + (drawn[None] > drawn[:, None]).sum(axis=1), axis=1)
    assert found.low.tolist() == np.minimum(ranks[:, 10], ranking.ranks).tolist()
    assert found.high.tolist() == np.maximum(ranks[:, 189], ranking.ranks).tolist()
    assert found.top_share == pytest.approx((ranks <= 7).mean(axis=1))
    assert found.score_deviation == pytest.approx(drawn.std(axis=1, ddof=1))


@both_methods
def test_ranges_hold_the_rank_and_ignore_the_order_of_rows_and_marks(table, clicks, method):
    ranking = rank_sites(table, **clicks, method=method)
    found = rank_stability(ranking)
    assert ((found.low <= ranking.ranks) & (ranking.ranks <= found.high)).all()
    assert (found.high > found.low).mean() > 0.5
    assert found.top_share.sum() == pytest.approx(10)
    backwards = {verdict: ids[::-1] for verdict, ids in clicks.items()}
    other = rank_stability(rank_sites(table[::-1], **backwards, method=method))
    assert other.low[::-1].tolist() == found.low.tolist()
    assert other.high[::-1].tolist() == found.high.tolist()


def test_a_ranking_that_can_have_no_range_says_why(table, clicks):
    ranking = rank_sites(table, good=["S00"], bad=["S59"], method="sskdml")
    with refused("too_few_marks"):
        rank_stability(ranking)
    from_column = rank_sites(table, method="ordinal_lmnn", options={"learn_from": "footfall"})
    with refused("no_ranges_from_results"):
        rank_stability(from_column)


def test_an_unmeasured_method_claims_no_figure(table, clicks):
    assert "times in 10" in rank_stability(rank_sites(table, **clicks)).meaning.fact
    assert (
        "not been measured"
        in rank_stability(rank_sites(table, **clicks, method="lda")).meaning.fact
    )


@both_methods
def test_a_flipped_mark_is_found_and_consistent_ones_are_not(table, clicks, method):
    ranking = rank_sites(table, **clicks, method=method)
    assert contradicting_marks(ranking) == []
    flipped = ranking.with_marks(good=clicks["good"][1:], bad=["S00", *clicks["bad"]])
    assert [mark.key for mark in contradicting_marks(flipped)] == ["S00"]


def test_influence_counts_the_other_sites_that_leave_the_top(table, clicks):
    marks = {"good": [*clicks["good"], "S50"], "bad": clicks["bad"]}
    ranking = rank_sites(table, **marks)
    found = mark_influences(ranking)
    for mark in found:
        others = {kind: [key for key in keys if key != mark.key] for kind, keys in marks.items()}
        before, after = (
            set(each.scores.drop(mark.key).nlargest(10).index)
            for each in (ranking, ranking.with_marks(**others))
        )
        assert mark.replaced == len(before - after)
    assert len(found) == 9 and found[0].replaced == max(mark.replaced for mark in found) > 0


def test_settling_follows_the_order_in_which_marks_were_made(table):
    ranker = rank_sites(table, good=["S00"], bad=["S59"]).ranker
    marks = {}
    for number in range(10):
        marks |= {f"S{number:02}": Mark(Verdict.GOOD), f"S{59 - number}": Mark(Verdict.BAD)}
        if number == 0:
            assert settling(ranker.rank(marks)) is None
    steady = settling(ranker.rank(marks))
    assert steady.settled and "You can stop" in steady.sentence
    upset = {"S30": Mark(Verdict.GOOD), "S31": Mark(Verdict.BAD), "S00": Mark(Verdict.BAD)}
    moving = settling(ranker.rank(upset | {"S59": Mark(Verdict.GOOD)}))
    assert moving.last_marks == 2 and "still moving" in moving.sentence
    assert not Settling(top=10, kept=10, last_marks=2).settled
