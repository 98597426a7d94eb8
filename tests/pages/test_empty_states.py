"""What each page says when it lacks something."""

import pytest
from streamlit.testing.v1 import AppTest

from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project

PAGES = sorted(path.stem for path in (APP_FOLDER / "pages").glob("[a-z]*.py"))


def shown(page, project=None):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    if project:
        app.session_state["project"] = project
    app.run().switch_page(f"pages/{page}.py").run()
    assert not app.exception
    texts = [element.value for element in (*app.markdown, *app.subheader, *app.caption)]
    text = " ".join(texts + [element.proto.body for element in app.get("html")])
    assert "fault of its own" not in text
    return text


@pytest.mark.parametrize("page", PAGES)
def test_with_no_project(page):
    assert ("Try a demo" if page == "data" else "No sites yet") in shown(page)


@pytest.mark.parametrize("page", PAGES)
def test_a_damaged_project_is_explained_and_left_alone(page, shops):
    project = Project.create(Library().new_path(), "Shops", describe_sites(shops))
    damaged = project.path.read_bytes()[:5000]
    project.path.write_bytes(damaged)
    assert "damaged" in shown(page, project.id)
    assert project.path.read_bytes() == damaged


@pytest.mark.parametrize("page", ["ranking", "export"])
def test_with_no_marks(page, shops):
    project = Project.create(Library().new_path(), "Shops", describe_sites(shops))
    assert "Nothing is ranked yet" in shown(page, project.id)


@pytest.mark.parametrize("page", [page for page in PAGES if page != "data"])
def test_with_no_usable_feature(page, shops, clicks):
    sites = describe_sites(shops[["id", "lat", "lon"]].assign(size=1.5))
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **clicks))
    text = shown(page, project.id)
    assert 'role="alert"' in text
    assert "feature" in text
