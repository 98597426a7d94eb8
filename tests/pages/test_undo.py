"""One action is one step of Undo, whose button names it, and the controls follow."""

import pytest

from ordmetric_core import Study
from ordmetric_core.ranking.marks import marks_from_extremes
from ordmetric_core.sites.columns import Role
from ordmetric_core.storage.library import Library
from pages.components.ranking.views import TABS
from tests.codes import refused
from tests.layers import study_of
from tests.markets import city
from tests.pages.tab import Tab


@pytest.fixture
def project(tmp_path):
    city().write(tmp_path)
    study = Study(tmp_path / "sites.csv").learn_from("revenue")
    study = study.with_layer(tmp_path / "homes.csv").with_shortlist(3, budget="rent=20")
    study.save(path := Library().new_path())
    return Library().open(path.stem)


def held(project):
    state = project.read()
    return state.spec, state.columns, state.marks


@pytest.mark.parametrize(
    ("place", "kind", "label", "value", "step"),
    [
        (("plan",), "selectbox", "Aim", "net_sales", "changing the aim"),
        (("plan",), "number_input", "To open", 2, "changing the shortlist"),
        (("plan",), "text_input", "Apart", "1", "setting the distance apart"),
        (("map", "method_menu"), "selectbox", "Method", "weighted_sum", "changing the method"),
        (("map", "method_menu"), "selectbox", "Learn", "", "removing the column to learn from"),
        (("map", "more_menu"), "multiselect", "Layers on", [], "changing a layer"),
        (("map", "more_menu"), "toggle", "Leave out", True, "setting the filter on marked sites"),
        (("data", "Columns"), "selectbox", "Role", Role.NAME, "changing a column's role"),
        (("export",), "text_input", "Title", "Three shops", "setting the title"),
    ],
)
def test_a_control_shows_what_undo_and_redo_restore(project, place, kind, label, value, step):
    tab, before = Tab(project).go(*place), held(project)
    old = tab.control(kind, label).value
    after = held(tab.set(kind, label, value).project)
    # A menu closes when its label changes, and the next run opens it again.
    tab.press(f"Undo {step}").run()
    assert held(project) == before != after and tab.control(kind, label).value == old
    assert tab.control("button", "Undo").disabled
    tab.press("Redo").run()
    assert held(project) == after and tab.control(kind, label).value == value


@pytest.mark.parametrize(
    ("place", "label", "step"),
    [
        (("plan",), "Remove", "removing the budget"),
        (("data", "Layers"), "Remove", "removing 1 layer"),
    ],
)
def test_a_button_is_one_step(project, place, label, step):
    before = held(project)
    tab = Tab(project).go(*place).press(label)
    assert held(project) != before
    assert tab.press(f"Undo {step}").control("button", "Undo").disabled
    assert held(project) == before


def test_opening_a_page_is_no_step(project):
    project.update_spec(title="Later")
    project.undo()
    before, tab = project.read(), Tab(project)
    places = [("ranking", view) for views in TABS.values() for view in views]
    places += [("data", name) for name in ("Columns", "Table", "Files", "Layers")]
    places += [("plan", it) for it in ("Plan", "Closing each store", "Scenarios")]
    places += [("map", "method_menu"), ("map", "more_menu")]
    for place in [*places, ("evidence",), ("intervals",), ("embedding",), ("export",)]:
        assert tab.go(*place).text and not tab.control("button", "Redo").disabled
        assert project.read() == before


def test_marks_from_a_column_and_setting_it_aside_are_one_step(project):
    before = held(project)
    project.take_marks_from("sqm", marks_from_extremes(project.load_sites(), "sqm", 2), True)
    assert len(project.read().marks) == 4
    assert project.load_sites().column("sqm").role is Role.IGNORED
    Tab(project).go("ranking").press("Undo taking marks from a column")
    assert held(project) == before and not project.read().undoes


def test_undo_spares_a_role_that_another_tab_has_changed(project):
    project.update_spec(title="Mine")
    seen = project.read()
    project.change_columns(lambda sites: sites.with_role("sqm", Role.IGNORED))
    with refused("changed_elsewhere"):
        project.undo(seen)


def test_the_sites_with_a_result_can_be_made_the_stores_again(project):
    tab = Tab(project).go("plan")
    tab.app.button(key="remove_stores").click()
    assert not study_of(tab.run().project).is_store.any()
    tab.app.session_state["new_rule"] = "Existing stores"
    tab.run().set("checkbox", "If only some sites have a result", True)
    assert study_of(project).is_store.sum() == 20


def test_undoing_an_accepted_offer_takes_its_announcement_back(project):
    project.update_spec(target=None)
    tab = Tab(project).go("data", "Columns").press("Learn from it")
    assert "now learns from" in tab.text
    assert "now learns from" not in tab.press("Undo setting the column to learn from").text
    assert tab.control("button", "Learn from it")
