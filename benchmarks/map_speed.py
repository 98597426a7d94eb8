"""Seconds from a click to a recoloured map, model included, against plain folium markers.

The clock runs in headless Chromium from the mouse button to the frame with the new colours. The
sites are King County's, cut down or repeated with noise.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

from benchmarks.dashboard_session import chromium
from ordmetric_core.demos import DEMOS
from ordmetric_core.ranking.marks import marks_from_extremes
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.study.demos import demo_study
from tests.browser.driver import ROOT, Server, offline_context

# Each app's script, its page, and how its frame tells the number of marks that it has drawn.
_APPS = {
    "Ordmetric": (ROOT / "app.py", "map", "window.siteMap?.state?.marks.length"),
    "folium markers": (Path(__file__).with_name("folium_peer.py"), "", "window.markCount"),
}
_MARKS = 8
# The least speed-up, by number of sites.
_TARGETS = {20_000: 18, 200_000: 35}
_MOST_FOR_MANY_PEER_CLICKS = 50_000

# The clock starts as the button goes down. It stops two frames after the new colours were drawn,
# when they are on screen.
_STOPWATCH = """(count) => {
  addEventListener("pointerdown", (event) => (window.started = event.timeStamp), { capture: true });
  window.stopped = new Promise(function check(resolve) {
    if (COUNT !== count) return setTimeout(check, 2, resolve);
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now())));
  });
}"""


def king_county(count: int) -> Sites:
    """King County cut to this many sites, or repeated with a little noise to reach it."""
    sites = demo_study(DEMOS["king_county"]).sites
    random = np.random.default_rng(0)
    frame = sites.frame.sample(count, replace=count > len(sites), random_state=0, ignore_index=True)
    frame["id"] = np.arange(1, count + 1)
    for name, spread in (("lat", 0.002), ("lon", 0.002), ("sqft_living", 30), ("sqft_lot", 30)):
        frame[name] = (frame[name] + random.normal(0, spread, count)).round(5)
    return Sites(frame, sites.columns)


def time_clicks(browser: Browser, app: str, sites: Sites, clicks: int) -> list[float]:
    script, path, mark_count = _APPS[app]
    with tempfile.TemporaryDirectory() as home, Server(home, script) as server:
        project = Project.create(
            Library(home).new_path(), app, sites, marks_from_extremes(sites, "price", _MARKS // 2)
        )
        context = offline_context(browser)
        context.set_default_timeout(600_000)
        page = context.new_page()
        page.goto(f"{server.url}/{path}?project={project.id}")
        holder = page.locator("iframe").element_handle()
        frame = holder.content_frame()
        frame.wait_for_function(f"() => {mark_count} === {_MARKS}")
        seconds = []
        for number in range(1, clicks + 2):
            page.wait_for_timeout(1500)  # a user's pause, in which the last run ends
            x, y = frame.evaluate(_FIND_SITE, sites.positions[number * 200 :][:200].tolist())
            frame.evaluate(_STOPWATCH.replace("COUNT", mark_count), _MARKS + number)
            box = holder.bounding_box()
            page.mouse.click(box["x"] + x, box["y"] + y)
            seconds.append(frame.evaluate("stopped.then((time) => (time - started) / 1000)"))
        context.close()
    return seconds[1:]  # the first click warms both apps up


# The first of these positions that is well inside the map and not under a mark or a badge.
_FIND_SITE = """(positions) => {
  const inner = L.bounds([170, 70], map.getSize().subtract([90, 20]));
  const isFree = (point) => {
    const rows = window.siteMap?.layer.sitesAt(point);
    return !rows || (rows.length === 1 && !siteMap.marks.has(rows[0]));
  };
  const points = positions.map((position) => map.latLngToContainerPoint(position));
  const { x, y } = points.find((point) => inner.contains(point) && isFree(point));
  return [x, y];
}"""


def compare(browser: Browser, count: int, clicks: int, target: float) -> bool:
    """Print both apps' times on this many sites, and say whether the target is met."""
    sites, medians = king_county(count), []
    print(f"| {count:,} sites | Median, s | Range, s |\n| --- | --- | --- |")
    for app in _APPS:
        is_slow = app != "Ordmetric" and count > _MOST_FOR_MANY_PEER_CLICKS
        seconds = time_clicks(browser, app, sites, min(clicks, 2) if is_slow else clicks)
        medians.append(statistics.median(seconds))
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"| {app} | {medians[-1]:.2f} | {spread} |", flush=True)
    ratio = medians[1] / medians[0]
    print(f"\n{ratio:.1f} times faster; the target is {target:g}.\n")
    return ratio >= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, help="by default both 20,000 and 200,000")
    parser.add_argument("--clicks", type=int, default=5)
    parser.add_argument("--target", type=float, help="least speed-up that passes")
    options = parser.parse_args()
    met = []
    with chromium() as browser:
        for count in [options.sites] if options.sites else _TARGETS:
            usual = _TARGETS.get(count, min(_TARGETS.values()))
            target = usual if options.target is None else options.target
            met.append(compare(browser, count, options.clicks, target))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
