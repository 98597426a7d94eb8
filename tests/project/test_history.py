"""Undo and Redo, beyond marks."""

from dataclasses import replace

import pytest

from ordmetric_core.planning.rules import Rules
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import Scenario, restore_scenario, save_scenario
from ordmetric_core.study.scenario_comparison import differences
from tests.markets import city

GOOD = Mark(Verdict.GOOD)


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "a.ordmetric", "A", describe_sites(city().sites, id="id"))


def state(project):
    now = Scenario.of(project.read(), "")
    lists = {name: sorted(getattr(now.rules, name)) for name in ("pins", "vetoes", "stores")}
    return replace(now, rules=replace(now.rules, **lists))


def test_a_veto_or_a_pin_leaves_a_store_a_store():
    for name in ("vetoes", "pins"):
        rules = Rules(stores=("a",)).with_status(["a", "b"], name)
        assert (rules.stores, getattr(rules, name)) == (("a",), ("b",))


def test_every_step_is_undone_and_redone(project):
    save_scenario(project, "Start")
    states = [state(project)]
    for step in (
        lambda: project.set_marks({"S01": GOOD}),
        lambda: project.change_rules(lambda it: it.with_status(["S01", "S02"], "stores")),
        lambda: project.change_rules(lambda it: it.with_status(["C01", "C02"], "pins")),
        lambda: project.change_rules(lambda it: it.with_status(["C01"], "vetoes")),
        lambda: restore_scenario(project, "Start"),
    ):
        step()
        states.append(state(project))
    for expected in states[-2::-1]:
        project.undo()
        assert state(project) == expected
    for expected in states[1:]:
        project.redo()
        assert state(project) == expected
    project.check()


def test_undoing_a_restore_brings_back_method_roles_and_rules(project):
    save_scenario(project, "Start")
    project.update_spec(method="ssdml", shortlist=Rules(4, apart=500))
    project.change_columns(lambda sites: sites.with_role("sqm", "ignored"))
    worked = state(project)
    restore_scenario(project, "Start")
    assert state(project) != worked
    project.undo()
    assert state(project) == worked


def test_a_new_step_does_not_inherit_an_undone_ones_statuses(project):
    project.change_rules(lambda it: it.with_status(["C01"], "pins"))
    project.undo()
    project.set_marks({"S01": GOOD})
    project.undo()
    project.redo()
    assert not state(project).rules.pins


def test_the_history_follows_another_id_column(project):
    project.change_rules(lambda it: it.with_status(["S04"], "pins"))
    project.change_columns(lambda sites: sites.with_role("id", "ignored"))
    project.undo()
    assert not state(project).rules.pins
    project.redo()
    assert state(project).rules.pins == (project.load_sites().keys[4],)


def test_a_comparison_names_the_settings_that_differ(project):
    before = state(project)
    (line,) = differences(before, replace(before, options={"position": False}))
    assert "Position: off in place of on" in line
