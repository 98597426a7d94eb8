"""The report, the map and the figures, as the client gets them."""

import io
import json
import os
from zipfile import ZipFile

import numpy as np
import pytest
from choreographer.browsers import Chromium
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from ordmetric_core import Study, __version__
from tests.browser.driver import offline_context
from tests.documents import make
from tests.markets import city

pytestmark = pytest.mark.browser

ODD = "=1+1 <b>Mall</b> O'Neil `Corner` {% raw {# unit </script> 信義店 **Plaza** @home"
NAME, COLUMN, LEVEL = "</script>{% raw `x` <b>M</b>", "<i>%{x}</i> $a$", "<br>&amp;{#"
TITLE = '</title></style>"{{ 7*7 }}\\'


@pytest.fixture
def study(shops, clicks):
    table = shops[["id", "name", "lat", "lon", "footfall"]].rename(columns={"footfall": COLUMN})
    table["format"] = np.where(shops.index < 30, LEVEL, "street")
    table.loc[10, "name"], table.loc[0, "name"] = NAME, ODD
    study = Study(table, name=ODD).with_marks(**clicks).with_shortlist(1, pin=["S10"])
    study = study.with_delivery(include=["notes"])
    return study.with_settings(title=TITLE, client=ODD, notes={"S10": ODD})


@pytest.fixture
def opened(browser, study, tmp_path):
    """Open a document from disk. Its test fails on any error, and on any request but the file's."""
    context, faults = offline_context(browser), []
    page = context.new_page()
    page.on(
        "request", lambda sent: sent.url.startswith(("file", "blob")) or faults.append(sent.url)
    )
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))

    def open_document(ending, study=study):
        path = tmp_path / f"shops.{ending}"
        path.write_bytes(make(ending, study))
        page.goto(path.as_uri())
        page.locator("body[data-drawn]").wait_for()
        expect(page.locator("h1")).to_have_text(TITLE)
        record = json.loads(page.locator("#record").text_content())
        assert record == study.record | {"made": record["made"], "warnings": record["warnings"]}
        return page

    yield open_document
    context.close()
    assert not faults


def assert_is_a_slide(file):
    image = Image.open(file)
    assert (image.format, image.size) == ("PNG", (1920, 1080))
    pixels = np.asarray(image.convert("RGB")).astype(int)
    assert (pixels[0] == 255).all()
    assert (pixels[:120].max(axis=2) < 80).sum() > 1000, "no title"
    assert (pixels[200:, :, 2] - pixels[200:, :, 0] > 80).sum() > 200, "nothing drawn in blue"
    return image


def test_the_report_is_drawn_offline_keeps_text_plain_and_prints(opened):
    page = opened("html")
    assert page.locator(".plot:has(svg .trace)").count() == page.locator(".plot").count() == 7
    expect(page.locator("#figure-map .scatterlayer .point")).to_have_count(60 + 8 + 1)
    expect(page.locator("header b")).to_have_text(ODD)
    expect(page.locator("#pick-1 h2")).to_have_text(f"1{NAME}")
    expect(page.locator("#pick-1 .note")).to_have_text(f"Note {ODD}")
    ticks = page.locator("#pick-1 .bars td").all_text_contents()
    assert f"format: {LEVEL}" in ticks and any(tick.startswith(COLUMN) for tick in ticks)
    expect(page.locator("#figure-chances .ytick")).to_have_text(NAME)

    with page.expect_download() as download:
        page.locator("#matters").get_by_role("button", name="Save as image").first.click()
    assert_is_a_slide(download.value.path())

    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages]
    assert "Open 1 site" in sheets[0] and "What to do" in sheets[0]
    assert any(NAME in it and "Most similar bad examples" in it for it in sheets)
    for number, sheet in enumerate(sheets, start=1):
        assert f"Page {number} of {len(sheets)}" in sheet and TITLE in sheet
        assert "Save as image" not in sheet


def test_the_map_shows_the_clicked_site_as_plain_text(opened, study):
    page, ranking = opened("map.html"), study.ranking
    page.locator("#picks button").click()
    card = page.locator(".site")
    expect(card.locator("b")).to_have_text(NAME)
    expect(card).to_contain_text(f"Rank {ranking.ranks[10]} of 60")
    expect(card).to_contain_text(f"Score {ranking.values[10]:.2f}")
    expect(card).to_contain_text("chance of the top fifth")
    expect(card).to_contain_text(f"Note: {ODD}")
    expect(card).to_contain_text(COLUMN)
    # The pick now lies in the middle, where a click on the canvas must find it again.
    page.locator(".leaflet-popup-close-button").click()
    expect(card).to_have_count(0)
    page.locator(".folium-map").click()
    expect(card.locator("b")).to_have_text(NAME)


def test_forecasts_fit_a_picks_sheet_and_stand_on_the_maps_card(opened, shops):
    table = shops.assign(name=shops["name"].replace({"Shop 1": ODD}))
    table[COLUMN] = table.pop("revenue").map("€{:.0f}".format).where(shops.index > 0)
    table.loc[0, "footfall"] = 20_000
    study = Study(table).learn_from(COLUMN).with_shortlist(1, pin=["S00"])
    study = study.with_settings(title=TITLE, notes={"S00": "Visit first."})

    page = opened("html", study)
    assert page.locator(".plot:has(svg .trace)").count() == page.locator(".plot").count()
    expect(page.locator("#pick-1 .examples")).to_contain_text(ODD)
    expect(page.locator("#figure-forecasts .xtitle")).to_have_text(f"{COLUMN} (€)")
    value = page.locator("#pick-1 .cards b").first.text_content()
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages]
    assert "What to do" in sheets[0]
    assert any("footfall is far above" in it and "Most like" in it for it in sheets)

    page = opened("map.html", study)
    page.locator("#picks button").click()
    for text in (f"Forecast {COLUMN}: {value}", "80% range: €", "Strong", "footfall is far above"):
        expect(page.locator(".site")).to_contain_text(text)


def test_the_map_draws_trade_areas_until_they_are_turned_off(opened):
    town = city()
    study = Study(town.sites, id="id", features=["sqm", "footfall"]).learn_from("revenue")
    study = study.with_layer(town.homes, sum=["people"]).with_market(
        "people", town.rivals, reach=4000
    )
    page = opened("map.html", study.with_shortlist(3, aim="net-sales").with_settings(title=TITLE))
    expect(page.locator("#legend")).to_contain_text("Trade area of a pick")
    painted = """(canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((value, at) => at % 4 === 3 && value).length;
    }"""
    with_areas = page.locator("canvas.sites").evaluate(painted)
    page.get_by_label("Trade areas").uncheck()
    assert 0 < page.locator("canvas.sites").evaluate(painted) < with_areas / 3


def test_every_figure_becomes_a_slide_with_its_record(study, browser, monkeypatch):
    if not (os.environ.get("ORDMETRIC_CHROMIUM") or Chromium.find_browser(skip_local=False)):
        monkeypatch.setenv("ORDMETRIC_CHROMIUM", browser.browser_type.executable_path)
    archive = ZipFile(io.BytesIO(make("zip", study)))
    record = json.loads(archive.read("settings.json"))
    titles = record.pop("figures")
    assert record == study.record | {"made": record["made"], "warnings": record["warnings"]}
    assert [*titles, "settings.json"] == archive.namelist()
    assert f"Why {NAME} ranks where it does" in titles.values()
    for name, title in titles.items():
        image = assert_is_a_slide(archive.open(name))
        assert image.text["Title"] == title and __version__ in image.text["Software"]
