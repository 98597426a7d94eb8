import numpy as np
import pandas as pd
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.evaluation.importance import importance, responses
from ordmetric_core.evaluation.reasons import main_reasons, nearest_examples
from ordmetric_core.ranking.contributions import explain_difference, explain_site
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.figures.reasons import contribution_figure
from ordmetric_core.reporting.prose.reasons import pair_sentence, response_sentence, site_sentence

NOISE = ["noise_a", "noise_b", "noise_c"]


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(100, 900, (300, 5)), columns=["footfall", "rent", *NOISE])
    # Row 0 is busy but dear, and row 1 is quiet but fairly cheap.
    table.iloc[:2] = [[890, 680, 500, 500, 500], [110, 320, 500, 500, 500]]
    lat, lon = random.uniform(52.3, 52.4, 300), random.uniform(4.8, 5.0, 300)
    return table.assign(id=range(300), lat=lat, lon=lon)


def ranked_by(table, truth, method="auto"):
    order = np.argsort(-truth.to_numpy()).tolist()
    return rank_sites(table, good=order[:60:2], bad=order[-60::2], method=method)


@pytest.mark.parametrize("method", ["auto", "sskdml", "ssdml"])
def test_planted_features_lead_in_their_directions(table, method):
    ranking = ranked_by(table, table.footfall - table.rent, method)
    sizes = importance(ranking)
    assert sizes.drop(["footfall", "rent"]).max() < sizes[["footfall", "rent"]].min() / 3
    footfall, rent = responses(ranking, ["footfall", "rent"])
    assert np.isin(footfall.values, table.footfall).all()
    assert "rises" in response_sentence(footfall)
    assert "falls" in response_sentence(rent)


def test_planted_position_leads(table):
    ranking = ranked_by(table, table.lat)
    assert importance(ranking).index[0] == "position"
    assert "m from the good example" in main_reasons(ranking, [table.lat.idxmax()])[0].split(",")[0]


def test_sentences_name_the_planted_reasons(table):
    ranking = ranked_by(table, table.footfall - table.rent)
    assert site_sentence(ranking, 0, explain_site(ranking, 0)).endswith(
        "mostly for its footfall (890, high); its rent (680, high) holds it back."
    )
    assert site_sentence(ranking, 1, explain_site(ranking, 1)).endswith(
        "held back mostly by its footfall (110, low); its rent (320, low) counts in its favour."
    )
    assert pair_sentence(ranking, 1, 0, explain_difference(ranking, 1, 0)) == (
        "Site 0 beats Site 1, mostly for its footfall (890 against 110); "
        "rent (680 against 320) favours Site 1."
    )
    assert main_reasons(ranking, [0, 1]) == [
        "For: high footfall. Against: high rent.",
        "Against: low footfall. For: low rent.",
    ]


def test_levels_keep_their_names_and_a_missing_cell_is_no_reason(shops, clicks):
    shops.loc[5, "view"] = None
    levels = {"view": ["poor", "fair", "good"]}
    ranking = rank_sites(shops, **clicks, features=["view"], ordinal=levels, method="ssdml")
    assert responses(ranking, ["view"])[0].levels == levels["view"]
    assert main_reasons(ranking, [0, 5, 59]) == ["For: view good.", "", "Against: view poor."]


def test_nearest_examples_leave_out_the_site_itself(shops, clicks):
    shops.iloc[2, 2:] = shops.iloc[0, 2:]
    nearest = nearest_examples(rank_sites(shops, **clicks), 0)
    assert nearest[Verdict.GOOD] in ([2, 1, 3], [2, 3, 1])
    assert set(nearest[Verdict.BAD]) < {56, 57, 58, 59}


def test_a_chart_that_pools_small_bars_keeps_the_total_and_escapes_names(table):
    table = table.assign(**{f"<b>{power}": table.footfall**power for power in range(2, 7)})
    ranking = ranked_by(table, table.footfall)
    parts = explain_site(ranking, 0)
    figure = contribution_figure(ranking, [0], parts, compact=True)
    assert len(figure.data[0].x) == 7
    assert sum(figure.data[0].x) == pytest.approx(parts.sum() / parts.abs().sum())
    assert any(label.startswith("&lt;b&gt;") for label in figure.layout.yaxis.ticktext)
