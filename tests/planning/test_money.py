"""Plans in money, from Python, the command line and the workbook."""

import numpy as np
import openpyxl
import pytest

from ordmetric_core import InputError, Study
from ordmetric_core.cli import main
from tests.documents import recalculated
from tests.markets import city

COSTS = {
    "yearly": "lease",
    "investment": 90_000,
    "closing": 20_000,
    "horizon": 7,
    "ramp": (0.5, 0.8),
}


@pytest.fixture(scope="module")
def town():
    made = city(noise=0.2)
    made.sites["lease"] = 9000 * made.sites["rent"]
    return made


def mixed(town, margin):
    study = town.study().with_costs(margin, **COSTS)
    return study.with_shortlist(2, aim="net-sales", close=["S03"], move={"S05": "C01"})


def test_an_opening_is_priced_as_by_hand(town):
    plan = town.study().with_costs(0.2, **COSTS).shortlist(1, aim="net-sales")
    pick, money = plan.table.iloc[0], plan.money.iloc[0]
    profits = 0.2 * pick["net"] * np.array([0.5, 0.8, 1, 1, 1, 1, 1]) - pick["lease"]
    value = sum(profit / 1.08**year for year, profit in enumerate(profits, start=1)) - 90_000
    assert money["present_value"] == pytest.approx(value, rel=1e-4)
    assert money["profit_year_2"] == pytest.approx(profits[1], rel=1e-4)


def test_for_profit_the_answer_may_be_none(town):
    study = town.study()
    assert len(study.with_costs(0.2, **COSTS).shortlist(aim="profit").table) > 0
    assert len(study.with_costs(0.001, **COSTS).shortlist(aim="profit").table) == 0
    with pytest.raises(InputError):
        study.shortlist(3, aim="profit")


def test_libreoffice_recalculates_the_money_sheet_with_a_new_margin(town, tmp_path):
    mixed(town, 0.1).export(tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    changed = book.copy_worksheet(book["Money"])
    changed.title, changed["B3"] = "Changed", 0.25
    done = recalculated(book, tmp_path)
    for name, margin in (("Money", 0.1), ("Changed", 0.25)):
        own = mixed(town, margin).shortlist().money
        cells = list(done[name].iter_rows(min_row=13, max_row=17, values_only=True))
        columns = {9: "present_value", 10: "payback_years", 11: "break_even", 14: "profit_year_2"}
        for place, column in columns.items():
            found = [np.nan if row[place] == "none" else row[place] for row in cells]
            assert found == pytest.approx(own[column].tolist(), rel=1e-6, nan_ok=True), column


def test_the_command_gives_pythons_plan(town, tmp_path, monkeypatch):
    town.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    words = (
        "rank sites.csv --learn-from revenue --features sqm,footfall --areas homes.csv --demand "
        "people --competitors rivals.csv --competitor-size sqm --size sqm --reach 4000 --aim "
        "profit "
        "--closures 2 --stay S01 --margin 20% --yearly lease --investment 90000 --budget 200000 "
        "--save a.ordmetric"
    )
    assert main(words.split()) == 0
    study = town.study().with_costs(0.2, yearly="lease", investment=90_000)
    own = study.shortlist(aim="profit", close=2, stay=["S01"], budget=200_000).money
    saved = Study.open("a.ordmetric").shortlist().money
    assert list(saved.index) == list(own.index) and len(own) > 1
    assert saved["present_value"].tolist() == pytest.approx(own["present_value"].tolist())
