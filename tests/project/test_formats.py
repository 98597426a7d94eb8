"""The samples stand for users' files: never write one anew. Their data is invented."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from ordmetric_core import Study
from ordmetric_core.evaluation.truth import TruthChoice
from ordmetric_core.planning.market.choices import MarketChoices, NewCompetitor
from ordmetric_core.planning.rules import Budget, Rules, Stores
from ordmetric_core.ranking.target import TargetChoice
from ordmetric_core.sites.columns import Role
from ordmetric_core.spec import Remembered, Spec, TypedSite
from ordmetric_core.storage.database import FORMAT_VERSION
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import list_scenarios, restore_scenario
from ordmetric_core.storage.stored_sites import read_facts, write_facts
from tests.codes import refused
from tests.layers import change

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def sample(tmp_path):
    return lambda name: Project(shutil.copy(SAMPLES / f"{name}.ordmetric", tmp_path))


def version(project):
    with closing(sqlite3.connect(project.path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def contents(project):
    state, sites = project.read(), project.load_sites()
    parts = state.name, state.marks, state.spec, state.remembered, state.columns
    return *parts, sites.notices, sites.frame.to_csv(), list_scenarios(project)


def stored(project, **changes):
    with project.changing() as database:
        write_facts(database, spec=read_facts(database)["spec"] | changes)
        return read_facts(database)["spec"]


def test_each_format_has_a_sample():
    found = {version(Project(path)) for path in SAMPLES.iterdir()}
    assert found == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.stem)
def test_a_file_is_read_as_it_is_and_upgraded_whole(sample, path, tmp_path):
    project = sample(path.stem)
    before, study = contents(project), Study.open(project.path)
    assert project.path.read_bytes() == path.read_bytes()
    assert not project.read().has_outdated_features
    project.remember()
    assert version(project) == FORMAT_VERSION and contents(project) == before
    steps = 0
    while project.read().undoes:
        project.undo()
        steps += 1
    for _ in range(steps):
        project.redo()
    assert contents(project) == before
    study.save(tmp_path / "again")
    assert contents(Project(tmp_path / "again"))[4:] == before[4:]
    assert Study.open(tmp_path / "again").spec == study.spec


def test_every_setting_of_the_first_files_opens(sample):
    state = sample("format-1-settings").read()
    assert state.spec.changed(layers=(), recipe=Spec().recipe) == Spec(
        method="ssdml",
        options={"ssdml": {"ridge": 0.03}, "auto": {"directions": {"footfall": 1}}},
        truth=TruthChoice("revenue", higher_is_better=False, cut=70),
        evidence_top=3,
        rules=Rules(3, apart=200, pins=("S05",)),
        notes={"S05": "Corner plot"},
        title="Three shops",
        client="Acme",
        new_sites=(TypedSite("Offer", {"footfall": 500, "format": None}),),
        kept_features=("footfall",),
        demo="sindian",
    )
    assert state.remembered == Remembered("mall", ("S07",), ("format",))
    [layer] = state.spec.layers
    assert (layer.source, layer.is_shown, state.spec.recipe.radii) == ("points.csv", False, (500,))


def test_such_a_project_ranks_as_it_did_and_scores_new_sites(sample):
    study = Study.open(sample("format-1-settings").path)
    assert study.ranking.order[:6].tolist() == [9, 0, 1, 15, 23, 14]
    # New sites get the stored coordinate system, and features from the stored points.
    own = pd.DataFrame(study.sites.frame[["id", "easting", "northing", "footfall", "format"]])
    assert study.score(own)["score"].tolist() == study.ranking.values.tolist()


def test_target_stores_and_market_come_out_of_options_and_shortlist(sample):
    project = sample("format-1-market")
    study = Study.open(project.path)
    spec, rival = study.spec, NewCompetitor("Lidl", 0.02, 10.02)
    assert (spec.target, spec.stores) == (TargetChoice("revenue"), Stores())
    assert spec.market == MarketChoices("homes", "people", "rivals", closed=["S03"], added=[rival])
    assert spec.rules == Rules(3, aim="net_sales", vetoes=["S16"])
    assert spec.options == {"ordinal_lmnn": {"n_bins": 4}} and not spec.recipe.shares
    assert study.is_store.sum() == 12 and len(study.shortlist().table) == 3
    # Only ordinal LMNN learned from the rent, so that is kept as a scenario.
    *_, other = list_scenarios(project)
    assert (other.spec.method, other.spec.target) == (
        "ordinal_lmnn",
        TargetChoice("rent", (), False),
    )


def test_its_history_goes_on(sample):
    project = sample("format-1-market")
    project.redo()
    assert project.read().spec.statuses == {"pins": ("S16",), "vetoes": (), "stores": ()}
    for label in ("adding 1 pin", "adding 1 vetoed site", "restoring a scenario"):
        assert project.read().undoes == label
        project.undo()
    state = project.read()
    assert (state.spec.rules.pins, state.spec.rules.budget) == (("S14", "S15"), Budget("rent", 200))
    assert list(state.marks) == ["S20"] and project.load_sites().column("sqm").role is Role.IGNORED
    project.undo()
    project.undo()
    assert (project.read().spec.rules.pins, project.read().undoes) == ((), "")


def test_its_features_keep_their_roles_when_a_layer_goes(sample):
    project = sample("format-1-market")
    change(project, lambda old: old.with_layers(it for it in old.layers if it.name != "rivals"))
    roles = {it.name: it.role for it in project.read().columns if "nearest" in it.name}
    assert roles == {
        "metres to nearest cafe (partners)": Role.NUMERIC,
        "metres to nearest gym (partners)": Role.IGNORED,
    }


def with_unknown_keys(value, path="spec"):
    """In every part, at every depth. What goes by method, site or column is a plain dict."""
    if isinstance(value, list):
        return [with_unknown_keys(item, path) for item in value]
    by_column = ("decimal", "missing", "ordinal", "roles", "levels", "found_decimal", "matches")
    if not isinstance(value, dict) or path in (
        "options",
        "notes",
        "cells",
        "choices",
        "moves",
        "labels",
        "units",
        *by_column,
    ):
        return value
    return {name: with_unknown_keys(part, name) for name, part in value.items()} | {"later": [path]}


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_later_releases_keys_survive_at_every_depth(sample, is_upgraded, tmp_path):
    project, fact = sample("format-1-market"), "spec" if is_upgraded else "settings"
    if is_upgraded:
        project.update_spec(rules={"budget": Budget("rent", 500)})
    with closing(sqlite3.connect(project.path)) as database, database:
        (text,) = database.execute("SELECT value FROM facts WHERE name = ?", (fact,)).fetchone()
        own = json.loads(text)
        text = json.dumps(with_unknown_keys(own) | {"revisions": own.get("revisions", {})})
        database.execute("UPDATE facts SET value = ? WHERE name = ?", (text, fact))
    planted = json.dumps(project.read().spec.to_stored()).count('"later"')
    assert planted >= 8
    project.update_spec(rules={"count": 4}, market={"decay": 2}, recipe={"nearest": False})
    project.change_spec(lambda old: old.with_status(["S13"], "pins").with_layers(old.layers))
    project.change_columns(lambda sites: sites.with_role("id", "ignored"))
    restore_scenario(project, "Base")
    project.undo()
    Study.open(project.path).with_shortlist(2).save(tmp_path / "again")
    for now in (stored(project), stored(Project(tmp_path / "again"))):
        assert json.dumps(now).count('"later"') == planted
        assert (now["market"]["added"][0]["later"], now["rules"]["pins"]) == (["added"], ["14"])


@pytest.mark.parametrize("change", [{"notes": [1]}, {"rules": {"count": -1}}, {"options": 3}])
def test_a_spec_that_makes_no_sense_is_damage(sample, change):
    stored(project := sample("format-1-settings"), **change)
    with refused("project_damaged"):
        project.read()
