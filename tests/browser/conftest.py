import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from tests.browser.driver import ROOT, Server, launch_chromium, offline_context

THRIFT = (
    # Graphics are emulated: do so only for WebGL, and with one sample a pixel.
    "--disable-gpu",
    "--webgl-antialiasing-mode=none",
    "--webgl-msaa-sample-count=0",
    # All tabs share one process, which keeps the scripts that it has compiled.
    "--process-per-site",
    "--js-flags=--no-flush-bytecode",
)
# Streamlit's spinners and fades would keep a core busy while a test waits. The map's frame keeps
# its own, since Leaflet listens for their end.
STILL = """if (window === top) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("*, ::before, ::after { animation-duration: 0s !important;"
    + "transition-duration: 0s !important; }");
  document.adoptedStyleSheets.push(sheet);
}"""


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium, reason = launch_chromium(playwright, *THRIFT), "no Chromium was found"
        except Error as error:
            chromium, reason = None, f"Chromium did not start ({error.message.splitlines()[0]})"
        if not chromium:
            message = f"Browser tests cannot run: {reason}. Set ORDMETRIC_CHROMIUM to its path."
            (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    hooks = tmp_path_factory.mktemp("hooks")
    (hooks / "sitecustomize.py").write_text("from tests.browser.hooks import install\ninstall()\n")
    search_path = os.pathsep.join(map(str, (hooks, ROOT)))
    with Server(tmp_path_factory.mktemp("projects"), PYTHONPATH=search_path) as running:
        yield running


@pytest.fixture
def hold(server, library):
    """While this file exists training stalls, so that no test races a fast computer."""
    return server.home / "hold"


@pytest.fixture
def library(server):
    if server.process.poll() is not None:  # a test that killed it has failed
        server.start()
    yield Library(server.home)
    for path in server.home.iterdir():
        if path != server.log:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.fixture(scope="session")
def idle_tab(browser):
    """Holds open the process that tabs share, so that Streamlit's scripts are compiled once."""
    context = offline_context(browser)
    context.add_init_script(STILL)
    return context.new_page()


@pytest.fixture
def page(idle_tab, server, library):
    """A new tab with no network. Its test fails on any script error, on either side."""
    logged = len(server.log.read_text())
    context, errors = idle_tab.context, []

    def record(error):
        errors.append(error.error)

    # Tests share a window, so each clears what the last one may have left.
    context.set_offline(False)
    idle_tab.goto(f"{server.url}/_stcore/health")
    idle_tab.evaluate("localStorage.clear()")
    context.clear_cookies()
    context.refused.clear()
    context.on("weberror", record)
    yield context.new_page()
    for opened in context.pages:
        if opened != idle_tab:
            opened.close()
    context.remove_listener("weberror", record)
    assert not errors
    assert not [url for url in context.refused if "//tile.openstreetmap.org/" not in url]
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def visit(page, server, library):
    """Save a table as a project, and open one of its pages."""

    def open_page(table, path="map", settings=None, **marks):
        sites = describe_sites(table)
        chosen = Spec.from_stored(settings or {})
        project = Project.create(
            library.new_path(), "Shops", sites, collect_marks(sites, **marks), chosen
        )
        page.goto(f"{server.url}/{path}?project={project.id}")
        return project

    return open_page
