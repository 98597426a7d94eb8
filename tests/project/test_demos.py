import numpy as np
import pytest

from ordmetric_core import Study
from ordmetric_core.demos import DEMOS
from ordmetric_core.reporting.prose.credits import data_credits
from ordmetric_core.reporting.prose.intervals import steps_findings
from ordmetric_core.resources import ASSETS
from ordmetric_core.sites.columns import Role
from ordmetric_core.study.demos import demo_study

FOLDER = ASSETS / "demos"


@pytest.mark.parametrize(
    ("key", "shape"), [("king_county", (21613, 15)), ("athens", (1000, 3)), ("ames", (2930, 65))]
)
def test_a_demo_loads_and_its_marks_are_the_declared_draw(key, shape):
    demo = DEMOS[key]
    sites = demo_study(demo).sites
    assert sites.feature_values.shape == shape
    assert np.isfinite(sites.positions).all()
    prices = sites.values(sites.column_for(Role.OUTCOME).name)
    low, high = np.quantile(prices, [0.1, 0.9])
    random = np.random.default_rng(0)
    assert demo.good == tuple(random.choice(sites.keys[prices >= high], 4, replace=False))
    assert demo.bad == tuple(random.choice(sites.keys[prices <= low], 4, replace=False))


def test_ames_holds_no_column_under_the_gpl():
    qualities = [f"{part}_Qual" for part in ("Overall", "Exter", "Bsmt", "Kitchen", "Garage")]
    others = ["Fireplace_Qu", "Low_Qual_Fin_SF", "BsmtFin_SF_1", "Lot_Frontage"]
    assert not {*qualities, *others} & set(demo_study(DEMOS["ames"]).sites.frame.columns)


def test_the_demo_of_grades_has_a_map_and_a_finding():
    ranking = demo_study(DEMOS["grades"]).ranking
    assert ranking.learned_from == "price" and np.isfinite(ranking.sites.positions).all()
    assert any(found.is_news for found in steps_findings(ranking).values())


def test_the_folder_holds_what_its_readme_credits_and_the_demos_use():
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    shipped = {path.name for path in FOLDER.iterdir()} - {"README.md"}
    assert {name for name in shipped if f"`{name}`" not in readme} == set()
    for demo in DEMOS.values():
        assert {demo.file, *(layer["source"] for layer in demo.layers)} - {""} <= shipped


@pytest.mark.parametrize(
    ("key", "credit"),
    [("sindian", "Yeh"), ("new_york", "FDIC"), ("montreal", "BIXI"), ("car", "Bohanec")],
)
def test_a_project_from_a_former_demo_keeps_its_credit(key, credit, shops):
    study = Study(shops).with_marks(["s0"], ["s1"]).with_settings(demo=key, method="weighted_sum")
    assert credit in dict(data_credits(study))["Sites"]
    assert not DEMOS[key].file
