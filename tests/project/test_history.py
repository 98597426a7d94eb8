"""Undo and Redo, beyond marks."""

import sqlite3
import threading
from contextlib import closing

import pytest

from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.planning.rules import Budget, Rules, Stores
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.ranking.target import TargetChoice
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage import stored_marks
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import Scenario, restore_scenario, save_scenario
from ordmetric_core.study.scenario_comparison import differences
from tests.codes import refused
from tests.layers import add_layer, remove_layers, study_of
from tests.markets import city, layer

GOOD = Mark(Verdict.GOOD)
PEOPLE = "people in 1 sq km"


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "a.ordmetric", "A", describe_sites(city().sites, id="id"))


def state(project):
    now = project.read()
    return now.marks, now.spec, now.columns


def set_status(project, keys, name):
    project.change_spec(lambda old: old.with_status(keys, name))


def add_homes(project):
    add_layer(project, layer(city().homes), name="homes", counts=False, sums=("people",))


def layers_in(data):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data)
        return len(
            database.execute("SELECT 1 FROM attachments WHERE name GLOB 'layer *'").fetchall()
        )


def test_a_veto_or_a_pin_leaves_a_store_a_store():
    for name in ("vetoes", "pins"):
        found = Spec(stores=Stores(("a",))).with_status(["a", "b"], name).statuses
        assert (found["stores"], found[name]) == (("a",), ("b",))


def test_every_change_is_a_step_that_says_what_it_did(project):
    save_scenario(project, "Start")
    change = project.update_spec
    steps = {
        "marking 1 site good": lambda: project.set_marks({"S01": GOOD}),
        "adding 2 existing stores": lambda: set_status(project, ["S01", "S02"], "stores"),
        "adding 2 pins": lambda: set_status(project, ["C01", "C02"], "pins"),
        "adding 1 vetoed site": lambda: set_status(project, ["C01"], "vetoes"),
        "setting the budget": lambda: change(rules={"budget": Budget("rent", 9)}),
        "removing the budget": lambda: change(rules={"budget": None}),
        "setting the column to learn from": lambda: change(target=TargetChoice("revenue")),
        "changing the method": lambda: change(method="ssdml"),
        "changing the market model": lambda: change(market={"decay": 2}),
        "adding 1 note": lambda: project.change_spec(lambda old: old.with_note("C01", "*Far*")),
        "setting the title": lambda: change(title="Three shops"),
        "changing a column's role": lambda: project.change_columns(
            lambda sites: sites.with_role("sqm", "ignored")
        ),
        "erasing 1 mark": lambda: project.set_marks({"S01": None}),
        "restoring a scenario": lambda: restore_scenario(project, "Start"),
    }
    states = [state(project)]
    for label, step in steps.items():
        step()
        assert project.read().undoes == label
        states.append(state(project))
    for label, expected in zip(reversed(steps), states[-2::-1], strict=True):
        project.undo()
        assert (state(project), project.read().redoes) == (expected, label)
    for expected in states[1:]:
        project.redo()
        assert state(project) == expected
    project.check()


def test_what_changes_nothing_or_is_only_remembered_is_no_step(project):
    project.update_spec(rules=Rules())
    project.remember(kind="mall")
    assert project.read().undoes == ""


def test_a_step_that_the_button_did_not_name_is_not_taken(project):
    set_status(project, ["C01"], "pins")
    seen = project.read()
    project.update_spec(method="ssdml")
    with refused("changed_elsewhere"):
        project.undo(seen)
    assert project.read().spec.method == "ssdml"


def test_a_new_step_does_not_inherit_an_undone_ones_statuses(project):
    set_status(project, ["C01"], "pins")
    project.undo()
    project.set_marks({"S01": GOOD})
    project.undo()
    project.redo()
    assert not project.read().spec.rules.pins


def test_the_history_follows_another_id_column(project):
    set_status(project, ["S04"], "pins")
    project.change_columns(lambda sites: sites.with_role("id", "ignored"))
    assert project.read().spec.rules.pins == ("5",)
    project.undo()
    project.undo()
    assert not project.read().spec.rules.pins
    project.redo()
    assert project.read().spec.rules.pins == ("S04",)


def test_a_removed_layer_comes_back_with_its_roles(project):
    add_homes(project)
    project.change_columns(lambda sites: sites.with_role(PEOPLE, "ignored"))
    before, values = state(project), project.load_sites().values(PEOPLE)
    remove_layers(project)
    assert project.read().undoes == "removing 1 layer" and not project.load_sites().derived
    project.undo()
    now = project.read()
    assert now.has_outdated_features
    project.store_features(study_of(project).sites, now)
    assert state(project) == before and (project.load_sites().values(PEOPLE) == values).all()


def test_a_removed_layer_is_in_no_copy_and_goes_with_its_step(project, monkeypatch):
    add_homes(project)
    assert layers_in(project.to_bytes()) == 1
    remove_layers(project)
    assert (layers_in(project.path.read_bytes()), layers_in(project.to_bytes())) == (1, 0)
    monkeypatch.setattr(stored_marks, "MAX_STEPS", 1)
    project.set_marks({"S01": GOOD})
    assert layers_in(project.path.read_bytes()) == 0


def test_a_mark_is_saved_while_features_are_made(project, monkeypatch):
    enrich = Surroundings.enrich

    def slowly(*arguments):
        other = threading.Thread(target=project.set_marks, args=({"S01": GOOD},))
        other.start()
        other.join(5)
        assert list(project.read().marks) == ["S01"]
        return enrich(*arguments)

    monkeypatch.setattr(Surroundings, "enrich", slowly)
    add_homes(project)
    assert project.load_sites().derived == [PEOPLE] and list(project.read().marks) == ["S01"]


def test_features_of_a_table_that_has_changed_meanwhile_are_not_stored(project):
    add_homes(project)
    project.update_spec(recipe={"radii": [300]})
    then, sites = project.read(), study_of(project).sites
    project.change_columns(lambda sites: sites.with_role("sqm", "ignored"))
    project.store_features(sites, then)
    assert project.read().has_outdated_features
    assert not project.load_sites().column("sqm").role.is_feature


def test_a_comparison_names_the_settings_that_differ(project):
    before = Scenario.of(project.read(), "")
    project.change_spec(lambda old: old.with_options("auto", position=False))
    (line,) = differences(before, Scenario.of(project.read(), ""))
    assert "Position: off in place of on" in line
