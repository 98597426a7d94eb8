import json
import threading

from streamlit.testing.v1 import AppTest

from ordmetric_core.jobs import JOBS
from ordmetric_core.project.library import Library
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from pages.components.intervals import views as interval_refits


def open_page(table, **marks):
    sites = describe_sites(table)
    project = Library().create("Shops", sites, collect_marks(sites, **marks) if marks else {})
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    app.run().switch_page("pages/intervals.py").run()
    if training := JOBS.current(project.path, "training ordinal_lmnn"):
        assert training.wait(120)
    return app.run(), project


def words(app):
    assert not app.exception
    texts = [element.value for element in (*app.subheader, *app.caption, *app.text)]
    text = " ".join(texts + [element.proto.body for element in app.get("html")])
    assert "fault of its own" not in text
    return text


def figures_with_ranges(app):
    figures = [json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart")]
    return sum(any("resampling" in trace.get("name", "") for trace in data) for data in figures)


def test_without_marks_it_says_what_to_do(shops):
    assert "Nothing is learned yet" in words(open_page(shops)[0])


def test_without_ordinal_features_it_still_shows_weights_and_metric(shops, clicks):
    app, _ = open_page(shops.drop(columns="view"), **clicks)
    assert "No feature has three or more ordered levels" in words(app)
    assert len(app.get("plotly_chart")) == 2


def test_eight_marks_get_no_ratio_and_no_ranges(shops, clicks):
    app, project = open_page(shops, **clicks)
    assert "too few to tell" in words(app) and "as much as" not in words(app)
    assert len(app.get("plotly_chart")) == 4
    assert JOBS.current(project.path, "interval refits") is None


def test_resampling_can_be_cancelled_and_started_again(shops, monkeypatch):
    go_on, refit = threading.Event(), interval_refits.refit_on_halves
    monkeypatch.setattr(
        interval_refits, "refit_on_halves", lambda *given: go_on.wait(60) and refit(*given, count=3)
    )
    app, project = open_page(shops, good=list(shops.id[:25]), bad=list(shops.id[35:]))
    app.button(key="cancel_refits").click().run()
    go_on.set()
    assert "Resampling was cancelled" in words(app)
    assert figures_with_ranges(app) == 0

    next(button for button in app.button if button.label == "Resample again").click().run()
    assert JOBS.current(project.path, "interval refits").wait(60)
    assert "Not yet checked" not in words(app.run())
    assert figures_with_ranges(app) == 3
