import numpy as np
import pytest

from ordmetric_core.planning.rules import Rules
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.revision import carry_over
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import Scenario
from ordmetric_core.study.learning import (
    accept_offer,
    results_offers,
    with_method,
    with_stores,
    with_target,
)
from ordmetric_core.study.scenario_comparison import differences
from ordmetric_core.study.study import Analysis
from tests import conftest

# The shops that have a revenue, not those of this folder.
shops = conftest.shops


@pytest.fixture
def estate(shops):
    """Every third shop is open, and has a revenue."""
    is_open = shops.index % 3 == 0
    status = np.where(is_open, "open", "candidate")
    return shops.assign(revenue=shops["revenue"].where(is_open), status=status)


def accepted(table, settings=Spec(), **choices):
    sites = describe_sites(table)
    project = Project.create(Library().new_path(), "Shops", sites, settings=settings)
    return project, accept_offer(project, results_offers(sites)[0], **choices)


def stores(project):
    rules = project.read().spec.rules
    return np.flatnonzero(rules.existing_stores(project.load_sites())).tolist()


def test_only_an_outcome_that_some_sites_have_is_offered(shops, estate):
    (offer,) = results_offers(describe_sites(estate))
    assert (offer.column, offer.count, offer.labels) == ("revenue", 20, ("status",))
    too_few = shops.assign(revenue=shops["revenue"].head(4))
    for table in (shops, too_few, shops.drop(columns="revenue"), shops.assign(revenue=np.nan)):
        assert results_offers(describe_sites(table)) == []


def test_a_result_under_an_unknown_heading_is_offered_and_becomes_the_outcome(estate):
    project, _ = accepted(estate.rename(columns={"revenue": "covers"}))
    assert project.load_sites().column_for(Role.OUTCOME).name == "covers"


def test_accepting_learns_sets_the_stores_and_sets_their_label_aside(estate):
    project, said = accepted(estate, Spec(method="sskdml"))
    assert said.code == "learning_from_results" and '"status"' in said.fact
    assert project.load_sites().column("status").role is Role.IGNORED
    assert Analysis.of(project, project.read()).rank().forecasts.stores.tolist() == stores(project)
    assert stores(project) == list(range(0, 60, 3))


def test_the_stores_can_be_left_out_and_lower_can_be_better(estate):
    project, _ = accepted(estate, as_stores=False, higher_is_better=False)
    assert stores(project) == []
    assert Analysis.of(project, project.read()).rank().order[0] > 40


def test_the_stores_follow_a_revised_table(estate):
    project, _ = accepted(estate)
    revised = estate.astype({"revenue": object})
    revised.loc[[0, 1], "revenue"] = ["closed", 1200]
    project.replace_table(carry_over(project.load_sites(), describe_sites(revised)))
    assert stores(project) == [1, *range(3, 60, 3)]


def test_the_column_outlasts_a_change_of_method_and_is_given_up_for_all():
    target = {"learn_from": "rent", "higher_is_better": False}
    settings = with_method(Spec(options={"auto": target | {"position": False}}), "ordinal_lmnn")
    assert settings.options_of("ordinal_lmnn") == target
    assert with_method(settings, "sskdml").options_of("sskdml") == {}
    cleared = with_target(settings, learn_from=None)
    assert {key: own for key, own in cleared.options.items() if own} == {
        "auto": {"position": False}
    }
    assert cleared.answered_offers == ("rent",)


def test_scenarios_say_what_they_learn_from(estate):
    project = Project.create(Library().new_path(), "Shops", describe_sites(estate))
    before = Scenario.of(project.read(), "Before")
    project.change_spec(lambda old: with_target(old, learn_from="revenue"))
    after = Scenario.of(project.read(), "After")
    assert differences(before, after) == ['Learns from "revenue" in place of the marks alone.']


def test_the_stores_follow_the_column_unless_the_user_has_named_them(estate):
    sites = describe_sites(estate.assign(visits=estate["footfall"].where(estate.index < 9)))
    first = with_stores(Rules(), sites, "revenue")
    assert first.existing_stores(sites).tolist() == np.isfinite(sites.values("revenue")).tolist()
    assert with_stores(first, sites, "visits", "revenue").existing_stores(sites).sum() == 9
    assert with_stores(first, sites, "visits") == first == with_stores(first, sites, None)
    assert with_stores(Rules(), sites, "footfall") == Rules()
