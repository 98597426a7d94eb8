import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from ordmetric_core import InputError, rank_sites
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.new_sites import NewSites
from tests.codes import refused


@pytest.mark.parametrize("method", METHODS)
def test_known_sites_entered_anew_keep_score_and_rank(shops, clicks, method):
    ranking = rank_sites(shops, **clicks, method=method)
    scored = NewSites(ranking, shops[10:20].assign(id=list("abcdefghij")))
    assert scored.values.tolist() == ranking.values[10:20].tolist()
    assert scored.ranks.tolist() == [1 + (ranking.values > value).sum() for value in scored.values]
    assert scored.similar[:, 0].tolist() == list(range(10, 20))
    assert scored.warnings == [""] * 10


@pytest.mark.parametrize("method", ["sskdml", "ordinal_lmnn"])
def test_similar_sites_agree_with_all_pairs(shops, clicks, method):
    ranking = rank_sites(shops, **clicks, method=method)
    points = ranking.geometry.points(np.arange(60))
    nearest = cdist(points, points).argsort(axis=1)[:, 1:5]
    for site, rows in zip(shops["id"], nearest, strict=True):
        assert ranking.similar(site, 4) == shops["id"][rows].tolist()


def test_similarity_follows_the_marks_but_not_the_score_alone():
    grid = pd.DataFrame(
        [(a + 0.5, b + 0.5) for a in range(9) for b in range(9)], columns=["a", "b"]
    )
    grid["id"] = [f"{a}{b}" for a in range(9) for b in range(9)]
    grid["c"] = grid["b"] * 2.5
    ranking = rank_sites(grid, good=["84"], bad=["04"], method="ssdml")
    points = ranking.geometry.points(np.arange(81))
    assert points[:, 0].var() == pytest.approx(points[:, 1:].var(axis=0).sum())
    assert set(ranking.similar("44", 4)) == {"43", "45", "34", "54"}


def test_unusual_sites_are_flagged_with_the_reason(shops, clicks):
    shops["staff"] = shops["footfall"] / 100
    shops["tills"] = shops["footfall"] / 300
    new = shops[:4].copy()
    new.loc[1, "frontage"] = 500
    new.loc[2, ["staff", "footfall", "vacancy"]] = 20, 2500, 3
    new.loc[3, ["footfall", "vacancy", "frontage", "staff", "tills"]] = np.nan
    scored = NewSites(rank_sites(shops, **clicks), new)
    usual, huge, odd, blank = scored.table["warning"]
    assert (usual, "range of frontage" in huge, "mix" in odd, "missing" in blank) == (
        "",
        *[True] * 3,
    )
    assert "3 of the 4" in scored.messages[0].fact


def test_missing_columns_and_unknown_levels_are_named(shops, clicks):
    ranking = rank_sites(shops, **clicks)
    with pytest.raises(InputError, match='lack the column "vacancy"'):
        NewSites(ranking, shops.drop(columns="vacancy"))
    with pytest.raises(InputError, match=r'"superb".*"poor", "fair", "good"'):
        NewSites(ranking, shops.assign(view="superb"))


@pytest.fixture
def counted_shops(shops):
    """With a scale from 1 to 5 and a column of 0 and 1, both higher at better shops."""
    return shops.assign(grade=np.repeat([5, 4, 3, 2, 1], 12), corner=np.repeat([1, 0], 30))


def test_any_number_has_its_place_on_a_scale_of_numbers(counted_shops, clicks):
    ranking = rank_sites(counted_shops, **clicks)
    assert [len(ranking.sites.column(name).levels) for name in ("grade", "corner")] == [5, 2]
    new = counted_shops[:5].assign(grade=["6", "0", "12", "2,5", "3"], corner=[2, 0, 1, 0.5, 1])
    scored = NewSites(ranking, new)
    assert scored.sites.values("grade").tolist() == [5, -1, 11, 1.5, 2]
    assert scored.sites.values("corner").tolist() == [2, 0, 1, 0.5, 1]
    assert not scored.sites.messages and "range of grade" in scored.warnings[2]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_scores_numbers_beyond_and_between_the_levels(counted_shops, clicks, method):
    ranking = rank_sites(counted_shops[["id", "grade", "frontage"]], **clicks, method=method)
    grade = [0, 1, 2, 2.5, 3, 5, 6, 12, np.nan]
    scores = ranking.score(pd.DataFrame({"grade": grade, "frontage": 12.0})).to_numpy()
    assert np.isfinite(scores).all() and scores[-1] not in scores[6:8]
    if ranking.model.ordinal_fit:
        assert (np.diff(scores[:7]) > 0).all()


def test_words_and_scales_in_the_users_own_order_take_no_other_value(counted_shops, clicks):
    with refused("unknown_levels", 'holds "many", but'):
        NewSites(rank_sites(counted_shops, **clicks), counted_shops[:2].assign(grade=["many", "6"]))
    turned = rank_sites(counted_shops, **clicks, ordinal={"grade": [1, 3, 2, 4, 5]})
    with refused("unknown_levels", 'holds "6"'):
        NewSites(turned, counted_shops.assign(grade=6))
