"""Revenue is a known function of the features, and must come back in each deliverable."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ordmetric_core import Study, rank_sites, read_sites
from ordmetric_core.planning.rules import Rules
from ordmetric_core.ranking.new_sites import NewSites
from ordmetric_core.reporting.lists import added_columns
from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import DeliveredList
from ordmetric_core.sites.guessing import added_by_export
from tests.documents import part, report_of, words

FORECASTS = ["forecast", "forecast_low", "forecast_high", "expected", "similar_stores", "warning"]
STORES, STAR, FLOP, GIANT = 50, 7, 8, 79
RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "id": [f"S{number:02}" for number in range(80)],
        "name": [f"Shop {number}" for number in range(80)],
        "footfall": [*RANDOM.uniform(1000, 5000, 79).round(), 9000],
        "rivals": RANDOM.integers(0, 5, 80),
    }
)
TRUTH = 200_000 + 100 * TABLE["footfall"] - 20_000 * TABLE["rivals"]
REVENUE = (TRUTH + RANDOM.normal(0, 5000, 80)).round(-2).where(TABLE.index < STORES)
REVENUE[[STAR, FLOP]] += [120_000, -120_000]
CANDIDATES = slice(STORES, GIANT)


def learn(results, table=TABLE, **options):
    study = Study(table.assign(revenue=results)).learn_from("revenue", **options)
    return study.with_delivery(include=["results"])


def report(study):
    page = report_of(study)
    assert not re.search(r"\bnan\b|None|nor a forecast|\b(0|100)% chance|rank range", words(page))
    return page


def workbook(study):
    file = io.BytesIO(FORMATS["xlsx"].write(DeliveredList(study)))
    return pd.read_excel(file, None, engine="openpyxl"), openpyxl.load_workbook(file)


@pytest.fixture(scope="module")
def euros():
    return learn(REVENUE.map("€{:,.0f}".format, na_action="ignore"))


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_a_list_holds_the_truth_and_teaches_nothing_when_read_again(
    euros, ending, tmp_path, monkeypatch
):
    monkeypatch.setattr(added_columns, "BATCH_ROWS", 32)
    euros.export(path := tmp_path / f"list.{ending}")
    again = read_sites(path)
    assert [column.name for column in again.feature_columns] == ["footfall", "rivals"]
    assert again.column("revenue").role == "outcome"

    table = again.frame.drop(columns="made_with", errors="ignore")
    table = table.sort_values("id", ignore_index=True)
    added = ["rank", "score", "chance_in_top", "tier", "rank_from", "rank_to", "main_reasons"]
    assert list(table.columns[5:]) == [*added, "existing_store", *FORECASTS]
    np.testing.assert_array_equal(table[FORECASTS[:4]], euros.forecast())
    np.testing.assert_allclose(table["forecast"][CANDIDATES], TRUTH[CANDIDATES], rtol=0.1)
    assert TRUTH.between(table["forecast_low"], table["forecast_high"])[CANDIDATES].mean() > 0.8
    assert set(table["tier"][TRUTH.nlargest(5).index]) == {"Strong"}
    assert set(table["tier"][TRUTH.nsmallest(20).index]) == {"Unlikely"}
    assert "footfall is far above" in table["warning"][GIANT]
    assert (table["warning"].fillna("") != "").sum() == 1
    for row, text in table["similar_stores"][:GIANT].items():
        stores = re.findall(r"Shop (\d+) \(€([\d,]+)\)", text)
        assert len(stores) == 3 and str(row) not in dict(stores)
        assert all(result == f"{REVENUE[int(store)]:,.0f}" for store, result in stores)
        assert abs(TRUTH[int(stores[0][0])] - TRUTH[row]) < 80_000


def test_added_columns_give_way_to_the_clients_and_only_ours_are_set_aside(tmp_path):
    own = ["tier", "forecast", "forecast_low", "forecast_high"]
    study = learn(REVENUE, TABLE.assign(**dict.fromkeys(own, 1)))
    study.export(tmp_path / "bare.csv")
    bare = pd.read_csv(tmp_path / "bare.csv")
    assert bare["ordmetric_forecast"].nunique() > 70 and (bare[own] == 1).all(axis=None)
    for table in (bare, DeliveredList(study).table):
        assert added_by_export(list(table.columns)) == list(table.columns[9:])
    older = [*FORECASTS[:3], "similar_stores"]
    for ours in (FORECASTS[:5], older, ["gross", "shared_with_picks", "taken_from_stores", "net"]):
        edited = ["id", "chance_in_top", "tier", "size", *ours]
        assert added_by_export(edited) == ["chance_in_top", "tier", *ours]
    assert not added_by_export(["id", "expected", "gross", "net"])


def test_the_workbook_has_units_and_the_stores_that_defy_their_forecast(euros):
    sheets, book = workbook(euros)
    assert list(sheets) == ["Ranking", "Scorecard", "Surprises", "Method"]
    formats = {
        top.value: cell.number_format for top, cell in zip(*book["Ranking"][1:2], strict=True)
    }
    assert formats["forecast_low"] == '"€"#,##0' and "over 99%" in formats["chance_in_top"]
    found = sheets["Surprises"].head(2).set_index("name")
    assert found["does"].to_dict() == {
        f"Shop {STAR}": "Better than expected",
        f"Shop {FLOP}": "Worse than expected",
    }
    assert found["actual"][f"Shop {STAR}"] == REVENUE[STAR]
    assert found["expected"][f"Shop {STAR}"] == pytest.approx(TRUTH[STAR], rel=0.1)
    assert "by chance" in found.columns[-1]


def test_the_report_presents_candidates_with_their_forecasts(euros):
    summary = part(page := report(euros), "summary")
    assert "within the stores' experience" in summary and "lies outside" not in summary
    assert f"Shop {GIANT} Outside the stores' experience" in part(page, "left-out")
    page = report(euros.with_settings(rules=Rules(allow_outside=True)))
    picks = re.findall(r"Shop (\d+) €(\d+),000", part(page, "picks"))
    assert len(picks) == 10 and all(int(row) >= STORES for row, _ in picks)
    for row, thousands in picks:
        assert int(row) == GIANT or 1000 * int(thousands) == pytest.approx(TRUTH[int(row)], rel=0.1)
    summary = part(page, "summary")
    assert '"revenue" at 50 sites' in summary and "1 pick lies outside" in summary
    flagged = part(page, f"pick-{[int(row) for row, _ in picks].index(GIANT) + 1}")
    nearest = TABLE["footfall"][:STORES].nlargest(5).index
    assert "footfall is far above" in flagged
    assert any(f"Shop {row} (€{REVENUE[row]:,.0f})" in flagged for row in nearest)
    surprises = part(page, "surprises")
    assert f"Better than expected Actual Expected 90% range Shop {STAR} " in surprises
    assert "About one store in 10 does so by chance" in surprises


def test_the_report_says_which_marks_counted_and_which_picks_are_stores(euros):
    study = euros.with_marks({"mall": ["S60"], "": ["S61"]}, ["S01"])
    page = report(
        study.with_settings(stores={"from_results": False}).with_shortlist(1, pin=["S02"])
    )
    assert "at 50 sites, and 2 good" in part(report(study), "summary")
    method = part(page, "method")
    assert "also learned from examples marked by judgement: 2 good sites" in method
    assert "1 marked site has a result" in part(page, "caveats") and "not told apart" in method
    assert f"€{REVENUE[2]:,.0f} its own result" in part(page, "pick-1")
    assert "already known for Shop 2," in part(page, "caveats")


@pytest.mark.parametrize("aim", ["score", "forecast"])
def test_a_shortlist_states_its_expected_total_with_a_range_everywhere(euros, aim):
    study = euros.with_shortlist(4, aim=aim)
    total = euros.ranking.total(TABLE["id"][rows := study.picks.rows])
    expected, low, high = (f"€{round(amount, -3):,.0f}" for amount in total)
    assert total["expected"] == pytest.approx(TRUTH[rows].sum(), rel=0.1)
    stated, page = f'{expected} in "revenue" (80% range: {low} to {high})', report(study)
    assert stated in part(page, "summary")
    sheet = workbook(study)[0]["Shortlist"]
    assert stated in sheet.columns[-1]
    assert sheet["expected"].sum() == pytest.approx(total["expected"], rel=1e-3)
    assert all(f"€{round(it, -3):,.0f}" in part(page, "picks") for it in sheet["expected"])
    if aim == "forecast":
        assert study.picks.outcome.gains.tolist() == sheet["expected"].tolist()


def test_losses_where_lower_is_better():
    costs = (REVENUE - 400_000) / 1e5
    study = learn(costs.where(costs.abs() > 0.1, costs * 0), higher_is_better=False)
    sheets, _ = workbook(study)
    table = sheets["Ranking"]
    assert table["forecast"].is_monotonic_increasing and table["forecast_high"][0] < 0
    assert (table["forecast_low"] < table["forecast_high"]).all() and table["tier"][0] == "Strong"
    assert sheets["Surprises"].set_index("id")["does"][f"S{STAR:02}"] == "Worse than expected"
    first = r"-\d\.\d{2,3} -\d\.\d{2,3} to -\d\.\d{2,3}"
    assert re.search(first, part(report(study), "picks"))


def test_classes_are_forecast_by_name():
    grades = pd.qcut(REVENUE, 3, ["poor", "fair", "good"]).astype(object)
    study = learn(grades)
    table = workbook(study)[0]["Ranking"]
    assert list(table["forecast"].iloc[[0, -1]]) == ["good", "poor"]
    assert "(good); " in table["similar_stores"][0]
    page = report(study)
    assert "Shop 77 good" in part(page, "picks")
    assert "the true class at least 8 times" in part(page, "method")


def test_new_sites_have_forecasts_only_from_results(euros):
    offers = pd.DataFrame({"footfall": [1500, 4500, 20_000], "rivals": [3, 0, 1]})
    scored = euros.score_new(offers)
    np.testing.assert_array_equal(scored.forecast, euros.ranking.forecast(offers))
    np.testing.assert_allclose(scored.forecast["forecast"][:2], [290_000, 650_000], rtol=0.1)
    assert scored.chances[0] < 0.01 < 0.6 < scored.chances[1]
    assert (scored.similar_stores < STORES).all() and scored.similar_stores.shape == (3, 3)
    assert ["stores' experience" in text for text in scored.warnings] == [False, False, True]
    best, worst = (TABLE["id"][rows.index] for rows in (TRUTH.nlargest(4), TRUTH.nsmallest(4)))
    plain = NewSites(rank_sites(TABLE, best, worst, method="lda"), offers)
    assert plain.forecast is None and plain.similar_stores is None
    assert plain.chances[0] < plain.chances[1]
