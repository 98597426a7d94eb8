"""What the pages show while ordinal LMNN trains, and after its inputs change."""

import threading

import pytest
from streamlit.testing.v1 import AppTest

from ordmetric_core.jobs import JOBS
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project


@pytest.fixture
def project(shops, clicks):
    sites = describe_sites(shops)
    marks = collect_marks(sites, **clicks)
    return Project.create(Library().new_path(), "Shops", sites, marks, Spec(method="ordinal_lmnn"))


@pytest.fixture
def gate(monkeypatch):
    """Training waits while this is clear."""
    event, rank = threading.Event(), Ranker.rank
    monkeypatch.setattr(Ranker, "rank", lambda *given: event.wait(60) and rank(*given))
    yield event
    event.set()


def visit(project, page):
    """A fresh session, as after a refresh."""
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    app.run().switch_page(f"pages/{page}.py").run()
    assert not app.exception
    return app


def text(app):
    return " ".join(element.proto.body for element in app.get("html"))


def downloads(app):
    return [button.proto.label for button in app.get("download_button")]


def job_of(project):
    return JOBS.current(project.path, "training ordinal_lmnn")


def test_an_old_ranking_is_labelled_stale_everywhere_until_training_ends(project, gate):
    assert downloads(visit(project, "export")) == ["Project file"]
    gate.set()
    assert job_of(project).wait(60)
    assert "CSV" in downloads(visit(project, "export"))

    gate.clear()
    project.set_marks({"S00": None})
    for page in ("map", "ranking", "export"):
        app = visit(project, page)
        assert "Stale" in text(app)
    assert "CSV, stale" in downloads(app)

    app.button(key="cancel_training").click().run()
    gate.set()
    assert "Stale" in text(app.run())
    next(button for button in app.button if button.label == "Start again").click().run()
    assert job_of(project).wait(60)
    assert "Stale" not in text(app.run())
    assert "CSV" in downloads(app)


def test_a_column_that_cannot_be_learned_from_is_explained_once(project):
    project.update_spec(target={"column": "format"})
    assert text(visit(project, "map")).count("order is not known") == 1


def test_the_menu_chooses_a_column_and_its_direction_and_goes_back_to_marks(project):
    app = visit(project, "map")

    def in_menu():
        app.session_state["method_menu"] = True
        return app.run()

    in_menu().selectbox(key="learn_from").set_value("revenue").run()
    in_menu().radio(key="higher_is_better").set_value(False).run()
    assert job_of(project).wait(60)
    assert "Lower is better" in text(app.run())
    scores = job_of(project).result.scores
    assert scores["S59"] > scores["S00"]

    in_menu().selectbox(key="learn_from").set_value("").run()
    assert job_of(project).wait(60)
    assert len(job_of(project).result.marks) == 8
