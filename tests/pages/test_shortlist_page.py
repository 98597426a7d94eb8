import json
import re

import pytest
from streamlit.testing.v1 import AppTest

from ordmetric_core import rank_sites
from ordmetric_core.jobs import JOBS
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Budget, Quota, Rules
from ordmetric_core.ranking.marks import Mark, Verdict, collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import list_scenarios
from tests.pages.tab import place_of


class Page:
    def __init__(self, table, marks, tab, rules=None, **spec):
        self.sites, self.tab = describe_sites(table), tab
        settings = Spec(rules=rules or Rules(), **spec)
        self.project = Project.create(
            Library().new_path(), "S", self.sites, collect_marks(self.sites, **marks), settings
        )
        self.app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
        self.app.session_state["project"] = self.project.id
        self.app.run().switch_page(f"pages/{place_of(tab)[0]}.py")
        self.run()

    def run(self):
        """Once more if a search was still going."""
        for _ in range(2):
            for key, value in place_of(self.tab)[1].items():
                self.app.session_state[key] = value
            assert not self.app.run().exception
            jobs = [JOBS.current(self.project.path, task) for task in ("shortlist", "scenarios")]
            waiting = "Searching" in self.text
            if not (waiting or self.app.get("progress")):
                return
            assert all(job.wait(60) for job in jobs if job)

    def set(self, kind, label, value):
        next(it for it in getattr(self.app, kind) if it.label == label).set_value(value)
        self.run()

    def press(self, label):
        next(it for it in self.app.button if it.label == label).click()
        self.run()

    def new_rule(self, kind):
        self.app.session_state["new_rule"] = kind
        self.run()

    def column(self, label, table=0):
        shown = self.app.dataframe[table]
        labels = {it.get("label"): name for name, it in json.loads(shown.proto.columns).items()}
        return shown.value[labels.get(label, label)].tolist()

    @property
    def text(self):
        return " ".join(element.proto.body for element in self.app.get("html"))

    @property
    def rules(self):
        return self.project.read().spec.rules


def test_rules_are_entered_saved_and_kept(shops, clicks):
    page = Page(shops, clicks, "Plan")
    page.press("Make a plan")
    page.set("number_input", "To open", 4)
    page.set("text_input", "Apart (km)", "1 mile")
    assert page.project.read().spec.rules.apart == 1609.344
    page.set("text_input", "Apart (km)", "1,1")
    page.new_rule("Condition")
    page.set("selectbox", "Column", "frontage")
    page.set("text_input", "Value", "wide")
    page.press("Add")
    assert "is not a number" in page.text and not page.rules.conditions
    page.set("text_input", "Value", "6")
    page.press("Add")
    page.new_rule("Quota")
    page.set("selectbox", "Region column", "format")
    page.set("number_input", "At most", 2)
    page.press("Add")
    page.new_rule("Budget")
    page.set("selectbox", "Cost column", "footfall")
    page.set("text_input", "Most for all picks together", "28,000")
    page.press("Add")
    assert page.rules == Rules(
        count=4,
        conditions=(Condition("frontage", ">=", ["6"]),),
        apart=1100,
        quotas=(Quota("format", most=2),),
        budget=Budget("footfall", 28_000),
    )
    expected = choose_shortlist(rank_sites(page.sites, **clicks), page.rules)
    assert page.column("id", table=1) == page.sites.keys[expected.rows].tolist()
    assert page.column("Why", table=2) == [reason for _, reason in expected.left_out]

    page.set("text_input", "Apart (km)", "500")
    assert 'role="alert"' in page.text and "500 km" in page.text and not page.app.dataframe
    page.press("Remove")
    assert not page.rules.conditions


def test_the_table_is_sorted_and_filtered_as_a_whole(shops, clicks):
    stores = {"condition": Condition("format", "=", ["mall"])}
    page = Page(shops, clicks, "All sites", Rules(count=2), stores=stores)
    assert sorted(set(page.column("Shortlist"))) == ["", "Existing store", "Pick 1", "Pick 2"]
    page.set("selectbox", "Show", "Candidates")
    page.set("selectbox", "Sort by", "frontage")
    page.set("toggle", "Highest first", True)
    page.set("selectbox", "Column", "view")
    page.set("selectbox", "Value", "fair")
    page.press("Add")
    expected = shops.query("format != 'mall' and view != 'poor'")
    assert sorted(page.column("id")) == expected["id"].tolist()
    assert page.column("frontage") == sorted(expected["frontage"], reverse=True)


def test_scenarios_are_saved_compared_and_restored(shops, clicks):
    page = Page(shops, clicks, "Scenarios", Rules(count=3))
    page.app.text_input(key="scenario_name").set_value("<b>Base</b>")
    page.press("Save")
    assert "&lt;b&gt;Base" in page.text
    marks = page.project.read().marks
    best = page.sites.keys[rank_sites(page.sites, **clicks).order[0]]
    page.project.set_marks({best: Mark(Verdict.BAD)})
    page.run()
    fates = dict(zip(page.column("Site"), page.column("Shortlist"), strict=True))
    assert fates[f"Shop {int(best[1:])}"] == "Dropped out"
    page.press("Restore")
    assert page.project.read().marks == marks
    assert len(list_scenarios(page.project)) == 2


@pytest.mark.parametrize("tab", ["All sites", "Plan", "Compare", "Scenarios"])
def test_each_tab_works_without_marks_or_positions(shops, tab):
    page = Page(shops.drop(columns=["lat", "lon"]), {}, tab, Rules(count=3))
    assert 'role="alert"' not in page.text
    assert tab == "Scenarios" or re.search("Nothing is ranked yet|Mark some sites", page.text)
