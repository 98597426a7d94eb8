import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from ordmetric_core import InputError, rank_sites
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.new_sites import NewSites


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
