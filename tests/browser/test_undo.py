import pytest
from playwright.sync_api import expect

from ordmetric_core.planning.rules import Budget
from tests.browser.driver import MapPage, come_to_rest, go_to, select, settle, unfold

pytestmark = pytest.mark.browser


def test_undo_brings_a_budget_back_and_leaves_the_pin(page, visit, shops, clicks):
    project = visit(shops, "plan", {"rules": {"count": 3}}, **clicks)
    project.update_spec(rules={"pins": ["S20"]})
    unfold(page, "Rules")
    page.get_by_text("Budget", exact=True).click()
    select(page.get_by_role("combobox", name="Cost column"), "frontage")
    page.get_by_label("Most for all picks together").fill("40")
    page.get_by_role("button", name="Add", exact=True).click()
    page.locator(".st-key-remove_budget button").click()
    page.get_by_role("button", name="Undo removing the budget").click()
    expect(page.get_by_text("total frontage at most 40")).to_be_visible()
    rules = project.read().spec.rules
    assert (rules.budget, rules.pins) == (Budget("frontage", 40), ("S20",))

    come_to_rest(page)
    field = page.get_by_label("Apart (km)", exact=True)
    field.fill("1 mile")
    field.press("Enter")
    expect(field).to_have_value("1.609344")
    page.get_by_role("button", name="Undo setting the distance apart").click()
    expect(field).to_have_value("")

    go_to(page, "Export")
    come_to_rest(page)
    title = page.get_by_label("Title", exact=True)
    title.fill("Three shops")
    title.press("Enter")
    page.get_by_role("button", name="Undo setting the title").click()
    expect(title).to_have_value("")
    page.get_by_role("button", name="Redo").click()
    expect(title).to_have_value("Three shops")


def test_no_label_moves_or_crowds_the_maps_toolbar(page, visit, shops, clicks):
    page.set_viewport_size({"width": 1280, "height": 720})
    project = visit(shops, **clicks)
    chart = MapPage(page)
    parts = [page.locator(f".st-key-{key}") for key in ("undo", "redo", "method_menu", "more_menu")]
    parts += [chart.root, page.get_by_role("link", name="Next: plan")]
    places = [part.bounding_box() for part in parts]
    assert places[-1]["x"] + places[-1]["width"] <= 1280

    project.update_spec(method="logistic_regression")
    chart.click(*chart.clear_rows(range(10, 50), 1))
    for label in ("Undo marking 1 site good", "Undo changing the method"):
        button = page.get_by_role("button", name=label)
        expect(button).to_be_visible()
        settle(page)
        assert [part.bounding_box() for part in parts] == places
        button.click()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
