"""A real server and a real browser, for the browser tests and the map benchmark."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT = 45_000
_POLLING = 50
# The browser itself fails every request to another host. Playwright's routes could too, but they
# turn off the cache, and each page would fetch and compile Streamlit's scripts again.
SEALED = ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
ELSEWHERE = re.compile(r"^[^:/]+://(?!/|127\.0\.0\.1(:\d+)?/)")
expect.set_options(timeout=TIMEOUT)


def launch_chromium(playwright, *flags):
    """Chromium from ORDMETRIC_CHROMIUM, the PATH or Playwright's own store, else None."""
    places = [
        os.environ.get("ORDMETRIC_CHROMIUM"),
        *map(shutil.which, ("chromium", "chromium-browser", "google-chrome")),
        playwright.chromium.executable_path,
    ]
    path = next((place for place in places if place and Path(place).exists()), None)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    if not path:
        return None
    browser = playwright.chromium.launch(executable_path=path, args=[*quiet, *SEALED, *flags])
    browser.is_sealed = True
    return browser


def offline_context(browser, **options):
    """A browser window in which every request to another host fails and is recorded."""
    assert browser.is_sealed, "The browser must come from launch_chromium."
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
    context.set_default_timeout(TIMEOUT)
    context.refused = []

    def record(request):
        if ELSEWHERE.match(request.url):
            context.refused.append(request.url)

    context.on("requestfailed", record)
    return context


class Server:
    def __init__(self, home, script=ROOT / "app.py", **environment):
        self.home, self.script, self.environment = Path(home), script, environment
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.home.mkdir(parents=True, exist_ok=True)
        self.log = self.home / "server.log"

    def start(self):
        command = [sys.executable, "-m", "streamlit", "run", str(self.script)]
        command += [f"--server.port={self.port}", "--server.address=127.0.0.1"]
        command += ["--server.headless=true", "--browser.gatherUsageStats=false"]
        environment = {**os.environ, **self.environment, "ORDMETRIC_HOME": str(self.home)}
        self.log.touch()
        self.process = subprocess.Popen(
            command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        threading.Thread(target=self._keep_log, args=(self.process.stdout,), daemon=True).start()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + TIMEOUT / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=2).close()
                return self
            except OSError:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def _keep_log(self, output):
        """Through a pipe, so that the log goes on while the server may write no file."""
        with output, self.log.open("ab", buffering=0) as log:
            for line in output:
                log.write(line)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


def read(locator, script):
    """A long answer from a script. Playwright passes one text far faster than many numbers."""
    return json.loads(locator.evaluate(f"(element) => JSON.stringify(({script})(element))"))


def settle(page):
    """Wait until the page's script has finished."""
    # `expect` would describe the whole page after each look that fails, and then look seldom.
    finished = "[data-testid=stApp][data-test-script-state=notRunning]"
    page.wait_for_function(f"() => !!document.querySelector('{finished}')", polling=_POLLING)


def come_to_rest(page):
    """Wait until no script has run for longer than a page takes to look in on a background job."""
    page.evaluate(
        """() => new Promise(resolve => {
            let timer = setTimeout(resolve, 1500);
            new MutationObserver(() => {
                clearTimeout(timer);
                timer = setTimeout(resolve, 1500);
            }).observe(document.querySelector("[data-testid=stApp]"), {
                attributeFilter: ["data-test-script-state"],
            });
            setTimeout(resolve, 20000);
        })"""
    )
    settle(page)


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
    page.wait_for_url(f"**/{title.lower()}*")


