"""Things that a new user would not expect, and which therefore must not happen."""

import numpy as np
import pytest

from ordmetric_core import rank_sites
from ordmetric_core.evaluation.intervals.changes import share_range
from ordmetric_core.evaluation.reasons import main_reasons
from ordmetric_core.geo.earth import metres_between
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.reporting.figures.palette import ACCENT
from ordmetric_core.reporting.figures.style import axis_label, new_figure
from ordmetric_core.reporting.prose.values import feature_text, readable
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.spec import Spec
from pages.components.widgets.inbox import Selection
from tests.markets import city
from tests.pages.test_shortlist_page import Page


def text(app):
    return " ".join(element.proto.body for element in app.get("html"))


def with_selection(page, where, rows):
    page.app.session_state["selection"] = Selection(page.project.read().table_digest, rows)
    assert not page.app.switch_page(f"pages/{where}.py").run().exception
    return page.app


def test_a_veto_of_a_selection_spares_its_stores(shops, clicks):
    stores = Stores(("S10",), Condition("id", "=", ("S11",)))
    page = Page(shops, clicks, "All sites", stores=stores)
    app = with_selection(page, "map", (10, 11, 12))
    app.button(key="card_vetoes").click().run()
    assert page.project.read().spec == Spec(stores=stores, rules=Rules(vetoes=("S12",)))
    app.button(key="card_vetoes").click().run()
    assert page.project.read().spec == Spec(stores=stores)


def test_a_selection_on_embedding_spares_marks_and_can_be_undone(shops, clicks):
    page = Page(shops, clicks, "All sites")
    app = with_selection(page, "embedding", (0, 10))
    assert "by Automatic, the method in use" in text(app)

    def verdicts():
        marks = page.project.read().marks
        return [marks[key].verdict.value if key in marks else None for key in ("S00", "S10")]

    app.button(key="card_bad").click().run()
    assert verdicts() == ["good", "bad"]
    assert "1 site kept an earlier mark" in app.toast[0].value
    app.checkbox[-1].check().run()
    app.button(key="card_bad").click().run()
    assert verdicts() == ["bad", "bad"]
    app.button(key="undo").click().run()
    assert verdicts() == ["good", "bad"] and not app.checkbox[-1].value


def test_a_kind_is_shown_and_outlasts_another_click(shops, clicks):
    page = Page(shops, clicks, "All sites")
    page.project.set_marks({"S00": Mark(Verdict.GOOD, "mall")})
    page.project.remember(kind="kiosk")
    page.run()
    assert "Good (mall)" in page.column("Mark")
    with_selection(page, "map", (0,)).button(key="card_good").click().run()
    assert page.project.read().marks["S00"].kind == "mall"


def test_typed_sites_are_edited_and_removed_singly(shops, clicks):
    page = Page(shops, clicks, "New sites")

    def typed():
        return [(it.name, it.cells["footfall"]) for it in page.project.read().spec.new_sites]

    def enter(value, button):
        next(it for it in page.app.text_input if it.label == "Number").set_value(value)
        page.press(button)

    page.press("Score this site")
    assert "Nothing is known" in text(page.app) and not typed()
    enter("100", "Score this site")
    enter("200", "Score this site")
    assert not any(it.proto.expanded for it in page.app.expander)
    page.press("Edit")
    enter("150", "Save the change")
    assert typed() == [("New site 1", 150), ("New site 2", 200)]
    page.press("Remove")
    assert typed() == [("New site 2", 200)]


def test_compare_keeps_positions_to_a_metre(shops, clicks):
    page = Page(shops, clicks, "Compare")
    best = rank_sites(shops, **clicks).order[0]
    assert f"{shops['lat'][best]:.5f}" in text(page.app)


def test_the_other_direction_keeps_the_cut(shops, clicks):
    page = Page(shops, clicks, "All sites")
    app = page.app.switch_page("pages/evidence.py").run()
    app.text_input(key="truth_cut").set_value("700").run()
    app.selectbox(key="truth_direction").set_value(False).run()
    truth = page.project.read().spec.truth
    assert (truth.higher_is_better, truth.cut) == (False, 700)


@pytest.mark.parametrize("typed", ["Schlossstrasse", "SCHLOßSTR", "cafe z", "Cafe\u0301"])
def test_search_passes_over_spelling(shops, typed):
    sites = describe_sites(
        shops.assign(name=shops["name"].replace("Shop 7", "Café Zürich, Schloßstraße"))
    )
    assert find_sites(sites, typed).tolist() == [7]


def test_a_rounded_share_lies_in_its_rounded_range():
    random = np.random.default_rng(0)
    for share in random.random(300):
        # Draws that all lie to one side of the estimate.
        steps = object.__new__(Steps)
        vars(steps).update(shares=np.array([share]), share_draws=share + random.random((9, 1)) / 99)
        low, high = map(int, share_range(*steps.share_ranges[:, 0]).replace("%", "").split(" to "))
        assert low <= int(f"{share:.0%}"[:-1]) <= high


def test_labels_are_whole_and_figures_have_units_and_few_digits(shops):
    assert (
        axis_label("metres to nearest food and drink", 16)
        .replace("<br>", " ")
        .endswith("nearest food and drink")
    )
    assert [readable(it) for it in (3.954321, 29449.318, 4361.88)] == ["3.95", "29,449", "4361.88"]
    sites = describe_sites(shops.assign(rent="€1,250", **{"metres to nearest stop": 3.954}))
    assert feature_text(sites, "rent", 1250) == "€1,250"
    assert feature_text(sites, "metres to nearest stop", 3.954) == "4 m"
    assert new_figure(100).layout.modebar.color == ACCENT


def test_position_is_told_by_the_good_site_that_is_near():
    sites = city(candidates=200).sites.drop(columns=["revenue", "side", "footfall"])
    west_first = sites.sort_values("lon")["id"].tolist()
    ranking = rank_sites(sites, good=west_first[10:16], bad=west_first[-16:-10], id="id")
    rows = ranking.order[:15]
    lines = main_reasons(ranking, rows)
    assert not any("position" in line for line in lines)
    good = ranking.sites.rows(west_first[10:16])
    for row, line in zip(rows, lines, strict=True):
        others, places = good[good != row], ranking.sites.positions
        metres = metres_between(places[[row] * len(others)], places[others])
        near = f"from the good example {sites['id'][others[metres.argmin()]]}"
        assert (near if metres.min() <= 3000 else "in a strong area") in line
