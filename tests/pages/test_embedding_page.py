from streamlit.testing.v1 import AppTest

from ordmetric_core.project.library import Library
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites


def open_page(table, **marks):
    sites = describe_sites(table)
    project = Library().create("Shops", sites, collect_marks(sites, **marks))
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    return app.run().switch_page("pages/embedding.py").run()


def test_without_marks_it_says_what_to_do(shops):
    assert open_page(shops).subheader[0].value == "Nothing is learned yet"


def test_a_method_that_fails_says_so_and_leaves_the_other_panel(shops):
    twins = shops[["id", "lat", "lon"]].assign(size=[1.5, 2.5, 4.0] * 20)
    app = open_page(twins, good=["S02"], bad=["S00"])
    app.toggle(key="embedding_two").set_value(True).run()
    assert len(app.get("plotly_chart")) == 2
    next(box for box in app.selectbox if box.label == "Second method").set_value("ltsa").run()
    assert len(app.get("plotly_chart")) == 1
    assert any("LTSA needs at least" in element.proto.body for element in app.get("html"))
