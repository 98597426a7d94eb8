import re

from playwright.sync_api import expect

from ordmetric_core.demos import DEMOS
from ordmetric_core.evaluation.truth import TruthChoice
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.storage.project import Project
from ordmetric_core.study.demos import demo_study
from tests.browser.driver import select, settle

FIGURE = re.compile(r"[01]\.\d{3} \([01]\.\d{3} to [01]\.\d{3}\)")


def compare_every_method(page):
    settle(page)
    page.locator(".st-key-compare button").click()
    expect(page.locator(".st-key-comparison")).to_contain_text("noise", timeout=120_000)
    for key in METHODS:
        expect(page.locator(f".st-key-method_{key}")).to_contain_text(FIGURE)
    expect(page.locator(".st-key-roc_of_all_methods .scatterlayer .js-line")).to_have_count(
        len(METHODS)
    )


def adopt(page, project, key):
    """The headline must then give the figure that the method's row gave."""
    figure = FIGURE.search(page.locator(f".st-key-method_{key}").inner_text())[0][:5]
    settle(page)
    page.locator(f".st-key-adopt_{key} button").click()
    expect(page.locator(".st-key-evidence")).to_contain_text(f"{METHODS[key].label}, on ")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(figure)
    assert project.read().spec.method == key


def test_every_method_on_47_sites(page, visit, shops, clicks):
    project = visit(shops.drop(range(20, 33)), "evidence", **clicks)
    expect(page.locator(".st-key-evidence")).to_contain_text("47 known sites")
    expect(page.locator(".st-key-roc .scatterlayer .js-line")).to_have_count(2)
    page.get_by_text("Convex hull and AUROCCH").click()
    expect(page.locator(".st-key-roc .scatterlayer .js-line")).to_have_count(3)
    expect(page.locator(".st-key-score_against_outcome .scatterlayer .point")).to_have_count(47)
    compare_every_method(page)
    page.get_by_text("The papers' baselines").click()
    expect(page.locator(".st-key-method_pca")).to_be_visible()
    adopt(page, project, "pca")
    expect(page.get_by_text("Stale:")).to_have_count(0)

    settle(page)
    # Scrolling closes an open menu, so let the scroll end first.
    choice = page.get_by_role("combobox", name="Judge against")
    choice.hover()
    expect(choice).to_be_in_viewport()
    select(choice, "My marks only")
    expect(page.locator(".st-key-evidence")).to_contain_text("16 pairs of 4 good and 4 bad marks")
    expect(page.get_by_text("Stale:")).to_be_visible()
    assert project.read().spec.truth == TruthChoice(None)


def test_results_are_judged_in_money_and_methods_adopted_without_marks(page, visit, shops):
    stores = shops.assign(revenue=shops["revenue"].where(shops.index % 3 == 0))
    project = visit(stores, "evidence", {"target": {"column": "revenue"}})
    expect(page.locator(".st-key-evidence")).to_contain_text("Guessing the median", timeout=60_000)
    expect(page.locator(".st-key-forecast_against_actual .scatterlayer .point")).to_have_count(20)
    settle(page)
    page.locator(".st-key-compare button").click()
    expect(page.locator(".st-key-comparison")).to_contain_text("noise", timeout=120_000)
    equal = FIGURE.search(page.locator(".st-key-method_Equal-weights").inner_text())[0]
    for key in ("extra_trees", "ridge_regression"):
        adopt(page, project, key)
        expect(page.locator(".st-key-evidence")).to_contain_text(f"Equal weights: {equal}")
    expect(page.get_by_text("Stale:")).to_have_count(0)


def test_every_method_on_king_county(page, server, library):
    demo = DEMOS["king_county"]
    sites = demo_study(demo).sites
    project = Project.create(
        library.new_path(), demo.title, sites, collect_marks(sites, demo.good, demo.bad)
    )
    page.goto(f"{server.url}/evidence?project={project.id}")
    # Of 21,613 rows, eight are marked and five repeat another.
    expect(page.locator(".st-key-evidence")).to_contain_text("21,600 held-out sites")
    compare_every_method(page)
    expect(page.locator(".st-key-method_ltsa")).to_contain_text("sample")
    adopt(page, project, "logistic_regression")
