from itertools import combinations
from math import comb

import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.ranking.contributions import (
    background,
    explain_difference,
    explain_site,
)
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import Formula, Model
from ordmetric_core.ranking.ranking import Ranking


@pytest.mark.parametrize("method", METHODS)
def test_contributions_add_up(shops, clicks, method):
    shops.loc[7, "footfall"] = np.nan
    ranking = rank_sites(shops.assign(constant=1), **clicks, method=method)
    parts = ranking.explain("S07")
    assert parts.attrs["baseline"] == pytest.approx(ranking.scores.mean())
    assert parts.sum() == pytest.approx(ranking.scores["S07"] - ranking.scores.mean(), abs=1e-9)
    assert ("position" in parts) == ranking.ranker.method.uses_position
    difference = explain_difference(ranking, 7, 40)
    assert difference.sum() == pytest.approx(ranking.values[7] - ranking.values[40], abs=1e-9)
    assert difference.equals(-explain_difference(ranking, 40, 7))


def brute_force(ranking, row):
    prepared = ranking.prepared
    known, (rows, weights) = prepared.features, background(ranking)
    count = len(known.columns)

    def worth(group):
        values = known.values[rows]
        values[:, list(group)] = known.values[row, list(group)]
        return ranking.model.score(prepared.encoder.encode(values, known.positions[rows])) @ weights

    return [
        sum(
            (worth([*group, one]) - worth(group)) / (count * comb(count - 1, size))
            for size in range(count)
            for group in combinations(set(range(count)) - {one}, size)
        )
        for one in range(count)
    ]


@pytest.mark.parametrize(
    ("features", "error"), [(["footfall", "view", "format"], 1e-7), (None, 0.02)]
)
def test_they_agree_with_brute_force(shops, clicks, features, error):
    ranking = rank_sites(shops, **clicks, features=features, method="sskdml")
    assert explain_site(ranking, 9).tolist() == pytest.approx(brute_force(ranking, 9), abs=error)


def test_reversed_paths_are_exact_for_features_that_act_in_pairs(shops, clicks):
    ranker = rank_sites(shops, **clicks, method="sskdml").ranker
    model = Formula(lambda X: X[:, 0] * X[:, 2] + X[:, 1] ** 2)
    ranking = Ranking(ranker, {}, model, np.arange(0))
    assert explain_site(ranking, 9).tolist() == pytest.approx(brute_force(ranking, 9), abs=1e-7)


def test_row_order_does_not_change_them(shops, clicks):
    alone = rank_sites(shops, **clicks).explain("S20")
    shuffled = rank_sites(shops.sample(frac=1, random_state=1), **clicks)
    assert shuffled.explain("S20").tolist() == pytest.approx(alone.tolist(), abs=1e-6)


class Northerly(Model):
    def score(self, features):
        return 10 * features.positions[:, 0] + features.matrix[:, 0]


def test_position_gets_its_own_share_and_leaves_a_users_column_its_name(shops, clicks):
    shops = shops.rename(columns={"frontage": "position"})
    ranker = rank_sites(shops, **clicks, method="ssdml").ranker
    ranker.method.uses_position = True
    ranking = Ranking(ranker, {}, Northerly(), np.arange(0))
    difference = explain_difference(ranking, 3, 30)
    assert difference["position (map)"] == pytest.approx(10 * (shops.lat[3] - shops.lat[30]))
    assert difference["position"] == pytest.approx(0, abs=1e-8)
