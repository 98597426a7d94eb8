"""Seconds until the help and the first screen are there, against peers in the same run."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.dashboard_session import chromium
from tests.browser.driver import ROOT, MapPage, Server, offline_context

_HEAVY = "import folium, numba, pandas, scipy.spatial, sklearn.manifold"
_EMPTY_APP = 'import streamlit as st\nst.button("Open ranked")\n'
_READING_SECONDS = 4
# Both as shares of the time that the heavy libraries take to import. Waiting for them would be 1.
_MOST_FOR_HELP, _MOST_ABOVE_EMPTY_APP = 0.25, 0.5


def time_python(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def time_screen(browser: Browser, source: str | None = None, then_demo: bool = False) -> float:
    """From a server's start to its first button, or from a click there to the demo's map."""
    with tempfile.TemporaryDirectory() as home, offline_context(browser) as context:
        script, page = ROOT / "app.py", context.new_page()
        if source:
            (script := Path(home, "peer.py")).write_text(source)
        start = time.perf_counter()
        with Server(home, script) as server:
            page.goto(server.url)
            page.wait_for_function("() => document.body.innerText.includes('Open ranked')")
            if then_demo:
                page.wait_for_timeout(1000 * _READING_SECONDS)
                start = time.perf_counter()
                page.locator(".st-key-ranked_athens button").click()
                MapPage(page)
            return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with chromium() as browser:
        cases: dict[str, Callable[[], float]] = {
            "Importing the heavy libraries": partial(time_python, "-c", _HEAVY),
            "`ordmetric --help`": partial(time_python, "-m", "ordmetric_core", "--help"),
            "An empty Streamlit app, from its server's start": partial(
                time_screen, browser, _EMPTY_APP
            ),
            "The first screen, likewise": partial(time_screen, browser),
            "From there, a click to a demo's map": partial(time_screen, browser, then_demo=True),
        }
        # The cases take turns, so that a busy moment does not fall on one alone.
        rounds = [[case() for case in cases.values()] for _ in range(repeats)]
    heavy, help_, empty, first, _ = medians = list(
        map(statistics.median, zip(*rounds, strict=True))
    )
    print("| | Median, s |\n| --- | --- |")
    for name, seconds in zip(cases, medians, strict=True):
        print(f"| {name} | {seconds:.2f} |")
    for_help, above_empty = help_ / heavy, (first - empty) / heavy
    print(
        f"\nAs shares of the heavy imports' time, the help takes {for_help:.2f} (target: at most "
        f"{_MOST_FOR_HELP}), and the first screen {above_empty:.2f} more than the empty app "
        f"(target: at most {_MOST_ABOVE_EMPTY_APP})."
    )
    return int(for_help > _MOST_FOR_HELP or above_empty > _MOST_ABOVE_EMPTY_APP)


if __name__ == "__main__":
    sys.exit(main())
