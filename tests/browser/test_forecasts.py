import pytest
from playwright.sync_api import expect

from ordmetric_core import rank_sites
from tests.browser.driver import MapPage, upload, use_table

pytestmark = pytest.mark.browser


def test_from_an_upload_to_a_forecast_on_the_card(page, server, library, shops):
    table = shops.assign(revenue=(1000 * shops["revenue"]).where(shops.index % 2 == 0))
    page.goto(f"{server.url}/data")
    upload(page, "estate.csv", table.to_csv(index=False).encode())
    use_table(page)
    page.get_by_role("button", name="Learn from it").click()
    expect(page.get_by_text("now learns from")).to_be_visible()
    page.get_by_role("button", name="See the ranking").click()

    chart = MapPage(page)
    expect(page.get_by_text("now learns from")).to_have_count(0)
    assert chart.look("siteMap.stores.length") == 30
    (row,) = chart.clear_rows(range(21, 60, 2), 1)
    chart.click(row)
    forecasts = rank_sites(table, options={"learn_from": "revenue"}).forecast()
    forecast, low, high = (f"{float(f'{value:.3g}'):,.0f}" for value in forecasts.iloc[row, :3])
    card = page.locator(".st-key-site_card")
    expect(card.locator(".forecast")).to_contain_text(f"{forecast} 80% range: {low} to {high}")
    expect(card.locator(".similar-stores tr").last).to_be_in_viewport()
    # A click that asks for a forecast must not change it.
    chart.expect_marks(0)
