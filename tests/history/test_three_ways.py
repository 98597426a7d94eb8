"""A history on the page, on the command line and in the deliverables."""

import io

import pandas as pd
import pytest

from ordmetric_core import Study
from ordmetric_core.cli import main
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from tests.chains import chain
from tests.pages.tab import Tab


@pytest.fixture(scope="module")
def made():
    return chain(old=20, new=10, years=4, taken=0.2, closing=1)


@pytest.fixture
def files(made, tmp_path):
    made.sites.to_csv(tmp_path / "sites.csv", index=False)
    made.sales.to_csv(tmp_path / "sales.csv", index=False)
    made.sites.merge(made.sales, how="left").to_csv(tmp_path / "both.csv", index=False)
    return tmp_path


def test_the_page_the_command_and_python_agree(files, capsys):
    corrections = {
        "stores_left_out": ["S03"],
        "closures": {"S19": None},
        "usual_ramp": [0.7, 0.92, 0.98],
    }
    wanted = Study(files / "sites.csv").with_history(files / "sales.csv", **corrections)
    flags = ["--without-stores=S03", "--closed=S19=", "--usual-ramp=0.7,0.92,0.98"]
    assert not main(["rank", str(files / "sites.csv"), f"--history={files / 'sales.csv'}", *flags])
    listed = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="id")
    first = wanted.forecast(1)["forecast"]
    assert listed["forecast_year_1"][first.index].to_numpy() == pytest.approx(first, rel=1e-4)

    Study(files / "sites.csv").save(path := Library().new_path())
    tab = Tab(Project(path)).go("data", "History").upload(files / "sales.csv").press("Use it")
    tab.set("multiselect", "Stores to leave out", ["S03"]).set("number_input", "Year 1", 70)
    tab.set("selectbox", "Store", "S19").set("selectbox", "Closed", "None in the history")
    shown = Study.open(path)
    assert shown.forecast(1).equals(wanted.forecast(1)) and shown.notices == wanted.notices
    assert "10 past openings" in tab.go("evidence").text
    assert "Own stores lost" in tab.go("ranking", "Past transfers").text
    assert "of its settled level" in tab.go("ranking", "New stores").text
    assert len(tab.go("ranking", "Performance").app.dataframe[0].value) == 29

    tab.go("data", "History").press("Remove")
    assert (
        Study.open(path).spec.target is None
        and "store status" not in Project(path).load_sites().frame
    )
    assert (
        Study.open(Project.from_bytes(files / "copy", Project(path).to_bytes()).path).history
        is None
    )
    tab.press("Undo")
    assert Study.open(path).forecast(1).equals(wanted.forecast(1))


def test_a_correction_that_leaves_nothing_is_refused_and_not_saved(made):
    made.study().save(path := Library().new_path())
    tab = Tab(Project(path)).go("data", "History")
    tab.set("multiselect", "Stores to leave out", made.sites["id"][:28].tolist())
    assert "only 2 sites" in tab.app.session_state["problem"]
    assert not Project(path).read().spec.history.stores_left_out


def test_one_table_can_be_sites_and_history(files, made, capsys):
    wanted = made.study().forecast()
    tab = Tab().upload(files / "both.csv")
    assert "repeats" not in tab.text
    opened = Study.open(tab.press("Use it as sites and history").project.path)
    assert opened.forecast().equals(wanted)
    assert not main(["rank", str(files / "both.csv"), "--history", str(files / "both.csv")])
    listed = pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="id")
    assert listed["forecast"][wanted.index].tolist() == wanted["forecast"].tolist()


def test_the_report_and_the_workbook_show_it(made, tmp_path):
    study = made.study().with_shortlist(2).with_delivery(include=["results"])
    study.export(tmp_path / "client.html")
    page = (tmp_path / "client.html").read_text()
    for words in ("first full year of 10 past openings", "How new stores grow", "<small>Year 5"):
        assert words in page
    study.export(tmp_path / "client.xlsx")
    sheets = pd.read_excel(tmp_path / "client.xlsx", None, index_col=0, engine="openpyxl")
    assert sheets["Performance"]["gap"].tolist() == pytest.approx(
        study.performance()["gap"].tolist()
    )
    assert sheets["Backtest"]["actual"].tolist() == pytest.approx(
        study.backtest()["actual"].tolist()
    )
    assert {"Ramp", "Past transfers"} <= sheets.keys() and "forecast_year_5" in sheets["Shortlist"]
