"""The server's memory over 500 clicks on the map, and over ten projects that are opened in turn.

Each is measured at rest: once the caches have filled, and again at the end. The peaks in the first
and the last fifth of the work are shown too.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice

import psutil
from playwright.sync_api import Page

from benchmarks.dashboard_session import dashboard
from benchmarks.map_speed import king_county
from ordmetric_core.ranking.marks import marks_from_extremes
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from pages.components.runtime.memory import REST_SECONDS
from tests.browser.driver import MapPage, Server, go_to, settle

_MARKS = 8
_WARM_CLICKS, _WARM_PROJECTS = 100, 3
# Keeping a ranking for each click, or a table for each project, would add several times this.
_MOST_GROWTH = 0.05


def _megabytes(server: Server) -> float:
    return float(psutil.Process(server.process.pid).memory_info().rss) / 1e6


def _at_rest(server: Server, page: Page) -> float:
    page.wait_for_timeout(1000)
    page.wait_for_function("() => !document.querySelector('.working, [data-testid=stProgress]')")
    settle(page)
    page.wait_for_timeout(1000 * (REST_SECONDS + 2))
    return _megabytes(server)


def _save(server: Server, name: str, sites: Sites) -> str:
    marks = marks_from_extremes(sites, "price", _MARKS // 2)
    return Project.create(Library(server.home).new_path(), name, sites, marks).id


def over_clicks(server: Server, page: Page, sites: int, clicks: int) -> Iterator[float]:
    """Mark ever new sites, and erase the oldest marks in turns, so that no ranking repeats."""
    page.goto(f"{server.url}/map?project={_save(server, 'Clicks', king_county(sites))}")
    page.get_by_text("stayed through your last").wait_for()
    chart = MapPage(page)
    for turn in range(clicks):
        count = chart.look("siteMap.marks.size")
        if count < _MARKS + 20:
            tool, change = ("Good", "Bad")[turn // 2 % 2], 1
            rows = chart.look(_UNMARKED, turn * 37 % (sites - 500))
        else:
            tool, change = "Erase", -1
            rows = chart.look("[...siteMap.marks.keys()]")
        (row,) = chart.clear_rows(rows, 1)
        page.keyboard.press(tool[0]) if turn else chart.pick(tool)
        chart.click(row)
        chart.wait_until(f"siteMap.marks.size === {count + change}")
        yield _megabytes(server)


_UNMARKED = (
    "Array.from({ length: 500 }, (_, n) => argument + n).filter((row) => !siteMap.marks.has(row))"
)


def over_projects(server: Server, page: Page, sites: int, projects: int) -> Iterator[float]:
    """Upload each table anew, and visit every page with it."""
    page.goto(server.url)
    for number in range(projects):
        # Tables of the same content would share their caches.
        project = Library(server.home).open(_save(server, "Sent", king_county(sites + number)))
        data = project.to_bytes()
        Library(server.home).delete(project.id)
        if number:
            go_to(page, "Data")
            page.get_by_role("tab", name="Open other sites").click()
        page.get_by_text("Saved projects").wait_for()
        settle(page)
        file = {"name": "sent.ordmetric", "mimeType": "application/octet-stream", "buffer": data}
        page.locator("input[type=file]").set_input_files(file)  # type: ignore[arg-type]
        page.get_by_text(f"{sites + number:,} sites, 15 features").wait_for()
        for title, sign in _SIGNS.items():
            go_to(page, title)
            page.get_by_text(sign).first.wait_for(state="attached")
            settle(page)
        yield _megabytes(server)


_SIGNS = {
    "Map": "stayed through your last",
    "Ranking": "It is not a probability",
    "Evidence": "ROC curve",
    "Intervals": "More of ordinal LMNN",
    "Embedding": "sites are drawn",
    "Export": "Make the report",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=20_000)
    parser.add_argument("--clicks", type=int, default=500, help="0 leaves them out")
    parser.add_argument("--projects", type=int, default=10, help="0 leaves them out")
    options = parser.parse_args()
    print(f"| {options.sites:,} sites | Start, MB | End, MB | Growth | Early and late peak, MB |")
    print("| --- | --- | --- | --- | --- |")
    growths = [0.0]
    for what, run, count, warm in (
        ("clicks", over_clicks, options.clicks, _WARM_CLICKS),
        ("projects", over_projects, options.projects, _WARM_PROJECTS),
    ):
        if not count:
            continue
        with dashboard() as (server, page):
            steps = run(server, page, options.sites, warm + count)
            list(islice(steps, warm))
            start, sizes, end = _at_rest(server, page), list(steps), _at_rest(server, page)
        fifth = max(1, count // 5)
        growths.append(end / start - 1)
        peaks = f"{max(sizes[:fifth]):.0f}, {max(sizes[-fifth:]):.0f}"
        cells = f"{start:.0f} | {end:.0f} | {growths[-1]:+.1%} | {peaks}"
        print(f"| {count} {what} | {cells} |", flush=True)
    print(f"\nThe target is a growth of at most {_MOST_GROWTH:.0%}.")
    return int(max(growths) > _MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
