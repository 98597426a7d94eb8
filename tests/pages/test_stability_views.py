import threading
import time
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from ordmetric_core.jobs import JOBS, State
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from pages.components.runtime import workspace as runtime


def views():
    import streamlit as st

    from pages.components.ranking.stability_panel import stability_panel
    from pages.components.ranking.table import ranking_table
    from pages.components.runtime.workspace import require_workspace
    from pages.components.widgets.chances import colour_as_chosen, colour_control, colouring_status
    from pages.components.widgets.inbox import select, selection
    from pages.components.widgets.marks_advice import marks_advice
    from pages.components.widgets.site_card import selection_card

    workspace = require_workspace()
    workspace.rank()
    awaited = colour_as_chosen(workspace)
    colour_control(workspace)
    st.text(workspace.colouring.title)
    if workspace.ranking:
        stability_panel(workspace)
    ranking_table(workspace)
    colouring_status(awaited)
    marks_advice(workspace)
    if not selection(workspace).rows:
        select(workspace, [5])
    selection_card(workspace)


def words(app):
    assert not app.exception
    texts = [element.value for element in (*app.caption, *app.text)]
    return " ".join(texts + [element.proto.body for element in app.get("html")])


def finished(table, method="auto", ranges=True, **marks):
    sites = describe_sites(table.drop(columns="revenue"))
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **marks))
    project.update_spec(method=method)
    app = AppTest.from_function(views, default_timeout=60)
    app.session_state["project"] = project.id
    app.session_state["rank_ranges_open"] = ranges
    app.run()
    for task in runtime.GIVING_WAY:
        if job := JOBS.current(project.path, task):
            assert job.wait(60)
    app.session_state["rank_ranges_open"] = ranges
    return app.run()


def test_ranges_a_wrong_mark_and_the_tiers_colours_are_shown(shops, clicks):
    app = finished(shops, good=clicks["good"][1:], bad=["S00", *clicks["bad"]])
    for expected in ("times in 10", "You marked Shop 0 as bad", "your last"):
        assert expected in words(app)
    assert len(app.get("plotly_chart")) == 1
    assert ["Rank from" in table.proto.columns for table in app.dataframe] == [False, True, False]
    app.button(key="go_to_contradiction").click().run()
    assert app.session_state["selection"].rows == (0,) and app.session_state["selection"].flight
    assert app.text[0].value == "Rank"
    app.segmented_control(key="colour_by").set_value("Chance").run()
    assert app.text[0].value == "Chance of the top fifth"


@pytest.mark.parametrize("method", ["auto", "sskdml"])
def test_chances_lead_and_are_never_certain(shops, clicks, method):
    app = finished(shops, method, ranges=False, **clicks)
    assert "chance of the top fifth" in words(app) and not app.get("plotly_chart")
    best, table = (element.value for element in app.dataframe)
    assert best["chance"].tolist() == table["chance"].head(10).tolist()
    assert not {"0%", "100%"} & set(table["chance"])
    assert table["tier"].iloc[-1] == "Unlikely" != table["tier"].iloc[0]


def test_a_method_with_no_uncertainty_gets_its_chances_off_the_clicks_path(
    shops, clicks, monkeypatch
):
    threads, chances = [], Ranking.chances

    def watched(ranking):
        threads.append(threading.current_thread().name)
        return chances(ranking)

    monkeypatch.setattr(Ranking, "chances", watched)
    finished(shops, "sskdml", ranges=False, **clicks)
    assert threads == ["ordmetric-job"]


def test_ranges_come_with_the_first_mark(shops):
    assert "times in 10" not in words(finished(shops, "sskdml"))
    assert "times in 10" in words(finished(shops, "sskdml", good=["S00"]))


def test_a_quick_second_click_cancels_work_before_it_starts(shops, clicks, monkeypatch):
    sites, calls = describe_sites(shops), []
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **clicks))
    monkeypatch.setattr(runtime, "_PAUSE", 60)
    resume = threading.Event()
    monkeypatch.setattr(runtime, "time", SimpleNamespace(sleep=resume.wait))

    def ranked():
        workspace = runtime.Workspace(project)
        assert workspace.rank()
        return workspace

    job = ranked().job("chances", calls.append)
    project.set_marks({"S00": None})
    ranked()
    resume.set()
    time.sleep(0.1)
    assert job.state is State.CANCELLED and not calls
    # An undo brings the first version back.
    project.undo()
    assert ranked().job("chances", calls.append, timeout=30).state is State.DONE
