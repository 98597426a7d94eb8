import pandas as pd
import pytest
from playwright.sync_api import expect

from ordmetric_core import rank_sites
from tests.browser.driver import MapPage, come_to_rest, downloaded, go_to, open_view, upload

pytestmark = pytest.mark.browser


def test_similar_sites_and_new_sites(page, visit, shops, clicks):
    ranking = rank_sites(shops, **clicks)
    visit(shops, **clicks)
    chart = MapPage(page)
    chart.pick("Look")
    (row,) = chart.clear_rows(range(20, 60), 1)
    chart.click(row)
    page.get_by_role("tab", name="Similar sites").click()
    similar = [int(key[1:]) for key in ranking.similar(f"S{row}")]
    expect(page.locator(".st-key-similar_sites .label")).to_have_text(
        [f"Shop {n}" for n in similar]
    )
    chart.wait_until(f"String(siteMap.layer.look.similar) === String({similar})")

    go_to(page, "Ranking")
    open_view(page, "New sites")
    page.get_by_role("textbox", name="Name").fill("Quay")
    page.locator(".st-key-new_0 input").fill("90000")
    page.get_by_role("button", name="Score this site").click()
    expect(page.get_by_text("The score is a guess for 1 of the 1")).to_be_visible()
    come_to_rest(page)
    typed = pd.read_csv(downloaded(page, "CSV"))
    assert (typed["name"][0], typed["footfall"][0]) == ("Quay", 90_000)

    page.get_by_text("Upload", exact=True).click()
    upload(page, "new.csv", shops.drop(columns="view").to_csv(index=False).encode())
    expect(page.get_by_role("alert")).to_contain_text('lack the column "view"')
    upload(page, "new.csv", shops[5:9].to_csv(index=False).encode())
    expect(page.get_by_role("alert")).to_have_count(0)
    come_to_rest(page)
    assert pd.read_csv(downloaded(page, "CSV"))["rank"].tolist() == ranking.ranks[5:9].tolist()
