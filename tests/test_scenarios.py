import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from ordmetric_core import rank_sites
from ordmetric_core.planning.rules import Budget, Quota, Rules, Stores
from ordmetric_core.ranking.marks import Mark, Verdict, collect_marks
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.revision import carry_over
from ordmetric_core.spec import Spec
from ordmetric_core.storage import scenarios
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import (
    Scenario,
    delete_scenario,
    list_scenarios,
    restore_scenario,
    save_scenario,
)
from ordmetric_core.study.scenario_comparison import compare_scenarios, differences, rank_changes
from tests.codes import refused
from tests.layers import study_of

RULES = Rules(count=4, pins=("S20",), vetoes=("S01",))


@pytest.fixture
def project(tmp_path, shops, clicks):
    sites = describe_sites(shops.assign(code=shops["id"].to_numpy()[::-1]), id="id")
    settings = Spec(rules=RULES, stores=Stores(["S00"]))
    path = tmp_path / "shops.ordmetric"
    project = Project.create(path, "Shops", sites, collect_marks(sites, **clicks), settings)
    save_scenario(project, "Base")
    return project


def change_everything(project):
    project.set_marks({"S00": None, "S03": Mark(Verdict.BAD), "S30": Mark(Verdict.GOOD, "mall")})
    project.change_columns(lambda sites: sites.with_role("footfall", "ignored"))
    project.change_columns(lambda sites: sites.with_levels("view", ["good", "poor", "fair"]))
    project.update_spec(method="ssdml")
    project.update_spec(rules={"apart": 1000, "vetoes": ()})


def find_scenario(project, name):
    return scenarios.find_scenario(list_scenarios(project), name)


def names(project):
    return [scenario.name for scenario in list_scenarios(project)]


def test_restoring_brings_everything_back_and_loses_nothing(project):
    first, scores = project.read(), study_of(project).rank().values
    change_everything(project)
    changed, other_scores = project.read(), study_of(project).rank().values
    np.testing.assert_array_equal(
        study_of(project).with_scenario(find_scenario(project, "base")).rank().values, scores
    )

    restore_scenario(project, " BASE ")
    state = project.read()
    assert (state.marks, state.columns, state.spec.method) == (
        first.marks,
        first.columns,
        "auto",
    )
    assert state.spec.rules == RULES
    np.testing.assert_array_equal(study_of(project).rank().values, scores)
    assert names(project) == ["Base", "Unsaved work 1"]

    restore_scenario(project, "Unsaved work 1")
    assert project.read().marks == changed.marks
    np.testing.assert_array_equal(study_of(project).rank().values, other_scores)
    assert names(project) == ["Base", "Unsaved work 1"]
    project.undo()
    assert project.read().marks == first.marks


def test_a_name_is_not_overwritten_unasked(project):
    change_everything(project)
    for name in ("base", " ", "x" * 81):
        with refused("scenario_exists" if name == "base" else "bad_scenario_name"):
            save_scenario(project, name)
    with refused("unknown_scenario", r'no scenario named "Bold"\. It has "Base"'):
        restore_scenario(project, "Bold")
    assert find_scenario(project, "Base").spec.method == "auto"
    save_scenario(project, "Base", overwrite=True)
    assert [scenario.spec.method for scenario in list_scenarios(project)] == ["ssdml"]
    delete_scenario(project, "Base")
    assert names(project) == []


def test_pins_notes_and_scenarios_follow_their_sites_to_another_id_column(project):
    project.change_spec(lambda old: old.with_note("S20", " corner plot "))
    project.remember(skipped=("S10",))
    scores = study_of(project).rank().values
    project.change_columns(lambda sites: sites.with_role("code", "id"))
    state, scenario = project.read(), find_scenario(project, "Base")
    renamed = RULES.changed(pins=("S39",), vetoes=("S58",))
    assert state.spec.stores.ids == scenario.spec.stores.ids == ("S59",)
    assert state.spec.rules == scenario.spec.rules == renamed
    assert (state.spec.notes, state.remembered.skipped) == (
        {"S39": "corner plot"},
        ("S49",),
    )
    assert scenario.marks == state.marks
    np.testing.assert_array_equal(study_of(project).with_scenario(scenario).rank().values, scores)


