"""Learning from known results on the command line."""

import io

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.cli import main
from ordmetric_core.storage.project import Project

LEARN = ["rank", "shops.csv", "--learn-from=revenue"]
AMOUNTS = ["forecast", "forecast_low", "forecast_high", "expected"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, shops):
    """Every third shop is a candidate."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORDMETRIC_DEBUG", "1")
    shops.assign(revenue=shops["revenue"].where(shops.index % 3 > 0)).to_csv(
        "shops.csv", index=False
    )


@pytest.fixture
def run(capsys):
    def run(*words):
        assert main(words) == 0
        printed = capsys.readouterr()
        return printed.out and pd.read_csv(io.StringIO(printed.out), index_col="id"), printed.err

    return run


def test_candidates_get_forecasts_and_no_notice_calls_them_missing(run, shops):
    table, notices = run(*LEARN)
    assert list(table.columns[-8:]) == ["rank", "score", *AMOUNTS, "similar_stores", "warning"]
    truth = shops.set_index("id")["revenue"][::3]
    assert (table["forecast"][truth.index] - truth).abs().mean() < 70
    assert "40 sites that have it" in notices
    assert "missing" not in notices and "does not use" not in notices


@pytest.mark.parametrize(
    "words", [[*LEARN, "--method=ordinal_lmnn"], ["rank", "shops.csv", "--good=S00", "--bad=S59"]]
)
def test_without_forecasts_only_files_gain_columns(run, words):
    assert list(run(*words)[0].columns[-3:]) == ["revenue", "rank", "score"]
    run(*words, "--out=list.csv")
    table = pd.read_csv("list.csv")
    assert list(table.columns[11:15]) == ["rank", "score", "chance_in_top", "tier"]
    assert table["chance_in_top"].is_monotonic_decreasing and "forecast" not in table


def test_marks_and_options_go_with_results_and_are_saved(run):
    marks = ["--good=S00,S01", "--kind=mall=S03", "--bad=S57"]
    options = ["--no-position", "--less-is-better=vacancy"]
    notices = run(*LEARN, *marks, *options, "--save=p", "--out=first.csv")[1]
    assert "from 3 marks on others" in notices and "1 marked site has a result" in notices
    assert set(Project("p").read().marks) == {"S00", "S01", "S03", "S57"}
    run("export", "p", "--out=again.csv")
    first = pd.read_csv("first.csv", index_col="id")
    pd.testing.assert_frame_equal(pd.read_csv("again.csv", index_col="id"), first)
    scored, notices = run("score", "p", "shops.csv")
    np.testing.assert_array_equal(scored[AMOUNTS], first.loc[scored.index, AMOUNTS])
    assert "missing" not in notices


def test_an_order_of_classes_from_levels_is_saved(run, shops):
    grades = pd.qcut(shops.pop("revenue"), 3, ["owl", "ant", "fox"])
    shops.assign(grade=grades).to_csv("graded.csv", index=False)
    words = ["graded.csv", "--learn-from=grade", "--levels=grade=owl,ant,fox", "--save=p"]
    table = run("rank", *words)[0]
    assert list(table["forecast"].iloc[[0, -1]]) == ["fox", "owl"]
    pd.testing.assert_frame_equal(run("export", "p")[0], table)


def test_sites_with_a_result_are_the_stores_unless_a_condition_names_others(run):
    picks, notices = run(*LEARN, "--shortlist=5", "--from-stores=10", "--save=p")
    assert picks["revenue"].isna().all() and "already known" not in notices
    pd.testing.assert_frame_equal(run("export", "p")[0], picks)
    assert "already known for" in run(*LEARN, "--shortlist=5", "--stores-where=id=S59")[1]
