import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest

from ordmetric_core.errors import InputError
from ordmetric_core.jobs import JOBS
from ordmetric_core.planning.rules import Rules
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.reporting.documents import DOCUMENTS
from ordmetric_core.reporting.report import page
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from pages.components.export import lists as export_lists
from pages.components.runtime import streamlit_internals
from pages.components.widgets import downloads


@pytest.fixture
def visit(shops, clicks):
    def open_page(rules):
        sites = describe_sites(shops)
        marks, settings = collect_marks(sites, **clicks), Spec(rules=rules)
        project = Project.create(Library().new_path(), "Shops", sites, marks, settings)
        app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
        app.session_state["project"] = project.id
        app.switch_page("pages/export.py").run()
        if search := JOBS.current(project.path, "shortlist"):
            assert search.wait(60)
        return app.run(), project

    return open_page


def text(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def offered(app):
    return [button.proto.label for button in app.get("download_button")]


def make(app, project, ending):
    app.button(key=f"make_{ending}").click().run()
    assert JOBS.current(project.path, f"export {ending}").wait(60)
    app.run()


def test_a_report_is_made_from_the_page_as_it_stands_and_is_never_offered_outdated(
    visit, monkeypatch
):
    given = []
    monkeypatch.setattr(page, "write_report", lambda study, _: given.append(study) or b"x")
    app, project = visit(Rules(3, vetoes=("S00",)))
    app.text_input(key="report_title").set_value("Three shops")
    make(app, project, "html")
    assert project.read().spec.title == given[0].title == "Three shops"
    assert len(given[0].picks.rows) == 3 and 0 not in given[0].picks.rows
    assert "Download the report" in offered(app)
    app.text_input(key="report_client").set_value("Acme").run()
    assert "Download the report" not in offered(app)


def test_rules_that_conflict_are_named_and_no_document_passes_them_over(visit):
    app, _ = visit(Rules(3, apart=500_000))
    assert "500 km" in text(app)
    assert all(app.button(key=f"make_{ending}").disabled for ending in DOCUMENTS)


def test_a_missing_browser_is_explained(visit, monkeypatch, tmp_path):
    monkeypatch.setenv("ORDMETRIC_CHROMIUM", str(tmp_path / "absent"))
    app, project = visit(Rules())
    make(app, project, "zip")
    assert "Install one" in text(app) and "Save as image" in text(app)


def test_a_download_that_fails_is_explained(visit):
    def fail():
        raise InputError("The disk is full.")

    app, _ = visit(Rules())
    with pytest.raises(downloads.ExplainedError):
        app.session_state["download_csv_attempts"].make(fail)
    assert "CSV: The disk is full." in text(app.run())


def test_a_long_list_is_made_in_the_background_even_without_its_shortlist(visit, monkeypatch):
    monkeypatch.setattr(export_lists, "_MOST_MADE_ON_A_CLICK", 59)
    app, project = visit(Rules(3, apart=500_000))
    assert "CSV" not in offered(app)
    make(app, project, "list")
    assert "Download the list" in offered(app)
    made = JOBS.current(project.path, "export list").result
    assert len(made.splitlines()) == 61
    app.segmented_control(key="export_format").set_value("parquet").run()
    assert "Download the list" not in offered(app)


def test_a_file_that_was_on_offer_can_be_made_after_the_next_run(monkeypatch):
    manager = MediaFileManager(MemoryMediaFileStorage("/media"))
    monkeypatch.setattr("streamlit.runtime.media_file_manager._get_session_id", lambda: "tab")
    clicked = manager.add_deferred(lambda: b"list", "text/csv", "place")
    manager.add_deferred(lambda: b"newer list", "text/csv", "place")
    manager.remove_orphaned_files()
    assert manager.execute_deferred(clicked).startswith("/media/")
    monkeypatch.setattr(streamlit_internals, "SECONDS_OF_GRACE", 0)
    manager.remove_orphaned_files()
    assert clicked not in manager._deferred_callables


def test_the_answer_to_a_download_outlasts_the_run_that_its_click_starts():
    queue, answer, text = ForwardMsgQueue(), ForwardMsg(), ForwardMsg()
    answer.backend_operation_response.deferred_file.url = "/media/list.csv"
    text.delta.new_element.markdown.body = "From the last run"
    queue.enqueue(text)
    queue.enqueue(answer)
    queue.clear(retain_lifecycle_msgs=True)
    assert queue.flush() == [answer]
