import numpy as np
import pytest
from scipy.stats import spearmanr

from ordmetric_core import rank_sites
from tests.codes import codes


@pytest.mark.parametrize("method", ["ridge_regression", "random_forest", "extra_trees"])
def test_they_learn_a_cost_from_some_sites_in_any_row_order(shops, method):
    table = shops.assign(revenue=-shops["revenue"].where(shops.index % 2 == 0))
    options = {"learn_from": "revenue", "higher_is_better": False}
    ranking = rank_sites(table, method=method, options=options)
    assert spearmanr(ranking.values[1::2], shops["revenue"][1::2]).statistic > 0.85
    assert "learned_from_column" in codes(ranking.messages)
    turned = rank_sites(table[::-1], method=method, options=options)
    assert turned.scores.sort_index().equals(ranking.scores)


@pytest.mark.parametrize("method", ["random_forest", "extra_trees"])
def test_trees_use_positions_and_score_sites_that_lack_one(shops, method):
    table = shops[["id", "lat", "lon", "frontage"]].assign(revenue=shops["lat"][:40] * 1000)
    table.loc[[0, 59], ["lat", "lon"]] = np.nan
    ranking = rank_sites(table, method=method, options={"learn_from": "revenue"})
    assert spearmanr(ranking.values[40:59], shops["lat"][40:59]).statistic > 0.8
    assert np.isfinite(ranking.values).all()
