from streamlit.testing.v1 import AppTest

from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project


def asking_page():
    from pages.components.map.next_site import next_site, skipped_button
    from pages.components.runtime.workspace import require_workspace
    from pages.components.widgets.inbox import selection
    from pages.components.widgets.site_list import mark_buttons

    workspace = require_workspace()
    next_site(workspace)
    mark_buttons(workspace, selection(workspace).rows, "card")
    skipped_button(workspace)


def directions_page():
    from ordmetric_core.ranking.methods.auto.method import DIRECTIONS
    from pages.components.map.method_menu import directions_editor
    from pages.components.runtime.workspace import require_workspace

    directions_editor(require_workspace(), DIRECTIONS)


def opened(page, table):
    project = Project.create(
        Library().new_path(), "Shops", describe_sites(table[["id", "footfall", "vacancy"]])
    )
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["project"] = project.id
    return project, app.run()


def test_without_coordinates_each_site_is_asked_about_once(shops):
    project, app = opened(asking_page, shops.head(6))

    def press(label):
        next(button for button in app.button if label in button.label).click().run()

    for label in ("Good", "Don't know", "Bad", "Middling", "Don't know", "Good"):
        press(label)
    state = project.read()
    assert (len(state.marks), len({*state.marks, *state.remembered.skipped})) == (4, 6)
    assert "Don't know" not in [button.label for button in app.button]
    press("Offer 2 skipped sites again")
    press("Bad")
    assert len(project.read().marks) == 5


def test_a_feature_has_one_direction(shops):
    project, app = opened(directions_page, shops)
    app.multiselect[0].set_value(["footfall", "vacancy"]).run()
    app.multiselect[1].set_value(["vacancy"]).run()
    assert project.read().spec.options_of("auto") == {"directions": {"footfall": 1, "vacancy": -1}}
    assert app.multiselect[0].value == ["footfall"]
