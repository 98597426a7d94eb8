from dataclasses import replace

from streamlit.testing.v1 import AppTest

from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from pages.components.ranking.views import view_state
from pages.components.widgets.inbox import Selection


def open_page(table, page, selected=(), **marks):
    sites = describe_sites(table)
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **marks))
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    app.session_state["selection"] = Selection(project.read().table_digest, selected)
    return app.run().switch_page(f"pages/{page}.py")


def read(app, tab, key="ranking_tab"):
    for name, value in (view_state(tab) if key == "ranking_tab" else {key: tab}).items():
        app.session_state[name] = value
    assert not app.run().exception
    text = " ".join(element.proto.body for element in app.get("html"))
    assert 'role="alert"' not in text
    return text


def test_what_matters(shops, clicks):
    app = open_page(shops, "ranking", **clicks)
    assert "points of weight, most go to" in read(app, "What matters")
    assert len(app.get("plotly_chart")) == 5


def test_why_starts_from_the_selection_and_compares_with_a_search(shops, clicks):
    app = open_page(shops, "ranking", selected=(55,), **clicks)
    assert "Shop 55 ranks" in read(app, "Why this site")
    app.text_input(key="why_search").set_value("s04")
    read(app, "Why this site")
    app.multiselect(key="why_choice").select(4)
    assert "Shop 4 beats Shop 55" in read(app, "Why this site")
    app.text_input(key="why_search").set_value("nowhere")
    assert "No id or name holds" in read(app, "Why this site")
    app.session_state["selection"] = replace(app.session_state["selection"], rows=(7,))
    assert "Shop 7 ranks" in read(app, "Why this site")


def test_the_card_explains_only_when_asked(shops, clicks):
    app = open_page(shops, "embedding", selected=(5,), **clicks)
    assert "Shop 5 ranks" not in read(app, "Features", "card_tab")
    text = read(app, "Why", "card_tab")
    assert "Shop 5 ranks" in text
    assert "Its nearest bad example is Shop 5" in text


def test_without_marks_the_tabs_say_what_to_do(shops):
    app = open_page(shops, "ranking")
    for tab in ("What matters", "Why this site"):
        read(app, tab)
        assert any("once the sites are ranked" in caption.value for caption in app.caption)
