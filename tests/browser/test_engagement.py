"""A whole engagement: from the client's workbook to the report on the client's desk."""

import io
from itertools import combinations

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from pyproj import Geod

from ordmetric_core import rank_sites
from tests.browser.driver import (
    MapPage,
    downloaded,
    go_to,
    offline_context,
    settle,
    unfold,
    upload,
    use_table,
)

pytestmark = pytest.mark.browser


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def least_distance(table):
    places = table[["lon", "lat"]].to_numpy()
    return min(Geod(ellps="WGS84").inv(*a, *b)[2] for a, b in combinations(places, 2))


def test_from_a_workbook_to_a_printed_report(browser, page, server, shops, tmp_path):
    workbook = io.BytesIO()
    shops.to_excel(workbook, index=False)
    page.goto(server.url)
    upload(page, "shops.xlsx", workbook.getvalue())
    use_table(page)
    expect(page.get_by_text("60 sites, 6 features")).to_be_visible()

    go_to(page, "Map")
    chart, marked = MapPage(page), []
    for tool, rows in (("Good", range(20)), ("Bad", range(59, 39, -1))):
        chart.pick(tool)
        for _ in range(4):
            marked += chart.clear_rows([row for row in rows if row not in marked], 1)
            chart.click(marked[-1])
            chart.expect_marks(len(marked))
    ranking = rank_sites(shops, good=shops["id"][marked[:4]], bad=shops["id"][marked[4:]])
    assert least_distance(ranking.table[:8]) < 2000, "the rule would change nothing"

    go_to(page, "Plan")
    page.get_by_role("button", name="Make a plan").click()
    expect(page.get_by_text("Open 8 sites")).to_be_visible()
    unfold(page, "Rules")
    # An emptied field must leave the eight picks, and not take its minimum.
    enter(page, "To open", "")
    enter(page, "Apart (km)", "2")
    expect(page.locator(".st-key-left_out canvas").get_by_text("2 km apart").first).to_be_attached()

    go_to(page, "Map")
    rows = MapPage(page).look("siteMap.layer.heads.map((pin) => pin.row)")
    names = shops["name"][rows].tolist()
    assert len(rows) == 8 and least_distance(shops.loc[rows]) >= 2000
    expect(page.locator(".st-key-picked_sites .label")).to_have_text(names)

    go_to(page, "Export")
    expect(page.get_by_text("The shortlist of 8")).to_be_visible()
    settle(page)
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Excel").read_bytes()))
    heading, *lines = book["Shortlist"].values
    sheet = dict(zip(heading, zip(*lines, strict=True), strict=True))
    assert (list(sheet["name"]), list(sheet["rank"])) == (names, ranking.ranks[rows].tolist())
    np.testing.assert_allclose(sheet["score"], ranking.values[rows])
    page.get_by_label("Title", exact=True).fill("Eight new shops")
    enter(page, "Client", "Acme & Co")
    settle(page)
    page.get_by_role("button", name="Make the report").click()
    saved = tmp_path / "report.html"
    saved.write_bytes(downloaded(page, "Download the report").read_bytes())

    with offline_context(browser, offline=True) as desk:
        report = desk.new_page()
        report.goto(saved.as_uri())
        report.locator("body[data-drawn]").wait_for()
        expect(report.locator("h1")).to_have_text("Eight new shops")
        expect(report.locator("header")).to_contain_text("Acme & Co")
        assert report.locator("#figure-map .scatterlayer .point").count() >= 60
        expect(report.locator("#figure-roc .scatterlayer .js-line").first).to_be_visible()
        assert report.locator(".plot:has(svg .trace)").count() == report.locator(".plot").count()
        for number, name in enumerate(names, start=1):
            expect(report.locator(f"#pick-{number} h2")).to_have_text(f"{number}{name}")
            expect(report.locator(f"#pick-{number} .bars i")).not_to_have_count(0)
        sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(report.pdf())).pages]
        assert "2 km apart" in "".join(sheets[:2])
        assert sum("Most similar good examples" in sheet for sheet in sheets) == 8
        assert not desk.refused
