import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from ordmetric_core.cli import main
from ordmetric_core.storage.preferences import Preferences
from tests.browser.driver import (
    MapPage,
    come_to_rest,
    downloaded,
    go_to,
    select,
    settle,
    unfold,
)
from tests.markets import city

pytestmark = pytest.mark.browser


@pytest.fixture
def tile_server():
    picture, asked = io.BytesIO(), []
    Image.new("RGB", (256, 256), "#cfe3c8").save(picture, "PNG")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "image/png")
            self.end_headers()
            self.wfile.write(picture.getvalue())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png", asked
        server.shutdown()


def test_keys_kinds_and_errors_over_tiles(page, server, visit, shops, clicks, tile_server):
    address, asked = tile_server
    Preferences.change(server.home, tile_address=address)
    project = visit(shops, **clicks)
    chart = MapPage(page)
    expect(chart.frame.locator(".leaflet-tile-loaded").first).to_be_visible()
    assert asked and all(path.count("/") == 3 for path in asked)
    [first] = chart.clear_rows(range(12, 50), 1)

    chart.click(first)
    chart.expect_marks(9)
    page.get_by_role("button", name="Undo").click()
    chart.expect_marks(8)
    page.keyboard.press("b")
    chart.click(first)
    chart.expect_marks(9)
    assert project.read().marks[shops["id"][first]].verdict == "bad"

    page.keyboard.press("g")
    place = chart.root.bounding_box()
    page.get_by_role("button", name="More").click()
    page.get_by_label("Tile address").fill("nowhere")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stPopoverBody").get_by_role("alert")).to_be_in_viewport()
    assert chart.root.bounding_box() == place
    # Its letters are keys of tools too, and no Enter follows.
    page.get_by_role("textbox", name="Kind of good").press_sequentially("mall")
    [left] = chart.clear_rows(
        [row for row in shops.sort_values("lon").index if 12 <= row < 50 and row != first], 1
    )
    chart.click(left)
    chart.expect_marks(10)
    mark = project.read().marks[shops["id"][left]]
    assert (mark.verdict, mark.kind) == ("good", "mall")


def test_a_download_outlasts_later_runs(page, visit, shops, clicks):
    visit(shops, "export", **clicks)
    come_to_rest(page)
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").filter(has_text="CSV").locator(
            "button"
        ).last.click()
    for title in "ABC":
        page.get_by_label("Title", exact=True).fill(title)
        page.keyboard.press("Enter")
        page.wait_for_timeout(200)
        settle(page)
    assert page.evaluate("async (url) => (await fetch(url)).status", download.value.url) == 200


def test_from_net_sales_to_a_pdf(page, server, library, tmp_path, monkeypatch):
    city(noise=0.4).write(tmp_path)
    monkeypatch.chdir(tmp_path)
    words = "rank sites.csv --learn-from revenue --features sqm,footfall --stores-where status=open"
    words += " --areas homes.csv --sum people --shortlist 3 --save a.ordmetric"
    assert main(words.split()) == 0
    project = library.add_file((tmp_path / "a.ordmetric").read_bytes())
    page.goto(f"{server.url}/plan?project={project.id}")
    select(page.get_by_role("combobox", name="Aim"), "Net sales")
    expect(page.get_by_text("is better by its net sales")).to_be_visible()
    unfold(page, "Rules")
    field = page.get_by_label("Apart (km)", exact=True)
    field.fill("far")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert abs(page.get_by_role("alert").bounding_box()["y"] - field.bounding_box()["y"]) < 200

    unfold(page, "Stores that close or move")
    select(page.get_by_role("combobox", name="Close in any case"), "S03")
    expect(page.get_by_text("Open 3 sites and close 1 store")).to_be_visible()
    go_to(page, "Map")
    chart = MapPage(page)
    page.get_by_role("button", name="More").click()
    page.get_by_text("Demand that no store serves").click()
    expect(chart.frame.locator(".legend")).to_contain_text("Unserved demand")
    page.get_by_text("Trade areas").click()
    expect(chart.frame.locator(".legend")).to_contain_text("Trade area of a pick")

    go_to(page, "Export")
    come_to_rest(page)
    page.get_by_role("button", name="Make the PDF").click()
    sheets = PdfReader(downloaded(page, "Download the PDF")).pages
    printed = " ".join(" ".join(sheet.extract_text() for sheet in sheets).split())
    assert "Close S03" in printed and "Further picks" in printed
