"""Shortlists, deliverables and saved projects on the command line."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from ordmetric_core import rank_sites, read_sites
from ordmetric_core.cli import main
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Budget, Quota, Rules, Stores
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.reporting.documents import DOCUMENTS, Document
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import save_scenario

RANK = ["rank", "shops.csv", "--good=S00,S01", "--bad=S58,S59"]
PICK = [*RANK, "--shortlist=3"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, shops):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ORDMETRIC_DEBUG", raising=False)
    shops.rename(columns={"frontage": "front<m>"}).to_csv("shops.csv", index=False)


@pytest.fixture
def printed(capsys):
    def run(*words):
        assert main(words) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    return run


def test_every_rule_reaches_the_shortlist_and_the_project(printed):
    picks = printed(
        *(*PICK, "--where", "vacancy <= 12", "--where=view!=poor,fair", '--where="front<m>">5'),
        *("--apart=1000", "--stores=S00", "--stores-where=name~Shop 5", "--from-stores=200"),
        *("--quota=format<=2", "--quota=parking=yes>=1", "--budget=footfall=25,000", "--pin=S08"),
        *("--veto=S01,S02", "--time-limit=30", "--title=Eight", "--client=Acme", "--save=p"),
    )
    rules = Rules(
        count=3,
        conditions=(
            Condition("vacancy", "<=", ("12",)),
            Condition("view", "!=", ("poor", "fair")),
            Condition("front<m>", ">", ("5",)),
        ),
        apart=1000,
        from_stores=200,
        quotas=(Quota("format", most=2), Quota("parking", "yes", least=1)),
        budget=Budget("footfall", 25_000),
        pins=("S08",),
        vetoes=("S01", "S02"),
        seconds=30,
    )
    stores, spec = Stores(("S00",), Condition("name", "~", ("Shop 5",))), Project("p").read().spec
    assert (spec.rules, spec.stores) == (rules, stores)
    assert (spec.title, spec.client) == ("Eight", "Acme")
    ranking = rank_sites(read_sites("shops.csv"), ["S00", "S01"], ["S58", "S59"])
    rows = choose_shortlist(ranking, rules, stores).rows
    assert picks["id"].tolist() == list(ranking.sites.keys[rows])
    assert list(picks) == list(ranking.table) and list(picks["rank"]) == list(ranking.ranks[rows])
    assert printed("export", "p").equals(picks)
    everything = printed("export", "p", "--all-sites")
    assert len(everything) == 60 and list(everything.dropna()["id"]) == list(picks["id"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*RANK, "--apart=500"], "needs --shortlist"),
        ([*RANK, "--shortlist=-1"], "--shortlist"),
        ([*PICK, "--where=vacancy"], "cannot be read"),
        ([*PICK, "--where=vacancy<="], "needs one value"),
        ([*PICK, "--where=vacansy<3"], 'Did you mean "vacancy"'),
        ([*PICK, "--where=vacancy<low"], "not a number"),
        ([*PICK, "--quota=format=2"], "cannot be read"),
        ([*PICK, "--quota=region<=2"], '"region"'),
        ([*PICK, "--budget=footfall=lots"], "cannot be read"),
        ([*PICK, "--apart=nan"], '"nan" is not a number'),
        ([*PICK, "--time-limit=0"], "time limit"),
        ([*PICK, "--from-stores=500"], "needs existing stores"),
        ([*PICK, "--stores-where=format=kiosk"], "No site meets"),
        ([*PICK, "--pin=S99"], "S99"),
        ([*RANK, "--out=list.doc"], ".map.html"),
        (["rank", "flat.csv", "--good=a", "--out=a.gpkg"], "needs positions"),
        (["rank", "flat.csv", "--good=a", "--out=a.map.html"], "needs positions"),
        (["rank", "flat.csv", "--good=a", "--shortlist=1", "--apart=5"], "needs positions"),
        (["score", "p", "shops.csv", "--out=a.html"], 'only "rank" and "export"'),
        (["enrich", "shops.csv", "--pois=flat.csv", "--out=a.zip"], 'only "rank" and "export"'),
        (["export", "shops.csv"], "project"),
    ],
)
def test_bad_options_are_refused_before_ranking(words, cause, capsys, monkeypatch):
    Path("flat.csv").write_text("id,size\na,1\nb,2\n")
    monkeypatch.setattr(Ranker, "rank", lambda *_, **__: pytest.fail("It ranked."))
    assert main(words) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message and "unexpected" not in message


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("roadmap.html", "html"),
        ("a.MAP.html", "map.html"),
        ("map.html", "map.html"),
        ("a.zip", "zip"),
    ],
)
def test_the_ending_picks_the_document(name, ending, monkeypatch):
    def make(document, study, progress):
        assert document is DOCUMENTS[ending]
        return f"{study.title}, {study.spec.client}, {len(study.picks.rows)}".encode()

    monkeypatch.setattr(Document, "make", make)
    assert main([*PICK, "--method=lda", "--title=Eight", "--client=Acme", f"--out={name}"]) == 0
    assert Path(name).read_text() == "Eight, Acme, 3"


def test_a_copied_project_gives_the_same_list_in_another_process(tmp_path):
    choices = ["--apart=2000", "--less-is-better=vacancy", "--all-sites"]
    assert main([*PICK, *choices, "--out=here.csv", "--save=p"]) == 0
    (elsewhere := tmp_path / "elsewhere").mkdir()
    copy, there = shutil.move("p", elsewhere / "copy"), elsewhere / "there.csv"
    Path("shops.csv").unlink()
    command = [
        sys.executable,
        "-m",
        "ordmetric_core",
        "export",
        copy,
        "--all-sites",
        "--out",
        there,
    ]
    subprocess.run(command, cwd=APP_FOLDER, check=True, capture_output=True)
    assert there.read_bytes() == Path("here.csv").read_bytes()
    assert b"fingerprint" in there.read_bytes() and len(pd.read_csv(there)) == 60


def test_a_scenario_is_exported_as_it_was_saved(printed, capsys):
    picks = printed(*PICK, "--method=lda", "--title=Old", "--save=p")
    project = Project("p")
    save_scenario(project, "First")
    project.set_marks({"S00": None})
    project.update_spec(rules={"apart": 10**6})
    before = Path("p").read_bytes()
    assert printed("export", "p", "--scenario=first").equals(picks)
    assert main(["export", "p", "--scenario=first", "--title=New", "--out=a.xlsx"]) == 0
    book = openpyxl.load_workbook("a.xlsx")
    assert book["Method"]["A1"].value == "New" and book["Marks"]["A2"].value == "S00"

    assert main(["export", "p"]) == 2
    assert "--all-sites" in capsys.readouterr().err.splitlines()[-1]
    assert len(printed("export", "p", "--all-sites")) == 60
    assert main(["export", "p", "--scenario=Second"]) == 2
    assert 'It has "First"' in capsys.readouterr().err and Path("p").read_bytes() == before


def test_scored_sites_record_the_model_that_scored_them():
    assert main([*RANK, "--method=lda", "--save=p", "--out=ranked.csv"]) == 0
    assert main(["score", "p", "shops.csv", "--out=scored.csv"]) == 0
    ranked, scored = pd.read_csv("ranked.csv"), pd.read_csv("scored.csv")
    assert set(scored["made_with"]) == set(ranked["made_with"])
    assert {"similar_sites", "warning"} < set(scored)
    features = [read_sites(name).feature_columns for name in ("shops.csv", "scored.csv")]
    assert features[0] == features[1]


def test_a_failed_save_leaves_the_earlier_list(monkeypatch, capsys):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    Path("list.csv").write_text("earlier")
    monkeypatch.setattr("ordmetric_core.storage.project.write_atomically", full_disk)
    assert main([*RANK, "--out=list.csv", "--save=a.ordmetric"]) == 2
    assert "No space" in capsys.readouterr().err and Path("list.csv").read_text() == "earlier"
