import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.evaluation import embedding
from ordmetric_core.reporting.figures.embedding import embedding_figure, shade_by_column


@pytest.mark.parametrize("column", ["id", "name", "revenue", "view", "parking", "format"])
def test_each_point_carries_its_own_row_and_colour(shops, clicks, column, monkeypatch):
    monkeypatch.setattr(embedding, "SAMPLE_SIZE", 20)
    monkeypatch.setattr(embedding, "TOP_SITES", 3)
    shops.loc[10:20, ["revenue", "view"]] = None
    ranking = rank_sites(shops.assign(name="<b>" + shops.name), **clicks)
    shading, chosen = shade_by_column(ranking.sites, column), list(range(12, 30))
    picture = embedding.project_sites(ranking, 2)
    figure = embedding_figure(picture, ranking, shading, ranking.marks, chosen)
    traces = {trace.name: trace for trace in figure.data if trace.customdata}
    for trace in traces.values():
        assert np.allclose(trace.x, ranking.values[list(trace.customdata)], atol=1e-6)
        assert trace.hovertext[0].startswith(f"<b>&lt;b&gt;Shop {trace.customdata[0]}<")
    lit = [trace.customdata[at] for trace in traces.values() for at in trace.selectedpoints]
    assert sorted(lit) == chosen
    assert sorted(traces["Marked bad"].customdata) == [56, 57, 58, 59]
    assert np.array_equal(traces[None].marker.color, shading.values[list(traces[None].customdata)])
    assert ("No value" in traces) == (column in ("revenue", "view"))


def test_many_categories_keep_the_commonest(shops, clicks):
    towns = ["Zwolle"] * 40 + [f"Town {letter}" for letter in "abcdefghij"] * 2
    shading = shade_by_column(rank_sites(shops.assign(town=towns), **clicks).sites, "town")
    named = [shading.labels[int(value)] for value in shading.values]
    assert named[:46] == towns[:46] and named[46:50] == ["All others"] * 4
