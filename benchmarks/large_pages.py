"""Seconds until each page and view is usable at 200,000 sites, from the upload to the report.

It fails on any error, on a long wait with no sign of progress, and on a view that is sent too much.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks.dashboard_session import dashboard
from benchmarks.national_grid import national_grid
from ordmetric_core.reporting.lists.formats import FORMATS
from tests.browser.driver import MapPage, come_to_rest, go_to, open_view, select, unfold, use_table

_MOST_SILENT_SECONDS = 2.5
# The map needs each site's position, name and rank. The table itself is five times this.
_MOST_BYTES_A_SITE, _MOST_OTHER_BYTES = 50, 2_000_000

# Keeps the longest time without a sign of progress, and the most that one run has sent.
_WATCH = """if (window === top) {
  const signs = "[data-testid=stSpinner], [data-testid=stProgress], .working,"
    + "[data-testid=stFileChipIconSpinner]";
  window.watch = { since: 0, silence: 0, bytes: 0, mostBytes: 0 };
  window.look = () => {
    const now = performance.now();
    watch.silence = Math.max(watch.silence, now - watch.since);
    if (document.querySelector(signs)) watch.since = now;
    return watch;
  };
  setInterval(look, 50);
  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => {
        watch.mostBytes = Math.max(watch.mostBytes, (watch.bytes += data.byteLength));
      });
    }
    send(data) {
      watch.bytes = 0;
      super.send(data);
    }
  };
}"""
_RESET = "Object.assign(watch, { since: performance.now(), silence: 0, bytes: 0, mostBytes: 0 })"


class Tour:
    """Times each step, and collects what misses a target."""

    def __init__(self, page: Page, sites: int, pictures: Path | None) -> None:
        self.page, self.sites, self.pictures = page, sites, pictures
        self.misses: list[str] = []
        page.add_init_script(_WATCH)

    @contextmanager
    def step(self, name: str, until: str | Locator | None = None) -> Iterator[None]:
        """Time the action inside, until this text or element shows and the run has ended."""
        page, failure = self.page, self.page.locator(".note.error")
        page.evaluate(_RESET)
        start = time.perf_counter()
        yield
        if until is not None:
            shown = page.get_by_text(until) if isinstance(until, str) else until
            shown.or_(failure).first.wait_for(state="attached")
        page.locator("[data-test-script-state=notRunning]").wait_for()
        seconds, watch = time.perf_counter() - start, page.evaluate("look()")
        silence, sent = watch["silence"] / 1000, watch["mostBytes"]
        print(f"| {name} | {seconds:.1f} | {silence:.1f} | {sent / 1e6:.1f} |", flush=True)
        if self.pictures:
            page.wait_for_timeout(500)
            page.screenshot(path=self.pictures / f"{name}.png")
        if failure.count():
            sys.exit(f"{name}: {failure.first.inner_text()}")
        if silence > _MOST_SILENT_SECONDS:
            self.misses.append(f"{name}: {silence:.1f} s with no sign of progress.")
        if sent > _MOST_BYTES_A_SITE * self.sites + _MOST_OTHER_BYTES:
            self.misses.append(f"{name}: one run sent {sent / 1e6:.1f} MB.")

    def press(self, name: str, role: str = "button") -> None:
        self.page.get_by_role(role, name=name).first.click()  # type: ignore[arg-type]

    def choose(self, label: str, option: str) -> None:
        select(self.page.get_by_role("combobox", name=label).last, option)

    def enter(self, label: str, text: str) -> None:
        self.page.get_by_label(label, exact=True).first.fill(text)
        self.page.keyboard.press("Enter")

    def tab(self, page: str, name: str, until: str | Locator) -> None:
        with self.step(f"{page}: {name}", until):
            open_view(self.page, name) if page == "Ranking" else self.press(name, "tab")


def data_page(tour: Tour, file: Path) -> None:
    page = tour.page
    page.get_by_text("More demos").wait_for()
    with tour.step("Data: upload", "Use this table"):
        page.locator("input[type=file]").set_input_files(file)
    with tour.step("Data: use the table", page.locator(".distribution")):
        use_table(page)
    with tour.step("Data: change a role", "31 features"):
        select(page.locator(".st-key-column_3_role").get_by_role("combobox"), "Not used")
    tour.tab("Data", "Table", page.get_by_test_id("glide-cell-1-0"))
    tour.tab("Data", "Files", "Revise")
    page.get_by_text("Revise", exact=True).click()
    with tour.step("Data: compare a revision", "The project as it is now"):
        page.locator(".st-key-revised input[type=file]").set_input_files(file)


def map_page(tour: Tour, outcome: str) -> None:
    page = tour.page
    frame = page.frame_locator(".st-key-map_frame iframe")

    def drawn(script: str) -> None:
        frame.locator("#map_div").element_handle().owner_frame().wait_for_function(  # type: ignore[union-attr]
            f"() => window.siteMap?.state && {script}"
        )

    def click(name: str) -> None:
        count = chart.look("siteMap.marks.size")
        (row,) = chart.clear_rows(range(1000 * count, 1000 * count + 1000), 1)
        with tour.step(f"Map: click, {name}"):
            chart.click(row)
            drawn(f"siteMap.marks.size === {count + 1}")

    with tour.step("Map: open and prepare"):
        go_to(page, "Map")
        drawn("siteMap.placed")
    chart = MapPage(page)
    tour.tab("Map", "Marks", "0 good")
    tour.press("Marks from a column")
    with tour.step("Map: choose a column of marks", "4 good, 4 bad"):
        tour.choose("Column", outcome)
    with tour.step("Map: add its marks"):
        tour.press("Add these marks")
        drawn("siteMap.ranks")
    click("Automatic")
    tour.tab("Map", "Why", "The bars add up")
    tour.tab("Map", "Similar sites", "The nearest under")
    with tour.step("Map: search", "sites found"):
        tour.enter("Search", "7")
    tour.enter("Search", "")
    with tour.step("Map: colour by chance"):
        tour.press("Chance", "radio")
        drawn("siteMap.state.legend.title.includes('fifth')")
    tour.press("Rank", "radio")
    for method in ("SSKDML", "Ordinal LMNN", "Automatic"):
        tour.press("Method:")
        with tour.step(f"Map: choose {method}", f"Method: {method}"):
            tour.choose("Method", method)
        page.locator(".st-key-job_training").wait_for(state="detached")
        # The menu opens again as its label changes, so a key press may come too early.
        come_to_rest(page)
        while page.get_by_role("combobox", name="Method").count():
            page.keyboard.press("Escape")
            come_to_rest(page)
        click(method)
    chart.pick("Fit all")
    box = chart.root.bounding_box()
    with tour.step("Map: select nearly all sites", "sites selected"):
        chart.pick("Box")
        left, top = box["x"] + 150, box["y"] + 60
        chart.drag((left, top), (left + box["width"] - 220, top + box["height"] - 70))
    with tour.step("Map: mark them all"):
        page.locator(".st-key-card_neutral button").click()
        drawn("siteMap.marks.size > 1000")
    with tour.step("Map: undo that"):
        tour.press("Undo")
        drawn("siteMap.marks.size < 1000")
    tour.tab("Map", "Next site", "Is this site good")


def ranking_page(tour: Tour, outcome: str, file: Path) -> None:
    page = tour.page
    with tour.step("Ranking: open", page.get_by_test_id("glide-cell-1-0")):
        go_to(page, "Ranking")
    with tour.step("Ranking: sort", "Highest first"):
        tour.choose("Sort by", outcome)
    tour.press("Filter")
    tour.choose("Column", outcome)
    tour.enter("Value", "500000")
    with tour.step("Ranking: filter", page.locator(".rule")):
        page.locator(".st-key-filter_add button").click()
    page.keyboard.press("Escape")
    tour.tab("Ranking", "Compare", page.locator(".side-by-side"))
    tour.tab("Ranking", "What matters", page.locator(".st-key-response_0 .trace"))
    tour.tab("Ranking", "Why this site", "The bars add up")
    tour.tab("Ranking", "How sure", "stayed through your last")
    tour.tab("Ranking", "New sites", "Each new site gets a score")
    tour.press("Upload", "radio")
    with tour.step("Ranking: score as many new sites", "The download has all of them"):
        page.locator("input[type=file]").set_input_files(file)
    with tour.step("Plan: open", "Make a plan"):
        go_to(page, "Plan")
    with tour.step("Plan: make a plan", "Open 8 sites"):
        tour.press("Make a plan")
    unfold(page, "Rules")
    with tour.step("Plan: keep picks 20 km apart", "High scorers that were left out"):
        tour.enter("Apart (km)", "20")
    tour.tab("Plan", "Scenarios", "A scenario keeps your marks")
    with tour.step("Plan: save a scenario", "These two are the same"):
        tour.enter("Save the present state as", "First")
    open_view(page, "Plan")
    tour.enter("To open", "10")
    page.get_by_text("Open 10 sites").wait_for()
    with tour.step("Plan: compare scenarios", "The shortlists share"):
        open_view(page, "Scenarios")


def judging_pages(tour: Tour, outcome: str) -> None:
    page = tour.page
    with tour.step("Evidence: open", page.get_by_test_id("stMetricValue")):
        go_to(page, "Evidence")
    if not page.get_by_text("held-out sites").count():
        with tour.step("Evidence: judge against a column", "held-out sites"):
            tour.choose("Judge against", f"Column: {outcome}")
    with tour.step("Evidence: compare all methods", "This holds for your present marks"):
        page.locator(".st-key-compare button").click()
    if page.get_by_text("Failed", exact=True).count():
        tour.misses.append("A method failed in the comparison.")
    with tour.step("Intervals: open", "More of ordinal LMNN"):
        go_to(page, "Intervals")
    with tour.step("Embedding: open", page.locator(".legend")):
        go_to(page, "Embedding")
    with tour.step("Embedding: distances", "Scaling axis 1"):
        tour.press("Distances", "radio")
    with tour.step("Embedding: 3-D", page.locator("#scene canvas")):
        tour.press("3-D", "radio")


def export_page(tour: Tour) -> None:
    def fetch(name: str, label: str) -> None:
        """Once a download has begun, the browser shows its progress."""
        button = tour.page.get_by_test_id("stDownloadButton").filter(has_text=label).first
        with tour.step(f"Export: begin to download {name}"), tour.page.expect_download() as file:
            button.locator("button").last.click()
        if not file.value.path().stat().st_size:
            tour.misses.append(f"{name}: the file is empty.")

    def make(name: str, what: str, label: str) -> None:
        with tour.step(f"Export: make {name}", label):
            tour.press(f"Make the {what}")
        fetch(name, label)

    with tour.step("Export: open", "The shortlist of 10"):
        go_to(tour.page, "Export")
    make("the report", "report", "Download the report")
    make("the map", "map", "Download the map")
    make("the figures", "figures", "All figures")
    is_long = tour.page.get_by_text("Make the list").count()
    for kind in FORMATS.values():
        if is_long:
            tour.press(kind.label, "radio")
            tour.page.get_by_text("Make the list").wait_for()
            make(kind.label, "list", "Download the list")
        else:
            fetch(kind.label, kind.label)
    fetch("the project", "Project file")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=200_000)
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each step")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, dashboard() as (server, page):
        file, outcome = Path(folder, "grid.csv"), "revenue"
        national_grid(options.sites).to_csv(file, index=False)
        tour = Tour(page, options.sites, options.pictures)
        print(f"| {options.sites:,} sites | Usable after, s | Longest silence, s | Sent, MB |")
        print("| --- | --- | --- | --- |")
        page.goto(server.url)
        data_page(tour, file)
        map_page(tour, outcome)
        ranking_page(tour, outcome, file)
        judging_pages(tour, outcome)
        export_page(tour)
    print("", *tour.misses or ["Every step met the targets."], sep="\n")
    return int(bool(tour.misses))


if __name__ == "__main__":
    sys.exit(main())
