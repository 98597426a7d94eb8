"""Sums of means, against the truth of simulated chains."""

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import rank_sites
from tests.codes import refused

COUNT, STORES = 400, 40


def chain(seed, signal=0.6, **options):
    """A ranking, and the candidates' true results by id."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(COUNT, 5))).add_prefix("x")
    truth = 1000 * np.exp(signal * table["x0"] + 0.7 * random.normal(size=COUNT))
    known = table.assign(id=table.index, sales=truth[:STORES])
    return rank_sites(known, options={"learn_from": "sales"} | options), truth[STORES:]


@pytest.fixture(scope="module", params=[0.6, 0.0], ids=["signal", "noise"])
def chains(request):
    return [chain(seed, request.param) for seed in range(40)]


def test_means_add_up_to_the_truth_where_medians_run_low(chains):
    sums = sum(ranking.forecast().loc[truth.index].sum() for ranking, truth in chains)
    whole = sum(truth.sum() for _, truth in chains)
    assert sums["expected"] / whole == pytest.approx(1, abs=0.1)
    assert sums["forecast"] / whole < 0.87


@pytest.mark.parametrize("count", [6, COUNT - STORES])
def test_the_range_of_the_best_sites_total_holds(chains, count):
    held, expected, made = [], 0, 0
    for ranking, truth in chains:
        picks = ranking.scores[truth.index].nlargest(count).index
        total, actual = ranking.total(picks), truth[picks].sum()
        held.append(total["low"] <= actual <= total["high"])
        expected, made = expected + total["expected"], made + actual
    assert 0.65 <= np.mean(held) <= 0.96
    assert expected / made == pytest.approx(1, abs=0.3)


def test_a_total_agrees_with_its_sites_forecasts():
    ranking, truth = chain(0)
    found, picks = ranking.forecast(), truth.index[:8]
    total, own = ranking.total(picks), found.loc[picks].sum()
    assert list(total.index) == ["expected", "low", "high"]
    assert total["expected"] == pytest.approx(own["expected"])
    assert own["low"] < total["low"] < total["expected"] < total["high"] < own["high"]
    assert ranking.total([*picks, picks[0]]).equals(total)
    assert ranking.total(picks, level=0.95)["high"] > total["high"]
    alone = ranking.total(picks[0])
    assert alone.tolist() == pytest.approx(found.loc[picks[0], alone.index].tolist(), rel=0.1)
    assert ranking.total([]).tolist() == [0, 0, 0]


def test_a_long_sum_from_a_sample_is_as_from_all_its_sites(monkeypatch):
    ranking, truth = chain(0)
    whole = ranking.total(truth.index)
    monkeypatch.setattr("ordmetric_core.ranking.forecasts._MOST_SUMMED", 120)
    assert ranking.total(truth.index).tolist() == pytest.approx(whole.tolist(), rel=0.04)


def test_where_lower_is_better_the_total_is_still_in_the_columns_units():
    (ranking, truth), (costs, _) = chain(0), chain(0, higher_is_better=False)
    assert costs.total(truth.index).tolist() == pytest.approx(
        ranking.total(truth.index).tolist(), rel=0.05
    )


def test_what_cannot_be_added_up_is_refused(shops, clicks):
    with refused("no_forecasts"):
        rank_sites(shops, **clicks).total(["S01"])
    graded = rank_sites(shops, options={"learn_from": "view"})
    assert "expected" not in graded.forecast()
    with refused("total_of_classes"):
        graded.total(["S01"])
    ranking = rank_sites(shops, options={"learn_from": "revenue"})
    with refused("unknown_ids"):
        ranking.total(["nowhere"])
    with refused("bad_share"):
        ranking.total(["S01"], level=80)


def test_two_giant_stores_do_not_multiply_every_mean():
    ranking, truth = chain(0)
    table = ranking.sites.frame.copy()
    table.loc[[0, 1], "sales"] = 3e6, 7e5
    found = rank_sites(table, options={"learn_from": "sales"}).forecast().loc[truth.index]
    assert (found["expected"] < found["high"]).all()
    before = ranking.forecast().loc[truth.index]
    assert table["sales"].mean() > 40 * before["expected"].mean() > 16 * found["expected"].mean()


@pytest.mark.parametrize("size", [-1e9, 1e9])
def test_a_site_far_beyond_the_stores_keeps_a_range_around_its_mean(size):
    sizes = np.random.default_rng(0).normal(size=30)
    stores = pd.DataFrame({"size": sizes, "sales": 100 + 5 * sizes})
    ranking = rank_sites(stores, options={"learn_from": "sales"})
    found = ranking.forecast(pd.DataFrame({"size": [size]})).iloc[0]
    assert found["low"] < found["expected"] < found["high"]
