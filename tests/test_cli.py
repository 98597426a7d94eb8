import io
import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ordmetric_core import __version__, rank_sites, read_sites
from ordmetric_core.cli import launcher, main
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project

RANK = ["rank", "shops.csv", "--good", "s1,s2", "--bad", "s3"]


def write_shops(count):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(count, 5)) + np.array([47, 8, 0, 0, 0])
    table = pd.DataFrame(numbers.round(4), columns=["lat", "lon", "size", "rent, net", "takings"])
    table.insert(0, "id", [f"s{row}" for row in range(count)])
    table.to_csv("shops.csv", index=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORDMETRIC_HOME", "projects")
    monkeypatch.delenv("ORDMETRIC_DEBUG", raising=False)
    write_shops(40)


def test_rank_prints_what_the_library_computes(capsys):
    options = ["--neutral=s4", "--method=ssdml", '--features=size, "rent, net"', "--good=s5"]
    assert main([*RANK, *options, "--outcome=takings", "--id=id", "--lat=lat", "--lon=lon"]) == 0
    sites = read_sites("shops.csv", features=["size", "rent, net"])
    marks = {"good": ["s1", "s2", "s5"], "bad": ["s3"], "neutral": ["s4"]}
    expected = rank_sites(sites, **marks, method="ssdml").table.reset_index(drop=True)
    printed = capsys.readouterr().out
    assert not printed.startswith("\ufeff")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), expected, check_dtype=False)


def test_only_good_marks_rank_with_a_notice_on_standard_error(capsys):
    assert main(["rank", "shops.csv", "--good", "s7"]) == 0
    printed = capsys.readouterr()
    assert pd.read_csv(io.StringIO(printed.out))["id"][0] == "s7"
    assert "similar" in printed.err.lower()


def test_out_and_save(capsys):
    assert main([*RANK, "--out", "list.geojson", "--save", "p.ordmetric", "--method", "ssdml"]) == 0
    assert capsys.readouterr().out == ""
    assert len(json.loads(Path("list.geojson").read_bytes())["features"]) == 40
    state = Project("p.ordmetric").read()
    assert (state.name, state.spec.changed(tables=())) == ("shops", Spec(method="ssdml"))
    verdicts = {key: mark.verdict for key, mark in state.marks.items()}
    assert verdicts == {"s1": "good", "s2": "good", "s3": "bad"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rank", "shops.csv"], "--good"),
        (["rank", "absent.csv", "--good=s1"], "absent.csv"),
        (["rank", "absent.csv", "--good=s1", "--out=list.doc"], "list.doc"),
        ([*RANK, "--good=[/bold]"], "[/bold]"),
        ([*RANK, "--bad=s1"], "s1"),
        ([*RANK, "--method=magic"], "magic"),
        ([*RANK, "--features=height"], "height"),
        ([*RANK, "--colour"], "--colour"),
        ([*RANK, "--out=./shops.csv"], "is the input file"),
        ([*RANK, "--save=shops.csv"], "is the input file"),
        ([*RANK, "--out=a.csv", "--save=a.csv"], "also the --out"),
        ([*RANK, "--out=no/list.csv"], "does not exist"),
        ([*RANK, "--out=\x1b[2J"], r"\x1b[2J"),
        ([*RANK, "--save=."], "is a folder"),
        (["--port=many"], "--port"),
        (["absent.csv"], "absent.csv"),
        (["absent.ordmetric"], "not there"),
    ],
)
def test_bad_input_gets_one_plain_message(capsys, arguments, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(arguments) == 2
    printed = capsys.readouterr()
    (message,) = printed.err.splitlines()
    assert cause in message and "unexpected" not in message and printed.out == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_saved_project_is_never_overwritten(capsys):
    Path("p.ordmetric").write_text("a week's marks")
    assert main([*RANK, "--save=p.ordmetric"]) == 2
    assert "exists already" in capsys.readouterr().err
    assert Path("p.ordmetric").read_text() == "a week's marks"


def test_an_unexpected_failure_is_one_line(capsys, monkeypatch):
    monkeypatch.setattr(launcher, "choose_port", lambda _: 1 / 0)
    assert main([]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert "ZeroDivisionError" in message


def test_a_closed_pipe_is_no_failure(tmp_path):
    command = [sys.executable, "-m", "ordmetric_core", "rank", tmp_path / "shops.csv", *RANK[2:]]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=APP_FOLDER, **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"ordmetric {__version__}\n"


def test_a_busy_port_is_refused_before_a_project_is_made(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["shops.csv", f"--port={port}"]) == 2
    assert f"Port {port} is in use" in capsys.readouterr().err
    assert Library().entries() == []


@pytest.mark.parametrize(("file", "mark_count"), [("shops.csv", 0), ("saved.db", 3)])
def test_a_file_opens_on_the_map(monkeypatch, file, mark_count):
    served = []
    monkeypatch.setattr(launcher, "serve", lambda *where, open_browser: served.append(where[1:]))
    assert main([*RANK, "--save=saved.db"]) == 0
    assert main([file, "--no-browser"]) == 0
    (entry,) = Library().entries()
    assert (entry.name, entry.site_count, entry.mark_count) == ("shops", 40, mark_count)
    assert served == [(Path("projects").absolute(), f"map?project={entry.id}")]


def test_score_gives_known_sites_their_old_score(capsys):
    assert main([*RANK, "--method=ssdml", "--save=saved.ordmetric", "--out=ranked.csv"]) == 0
    ranked = pd.read_csv("ranked.csv")
    ranked[5:8].drop(columns=["rank", "score"]).assign(id=list("abc")).to_csv(
        "new.csv", index=False
    )
    assert main(["score", "saved.ordmetric", "new.csv"]) == 0
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert scored[["rank", "score"]].equals(ranked[["rank", "score"]][5:8].reset_index(drop=True))
    assert scored["similar_sites"].str.split("; ").str[0].tolist() == ranked["id"][5:8].tolist()

    ranked.drop(columns="size").to_csv("new.csv", index=False)
    assert main(["score", "saved.ordmetric", "new.csv"]) == 2
    assert 'lack the column "size"' in capsys.readouterr().err
    assert main(["score", "shops.csv", "new.csv"]) == 2
    assert "project" in capsys.readouterr().err


def test_kinds_position_and_directions_are_saved():
    kinds = ["--kind", "mall=s4,s5", "--kind", "high street=s6"]
    priors = ["--no-position", "--more-is-better=size", '--less-is-better="rent, net"']
    assert main([*RANK, *kinds, *priors, "--save", "p.ordmetric"]) == 0
    state = Project("p.ordmetric").read()
    named = {key: mark.kind for key, mark in state.marks.items() if mark.kind}
    assert named == {"s4": "mall", "s5": "mall", "s6": "high street"}
    directions = {"size": 1, "rent, net": -1}
    assert state.spec.options_of(state.spec.method) == {
        "position": False,
        "directions": directions,
    }


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--kind=s4,s5"], "needs a name and ids"),
        (["--kind=mall=s1"], "marked both"),
        (["--more-is-better=size", "--less-is-better=size"], "in both"),
        (["--no-position", "--method=ssdml"], 'belong to the method "auto"'),
    ],
)
def test_kinds_and_directions_that_make_no_sense_are_refused(words, cause, capsys):
    assert main([*RANK, *words]) == 2
    assert cause in capsys.readouterr().err


