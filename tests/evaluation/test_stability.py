import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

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


@pytest.fixture
def town():
    """Sites in their true order, which the features explain by half."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 5))).add_prefix("x")
    merit = table["x0"] + 0.7 * table["x1"] + 1.2 * random.normal(size=300)
    return table.iloc[np.argsort(-merit)].assign(id=range(300)).reset_index(drop=True)


def test_ranges_and_chances_are_those_of_a_naive_simulation(town):
    ranking = rank_sites(town, good=range(4), bad=range(296, 300))
    noise = np.random.default_rng(1).normal(0, ranking.model.error, (300, 4000))
    ranks, found = rankdata(-ranking.values[:, None] - noise, axis=0), rank_stability(ranking, 30)
    low, high = np.quantile(ranks, [0.05, 0.95], axis=1)
    assert found.low == pytest.approx(np.minimum(low, ranking.ranks), abs=9)
    assert found.high == pytest.approx(np.maximum(high, ranking.ranks), abs=9)
    assert found.top_share == pytest.approx((ranks <= 30).mean(axis=1), abs=0.04)
    assert found.top_share == pytest.approx(ranking.chance_in_top(0.1).to_numpy())


@pytest.mark.parametrize("method", ["auto", "sskdml", "ordinal_lmnn", "pca"])
def test_ranges_hold_nine_true_ranks_in_ten_whatever_the_method(town, method):
    ranking, held = rank_sites(town, good=[0], bad=[299], method=method), []
    for start in range(7):
        marks = ranking.with_marks(range(start, 30, 8), range(299 - start, 269, -8))
        found, true_ranks = rank_stability(marks), town["id"] + 1
        held.append(((found.low <= true_ranks) & (true_ranks <= found.high)).mean())
    assert 0.83 < np.mean(held) < 0.97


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


@pytest.mark.parametrize(
    "how",
    [
        {"good": ["S00"], "bad": ["S59"], "method": "sskdml"},
        {"good": ["S00"]},
        {"method": "ordinal_lmnn", "options": {"learn_from": "footfall"}},
    ],
)
def test_every_ranking_has_ranges(table, how):
    found = rank_stability(rank_sites(table, **how), top=100)
    assert (found.low >= 1).all() and (found.high <= 60).all() and (found.high > found.low).all()
    assert (found.top, found.top_share.min()) == (60, 1)
    with refused("bad_count"):
        rank_stability(rank_sites(table, **how), top=0)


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
