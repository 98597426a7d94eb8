"""The dashboard with known results: the offer, the forecasts, and an improved method's notice."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import TypedSite
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project, ProjectError
from ordmetric_core.study.learning import results_offers
from pages.components.ranking.views import view_state
from pages.components.widgets.inbox import Selection
from tests.layers import study_of
from tests.pages.reading import words
from tests.pages.tab import Tab

IS_STORE = np.arange(60) % 2 == 0


def created(shops, revenue=None, **marks):
    revenue = shops["revenue"] * 1000 + 123 if revenue is None else revenue
    sites = describe_sites(shops.assign(revenue=revenue.where(IS_STORE)))
    return Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **marks))


def learning(shops, revenue=None, higher=True, **marks):
    project = created(shops, revenue, **marks)
    (offer,) = results_offers(project.load_sites())
    project.change_spec(
        lambda spec: offer.accepted(project.load_sites(), spec, higher_is_better=higher)
    )
    return project


def opened(project, page, **state):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    app.run()
    for key, value in state.items():
        app.session_state[key] = value
    return app.switch_page(f"pages/{page}.py").run()


def ranking_of(project):
    return study_of(project).ranking


def map_panel():
    import streamlit as st

    from pages.components.map.all_sites import all_sites_list
    from pages.components.map.method_menu import method_menu
    from pages.components.map.next_site import next_site
    from pages.components.map.panel import top_list
    from pages.components.runtime.workspace import require_workspace
    from pages.components.widgets.marks_advice import marks_advice
    from pages.components.widgets.site_card import selection_card

    workspace = require_workspace()
    workspace.rank()
    for part in (method_menu, top_list, all_sites_list, selection_card, marks_advice):
        part(workspace)
    if "asking" in st.session_state:
        next_site(workspace)


@pytest.fixture
def lists(monkeypatch):
    """What each list of sites was last given, by its key."""
    given = {}

    def part(_name):
        return lambda key, data, **_: given.update({key: data.get("sites")})

    monkeypatch.setattr("pages.components.widgets.site_list.web_part", part)
    monkeypatch.setattr("pages.components.map.method_menu.web_part", part)
    return given


def panel(project, row=None, **state):
    app = AppTest.from_function(map_panel, default_timeout=60)
    rows = () if row is None else (row,)
    state |= {"project": project.id, "selection": Selection(project.read().table_digest, rows)}
    for key, value in state.items():
        app.session_state[key] = value
    return app.run()


def test_one_click_accepts_the_offer_and_the_gaps_are_no_fault(shops):
    project = created(shops)
    app = opened(project, "data")
    assert "30 results" in words(app) and "is empty in" not in words(app)
    app.button(key="offer_yes").click().run()
    assert "now learns from" in words(app) and "offer_yes" not in [it.key for it in app.button]
    assert str(study_of(project).stores.condition) == "revenue is filled"


def test_a_declined_offer_stays_away(shops):
    project = created(shops)
    opened(project, "ranking").button(key="offer_no").click().run()
    assert "offer_yes" not in [button.key for button in opened(project, "data").button]
    assert project.read().spec.target is None


def test_a_candidate_has_a_forecast_and_a_store_its_result(shops, lists):
    project = learning(shops)
    ranking = ranking_of(project)
    forecast, low, high = (f"{float(f'{it:.3g}'):,.0f}" for it in ranking.forecast().iloc[1, :3])
    text = words(panel(project, 1))
    assert f"<b>{forecast}</b> <span>80% range: {low} to {high}" in text
    assert "Most similar stores" in text and "chance of the top fifth" in text
    candidates = [row for row in ranking.order if not IS_STORE[row]]
    assert [line["row"] for line in lists["top_sites"]] == candidates[:10]
    text = words(panel(project, 0))
    assert f"<b>{shops['revenue'][0] * 1000 + 123:,.0f}</b>" in text and "% range" not in text


def test_a_site_outside_the_stores_experience_is_flagged(shops, lists):
    shops.loc[1, "footfall"] = 90_000
    assert "footfall is far above theirs" in words(panel(learning(shops), 1))


@pytest.mark.parametrize("kind", ["classes", "losses", "zeros", "lower is better"])
def test_every_kind_of_outcome_is_shown_everywhere(shops, lists, kind):
    revenue = {
        "classes": shops["view"],
        "losses": shops["revenue"] - 1000,
        "zeros": (shops["revenue"] - 1000).clip(lower=0),
        "lower is better": 2000 - shops["revenue"],
    }[kind]
    project = learning(shops.drop(columns="view"), revenue, higher=kind != "lower is better")
    project.update_spec(rules={"count": 3})
    project.update_spec(new_sites=(TypedSite("Quay", {"footfall": 9000}),))
    assert "Forecast revenue" in words(panel(project, 59))
    details = [line["detail"] for line in lists["all_sites"]]
    assert lists["top_sites"][0]["row"] < 20 and not {"", "-0", "nan"} & set(details)
    for tab in ("All sites", "How sure", "New sites"):
        app = opened(project, "ranking", **view_state(tab))
        assert words(app) and {"forecast", "low", "high"} <= set(app.dataframe[0].value)
    tables = Tab(project).go("plan").app.dataframe
    assert any({"forecast", "low", "high"} <= set(table.value) for table in tables)
    assert "80% range" in words(opened(project, "ranking", **view_state("Compare")))


def test_a_store_that_does_far_worse_is_listed(shops):
    revenue = shops["revenue"].mask(shops.index == 4, 500)
    app = opened(learning(shops, revenue), "ranking", **view_state("How sure"))
    assert app.dataframe[1].value.loc[0, ["site", "does"]].tolist() == ["Shop 4", "▼ Worse"]


def test_marks_count_beside_results_and_do_not_move_the_list(shops, lists):
    project = learning(shops)
    panel(project)
    before = [line["row"] for line in lists["all_sites"]]
    project.set_marks(collect_marks(project.load_sites(), good=["S31", "S00"], bad=["S01"]))
    app = panel(project, asking=True)
    assert [line["row"] for line in lists["all_sites"]] == before
    assert "Your marks count too" in words(app) and "1 marked site has a result" in words(app)
    assert not IS_STORE[app.session_state["question"][1]]


def test_another_method_keeps_the_column(shops, lists):
    app = panel(learning(shops))
    app.selectbox(key="method").set_value("sskdml").run()
    assert "from marks alone" in words(app)
    app.selectbox(key="method").set_value("auto").run()
    assert app.selectbox(key="learn_from").value == "revenue"


@pytest.mark.parametrize("is_read_only", [False, True])
def test_an_improved_method_is_announced_once(shops, clicks, monkeypatch, is_read_only):
    project = created(shops, **clicks)
    project.remember(revisions={})

    def refuse(_project, **_values):
        raise ProjectError("The project is read-only.", code="project_read_only")

    if is_read_only:
        monkeypatch.setattr(Project, "remember", refuse)
    app = opened(project, "data")
    assert "been improved" in words(app)
    next(button for button in app.button if button.label == "Got it").click().run()
    assert "been improved" not in words(app) + words(app.switch_page("pages/ranking.py").run())
    assert ("been improved" in words(opened(project, "data"))) == is_read_only
