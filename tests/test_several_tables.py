"""Projects of several tables and layers, and positions that were found."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.cli import main
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.sites.found_positions import with_positions
from ordmetric_core.spec import Spec
from ordmetric_core.storage.project import Project
from ordmetric_core.study.files import SiteFile, keeping
from ordmetric_core.study.revising import (
    apply_revision,
    rearranged,
    revised,
    stored_files,
)
from tests.clients import client_folder
from tests.codes import codes
from tests.layers import add_layer, change, study_of

STORES = b"Store No,lat,lon,Rent,View,Sales\n1,52.31,4.9,1200,good,90\n2,52.32,4.9,900,poor,40\n"
OFFERS = b'Site ID;y;x;Miete;view\n2;52,33;4,91;"1.250,50";Fair\n7;;;700;poor\n'


def now(project):
    study = study_of(project)
    return study, stored_files(study)


@pytest.fixture
def project(tmp_path):
    first = SiteFile("stores.csv", STORES)
    project = Project.create(tmp_path / "p", "P", first.sites, {}, *keeping([first], Spec()))
    study, [first] = now(project)
    offers = SiteFile("offers.csv", OFFERS, kind="candidates", matches={"Miete": "Rent"})
    apply_revision(project, rearranged(study, [first], [replace(first, kind="stores"), offers]))
    return project


def test_columns_are_matched_and_clashing_ids_renamed(project):
    sites = project.load_sites()
    assert list(sites.keys) == ["1", "2", "offers 2", "7"]
    assert "ids_renamed" in codes(sites.messages)
    assert sites.values("Rent").tolist() == [1200, 900, 1250.5, 700]
    assert sites.values("View").tolist() == [2, 0, 1, 0]
    assert sites.positions[2].tolist() == [52.33, 4.91]
    assert study_of(project).is_store.tolist() == [True, True, False, False]


def test_one_table_is_revised_or_removed_and_the_other_keeps_all(project):
    project.set_marks({"offers 2": Mark(Verdict.GOOD)})
    project.change_columns(
        lambda it: with_positions(it, np.array([3]), np.array([[52.4, 4.8]]), ["by hand"], [""])
    )
    study, files = now(project)
    fewer = replace(files[0], data=STORES.replace(b"\n2,", b"\n3,"))
    apply_revision(project, revised(study, files, [fewer, files[1]]))
    sites = project.load_sites()
    assert (list(sites.keys), list(project.read().marks)) == (["1", "3", "2", "7"], ["2"])
    assert sites.positions[3].tolist() == [52.4, 4.8]
    study, files = now(project)
    apply_revision(project, rearranged(study, files, files[:1]))
    assert list(project.load_sites().keys) == ["1", "3"]
    assert project.read().spec.stores.condition is None


def test_layers_stand_side_by_side_keep_roles_and_follow_positions(project):
    def cafes(count):
        return read_layer(b"lat,lon,type\n" + b"52.31,4.9,cafe\n" * count, "cafes.csv")

    add_layer(project, cafes(1), Recipe(own_stores=True), "mine")
    project.change_columns(lambda sites: sites.with_role("metres to nearest cafe", "ignored"))
    add_layer(project, cafes(2), name="theirs")
    add_layer(project, cafes(3), name="mine")
    sites = project.load_sites()
    assert (sites.values("cafe in 1 sq km")[0], sites.values("cafe in 1 sq km (theirs)")[0]) == (
        3,
        2,
    )
    assert sites.column("metres to nearest cafe").role == "ignored"
    assert not project.read().has_outdated_features
    project.change_columns(
        lambda it: with_positions(it, np.array([3]), np.array([[52.31, 4.9]]), ["by hand"], [""])
    )
    assert project.read().has_outdated_features
    change(project, lambda same: same)
    sites = project.load_sites()
    assert (sites.values("cafe in 1 sq km")[3], sites.values("metres to nearest own store")[3]) == (
        3,
        0,
    )


def test_a_whole_folder_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, data in zip(("client.xlsx", "census.geojson"), client_folder(60), strict=True):
        (tmp_path / name).write_bytes(data)
    words = (
        "rank client.xlsx --sheet Stores --candidates Candidates --learn-from Revenue --own-stores"
    )
    words += " --areas census.geojson --sum population --pois client.xlsx --pois-sheet Competitors"
    assert main([*words.split(), "--save", "p.ordmetric"]) == 0
    ranked = pd.read_csv(io.StringIO(capsys.readouterr().out)).set_index("Store No")
    offers = ranked[ranked["site table"] == "Candidates"]
    assert len(offers) == 60 and offers["forecast"].corr(offers["population in 1 sq km"]) > 0.7
    pd.read_excel("client.xlsx", "Candidates", engine="calamine").to_csv("new.csv", index=False)
    assert main(["score", "p.ordmetric", "new.csv"]) == 0
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out)).set_index("Site ID")
    np.testing.assert_allclose(scored["score"], ranked["score"][scored.index])
    for wrong, cause in (
        ("--sum people", "no column"),
        ("--walk 5", "streets"),
        ("--out census.geojson", "input"),
    ):
        assert main([*words.split(), *wrong.split()]) == 2
        assert cause in capsys.readouterr().err
