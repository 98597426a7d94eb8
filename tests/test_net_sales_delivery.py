"""From the command line to the project, its scenarios, the workbook and the report."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.cli import main
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import Scenario
from ordmetric_core.study.scenario_comparison import compare_scenarios, differences
from tests.layers import change, study_of
from tests.markets import city

MARKET = (
    "rank sites.csv --learn-from revenue --features sqm,footfall --stores-where status=open "
    "--areas homes.csv --demand people --competitors rivals.csv --competitor-size sqm --size sqm "
    "--reach 4000 --shortlist 3"
)


@pytest.fixture
def rank(tmp_path, monkeypatch, capsys):
    city(noise=0.4).write(tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(words, start=MARKET):
        return main([*start.split(), *words.split()]), *capsys.readouterr()

    return run


def test_every_file_gives_the_same_net_sales(rank):
    status, out, said = rank(
        "--aim net-sales --close S03 --add-competitor Lidl=0.01,10,2 --save a.ordmetric"
    )
    picks = pd.read_csv(io.StringIO(out))
    assert status == 0 and len(picks) == 3 and "close 1 store" in said and "Lidl" in said
    for name in ("a.xlsx", "a.html"):
        assert main(["export", "a.ordmetric", "--out", name]) == 0
    book = pd.read_excel("a.xlsx", sheet_name=None, engine="openpyxl")
    split = book["Net sales"]
    assert split["Gross (expected)"].tolist() == picks["expected"].tolist()
    assert split["Net"].tolist() == pytest.approx(picks["net"].tolist(), abs=1)
    assert book["Transfers"]["Taken"].sum() == pytest.approx(
        picks["taken_from_stores"].sum(), rel=0.02
    )
    added = book["Plan"]["In the plan"].sum() - book["Plan"]["Alone"].iloc[-1]
    assert book["Gain per pick"]["Adds"][:3].sum() == pytest.approx(added, rel=1e-4)
    assert list(book["Stores"]) == ["Store", "Change"] and "S03" in set(book["Plan"]["Site"])
    page = Path("a.html").read_text(encoding="utf-8")
    parts = ["shortlist", "how-much", "net-sales", "pick-1", "why", "how-sure", "appendix"]
    places = [page.index(f'id="{part}"') for part in parts]
    assert places == sorted(places) and "are not estimated" not in page


def test_scenarios_differ_by_their_market(rank):
    rank("--aim net-sales --save a.ordmetric")
    project = Project("a.ordmetric")
    before = Scenario.of(project.read(), "Today")
    project.update_spec(market={"closed": ("S03",)})
    after = Scenario.of(project.read(), "Closure")
    found = compare_scenarios(study_of(project), before, after)
    assert differences(before, after) == ["Market: closed stores: S03 in place of none."]
    assert found.after.plan.total().expected < found.before.plan.total().expected


def test_expected_demand_is_a_feature_that_follows_the_market(rank):
    rank("--expected-demand --save a.ordmetric")
    project = Project("a.ordmetric")
    sites = project.load_sites()
    assert (
        np.corrcoef(sites.values("expected demand")[:20], sites.values("revenue")[:20])[0, 1] > 0.3
    )
    assert sites.features_version == project.read().spec.features_version
    project.update_spec(market={"decay": 1.0})
    assert sites.features_version != project.read().spec.features_version
    change(project, lambda spec: spec.with_layers(spec.layers[1:]))
    assert not project.read().spec.market
    assert "expected demand" not in project.load_sites().frame


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--aim profit", "needs --margin"),
        ("--aim riches", "net_sales"),
        ("--close C01", "no existing store"),
        ("--add-competitor Lidl=here", "cannot be read"),
        ("--add-competitor Lidl=95,10", "no valid position"),
        ("--decay 9", "0.5 to 4"),
        ("--trips drive", "need streets"),
        ("--visit-count n", "--visits"),
    ],
)
def test_bad_options_are_named(rank, words, cause):
    status, out, said = rank(words)
    assert (status, out) == (2, "") and cause in said


def test_an_aim_without_demand_is_refused(rank):
    status, _, said = rank("--aim coverage", "rank sites.csv --learn-from revenue --shortlist 3")
    assert status == 2 and "--demand" in said
