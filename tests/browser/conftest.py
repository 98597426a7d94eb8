import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from ordmetric_core.project.library import Library
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.describing import describe_sites
from tests.browser.driver import Server, launch_chromium, offline_context


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium, reason = launch_chromium(playwright), "no Chromium was found"
        except Error as error:
            chromium, reason = None, f"Chromium did not start ({error.message.splitlines()[0]})"
        if not chromium:
            message = f"Browser tests cannot run: {reason}. Set ORDMETRIC_CHROMIUM to its path."
            (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("projects")) as running:
        yield running


@pytest.fixture
def library(server):
    yield Library(server.home)
    for path in server.home.iterdir():
        if path != server.log:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.fixture
def page(browser, server, library):
    """A tab with no network. Its test fails on any script error, on either side."""
    logged = len(server.log.read_text())
    context = offline_context(browser)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert not errors
    assert not [url for url in context.refused if "//tile.openstreetmap.org/" not in url]
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def visit(page, server, library):
    """Save a table as a project, and open one of its pages."""

    def open_page(table, path="map", settings=None, **marks):
        sites = describe_sites(table)
        project = library.create("Shops", sites, collect_marks(sites, **marks), settings or {})
        page.goto(f"{server.url}/{path}?project={project.id}")
        return project

    return open_page
