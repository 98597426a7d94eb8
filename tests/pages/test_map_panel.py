import pytest
from streamlit.testing.v1 import AppTest

from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project


def searching_page():
    import streamlit as st

    from pages.components.map.panel import follow_search, search_box
    from pages.components.runtime.workspace import require_workspace
    from pages.components.widgets.inbox import receive

    workspace = require_workspace()
    # A click is received in a callback, so before the page's own code.
    receive(workspace, st.session_state.pop("mail", None))
    follow_search(workspace)
    st.session_state.is_found = search_box(workspace)


@pytest.mark.parametrize(
    ("mark", "row"), [("in the search's run", 41), ("sent again", 41), ("made later", 3)]
)
def test_the_later_of_a_search_and_a_mark_selects_its_site(shops, mark, row):
    project = Project.create(Library().new_path(), "Shops", describe_sites(shops))
    app = AppTest.from_function(searching_page, default_timeout=60)
    app.session_state["project"] = project.id
    app.run().text_input(key="search").set_value("S41")
    click = {"action": "mark", "verdict": "good", "select": True, "rows": [3], "sequence": 1}
    click["table"] = project.read().table_digest
    if mark != "in the search's run":
        app.run()
    if mark == "made later":
        click["flight"] = app.session_state["selection"].flight
    app.session_state["mail"] = {"client": "map", "events": [click]}
    assert not app.run().exception
    assert list(project.read().marks) == ["S03"]
    selected = app.session_state["selection"]
    assert selected.rows == (row,)
    assert selected.opened == app.session_state["is_found"] == (row == 41)
