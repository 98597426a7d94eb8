import threading

from streamlit.testing.v1 import AppTest

from ordmetric_core.evaluation.truth import TruthChoice
from ordmetric_core.jobs import JOBS
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.regressions import RidgeRegression
from ordmetric_core.ranking.target import TargetChoice
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.study.study import Study


class Twin(RidgeRegression):
    key = label = "twin"


def open_page(table, settings=None, **marks):
    sites = describe_sites(table)
    chosen = Spec.from_stored(settings or {})
    project = Project.create(
        Library().new_path(), "Shops", sites, collect_marks(sites, **marks), chosen
    )
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    return app.run().switch_page("pages/evidence.py").run(), project


def words(app, project):
    assert JOBS.current(project.path, "evidence").wait(60)
    assert not app.run().exception
    text = " ".join(element.proto.body for element in app.get("html"))
    assert "fault of its own" not in text
    return text


def test_with_too_few_marks_no_figure_is_shown(shops):
    app, project = open_page(shops.drop(columns="revenue"), good=["S00"], bad=["S58", "S59"])
    assert "add 2 more good and 1 more bad" in words(app, project)
    assert not app.metric and not app.get("plotly_chart")


def test_a_figure_from_the_marks_alone_is_no_headline(shops, clicks):
    app, project = open_page(shops.drop(columns="revenue"), **clicks)
    text = words(app, project)
    assert text.index("untested") < text.index("16 pairs") and not app.metric


def test_adopting_installs_the_options_that_the_row_was_judged_with(shops, monkeypatch):
    for key in ("auto", "ordinal_lmnn", "random_forest", "extra_trees"):
        monkeypatch.setattr(METHODS[key], "learns_from_results", False)
    monkeypatch.setitem(METHODS, Twin.key, Twin)
    target = {"column": "revenue", "higher_is_better": False}
    settings = {"method": "ridge_regression", "target": target, "truth": {"column": None}}
    app, project = open_page(shops, settings)
    words(app, project)
    figure = app.metric[0].value
    app.button(key="compare").click().run()
    assert JOBS.current(project.path, "comparison").wait(60)
    app.run().button(key="adopt_twin").click().run()
    spec = project.read().spec
    assert (spec.method, spec.options_of("twin")) == ("twin", {})
    assert spec.target == TargetChoice(**target)
    assert "Stale" not in words(app, project) and app.metric[0].value == figure


def test_direction_and_cut_are_saved_and_a_bad_cut_can_be_undone(shops, clicks):
    app, project = open_page(shops, **clicks)
    words(app, project)
    auroc = float(app.metric[0].value)
    app.selectbox(key="truth_direction").set_value(False).run()
    assert "worse than chance" in words(app, project)
    assert abs(float(app.metric[0].value) + auroc - 1) < 0.02

    app.text_input(key="truth_cut").set_value("0").run()
    assert "leaves 0 good" in words(app, project) and not app.metric
    saved = project.read().spec.truth
    assert saved == TruthChoice("revenue", False, 0)
    app.text_input(key="truth_cut").set_value("").run()
    assert f"below {shops.revenue.median():g}" in words(app, project)


def test_the_comparison_can_be_cancelled(shops, clicks, monkeypatch):
    go_on = threading.Event()
    monkeypatch.setattr(Study, "compare_methods", lambda *_: go_on.wait(60))
    app, project = open_page(shops, **clicks)
    app.button(key="compare").click().run()
    app.button(key="cancel_comparison").click().run()
    go_on.set()
    assert "This was cancelled" in words(app, project)
    assert not app.button(key="compare").disabled
