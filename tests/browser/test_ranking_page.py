"""The Ranking page's tables in a browser, which sorts them by itself."""

import pytest
from playwright.sync_api import expect

from ordmetric_core import rank_sites
from ordmetric_core.planning.rules import Rules
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.storage.scenarios import save_scenario
from tests.browser.driver import MapPage, go_to, open_view, settle

pytestmark = pytest.mark.browser

ODD = ["=1+1", "<b>Mall</b>", "O'Neil `Corner`", "{% raw", "{# unit", "</script>", "信義店"]
ODD += ["**Plaza**", "@home"]
ROW = 33


def tick(page, place):
    page.locator("[data-testid=stDataFrame]").first.click(
        position={"x": 22, "y": ROW * (place + 1.5)}
    )


def cell(within, text):
    """A table is a canvas, with a hidden copy of the cells in sight."""
    return within.locator("canvas").get_by_text(text, exact=True).first


def test_a_tick_means_the_site_on_screen_after_sorting_by_a_heading(page, visit, shops, clicks):
    project = visit(shops, "ranking", **clicks)
    order = rank_sites(shops, **clicks).order
    table, names = page.get_by_test_id("stDataFrame"), page.locator(".st-key-ticked_names .quiet")
    expect(cell(table, "In top fifth")).to_be_attached()
    tick(page, 5)
    expect(names).to_have_text(f"Ticked: Shop {order[5]}")

    unguarded_csv = table.locator('[aria-label^="Download as CSV"]')
    expect(unguarded_csv).to_be_attached()
    expect(unguarded_csv).to_be_hidden()

    # The first heading's menu button shows only under the pointer.
    table.hover(position={"x": 50, "y": ROW / 2})
    table.click(position={"x": 62, "y": ROW / 2})
    page.get_by_text("Sort descending").click()
    expect(table.get_by_test_id("glide-cell-1-0")).to_have_text("60")
    expect(names).to_have_text(f"Ticked: Shop {order[5]}")
    tick(page, 1)
    expect(names).to_have_text(f"Ticked: Shop {order[5]} and Shop {order[-2]}")
    page.get_by_role("button", name="Veto").click()
    expect(cell(table, "Shortlist")).to_be_attached()
    assert set(project.read().spec.rules.vetoes) == set(shops["id"][order[[5, -2]]])
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".side-by-side thead th")).to_have_text(
        [f"Shop {order[5]}", f"Shop {order[-2]}"]
    )


def test_odd_names_stay_text_in_the_shortlist_and_around_it(page, visit, shops, clicks):
    shops.loc[: len(ODD) - 1, "name"] = ODD
    shops = shops.rename(columns={"frontage": "<b>Mall</b>"})
    rules = Rules(count=9, pins=tuple(shops["id"][:9]), vetoes=("S09",))
    project = visit(shops, "map", {"rules": rules.to_stored()}, **clicks)
    chart = MapPage(page)
    expect(page.locator(".st-key-picked_sites .label")).to_have_count(9)
    assert sorted(page.locator(".st-key-picked_sites .label").all_text_contents()) == sorted(ODD)
    page.locator(".st-key-picked_sites .label", has_text="**Plaza**").click()
    page.get_by_role("tab", name="Note, pin").click()
    page.get_by_role("textbox", name="Note").fill("<b>Mall</b> :smile:")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-site_card")).to_contain_text("“<b>Mall</b> :smile:”")
    assert project.read().spec.notes == {"S07": "<b>Mall</b> :smile:"}
    assert sorted(chart.look("siteMap.state.picks")) == list(range(9))
    save_scenario(project, "**Plaza**")
    project.set_marks({"S30": Mark(Verdict.GOOD)})

    go_to(page, "Plan")
    picks = page.locator(".st-key-picks")
    for name in ODD:
        expect(cell(picks, name)).to_be_attached()
    settle(page)
    picks.get_by_role("button", name="Compare").click()
    expect(page.locator(".side-by-side thead th")).to_have_count(9)
    assert sorted(page.locator(".side-by-side thead th").all_text_contents()) == sorted(ODD)
    for name in ODD:
        expect(page.get_by_test_id("stMultiSelect")).to_contain_text(name)
    expect(page.get_by_role("rowheader", name="<b>Mall</b>")).to_be_attached()
    go_to(page, "Plan")
    open_view(page, "Scenarios")
    expect(page.get_by_text("The shortlists share 9 sites")).to_be_visible()
    expect(cell(page, "Rank: **Plaza**")).to_be_attached()
    expect(page.locator(".strong", has_text="**Plaza**")).to_be_visible()
    expect(page.locator("b", has_text="Mall")).to_have_count(0)