def test_projected_coordinates_rank_and_score_as_their_twin_in_degrees(capsys):
    from pyproj import Transformer

    table = pd.read_csv("shops.csv")
    swiss = Transformer.from_crs(4326, 2056, always_xy=True).transform(table.lon, table.lat)
    projected = table.drop(columns=["lat", "lon"]).assign(x=swiss[0], y=swiss[1])
    projected.to_csv("swiss.csv", index=False)

    def printed(*words):
        assert main(words) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    command = ["rank", "swiss.csv", *RANK[2:]]
    assert main(command) == 2
    assert "--crs" in capsys.readouterr().err
    ranked = printed(*command, "--crs", "EPSG:2056", "--save", "p.ordmetric")
    assert ranked["id"].tolist() == printed(*RANK)["id"].tolist()
    scored = printed("score", "p.ordmetric", "swiss.csv")
    np.testing.assert_allclose(scored["latitude"], table["lat"], atol=1e-6, rtol=0)


def test_levels_and_numbered_rows(capsys):
    Path("views.csv").write_text("id,view\na,sea\na,yard\nb,street\n")
    command = ["rank", "views.csv", "--good=1", "--bad=2", "--number-rows"]
    assert main([*command, "--levels", "view=yard,street,sea", "--save=p.ordmetric"]) == 0
    assert Project("p.ordmetric").load_sites().column("view").levels == ("yard", "street", "sea")
    for wrong in ([*command, "--levels=view"], [*command, "--id=id"], ["--crs=EPSG:2056"]):
        capsys.readouterr()
        assert main(wrong) == 2
        assert wrong[-1].partition("=")[0] in capsys.readouterr().err


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "geojson", "gpkg"])
def test_a_wide_table_is_written_with_no_warning(tmp_path, ending):
    table = pd.DataFrame(np.random.default_rng(0).random((30, 122)).round(3)).add_prefix("f")
    table.rename(columns={"f0": "lat", "f1": "lon"}).to_csv(tmp_path / "wide.csv", index=False)
    words = ["rank", str(tmp_path / "wide.csv"), "--good=1,2", "--bad=3,4", "--method=lda"]
    assert main([*words, f"--out={tmp_path / f'out.{ending}'}"]) == 0
