"""What the report says. tests/browser/test_documents.py checks how it is drawn."""

import re

import numpy as np
import pytest

from ordmetric_core import Study
from ordmetric_core.evaluation.scorecard import make_scorecard
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.credits import credit_line, data_credits
from ordmetric_core.reporting.report import contents
from ordmetric_core.storage.preferences import Preferences
from ordmetric_core.study.evidence import ranking_evidence
from tests.documents import make, part, report_of, words
from tests.surveys import survey, surveyed

PLAIN = ["id", "name", "footfall", "vacancy"]


def read(study):
    """The report's markup and its words."""
    text = words(page := report_of(study))
    assert not re.search(
        r"\b(Data|Map|Evidence) page|\b[Yy]our\b|Mark (some|\d)|\bnan\b|None|--[a-z]", text
    )
    return page, text


def figures(page):
    return re.findall(r'id="figure-(.*?)"', page)


def test_a_full_report_matches_the_ranking_the_rules_and_the_evidence(shops, clicks):
    study = Study(shops, outcome="revenue").with_marks(**clicks)
    ranking = study.ranking
    best, second, third = ranking.order[:3]
    key = shops["id"][second]
    study = study.with_shortlist(2, veto=[shops["id"][best]], budget="frontage=100")
    study = study.with_settings(client="Acme", notes={key: "Visit first."}).with_delivery(
        include=["notes", "results"]
    )
    page, text = read(study)

    assert "Prepared for Acme" in text
    curves = min(len(make_scorecard(ranking).lines), 4)
    assert figures(page) == [
        *("map", "importance", *(f"response-{number}" for number in range(1, curves + 1))),
        *("intervals-1", "intervals-2"),
        *("outcome", "chances", "roc"),
    ]
    pick, chance = part(page, "pick-1"), ranking.chance_in_top()[key]
    assert pick.startswith(f"1 Shop {second} Id {key}")
    assert f"Strong {chance_text(chance)} chance of the top fifth 2 rank of 60" in pick
    assert "rank range" not in text.lower()
    assert "score" not in pick and f"{ranking.values[second]:.2f}" in part(page, "scores")
    own, usual = shops["frontage"][second], shops["frontage"][:4].mean()
    assert f"frontage {own:g} {usual:.3g} {100 * own / usual:.0f}" in pick
    assert "Visit first." in pick and "Visit first." not in part(page, "pick-2")
    assert f"add up to {shops['frontage'][[second, third]].sum():g}" in part(page, "rules")
    assert f"1 Shop {best} {study.picks.left_out[0][1]}" in part(page, "left-out")
    evidence = ranking_evidence(ranking, {})
    assert "60 known sites" in part(page, "summary")
    assert (
        f"{evidence.measures.auroc:.3f} {evidence.baseline.auroc:.3f}"
        in text.partition("Appendix")[2]
    )
    assert re.search(r"scorecard 0\.\d\d .*full model .*equal weights", part(page, "scorecard"))
    assert study.record["fingerprint"] in part(page, "settings")


def test_without_a_shortlist_the_best_ten_candidates_are_presented(shops, clicks, monkeypatch):
    monkeypatch.setattr(contents, "MOST_PROFILES", 1)
    study = Study(shops[PLAIN]).with_marks(**clicks)
    ranking = study.ranking
    page, text = read(study.with_stores(shops["id"][ranking.order[:2]]))
    assert re.findall(r"Shop (\d+)", part(page, "picks")) == list(map(str, ranking.order[2:12]))
    assert "No shortlist was drawn up" in text and "have a page each" in text
    assert 'id="intervals"' in page and 'id="how-much"' not in page
    assert "marked examples alone" in part(page, "summary")
    assert not {"map", "roc"} & set(figures(page)) and 'id="pick-2"' not in page


@pytest.mark.parametrize("marks", [{"good": ["S00"]}, {"bad": ["S58", "S59"]}])
def test_one_kind_of_mark_gives_a_report_that_says_what_is_missing(shops, marks):
    shops.loc[30, "vacancy"] = np.nan
    text = read(Study(shops[[*PLAIN, "view"]]).with_marks(**marks).with_shortlist(1))[1]
    assert "is untested" in text and "There are too few examples" in text
    assert "The learned intervals" not in text
    assert '"vacancy" is empty in row 31' in text
    assert ("taught that Shop 0 is good" in text) == ("good" in marks)


def test_a_ranking_learned_from_a_column_has_chances_and_no_forecasts(shops):
    study = Study(shops[[*PLAIN, "view", "revenue"]], outcome="revenue").learn_from("revenue")
    page, text = read(study.with_method("ordinal_lmnn").with_shortlist(1))
    assert '"revenue" at 60 sites' in part(page, "summary")
    assert "chance of the top fifth" in text and "Forecast" not in text
    assert "stale" not in text.lower()


def test_the_report_states_the_planted_step_and_prints_the_scorecard():
    study = Study(surveyed(survey())).learn_from("result")
    ranking, (page, _) = study.ranking, read(study)
    assert "Uneven steps: view and access." in part(page, "intervals")
    share = ranking.intervals().set_index(["feature", "from_level"])["share"]["view", "c"]
    assert f"The step from c to d is {share:.0%} of its worth" in part(page, "intervals")
    line = make_scorecard(ranking).lines[0]
    points = " ".join(f"{level} {own}" for level, own in zip(line.levels, line.points, strict=True))
    assert f"view {line.weight} {points}" in part(page, "scorecard")


def test_credits_follow_where_the_data_came_from(shops, clicks):
    study = Study(shops[PLAIN]).with_marks(**clicks).with_method("weighted_sum").keeping_features()
    own = study.with_settings(layers=(Layer("Around", "shops.csv"),))
    assert "OpenStreetMap" not in f"{data_credits(own)} {credit_line(own)}"
    assert "shops.csv" in dict(data_credits(own))["Layers"]
    demo = study.with_settings(demo="sindian", layers=(Layer("Around", "taipei.osm.pbf"),))
    credits = dict(data_credits(demo))
    assert "CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)" in credits["Sites"]
    assert "OpenStreetMap" in credits["Surroundings"] and "OpenStreetMap" in credit_line(demo)


@pytest.mark.parametrize(("second", "credited"), [("food and drink", True), ("rivals", False)])
def test_a_table_enriched_from_an_extract_credits_openstreetmap(shops, clicks, second, credited):
    headings = {"footfall": "metres to nearest transport", "vacancy": f"metres to nearest {second}"}
    study = Study(shops[PLAIN].rename(columns=headings)).with_marks(**clicks)
    assert ("OpenStreetMap" in credit_line(study.with_method("weighted_sum"))) == credited


@pytest.mark.parametrize("allowed", [True, False])
def test_the_map_may_reach_the_tile_host_only_if_tiles_are_on(shops, clicks, home, allowed):
    home.mkdir(exist_ok=True)
    Preferences(allowed, "https://{s}.tiles.invalid/{z}/{x}/{y}.png").save(home)
    study = Study(shops[[*PLAIN, "lat", "lon"]]).with_marks(**clicks)
    page = make("map.html", study.with_delivery(include=["tiles"])).decode()
    policy = re.search(r'Security-Policy" content="(.*?)"', page)[1]
    assert re.findall(r"https?:\S+", policy) == ["https://*.tiles.invalid"] * allowed
    assert ("tiles.invalid" in page) == allowed