def select(control, option):
    """Choose from a list. It closes if the page is still scrolling, and is then opened again."""
    choice = control.page.get_by_role("option", name=option, exact=True)
    control.scroll_into_view_if_needed()
    for _ in range(TIMEOUT // 3000):
        settle(control.page)
        control.click()
        control.fill(option)
        with suppress(PlaywrightTimeoutError):
            return choice.click(timeout=3000)
    raise AssertionError(f"The list never offered {option!r}.")


class MapPage:
    """The map, driven with the mouse. Scripts in its frame only look; they never click."""

    def __init__(self, page):
        self.page = page
        page.bring_to_front()
        self.frame = page.frame_locator(".st-key-map_frame iframe")
        self.root = self.frame.locator("#map_div")
        expect(self.frame.locator(".status")).to_contain_text("saved")
        settle(page)
        self.wait_until("siteMap.placed")

    def look(self, script, argument=None):
        return self.root.evaluate(f"(root, argument) => {script}", argument)

    def wait_until(self, script):
        self.root.element_handle().owner_frame().wait_for_function(
            f"() => {script}", polling=_POLLING
        )

    def pick(self, tool):
        self.frame.get_by_role("button", name=tool, exact=True).click()

    def point(self, row):
        x, y = self.look("[0, 1].map((axis) => siteMap.layer.screen[2 * argument + axis])", row)
        box = self.root.bounding_box()
        return box["x"] + x, box["y"] + y

    def click(self, row):
        self.page.bring_to_front()
        self.page.mouse.click(*self.point(row))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def clear_rows(self, candidates, count):
        """The first of these rows that stand alone, away from the controls and from one another."""
        return self.look(
            """{
              const [candidates, count] = JSON.parse(argument), layer = siteMap.layer, found = [];
              const at = (row) => L.point(layer.screen[2 * row], layer.screen[2 * row + 1]);
              for (const row of candidates) {
                const point = at(row);
                if (document.elementFromPoint(point.x, point.y) !== root) continue;
                const corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map((d) => point.floor().add(d));
                if (corners.some((at) => String(layer.sitesAt(at)) !== String(row))) continue;
                if (found.every((other) => at(other).distanceTo(point) > 25)) found.push(row);
                if (found.length === count) return found;
              }
              throw new Error("too few sites stand alone");
            }""",
            json.dumps([[int(row) for row in candidates], count]),
        )

    def expect_marks(self, count):
        expect(self.frame.locator(".status")).to_have_text(
            f"{count} mark{'s' * (count != 1)} saved"
        )
        self.wait_until("!siteMap.state.isPartial")

    def view(self):
        """The zoom and the corner's pixel, once the map is at rest."""
        return self.look(
            """new Promise(function check(resolve) {
              const { map } = siteMap;
              if (map._animatingZoom || map._panAnim?._inProgress) setTimeout(check, 20, resolve);
              else resolve([map.getZoom(), map.getPixelBounds().min.round()]);
            })"""
        )

    def pixels(self, colour):
        """How many of the canvas's pixels have this colour."""
        return self.look(
            """{
              const { width, height } = siteMap.layer.canvas;
              const canvas = new OffscreenCanvas(width, height);
              for (const layer of [siteMap.layer.canvas, siteMap.layer.overlay]) {
                canvas.getContext("2d").drawImage(layer, 0, 0);
              }
              const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
              let count = 0;
              for (let i = 0; i < data.length; i += 4) {
                count += ((data[i] << 16) | (data[i + 1] << 8) | data[i + 2]) === argument;
              }
              return count;
            }""",
            int(colour[1:], 16),
        )


def downloaded(page, label):
    button = page.get_by_test_id("stDownloadButton").filter(has_text=label).first
    button.wait_for()
    settle(page)
    with page.expect_download() as download:
        button.locator("button").last.click()
    return download.value.path()


def verdicts(project):
    return {key: mark.verdict.value for key, mark in project.read().marks.items()}


def upload(page, name, data, within=None):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    control = (within or page).locator("input[type=file]:enabled").first
    control.wait_for(state="attached")
    settle(page)
    control.set_input_files(file)


def use_table(page):
    page.locator("button:enabled", has_text="Use this table").click()


def open_view(page, view):
    """One view of the Ranking page, or a tab of the Plan page."""
    from pages.components.ranking.views import TABS

    tab = next((tab for tab, views in TABS.items() if view in views), view)
    page.get_by_role("tab", name=tab, exact=True).click()
    settle(page)
    if view != tab:
        page.locator(f".st-key-ranking_view_{tab}").get_by_text(view, exact=True).click()
        settle(page)


def unfold(page, title):
    page.locator("summary", has_text=title).click()
    come_to_rest(page)
