import numpy as np
import pytest

from ordmetric_core.demos import DEMOS
from ordmetric_core.reporting.prose.intervals import steps_findings
from ordmetric_core.sites.columns import Role
from ordmetric_core.storage.library import Library
from ordmetric_core.study.study import Analysis


@pytest.mark.parametrize(
    ("key", "shape"), [("king_county", (21613, 15)), ("sindian", (414, 3)), ("ames", (2930, 65))]
)
def test_a_demo_loads_and_its_marks_are_the_declared_draw(key, shape):
    demo = DEMOS[key]
    sites = demo.load()
    assert sites.feature_values.shape == shape
    assert np.isfinite(sites.positions).all()
    prices = sites.values(sites.column_for(Role.OUTCOME).name)
    low, high = np.quantile(prices, [0.1, 0.9])
    random = np.random.default_rng(0)
    assert demo.good == tuple(random.choice(sites.keys[prices >= high], 4, replace=False))
    assert demo.bad == tuple(random.choice(sites.keys[prices <= low], 4, replace=False))


def test_montreal_opens_learning_from_the_declared_draw():
    project = DEMOS["montreal"].open(Library(), ranked=True)
    analysis = Analysis.of(project, project.read())
    drawn = sorted(np.random.default_rng(0).choice(581, 35, replace=False))
    assert analysis.sites.feature_values.shape == (581, 13)
    assert (
        np.flatnonzero(analysis.settings.shortlist.existing_stores(analysis.sites)).tolist()
        == drawn
    )
    assert analysis.rank().forecasts.stores.tolist() == drawn
    assert analysis.sites.messages == ()


def test_ames_holds_no_column_under_the_gpl():
    qualities = [f"{part}_Qual" for part in ("Overall", "Exter", "Bsmt", "Kitchen", "Garage")]
    others = ["Fireplace_Qu", "Low_Qual_Fin_SF", "BsmtFin_SF_1", "Lot_Frontage"]
    assert not {*qualities, *others} & set(DEMOS["ames"].load().frame.columns)


def test_the_demo_of_grades_has_a_map_and_a_finding():
    project = DEMOS["grades"].open(Library(), ranked=True)
    ranking = Analysis.of(project, project.read()).rank()
    assert ranking.learned_from == "price" and np.isfinite(ranking.sites.positions).all()
    assert any(found.is_news for found in steps_findings(ranking).values())


def test_new_york_keeps_the_deposits_of_the_declared_draw():
    known = np.flatnonzero(np.isfinite(DEMOS["new_york"].load().values("deposits_k")))
    assert known.tolist() == sorted(np.random.default_rng(0).choice(346, 80, replace=False))
