import pytest
from playwright.sync_api import expect

from tests.browser.driver import MapPage, go_to, select, settle, verdicts

pytestmark = pytest.mark.browser

ODD_NAMES = [
    "=1+1",
    "<b>Mall</b>",
    "O'Neil `C`",
    "{% raw",
    "{# x",
    "</script>",
    "信義",
    "**P** :smile:",
]


def test_tools_undo_and_redo_hold_the_view(page, visit, shops):
    project = visit(shops)
    chart = MapPage(page)
    start = chart.view()
    chart.frame.get_by_role("button", name="Zoom out").click()
    chart.wait_until(f"siteMap.layer.drawnZoom < {start[0]}")
    chart.drag((700, 400), (660, 430))
    view = chart.view()
    rows = chart.clear_rows(range(60), 3)
    for count, (tool, row) in enumerate(zip(["Good", "Middling", "Bad"], rows, strict=True), 1):
        chart.pick(tool)
        chart.click(row)
        chart.expect_marks(count)
    assert list(verdicts(project).values()) == ["good", "neutral", "bad"]

    chart.pick("Erase")
    chart.click(rows[1])
    chart.expect_marks(2)
    page.get_by_role("button", name="Undo").click()
    chart.expect_marks(3)
    page.get_by_role("button", name="Redo").click()
    chart.expect_marks(2)
    page.get_by_role("tab", name="Marks").click()
    expect(page.locator(".st-key-marked_sites .label")).to_have_text(
        [f"Shop {row}" for row in rows[::2]]
    )
    assert chart.view() == view

    go_to(page, "Ranking")
    go_to(page, "Map")
    chart = MapPage(page)
    chart.expect_marks(2)
    assert chart.view() == view


def test_a_low_window_shows_every_site_and_an_opened_card(page, visit, shops, clicks):
    page.set_viewport_size({"width": 1366, "height": 620})
    visit(shops, **clicks)
    chart = MapPage(page)
    first_view = chart.view()
    chart.pick("Fit all")
    assert chart.view() == first_view
    page.locator(".st-key-top_sites .name").last.click()
    expect(page.locator(".facts tr").first).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".st-key-top_sites .selected")).to_be_in_viewport(ratio=0.9)


def test_a_box_selects_the_sites_inside_it(page, visit, shops):
    project = visit(shops)
    chart = MapPage(page)
    points = [chart.point(row) for row in range(60)]
    inside = {f"S{row:02}" for row, (x, y) in enumerate(points) if 300 < x < 600 and 250 < y < 550}
    chart.pick("Box")
    chart.drag((300, 250), (600, 550))
    expect(page.get_by_text(f"{len(inside)} sites selected")).to_be_visible()
    page.locator(".st-key-card_bad button").click()
    chart.expect_marks(len(inside))
    assert verdicts(project) == dict.fromkeys(inside, "bad")


def test_sites_at_one_position_offer_a_choice(page, visit, shops):
    shops.loc[[7, 9], ["lat", "lon"]] = 52.35, 4.9
    project = visit(shops)
    chart = MapPage(page)
    chart.click(7)
    expect(chart.frame.get_by_text("2 sites share this position")).to_be_visible()
    chart.frame.get_by_role("button", name="Shop 9").click()
    chart.expect_marks(1)
    assert verdicts(project) == {"S09": "good"}


def test_names_stay_text_in_hover_search_list_and_card(page, visit, shops, clicks):
    shops["name"] = [f"{ODD_NAMES[row % len(ODD_NAMES)]} {row:02}" for row in range(60)]
    visit(shops, **clicks)
    chart = MapPage(page)
    for first in range(len(ODD_NAMES)):
        (row,) = chart.clear_rows(range(first, 60, len(ODD_NAMES)), 1)
        page.mouse.move(*chart.point(row))
        expect(chart.frame.locator(".tip strong")).to_have_text(shops["name"][row])
    for name in shops["name"][: len(ODD_NAMES)]:
        page.get_by_placeholder("Search by id or name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator(".st-key-found_sites .label")).to_have_text([name])
        expect(page.locator(".st-key-site_card .strong")).to_have_text(name)
    expect(page.locator(".facts tr").first).to_contain_text(f"footfall{shops['footfall'][7]:.0f}")


def test_a_table_without_coordinates_is_ranked_from_the_list(page, visit, shops):
    project = visit(shops.drop(columns=["lat", "lon"]))
    page.get_by_role("button", name="Mark good: Shop 0", exact=True).click()
    expect(page.get_by_text("ranked by similarity")).to_be_visible()
    page.locator(".st-key-all_sites").get_by_role("button", name="Mark bad: Shop 49").click()
    expect(page.get_by_text("ranked by similarity")).to_have_count(0)
    assert verdicts(project) == {"S00": "good", "S49": "bad"}
    best = page.locator(".st-key-top_sites .label").first.inner_text()
    assert int(best.split()[1]) < 15


def test_marks_come_from_a_column(page, visit, shops):
    project = visit(shops)
    chart = MapPage(page)
    page.get_by_role("tab", name="Marks").click()
    page.get_by_role("button", name="Marks from a column").click()
    select(page.get_by_role("dialog").get_by_role("combobox"), "revenue")
    expect(page.get_by_role("dialog")).to_contain_text("4 good, 4 bad")
    page.get_by_role("button", name="Add these marks").click()
    chart.expect_marks(8)
    good = {key for key, verdict in verdicts(project).items() if verdict == "good"}
    assert good == set(shops.nlargest(4, "revenue")["id"])


def test_the_method_and_the_background_are_remembered(page, visit, shops, clicks):
    visit(shops, **clicks)
    MapPage(page)
    page.get_by_role("button", name="Method:").click()
    select(page.get_by_role("combobox", name="Method"), "SSDML")
    expect(page.get_by_role("button", name="Method: SSDML")).to_be_visible()
    page.get_by_role("button", name="More").click()
    page.get_by_text("Show a background map").click()
    expect(MapPage(page).frame.locator(".leaflet-layer")).to_have_count(0)
    assert page.context.refused
    page.context.refused.clear()
    page.reload()
    MapPage(page)
    settle(page)
    expect(page.get_by_role("button", name="Method: SSDML")).to_be_visible()
    assert not page.context.refused
