import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from ordmetric_core.resources import ASSETS
from tests.browser.driver import MapPage, downloaded, go_to, upload

pytestmark = pytest.mark.browser


def test_from_the_helsinki_extract_to_ranked_hexagons(page, server, library):
    page.goto(server.url)
    page.get_by_role("button", name="Cover an area with hexagons").click()
    extract = (ASSETS / "demos" / "helsinki.osm.pbf").read_bytes()
    upload(page, "helsinki.osm.pbf", extract, within=page.get_by_role("dialog"))
    page.get_by_role("button", name="Make the hexagons").click()
    chart = MapPage(page)
    expect(chart.frame.locator(".legend")).to_contain_text("food and drink")

    sites = library.open(library.entries()[0].id).load_sites()
    assert chart.look("siteMap.layer.corners.length") == 12 * len(sites) > 600
    food = next(name for name in sites.frame if name.startswith("food"))
    quietest_first = np.argsort(sites.values(food))
    for count, (tool, rows) in enumerate(
        [("Good", quietest_first[::-1]), ("Bad", quietest_first)], 1
    ):
        chart.pick(tool)
        for row in chart.clear_rows(rows, 2):
            chart.click(row)
        chart.expect_marks(2 * count)
    go_to(page, "Export")
    ranked = pd.read_csv(downloaded(page, "CSV"))
    assert set(ranked["hexagon"]) == set(sites.keys)
    assert ranked[food].corr(ranked["score"], method="spearman") > 0.5
