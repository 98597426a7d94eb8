"""Nothing leaves unasked."""

import pickle
import re
import sqlite3

import numpy as np
import pytest

from ordmetric_core import METHODS, Study
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.preferences import Preferences
from ordmetric_core.storage.project import Project
from ordmetric_core.streaming.slim_model import SlimModel
from tests.documents import everything_in
from tests.markets import city

ENDINGS = ["csv", "xlsx", "geojson", "gpkg", "html", "map.html", "pptx"]
RESULT = 1_873_649


@pytest.fixture
def study(home):
    town = city(noise=0.2)
    town.sites.loc[4, "revenue"] = RESULT
    home.mkdir()
    Preferences(tile_address="https://tiles.example/{z}/{x}/{y}?key=SECRETKEY").save(home)
    study = town.study().with_shortlist(3, aim="net-sales")
    return study.with_settings(notes=dict.fromkeys(town.sites["id"], "SECRETNOTE"))


def secrets_in(study, folder):
    found = set()
    for ending in ENDINGS:
        study.export(path := folder / f"client.{ending}")
        content = everything_in(path.read_bytes())
        found |= {(ending, it.decode()) for it in re.findall(rb"SECRET[A-Z]{3,4}", content)}
        if re.search(rb"1,?873,?649", content):
            found.add((ending, "result"))
    return found


def test_a_clients_file_holds_only_what_is_ticked(study, tmp_path):
    assert secrets_in(study, tmp_path) == set()
    found = secrets_in(study.with_delivery(include=["notes", "tiles", "results"]), tmp_path)
    assert {("map.html", it) for it in ("SECRETNOTE", "SECRETKEY", "result")} <= found
    assert {("html", "SECRETNOTE"), ("xlsx", "SECRETNOTE")} <= found


def test_a_removed_layer_is_gone_from_the_download(study, tmp_path, monkeypatch):
    connect = sqlite3.connect

    def as_many_builds_do(*arguments, **options):
        (database := connect(*arguments, **options)).execute("PRAGMA secure_delete = OFF")
        return database

    monkeypatch.setattr(sqlite3, "connect", as_many_builds_do)
    homes = city(1).homes.assign(category="SECRETHOME")
    study.with_layer(homes, name="customers").save(tmp_path / "a.ordmetric")
    project = Project(tmp_path / "a.ordmetric")
    stored = project.attachment(project.read().spec.layers[-1].attachment)
    # The end of a Parquet file is much like that of any other.
    pieces = [stored[start : start + 40] for start in range(200, len(stored) // 2, 200)]
    kept = b"".join(project.attachment(it.attachment) for it in study.spec.layers)
    pieces = [piece for piece in pieces if piece not in kept]
    assert any(piece in project.to_bytes() for piece in pieces)
    project.update_spec(layers=study.spec.layers)
    now = Study.open(project.path)
    project.store_features(now.sites, project.read())
    download = project.to_bytes()
    assert not any(piece in download for piece in pieces) and b"SECRETHOME" not in download
    assert secrets_in(now, tmp_path) == set()


def test_a_deleted_project_comes_back_until_it_is_purged(shops, home, monkeypatch):
    library = Library()
    Study(shops).save(path := library.new_path())
    library.delete(path.stem)
    assert library.entries() == [] and len(library.deleted.entries()) == 1
    library.restore(path.stem)
    assert len(library.open(path.stem).load_sites()) == 60
    library.delete(path.stem)
    deleted = next(home.rglob("*.ordmetric")).stat().st_mtime
    for days, count in ((29, 1), (31, 0)):
        monkeypatch.setattr("time.time", lambda days=days: deleted + days * 86_400)
        assert len(library.deleted.entries()) == len(list(home.rglob("*.ordmetric"))) == count


@pytest.mark.parametrize("method", METHODS)
def test_a_cluster_gets_a_model_without_the_stores(shops, clicks, method):
    shops["revenue"] = 1000 * shops["revenue"] + 0.125
    study = Study(shops).with_marks(**clicks).with_method(method)
    if METHODS[method].learns_from_results:
        study = Study(shops).with_method(method).learn_from("revenue")
    ranking = study.ranking
    slim = pickle.loads(pickle.dumps(SlimModel.of(ranking.model)))
    features = ranking.prepared.features
    np.testing.assert_array_equal(slim(features), ranking.model.score(features))
    assert b"Shop 7" not in slim.content and b"S07" not in slim.content
    has_result = shops["revenue"].to_numpy()[7].tobytes() in slim.content
    assert has_result == (method == "ordinal_lmnn"), "only that method averages the results"
