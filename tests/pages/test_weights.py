from streamlit.testing.v1 import AppTest

from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project


def editor_page():
    from pages.components.runtime.workspace import require_workspace
    from pages.components.widgets.weights import weights_editor

    weights_editor(require_workspace())


def weights(app):
    return [field for field in app.text_input if field.label.startswith("Weight")]


def test_weights_start_from_the_marks_and_are_saved_under_their_own_method(shops, clicks):
    sites = describe_sites(shops[["id", "footfall", "vacancy"]])
    settings = Spec(method="sskdml", options={"sskdml": {"width": 1.0}})
    project = Project.create(
        Library().new_path(), "Shops", sites, collect_marks(sites, **clicks), settings
    )
    app = AppTest.from_function(editor_page, default_timeout=60)
    app.session_state["project"] = project.id
    app.run().toggle[0].set_value(True).run()
    assert [field.value for field in weights(app)] == ["1", "-1"]
    weights(app)[1].set_value("-2,5").run()
    assert project.read().spec.options == {
        "sskdml": {"width": 1.0},
        "weighted_sum": {"weights": {"footfall": 1, "vacancy": -2.5}},
    }
    app.toggle[0].set_value(False).run()
    assert not weights(app)
    assert project.read().spec.options["weighted_sum"] == {"weights": None}
