import numpy as np
import pandas as pd
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.reporting.figures.evidence import (
    MOST_POINTS,
    forecast_figure,
    outcome_figure,
    roc_figure,
)
from ordmetric_core.study.evidence import ranking_evidence


def test_a_large_table_is_thinned_without_changing_the_picture():
    size, noise = np.random.default_rng(0).normal(size=(2, 5000))
    table = pd.DataFrame({"id": range(5000), "size": size, "revenue": size + noise})
    ranking = rank_sites(table, good=[size.argmax()], bad=[size.argmin()], method="weighted_sum")
    evidence = ranking_evidence(ranking, {})
    _, curve, hull = roc_figure(evidence, has_hull=True).data
    assert len(curve.x) <= 600
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(evidence.measures.auroc.value, abs=1e-3)
    assert np.trapezoid(hull.y, hull.x) == pytest.approx(evidence.measures.hull_area.value)
    good, bad = outcome_figure(evidence, ranking.sites).data
    assert len(good.x) + len(bad.x) == MOST_POINTS
    assert min(good.y) > table.revenue.median() >= max(bad.y)


def test_each_forecast_is_drawn_against_its_own_result(shops):
    stores = shops[::5]
    ranking = rank_sites(stores, options={"learn_from": "revenue"})
    evidence = ranking_evidence(ranking, {})
    inside, outside, _ = forecast_figure(evidence, ranking.sites).data
    actual = dict(zip([*inside.text, *outside.text], [*inside.x, *outside.x], strict=True))
    assert actual == dict(zip(stores["name"], stores["revenue"], strict=True))
    low, high = inside.y - inside.error_y.arrayminus, inside.y + inside.error_y.array
    assert len(low) == evidence.forecasts.inside and ((low < inside.x) & (inside.x < high)).all()
