"""A killed server, a full disk and a second tab: no saved mark is lost, and the page says why."""

import http.client
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ordmetric_core.sites.columns import Role
from ordmetric_core.storage.project import Project
from tests.browser.driver import (
    TIMEOUT,
    MapPage,
    come_to_rest,
    downloaded,
    go_to,
    select,
    settle,
    upload,
    use_table,
    verdicts,
)

pytestmark = pytest.mark.browser

LOST = "The connection to Ordmetric is lost. Start it again"


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def locked(project, statement):
    with closing(sqlite3.connect(project.path, isolation_level=None)) as database:
        database.executescript(statement)
        yield


@contextmanager
def full_disk(server):
    """The server can make files, but put no byte in them."""
    import resource

    before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)


def files(server):
    return {path.name: path.read_bytes() for path in server.home.iterdir() if path != server.log}


def marked(**rows):
    return {f"S{row:02}": verdict for verdict, chosen in rows.items() for row in chosen}


def test_a_server_killed_inside_a_save(page, server, visit, shops):
    project = visit(shops)
    other = page.context.new_page()
    other.goto(page.url)
    idle = MapPage(other)
    chart, banner = MapPage(page), page.locator(".st-key-connection").get_by_role("status")
    saved, caught, later = chart.clear_rows(range(60), 3)
    chart.click(saved)
    chart.expect_marks(1)
    settle(page)

    # A reader makes the commit wait, with its journal on the disk.
    journal = Path(f"{project.path}-journal")
    with locked(project, "BEGIN; SELECT count(*) FROM marks"):
        chart.pick("Bad")
        chart.click(caught)
        wait_for(lambda: journal.exists() and journal.stat().st_size)
        server.kill()
    assert journal.exists()
    expect(banner).to_contain_text(LOST)
    expect(banner).to_contain_text("1 click is not saved yet")
    chart.click(later)
    expect(banner).to_contain_text("2 clicks are not saved yet")
    expect(chart.frame.locator(".status")).not_to_contain_text("marks saved")
    assert verdicts(project) == marked(good=[saved])

    server.start()
    chart.expect_marks(3)
    expect(banner).to_be_hidden()
    # Left to Streamlit, a tab at rest would not run, and its next click would be passed over.
    idle.wait_until("siteMap.marks.size > 0")
    project.check()
    assert not journal.exists()
    assert verdicts(project) == marked(good=[saved], bad=[caught, later])
    for left in (2, 1, 0):
        project.undo()
        assert len(project.read().marks) == left


def test_a_server_killed_during_training(page, server, visit, hold, shops, clicks):
    hold.touch()
    project = visit(shops, settings={"method": "ordinal_lmnn"}, **clicks)
    chart, curve = MapPage(page), page.locator(".st-key-job_training .js-line")
    (row,) = chart.clear_rows(range(4, 30), 1)
    chart.click(row)
    chart.expect_marks(9)
    expect(curve).to_be_attached()
    before = verdicts(project)
    page.evaluate("""new MutationObserver(() => {
      window.stockDialog ||= !!document.querySelector("[data-testid=stDialog]");
    }).observe(document.body, { childList: true, subtree: true })""")

    server.kill()
    expect(page.get_by_text(LOST)).to_contain_text("All that was shown as saved is safe.")
    expect(page.get_by_text("not saved yet")).to_have_count(0)
    page.wait_for_function("window.stockDialog")
    expect(page.get_by_role("dialog")).to_have_count(0)

    hold.unlink()
    server.start()
    expect(page.locator(".st-key-top_sites .label")).to_have_count(10)
    expect(curve).to_have_count(0)
    chart.expect_marks(9)
    assert verdicts(project) == before and len(before) == 9
    expect(page.get_by_text(LOST)).to_be_hidden()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk(page, server, library, visit, shops, clicks, tmp_path):
    project = visit(shops, **clicks)
    chart, alert = MapPage(page), page.get_by_role("alert")
    status = chart.frame.locator(".status")
    first, second = chart.clear_rows(range(12, 50), 2)
    before = files(server)

    with full_disk(server):
        chart.click(first)
        expect(alert).to_contain_text("Free some space")
        expect(status).to_have_text("Not saved")
        assert chart.look("siteMap.marks.size + siteMap.layer.look.unsaved.size") == 8
    assert files(server) == before
    # A later success does not hide which mark is missing.
    chart.click(second)
    chart.wait_until("siteMap.marks.size === 9")
    settle(page)
    expect(alert).to_contain_text(f"Not saved, so mark again: Shop {first}.")
    chart.click(first)
    chart.expect_marks(10)
    expect(alert).to_have_count(0)

    before = files(server)
    # Starlette would put an upload of over a megabyte in a temporary file.
    table = shops.assign(remark=[f"{row} {'x' * 20_000}" for row in range(60)])
    large = table.to_csv(index=False).encode()
    tiles = page.get_by_text("Show a background map")
    with full_disk(server):
        page.get_by_role("button", name="Method").click()
        method = page.get_by_role("combobox", name="Method")
        select(method, "Weighted sum")
        expect(alert).to_contain_text("Free some space")
        expect(method).not_to_have_value("Weighted sum")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="More").click()
        tiles.click()
        expect(alert).to_contain_text("The setting could not be saved")
        expect(alert).to_contain_text("free space")
        page.keyboard.press("Escape")

        # The work can still be taken elsewhere.
        go_to(page, "Data")
        page.get_by_role("tab", name="Open other").click()
        copy = Project.from_bytes(tmp_path / "copy", downloaded(page, "Download").read_bytes())
        assert verdicts(copy) == verdicts(project)

        page.locator(".st-key-blank_athens button").click()
        expect(page.locator(".st-key-demo_athens").get_by_role("alert")).to_contain_text("room")
        upload(page, "large.csv", large)
        use_table(page)
        expect(page.locator(".st-key-demo_athens").get_by_role("alert")).to_have_count(0)
        expect(alert).to_contain_text("The project could not be saved")
        settle(page)
    assert files(server) == before

    use_table(page)
    wait_for(lambda: len(library.entries()) == 2)
    assert [entry.name for entry in library.entries()] == ["large", "Shops"]


