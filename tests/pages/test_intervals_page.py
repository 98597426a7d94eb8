import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from ordmetric_core.jobs import JOBS
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from tests.pages.reading import words
from tests.surveys import survey, surveyed


def open_page(sites, tab="Steps", **marks):
    project = Project.create(
        Library().new_path(), "Shops", sites, collect_marks(sites, **marks) if marks else {}
    )
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=60)
    app.session_state["project"] = project.id
    app.run().switch_page("pages/intervals.py")
    return finished(app, project, tab), project


def finished(app, project, tab="Steps"):
    """Each job starts only when the one before it has ended."""
    for task in ("training auto", "steps", "thresholds", "scorecard", "scorecard_test", None):
        app.session_state["intervals_tab"] = tab
        app.run()
        if job := JOBS.current(project.path, task):
            assert job.wait(120)
    return app


def test_without_marks_it_says_what_to_do(shops):
    assert "Nothing is ranked yet" in words(open_page(describe_sites(shops))[0])


def test_without_a_scale_it_shows_a_number_and_the_metric(shops, clicks):
    app, _ = open_page(describe_sites(shops.drop(columns="view")), **clicks)
    assert "<th>footfall" in words(app)
    assert sum(map(int, app.dataframe[0].value["Examples"])) == 8
    assert len(app.get("plotly_chart")) == 2


def test_marks_of_one_kind_ask_for_the_other(shops):
    app, _ = open_page(describe_sites(shops.drop(columns="view")), good=["S00"])
    assert "both good and bad examples" in words(app)


def test_categories_alone_get_a_page_on_which_their_names_stay_text():
    random = np.random.default_rng(0)
    kinds = random.choice(["<b>mall", "street", "park"], 90)
    table = pd.DataFrame({"id": range(90), "<i>kind": kinds, "side": ["east", "west"] * 45})
    table["result"] = np.exp(0.5 * (kinds == "<b>mall") + random.normal(5, 0.1, 90))
    app, project = open_page(surveyed(table))
    app.button(key="offer_yes").click()
    text = words(finished(app, project))
    assert "With &lt;b&gt;mall rather than" in text and "<i>" not in text
    assert app.dataframe[0].value["Level"][0] == "<b>mall"


def test_few_marks_give_wide_ranges_and_one_click_learns_from_the_outcome():
    table = survey().sort_values("result")
    good, bad = table["id"][-4:].tolist(), table["id"][:4].tolist()
    app, project = open_page(surveyed(table), good=good, bad=bad)
    assert "Learned from 8 marks." in words(app) and "Uneven steps" not in words(app)
    assert len(app.dataframe[0].value["90% range"]) == 4

    app.button(key="offer_yes").click()
    text = words(finished(app, project))
    assert "Uneven steps: view and access." in text and "The step from c to d is" in text
    assert "than marks can" not in text


def test_the_scorecard_states_its_accuracy(shops, clicks):
    text = words(open_page(describe_sites(shops, outcome="revenue"), "Scorecard", **clicks)[0])
    assert "<th>footfall</th>" in text
    assert all(f"<th>{it}</th><td>0." in text for it in ("Scorecard", "Equal weights"))
