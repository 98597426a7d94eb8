"""The dashboard, the command line and Python do one engagement alike, each with its defaults."""

import io
from html import escape
from pathlib import Path

import pandas as pd
import pytest

from ordmetric_core import Study
from ordmetric_core.cli import main
from ordmetric_core.messages import Audience
from pages.components.export import lists
from pages.components.widgets.downloads import list_bytes
from tests.clients import client_folder
from tests.pages.tab import Tab


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbook, census = client_folder(n_candidates=60)
    sheets = pd.read_excel(io.BytesIO(workbook), sheet_name=None, engine="openpyxl")
    stores, candidates, rivals = sheets.values()
    sites = pd.concat(
        [stores.rename(columns={"Store No": "Site ID"}), candidates], ignore_index=True
    )
    # Each of these gives a notice.
    sites.loc[40, "Floor area"] = None
    rivals.loc[3, "Latitude"] = None
    sites.to_csv("sites.csv", index=False)
    rivals.to_csv("competitors.csv", index=False)
    Path("census.geojson").write_bytes(census)


def in_python(counts_rivals):
    study = Study("sites.csv").learn_from("Revenue")
    competitors = "competitors.csv"
    if counts_rivals:
        study, competitors = study.with_layer("competitors.csv"), "competitors"
    study = study.with_layer("census.geojson", sum=["population"], mean=["median_income"])
    return study.with_market(demand="population", competitors=competitors)


def on_the_command_line(counts_rivals):
    command = (
        "rank sites.csv --learn-from Revenue --areas census.geojson --sum population "
        "--mean median_income --demand population --competitors competitors.csv "
        "--shortlist 4 --aim net-sales --apart 1500 --all-sites --out command.csv"
    )
    if counts_rivals:
        command += " --pois competitors.csv"
    assert main(command.split()) == 0


def in_the_dashboard(counts_rivals):
    tab = Tab().upload(Path("sites.csv")).press("Use this table").press("Learn from it")
    if counts_rivals:
        tab.go("data", "Layers").upload(Path("competitors.csv")).press("Add the layer")
    tab.go("data", "Layers").upload(Path("census.geojson")).press("Add the layer")
    tab.go("plan").press("Make a plan").set("selectbox", "Aim", "net_sales")
    if not counts_rivals:
        tab.upload(Path("competitors.csv")).press("Use these competitors")
    return tab.set("number_input", "To open", 4).set("text_input", "Apart (km)", "1.5")


@pytest.mark.parametrize("counts_rivals", [False, True], ids=["in the market", "as a layer too"])
def test_features_forecasts_picks_and_notices_agree(counts_rivals, capsys, monkeypatch):
    study = in_python(counts_rivals)
    picks = study.shortlist(4, aim="net-sales", apart=1500).table.index.tolist()
    assert picks != study.shortlist(4).table.index.tolist(), "the market and the rule must matter"
    study = study.with_shortlist(4, aim="net-sales", apart=1500)
    assert len(study.sites.derived) == (4 if counts_rivals else 2) and len(study.notices) >= 3

    on_the_command_line(counts_rivals)
    printed = " ".join(capsys.readouterr().err.split())
    assert [notice for notice in study.notices if notice not in printed] == []
    # It adds only the features, and its word on the total and the file.
    assert (
        printed.index("Features:")
        == len(" ".join(study.notices[: len(study.ranking_messages)])) + 1
    )

    tab = in_the_dashboard(counts_rivals)
    assert (
        next(it.value for it in tab.app.dataframe if "own 0" in it.value)["own 0"].tolist() == picks
    )
    offered = {}
    monkeypatch.setattr(
        lists, "list_download", lambda _label, *file, key: offered.update({key: file[:2]})
    )
    *_, notices = tab.go("export").app.expander
    shown = [note.proto.body for note in notices.get("html")]
    assert len(shown) == len(study.messages)
    for body, message in zip(shown, study.messages, strict=True):
        assert escape(message.text(Audience.DASHBOARD)) in body
    Path("page.csv").write_bytes(list_bytes(*offered["csv"], lambda _share: None))

    study.export("python.csv", all_sites=True)
    python, command, page = (
        pd.read_csv(f"{way}.csv", index_col="Site ID") for way in ("python", "command", "page")
    )
    assert python["pick"].dropna().sort_values().index.tolist() == picks
    assert {*study.sites.derived, "forecast", "expected"} <= set(python)
    pd.testing.assert_frame_equal(page, python)
    # Two flags make two layers of one file, and the fingerprint holds the second one's name.
    apart = ["made_with"] if counts_rivals else []
    pd.testing.assert_frame_equal(command.drop(columns=apart), python.drop(columns=apart))
