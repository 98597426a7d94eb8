"""What a large table does differently must give a small table's results."""

import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.evaluation import reasons
from ordmetric_core.evaluation.stability import rank_stability
from ordmetric_core.ranking.methods import semi_supervised
from ordmetric_core.ranking.methods.auto import design as auto_design
from ordmetric_core.ranking.methods.auto import table_rows as auto


@pytest.mark.parametrize("method", ["auto", "sskdml", "ssdml"])
def test_keeping_no_rows_changes_no_result(method, shops, clicks, monkeypatch):
    shops.loc[[5, 40], "lat"] = np.nan
    shops.loc[60] = shops.loc[20].replace({"S20": "duplicate"})

    def results():
        ranking = rank_sites(shops, **clicks, neutral=["S30"], method=method)
        kinds = ranking.with_marks({"a": ["S00", "S01"], "b": ["S02", "S09"]}, clicks["bad"])
        ranges = [rank_stability(one) for one in (ranking, kinds)]
        exact = ranking.suggest(3), [(r.low.tolist(), r.high.tolist()) for r in ranges]
        return ranking.ranker.method, np.r_[ranking.values, kinds.values], exact

    _, scores, exact = results()
    for module in (auto, semi_supervised):
        monkeypatch.setattr(module, "MOST_KEPT_ROWS", 10)
    monkeypatch.setattr(auto, "_BATCH", 16)
    lean, lean_scores, lean_exact = results()
    assert not lean.from_marks.table.keeps_all if method == "auto" else lean.coordinates is None
    assert lean_scores == pytest.approx(scores, abs=2e-9)
    assert lean_exact == exact


@pytest.mark.parametrize("position", [True, False])
def test_combining_equals_the_design_times_the_weights(position, shops, clicks, monkeypatch):
    monkeypatch.setattr(auto_design, "_BATCH", 7)
    shops.loc[[5, 40], "lat"] = np.nan
    method = rank_sites(shops, **clicks, options={"position": position}).ranker.method
    design = method.from_marks.table.design
    weights = np.random.default_rng(0).normal(size=design.width)
    for features in (method.features, method.features.take([5])):
        expected = design.transform(features) @ weights
        assert design.combine(features, weights) == pytest.approx(expected, abs=1e-8)


def test_reasons_do_not_depend_on_their_batches(shops, clicks, monkeypatch):
    ranking, shares = rank_sites(shops, **clicks), []
    whole = reasons.main_reasons(ranking, ranking.order)
    monkeypatch.setattr(reasons, "_CELLS_AT_ONCE", 50)
    assert reasons.main_reasons(ranking, ranking.order, shares.append) == whole
    assert len(shares) > 5


def test_each_shortcut_is_named_where_it_is_taken(shops, clicks, monkeypatch):
    assert rank_sites(shops, **clicks).shortcuts == ()
    many = shops.sample(400, replace=True, random_state=0).assign(id=range(400), age=range(400))
    assert "a sample of 300" in rank_sites(many, [0], [1], method="sskdml").shortcuts[0]
    assert rank_sites(many, [0], method="sskdml").shortcuts == ()
    assert rank_sites(many, [0], [1], method="ssdml").shortcuts == ()
    monkeypatch.setattr(auto_design, "_ANCHORS", 40)
    monkeypatch.setattr(auto, "_SINGLE_PRECISION_ROWS", 50)
    (said,) = rank_sites(shops, **clicks).shortcuts
    assert "from 40 sites" in said and "six digits" in said and "through" not in said
