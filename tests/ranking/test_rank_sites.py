import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from ordmetric_core import InputError, rank_sites
from ordmetric_core.ranking.methods import METHODS
from tests.codes import codes, refused

every_method = pytest.mark.parametrize("method", METHODS)


def assert_good_on_top(ranking, good, bad):
    assert np.isfinite(ranking.scores).all()
    assert ranking.scores[good].mean() > ranking.scores[bad].mean()


def test_the_ranking_follows_the_outcome_that_it_never_saw(shops, clicks):
    ranking = rank_sites(shops, **clicks)
    assert spearmanr(ranking.scores, shops["revenue"]).statistic > 0.85
    disguised = shops.assign(revenue=shops["revenue"].to_numpy()[::-1], name=shops["name"] + "!")
    assert rank_sites(disguised, **clicks).scores.equals(ranking.scores)


def test_scores_keep_the_input_order_and_the_table_is_best_first(shops, clicks):
    before = shops.copy()
    ranking = rank_sites(shops, **clicks)
    table = ranking.table
    assert ranking.scores.index.tolist() == shops["id"].tolist()
    assert list(table.columns) == [*shops.columns, "rank", "score"]
    assert table["rank"].tolist() == list(range(1, 61))
    assert table["score"].is_monotonic_decreasing
    assert table["score"].tolist() == ranking.scores[table["id"]].tolist()
    assert table.sort_values("id")["footfall"].tolist() == shops["footfall"].tolist()
    assert shops.equals(before)


def test_the_users_own_rank_column_is_kept(shops, clicks):
    ranking = rank_sites(shops.assign(rank=range(60)), **clicks)
    assert ranking.table.sort_values("id")["rank"].tolist() == list(range(60))
    assert ranking.table["ordmetric_rank"].tolist() == list(range(1, 61))


@every_method
def test_row_order_and_units_change_no_rank(shops, clicks, method):
    shops = pd.concat([shops, shops[20:25].assign(id=list("VWXYZ"))], ignore_index=True)
    expected = rank_sites(shops, **clicks, method=method).table["id"].tolist()
    changed = shops.sample(frac=1, random_state=1).assign(
        footfall=lambda table: table["footfall"] / 1000,
        frontage=lambda table: table["frontage"] * 3.28 + 32,
    )
    reordered = {verdict: ids[::-1] for verdict, ids in clicks.items()}
    assert rank_sites(changed, **reordered, method=method).table["id"].tolist() == expected


def _wide(shops):
    noise = np.random.default_rng(1).normal(size=(60, 90))
    return shops.join(pd.DataFrame(noise).add_prefix("noise "))


AWKWARD = {
    "constant and copied columns": lambda shops: shops.assign(flat=7, copy=shops["footfall"]),
    "more features than rows": _wide,
    "a huge outlier": lambda shops: shops.assign(footfall=[1e300, *shops["footfall"][1:]]),
    "gaps": lambda shops: shops.assign(vacancy=shops["vacancy"].where(shops.index % 3 > 0)),
    "a disconnected graph": lambda shops: shops[["id"]].assign(
        **{f"trait {number}": (shops.index < 30) + number for number in range(5)}
    ),
}


@every_method
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables_give_finite_repeatable_scores(shops, clicks, case, method):
    table = AWKWARD[case](shops)
    if case == "a disconnected graph" and method in ("laplacian_eigenmaps", "lle", "ltsa"):
        with refused("too_few_distinct_sites", r"at least 6 sites that differ.*has 2"):
            rank_sites(table, **clicks, method=method)
        return
    ranking = rank_sites(table, **clicks, method=method)
    assert_good_on_top(ranking, **clicks)
    assert rank_sites(table, **clicks, method=method).scores.equals(ranking.scores)


@every_method
def test_one_mark_of_each_kind(shops, method):
    assert_good_on_top(
        rank_sites(shops, good=["S00"], bad=["S59"], method=method), ["S00"], ["S59"]
    )


@every_method
def test_identical_rows_marked_oppositely(shops, method):
    shops = pd.concat([shops, shops[30:31].assign(id="duplicate")], ignore_index=True)
    ranking = rank_sites(shops, good=["S00", "S30"], bad=["S59", "duplicate"], method=method)
    assert_good_on_top(ranking, ["S00"], ["S59"])
    assert ranking.scores["S30"] == ranking.scores["duplicate"]
    alone = ranking.with_marks(good=["S30"], bad=["duplicate"])
    if method == "distance_to_good":  # It never looks at the bad marks.
        assert alone.scores["duplicate"] == alone.scores.max() > alone.scores.min()
        return
    assert (alone.scores == 0).all()
    assert "all_tie" in codes(alone.messages)


def test_only_good_marks_rank_by_similarity_and_say_so(shops):
    ranking = rank_sites(shops, good=["S00"])
    assert ranking.table["id"][0] == "S00"
    assert spearmanr(ranking.scores, shops["revenue"]).statistic > 0.6
    assert ranking.messages[0].code in ("no_bad_marks", "no_good_marks")
    assert ranking.notices[0] == str(ranking.messages[0])
    assert ranking.with_marks(bad=["S00"]).scores.equals(-ranking.scores)


@pytest.mark.parametrize("method", ["sskdml", "ssdml"])
def test_middling_marks_are_drawn_to_zero_and_the_anchors_hold(shops, clicks, method):
    before = rank_sites(shops, **clicks, method=method)
    after = before.with_marks(**clicks, neutral=["S10", "S11"])
    middling = [ranking.scores[["S10", "S11"]].mean() for ranking in (before, after)]
    assert middling[1] == pytest.approx(middling[0] / 2, abs=1e-6)
    assert after.scores[clicks["good"]].mean() == pytest.approx(1)
    assert after.scores[clicks["bad"]].mean() == pytest.approx(-1)


@every_method
def test_new_marks_reuse_the_prepared_work(shops, clicks, method, monkeypatch):
    first = rank_sites(shops, good=["S05"], bad=["S50"], method=method)
    fresh = rank_sites(shops, **clicks, method=method)
    monkeypatch.setattr(METHODS[method], "prepare", lambda self: pytest.fail("prepared again"))
    assert first.with_marks(**clicks).scores.equals(fresh.scores)
    assert list(first.marks) == ["S05", "S50"]


@every_method
def test_new_sites_are_scored_by_the_frozen_model(shops, clicks, method):
    ranking = rank_sites(shops, **clicks, method=method)
    assert ranking.score(shops[7:8]).tolist() == [ranking.scores["S07"]]
    near = shops.assign(footfall=shops["footfall"] + 0.5).drop(columns=["name", "revenue"])
    assert spearmanr(ranking.score(near), ranking.scores).statistic > 0.95


@pytest.mark.parametrize(
    ("arguments", "code", "naming"),
    [
        ({"good": ["S00", "S99"], "bad": ["S59"]}, "unknown_ids", "S99"),
        ({"good": ["S00"], "bad": ["S00"]}, "marked_twice", '"S00" is marked both good and bad'),
        ({"neutral": ["S00"]}, "no_marks", None),
        ({"good": "S00", "method": "magic"}, "unknown_method", "magic.*sskdml"),
        ({"good": "S00", "options": {"speed": 1}}, "unknown_option", "speed"),
    ],
)
def test_bad_arguments_are_named(shops, arguments, code, naming):
    with refused(code, naming):
        rank_sites(shops, **arguments)


def test_no_usable_feature(shops, clicks):
    with pytest.raises(InputError, match="feature"):
        rank_sites(shops[["id", "name", "lat", "lon"]].assign(size=3.5), **clicks)
