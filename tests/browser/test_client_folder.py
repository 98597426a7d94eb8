import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import come_to_rest, downloaded, go_to, select, upload, use_table
from tests.clients import client_folder

pytestmark = pytest.mark.browser


def test_from_a_workbook_and_a_census_to_forecasts(page, server, library):
    workbook, census = client_folder()
    page.goto(server.url)
    upload(page, "client.xlsx", workbook)
    select(page.get_by_role("combobox", name="Your answer"), "Stores")
    use_table(page)
    page.get_by_role("button", name="Add as sites").click()
    select(page.get_by_role("combobox", name="Another sheet"), "Candidates")
    page.get_by_role("button", name="Add these 400 sites").click()
    expect(page.get_by_text("Candidates: 400 sites")).to_be_visible()
    page.get_by_role("tab", name="Layers").click()
    layer = page.locator(".st-key-new_layer")
    upload(page, "broken.geojson", census[:500], layer)
    expect(layer.get_by_role("alert")).to_contain_text("damaged")
    upload(page, "census.geojson", census, layer)
    page.get_by_role("button", name="Add the layer").click()
    expect(page.get_by_text("2 features added")).to_be_visible()
    select(layer.get_by_role("combobox", name="Another sheet"), "Competitors")
    page.get_by_role("button", name="Add the layer").click()
    expect(page.get_by_text("4 features added")).to_be_visible()
    page.get_by_role("tab", name="Columns").click()
    page.get_by_role("button", name="Learn from it").click()
    expect(page.get_by_text("now learns from")).to_be_visible()
    go_to(page, "Export")
    come_to_rest(page)
    offers = pd.read_csv(downloaded(page, "CSV")).query("`site table` == 'Candidates'")
    assert offers["forecast"].count() == 400
    assert offers["forecast"].corr(offers["population in 1 sq km"]) > 0.7


def test_sites_get_positions_by_postcode_and_by_a_click(page, visit, shops):
    shops["postcode"] = [f"10{row:02} AB" for row in range(60)]
    shops.loc[:2, ["lat", "lon"]] = None
    project = visit(shops, "data")
    page.get_by_role("tab", name="Positions").click()
    upload(page, "codes.csv", b"code,lat,lon\n1000 AB,52.35,4.9\n")
    page.get_by_role("button", name="Use these 1 position").click()
    expect(page.get_by_text("2 sites with no position, 1 found by code")).to_be_visible()
    page.get_by_text("By hand").click()
    frame = page.frame_locator(".st-key-map_frame iframe")
    frame.locator(".placing canvas.sites").wait_for()
    frame.locator("#map_div").click(position={"x": 600, "y": 200})
    expect(page.get_by_text("1 site with no position")).to_be_visible()
    come_to_rest(page)
    frame.locator("#map_div").click(position={"x": 500, "y": 250})
    expect(page.get_by_text("0 sites with no position")).to_be_visible()
    assert project.load_sites().positions[1] == pytest.approx([52.35, 4.9], abs=0.1)

    first, second = project.load_sites().positions[1:3].tolist()
    come_to_rest(page)
    frame.locator("#map_div").click(position={"x": 400, "y": 300})
    come_to_rest(page)
    moved = project.load_sites().positions[1:3].tolist()
    assert moved[0] == first and moved[1] != second
    page.get_by_role("button", name="Undo").first.click()
    come_to_rest(page)
    assert project.load_sites().positions[1:3].tolist() == [first, second]