def test_a_scenario_fits_a_revised_table(project, shops):
    project.change_spec(lambda old: old.with_note("S01", "gone soon"))
    revised = shops.drop(index=1, columns="frontage").assign(rent=range(59))[::-1]
    revised.loc[5, "view"] = "excellent"
    project.replace_table(carry_over(project.load_sites(), describe_sites(revised)))
    scenario, sites = find_scenario(project, "Base"), project.load_sites()
    assert "S01" not in scenario.marks and len(scenario.marks) == 7
    assert scenario.spec.rules == RULES.changed(vetoes=())
    assert project.read().spec.notes == {}
    assert '"frontage"' in scenario.lacking(sites)[0].fact
    ranked = study_of(project).with_scenario(scenario).rank().sites
    assert ranked.column("view").levels == ("poor", "fair", "good", "excellent")
    assert sites.column("rent").role.is_feature and not ranked.column("rent").role.is_feature


def test_a_comparison_says_what_changed_and_who_moved(project, clicks):
    sites, before = project.load_sites(), find_scenario(project, "Base")
    change_everything(project)
    after = Scenario.of(project.read(), "Now")
    assert differences(before, after) == [
        "Marks: 1 added, 1 removed and 1 changed.",
        "Columns set aside: footfall.",
        "Other roles or levels: view.",
        "Rules added: picks at least 1 km apart.",
        "Lists of sites changed: vetoes.",
        "Method: SSDML in place of Automatic.",
    ]
    found = compare_scenarios(study_of(project), before, after)
    old, new = rank_sites(sites, **clicks).ranks, study_of(project).rank().ranks
    assert (found.before.ranks == old).all() and (found.after.ranks == new).all()
    assert found.changes.agreement == pytest.approx(spearmanr(old, new).statistic)
    assert 20 in found.changes.kept and 30 in found.changes.rose
    assert set(found.changes.dropped) == set(found.before.picks) - set(found.after.picks) != set()

    impossible = replace(after, spec=after.spec.changed(rules=Rules(count=2, apart=1e6)))
    messages = compare_scenarios(
        study_of(project), replace(before, spec=Spec()), impossible
    ).messages
    assert messages[0].code == "scenario_has_no_shortlist" and "best 2" in messages[0].fact
    assert messages[1].fact.startswith('"Now" picks nothing')
    with refused("no_marks", r'"Now" cannot be ranked\. No site is marked'):
        compare_scenarios(study_of(project), before, replace(after, marks={}))


def test_moves_near_the_top_count_most():
    before, after = np.array([1, 2, 3, 4, 5, 6]), np.array([2, 1, 3, 6, 5, 4])
    changes = rank_changes(before, after, np.array([0, 1, 3]), np.array([1, 0, 5]))
    assert (changes.rose.tolist(), changes.fell.tolist()) == ([1, 5], [0, 3])
    assert [it.tolist() for it in (changes.kept, changes.added, changes.dropped)] == [
        [1, 0],
        [5],
        [3],
    ]


def test_damaged_scenarios_get_a_message(project):
    with project.changing() as database:
        database.execute("UPDATE attachments SET data = '[{\"name\": 1}]'")
    with refused("project_damaged"):
        list_scenarios(project)


def test_stored_rules_notes_and_scenarios_open_whole(tmp_path):
    """The sample stands for users' files: never write it anew."""
    sample = Path(__file__).parent / "project" / "samples" / "format-1-scenarios.ordmetric"
    project = Project(shutil.copy(sample, tmp_path))
    state, (scenario,) = project.read(), list_scenarios(project)
    assert state.spec.notes == {"c": "Lease ends in März"}
    assert state.spec.rules == Rules(count=1)
    assert (scenario.name, scenario.spec.method) == ("Cautious", "ssdml")
    assert scenario.marks == {"007": Mark(Verdict.GOOD), "b": Mark(Verdict.BAD)}
    assert scenario.spec.rules == Rules(
        count=2,
        conditions=(Condition("view", ">=", ["fair"]),),
        apart=500,
        from_stores=250,
        quotas=(Quota("view", "good", 1, 2),),
        budget=Budget("rent", 99.5),
        pins=("d",),
        vetoes=("b",),
        seconds=5,
    )
    assert scenario.spec.stores == Stores(["007"], Condition("id", "=", ["x", "y"]))
    restore_scenario(project, "Cautious")
    assert Scenario.of(project.read(), "") == scenario
