import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.cli import main
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.streaming import scoring


@pytest.fixture(autouse=True)
def small_batches(tmp_path, monkeypatch):
    """Batches of 256 rows. The sample is as large, so it misses most of `offers`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORDMETRIC_DEBUG", "1")
    monkeypatch.setattr(scoring, "BATCH_ROWS", 256)


@pytest.fixture(scope="session")
def described():
    return {}


@pytest.fixture
def save(shops, clicks, described):
    def save(table=shops, method="ssdml", **choices):
        if (key := (*table.columns, *choices.values())) not in described:
            described[key] = describe_sites(table, **choices)
        sites = described[key]
        project = Project.create(
            Library().new_path(), "Shops", sites, collect_marks(sites, **clicks)
        )
        project.update_spec(method=method)
        return project

    return save


@pytest.fixture
def from_results(shops):
    """A project that learns from the revenue of two shops in three."""
    sites = describe_sites(shops.assign(revenue=shops["revenue"].where(shops.index % 3 > 0)))
    settings = Spec(target={"column": "revenue"})
    return Project.create(Library().new_path(), "Shops", sites, {}, settings)


@pytest.fixture
def offers(shops):
    """Six hundred new sites: known ones, ones near them, and some far from all."""
    random = np.random.default_rng(1)
    table = shops.sample(600, replace=True, random_state=1, ignore_index=True)
    table["id"] = [f"N{row}" for row in range(600)]
    for name in ("lat", "lon", "footfall", "vacancy", "frontage"):
        table.loc[20:, name] += random.normal(0, table[name].std() / 2, 580).round(5)
    table.loc[30::50, ["footfall", "vacancy"]] = [8000, 16]
    table.loc[::97, "frontage"] = 500
    return table.drop(columns="revenue")


@pytest.fixture
def write_parts():
    def write_parts(table, cuts=(7, 300), folder="parts"):
        Path(folder).mkdir(parents=True)
        for number, (start, end) in enumerate(zip((0, *cuts), (*cuts, None), strict=True)):
            table[start:end].to_parquet(f"{folder}/part-{number}.parquet", row_group_size=100)
        return folder

    return write_parts


@pytest.fixture
def score(capsys):
    """The command's printed table as text, and its notices about the cells."""

    def score(project, *words):
        status = main(["score", str(project.path), *words])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        table = printed.out and pd.read_csv(io.StringIO(printed.out), dtype="str")
        lines = printed.err.splitlines()
        return table, [line for line in lines if not re.search(r"in batches|\d s$", line)]

    return score


@pytest.fixture
def refusal(capsys):
    """The command's error message, after a check that it left nothing behind."""

    def refusal(project, *words):
        before = set(Path().iterdir())
        assert main(["score", str(project.path), *words]) == 2
        printed = capsys.readouterr()
        assert printed.out == "" and set(Path().iterdir()) == before
        assert "Traceback" not in printed.err
        return printed.err.splitlines()[-1]

    return refusal
