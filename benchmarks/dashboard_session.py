"""A server and one offline browser tab, for the benchmarks that drive the dashboard."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.driver import Server, launch_chromium, offline_context

# Emulating a graphics card would take the processor from the server: do so only for WebGL.
_NO_GPU = ("--disable-gpu", "--webgl-antialiasing-mode=none", "--webgl-msaa-sample-count=0")


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright, *flags)
        yield browser or sys.exit("No Chromium: set ORDMETRIC_CHROMIUM.")


@contextmanager
def dashboard() -> Iterator[tuple[Server, Page]]:
    """The dashboard with no projects. A script error on either side ends the benchmark."""
    with (
        chromium(*_NO_GPU) as browser,
        tempfile.TemporaryDirectory() as home,
        Server(home) as server,
    ):
        context, errors = offline_context(browser), []
        context.set_default_timeout(600_000)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        try:
            yield server, context.new_page()
        finally:
            if "Traceback" in (log := server.log.read_text()) or errors:
                sys.exit("\n".join(["The dashboard failed.", *errors, log]))
