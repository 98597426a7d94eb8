import numpy as np
import pytest

from ordmetric_core.ranking.target import TargetChoice
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.sites.revision import carry_over
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import Scenario
from ordmetric_core.study.learning import results_offers
from ordmetric_core.study.scenario_comparison import differences
from tests import conftest
from tests.codes import codes
from tests.layers import study_of

# The shops that have a revenue, not those of this folder.
shops = conftest.shops


@pytest.fixture
def estate(shops):
    """Every third shop is open, and has a revenue."""
    is_open = shops.index % 3 == 0
    status = np.where(is_open, "open", "candidate")
    return shops.assign(revenue=shops["revenue"].where(is_open), status=status)


def accepted(table, spec=Spec(), **choices):
    sites = describe_sites(table)
    spec = results_offers(sites)[0].accepted(sites, spec, **choices)
    return Project.create(Library().new_path(), "Shops", sites, spec=spec)


def stores(project):
    return np.flatnonzero(study_of(project).is_store).tolist()


def test_only_an_outcome_that_some_sites_have_is_offered(shops, estate):
    (offer,) = results_offers(describe_sites(estate))
    assert (offer.column, offer.count, offer.labels) == ("revenue", 20, ("status",))
    too_few = shops.assign(revenue=shops["revenue"].head(4))
    for table in (shops, too_few, shops.drop(columns="revenue"), shops.assign(revenue=np.nan)):
        assert results_offers(describe_sites(table)) == []


def test_a_result_under_an_unknown_heading_is_offered(estate):
    project = accepted(estate.rename(columns={"revenue": "covers"}))
    assert project.read().spec.target == TargetChoice("covers")


def test_accepting_learns_sets_the_stores_and_leaves_their_label_out(estate):
    ranking = study_of(project := accepted(estate, Spec(method="sskdml"))).ranking
    assert "store_label" in codes(ranking.messages)
    assert not ranking.sites.column("status").role.is_feature
    assert ranking.forecasts.stores.tolist() == stores(project) == list(range(0, 60, 3))


def test_the_stores_can_be_left_out_and_lower_can_be_better(estate):
    project = accepted(estate, as_stores=False, higher_is_better=False)
    assert stores(project) == []
    assert study_of(project).ranking.order[0] > 40


def test_the_stores_follow_a_revised_table(estate):
    project = accepted(estate)
    revised = estate.astype({"revenue": object})
    revised.loc[[0, 1], "revenue"] = ["closed", 1200]
    project.replace_table(carry_over(project.load_sites(), describe_sites(revised)))
    assert stores(project) == [1, *range(3, 60, 3)]


def test_scenarios_say_what_they_learn_from(estate):
    project = Project.create(Library().new_path(), "Shops", describe_sites(estate))
    before = Scenario.of(project.read(), "Before")
    project.update_spec(target=TargetChoice("revenue"))
    after = Scenario.of(project.read(), "After")
    assert differences(before, after) == ['Learns from "revenue" in place of the marks alone.']
