"""What the server lets go of."""

import gc
import threading
import weakref

import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.state.common import TESTING_KEY
from streamlit.testing.v1 import AppTest

from ordmetric_core.jobs import JOBS
from ordmetric_core.ranking.marks import Mark, Verdict, collect_marks
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from pages.components.runtime import workspace
from pages.components.widgets.inbox import Selection


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(workspace, "_PAUSE", 0)
    return AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)


def save(table, clicks):
    sites = describe_sites(table)
    return Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **clicks))


def show(app, project, page):
    app.session_state["project"] = app.query_params["project"] = project.id
    # Unlike a server, AppTest would leave app.py out, and keep each list's labels for ever.
    for key in ("has_navigation", TESTING_KEY):
        if key in app.session_state:
            del app.session_state[key]
    assert not app.switch_page(f"pages/{page}.py").run().exception
    for thread in threading.enumerate():
        if thread.name == "ordmetric-job":
            thread.join(60)


def alive(references):
    gc.collect()
    return [reference() is not None for reference in references]


def test_old_projects_tables_are_released(app, shops, clicks, monkeypatch):
    tables, load = [], Project.load_sites

    def load_and_watch(project):
        tables.append(weakref.ref((sites := load(project)).frame))
        return sites

    monkeypatch.setattr(Project, "load_sites", load_and_watch)
    first, *later = (save(shops.assign(frontage=shops["frontage"] + n), clicks) for n in (1, 2, 3))
    for page in ("data", "map", "ranking", "evidence", "embedding", "export"):
        show(app, first, page)
    assert JOBS.current(first.path, "evidence").result
    for project in later:
        assert all(alive(tables))
        show(app, project, "map")
    assert alive(tables) == [False, True, True]
    assert JOBS.current(first.path, "evidence") is None


def test_widgets_that_are_gone_hold_no_rankings(app, shops, clicks, monkeypatch):
    shown, nearest = weakref.WeakSet(), Ranking.nearest_kinds
    monkeypatch.setattr(
        Ranking, "nearest_kinds", lambda it, rows: shown.add(it) or nearest(it, rows)
    )
    project = save(shops, clicks)
    for row in range(10, 17):
        project.set_marks({f"S{row}": Mark(Verdict.GOOD)})
        # The note's field is a new widget for each site.
        app.session_state["selection"] = Selection(project.read().table_digest, (row,))
        app.session_state["card_tab"] = "Note, pin"
        show(app, project, "map")
        assert [field for field in app.text_input if field.label == "Note"]
    gc.collect()
    assert 1 <= len(shown) <= 3


def test_a_used_upload_is_freed(app, shops, monkeypatch):
    freed, remove = [], MemoryUploadedFileManager.remove_file

    def remove_and_note(manager, session, file):
        freed.extend(record.name for record in manager.get_files(session, [file]))
        remove(manager, session, file)

    monkeypatch.setattr(MemoryUploadedFileManager, "remove_file", remove_and_note)
    app.run().file_uploader[0].upload("shops.csv", shops.to_csv(index=False).encode()).run()
    next(it for it in app.button if it.label == "Use this table").click().run()
    assert [entry.name for entry in Library().entries()] == ["shops"]
    assert freed == ["shops.csv"]
