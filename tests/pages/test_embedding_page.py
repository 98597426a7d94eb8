import json

from streamlit.testing.v1 import AppTest

from ordmetric_core.demos import DEMOS
from ordmetric_core.jobs import JOBS
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.study.demos import demo_study


def open_page(table, **marks):
    return open_sites(describe_sites(table), **marks)


def open_sites(sites, **marks):
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **marks))
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    return app.run().switch_page("pages/embedding.py").run()


def test_without_marks_it_says_what_to_do(shops):
    assert open_page(shops).subheader[0].value == "Nothing is learned yet"


def check_every_method(app, fewest):
    project = Library().open(app.session_state["project"])
    for key, method in METHODS.items():
        next(box for box in app.selectbox if box.label == "Method").set_value(key).run()
        if key == "ordinal_lmnn":
            assert JOBS.current(project.path, "training ordinal_lmnn").wait(120)
            app.run()
        (chart,) = app.get("plotly_chart")
        assert chart.proto.alt == f"Sites as {method.label} sees them"
        traces = json.loads(chart.proto.spec)["data"]
        assert sum(len(trace.get("customdata", ())) for trace in traces) >= fewest
        assert not any("note error" in element.proto.body for element in app.get("html"))


def test_every_method_lays_out_47_sites_by_distance(shops):
    app = open_page(shops[:47], good=["S00", "S01", "S02"], bad=["S44", "S45", "S46"])
    app.session_state["embedding_view"] = "Distances"
    check_every_method(app, 47)
    assert "Scaling axis 1" in app.get("plotly_chart")[0].proto.spec


def test_every_method_draws_king_county():
    demo = DEMOS["king_county"]
    check_every_method(open_sites(demo_study(demo).sites, good=demo.good, bad=demo.bad), 5000)


def test_a_method_that_fails_says_so_and_leaves_the_other_panel(shops):
    duplicates = shops[["id", "lat", "lon"]].assign(size=[1.5, 2.5, 4.0] * 20)
    app = open_page(duplicates, good=["S02"], bad=["S00"])
    app.toggle(key="embedding_two").set_value(True).run()
    assert len(app.get("plotly_chart")) == 2
    next(box for box in app.selectbox if box.label == "Second method").set_value("ltsa").run()
    assert len(app.get("plotly_chart")) == 1
    assert any("LTSA needs at least" in element.proto.body for element in app.get("html"))