def test_two_tabs_mark_at_the_same_moment(page, server, visit, shops):
    project = visit(shops)
    other = page.context.new_page()
    other.goto(page.url)
    left, right = MapPage(page), MapPage(other)
    ours, theirs, both, last = left.clear_rows(range(60), 4)
    right.pick("Bad")

    # All four clicks are made while the project is locked, and then race for it.
    with locked(project, "BEGIN IMMEDIATE"):
        for chart, row in ((left, ours), (right, theirs), (left, both), (right, both)):
            chart.click(row)
        assert not verdicts(project)
    for chart in (left, right):
        chart.wait_until("siteMap.outbox.pending.length === 0")
        expect(chart.page.get_by_role("alert")).to_have_count(0)
    raced = verdicts(project)
    winner = raced[f"S{both:02}"]
    assert raced == marked(good=[ours], bad=[theirs]) | marked(**{winner: [both]})

    # Undo does not take back a mark that its tab has not shown.
    come_to_rest(page)
    right.click(last)
    right.expect_marks(4)
    page.bring_to_front()
    undo = page.get_by_role("button", name="Undo")
    undo.click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was undone")
    assert verdicts(project) == raced | marked(bad=[last])
    left.wait_until("siteMap.marks.size === 4")
    undo.click()
    left.expect_marks(3)
    assert verdicts(project) == raced
    # Each of the four clicks was one step, also the one that lost.
    for _ in range(4):
        assert verdicts(project)
        project.undo()
    assert not verdicts(project)


def test_two_tabs_change_settings_at_the_same_moment(page, server, visit, shops, clicks):
    options = {"weighted_sum": {"weights": {"footfall": 1, "vacancy": -1}}}
    project = visit(shops, settings={"method": "weighted_sum", "options": options}, **clicks)
    other = page.context.new_page()
    other.goto(page.url)
    fields = []
    for number, tab in enumerate((page, other)):
        tab.bring_to_front()
        tab.get_by_role("button", name="Method").click()
        fields.append(tab.locator(f".st-key-weight_{number} input"))
        fields[-1].fill(str(5 + number))
        settle(tab)

    # Both tabs can read the settings, and neither can write them yet.
    with locked(project, "BEGIN IMMEDIATE"):
        for field in fields:
            field.press("Enter")
            state = field.page.get_by_test_id("stApp")
            expect(state).not_to_have_attribute("data-test-script-state", "notRunning")
        time.sleep(0.3)
    for tab in (page, other):
        settle(tab)
    assert project.read().spec.options_of("weighted_sum") == {
        "weights": {"footfall": 5, "vacancy": 6}
    }


def test_a_click_reaches_its_site_after_another_tab_changed_the_ids(page, visit, shops):
    project = visit(shops.assign(code=shops["id"][::-1].to_numpy()))
    chart = MapPage(page)
    (row,) = chart.clear_rows(range(60), 1)
    project.change_columns(lambda sites: sites.with_role("code", Role.ID))
    chart.click(row)
    chart.expect_marks(1)
    assert verdicts(project) == marked(good=[59 - row])


@pytest.mark.parametrize(("name", "status"), [("localhost", 101), ("other.example", 403)])
def test_the_server_answers_only_to_this_computers_names(server, library, name, status):
    headers = {
        "Host": f"{name}:{server.port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        assert connection.getresponse().status == status
