"""From a demo to a downloaded ranking, and what must survive on the way."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import Error, expect

from ordmetric_core import rank_sites
from ordmetric_core.demos import DEMOS
from ordmetric_core.reporting.figures.palette import MUTED, colour_by_rank
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from tests.browser.driver import MapPage, Server, downloaded, go_to, read, verdicts

pytestmark = pytest.mark.browser


def test_king_county_is_marked_recoloured_kept_and_exported(page, server, library):
    sites = DEMOS["king_county"].load()
    page.goto(server.url)
    page.locator(".st-key-blank_king_county button").click()
    chart = MapPage(page)
    assert chart.look("siteMap.layer.visible.length") == 21_613
    assert chart.pixels(MUTED) > 10_000
    view = chart.view()

    cheapest_first = np.argsort(sites.values("price"))
    good = chart.clear_rows(cheapest_first[::-1], 4)
    for row in good:
        chart.click(row)
    chart.expect_marks(4)
    chart.pick("Bad")
    bad = []
    for count in range(5, 9):
        bad += chart.clear_rows([row for row in cheapest_first[:2000] if row not in bad], 1)
        chart.click(bad[-1])
        chart.expect_marks(count)

    expected = rank_sites(sites, good=sites.keys[good], bad=sites.keys[bad])
    colouring = colour_by_rank(expected.ranks)
    assert chart.pixels(MUTED) < 100
    assert all(chart.pixels(colour) > 500 for colour in colouring.colours)
    assert read(chart.root, "() => Array.from(siteMap.bands)") == colouring.bands.tolist()
    expect(chart.frame.locator(".legend")).to_contain_text("Best 5%")
    best = f"Site {sites.keys[expected.order[0]]}"
    expect(page.locator(".st-key-top_sites .label").first).to_have_text(best)
    assert chart.view() == view

    page.reload()
    MapPage(page).expect_marks(8)
    go_to(page, "Export")
    exported = pd.read_csv(downloaded(page, "CSV"))
    added = ["rank", "score", "chance_in_top", "tier", "rank_from", "rank_to"]
    added += ["main_reasons", "mark", "made_with"]
    assert list(exported.columns) == [*sites.frame.columns, *added]
    assert exported["id"].tolist() == expected.table["id"].tolist()
    assert exported["score"].to_numpy() == pytest.approx(expected.table["score"], abs=1e-6)


def test_a_demo_is_ranked_in_one_click_and_takes_ten_quick_ones(page, server, library):
    page.goto(server.url)
    page.locator(".st-key-ranked_king_county button").click()
    chart = MapPage(page)
    chart.expect_marks(8)
    expect(page.get_by_text(DEMOS["king_county"].marks_note)).to_be_attached()
    project = library.open(library.entries()[0].id)
    sites, before = project.load_sites(), verdicts(project)
    # The cheapest sites: no numbered badge will land on one of them between two clicks.
    rows = chart.clear_rows(np.argsort(sites.values("price")), 18)
    rows = [row for row in rows if sites.keys[row] not in before][:10]
    chart.pick("Bad")
    for point in [chart.point(row) for row in rows]:
        page.mouse.click(*point)
    chart.expect_marks(18)
    assert verdicts(project) == before | dict.fromkeys(sites.keys[rows], "bad")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("data", "Only features shape the ranking"),
        ("ranking", "not a probability"),
        ("intervals", "Learned from 8 marks"),
        ("evidence", "AUROC"),
        ("embedding", "Colour by"),
        ("export", "Ranked list"),
    ],
)
def test_a_cold_link_opens_its_page(page, server, visit, shops, clicks, path, text):
    (server.home / "cold").touch()
    visit(shops, path, **clicks)
    expect_the_page(page, text)
    assert not (server.home / "cold").exists()


def test_a_new_server_opens_a_link_to_the_map(page, home, shops, clicks):
    sites = describe_sites(shops)
    project = Project.create(
        Library(home).new_path(), "Shops", sites, rank_sites(sites, **clicks).marks
    )
    with Server(home) as cold:
        page.goto(f"{cold.url}/map?project={project.id}")
        expect_the_page(page, "Top sites")
        page.close()


def expect_the_page(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
    expect(page.get_by_test_id("stTopNavLink").first).to_contain_text("Data")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_tests_browser_reaches_no_other_host(page, server):
    with pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
        page.goto(f"http://localhost:{server.port}/_stcore/health")
    assert page.context.refused
    page.close()
    page.context.refused.clear()
