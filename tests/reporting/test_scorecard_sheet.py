"""LibreOffice recalculates the scorecard sheet to Ordmetric's own points."""

import io

import numpy as np
import openpyxl

from ordmetric_core import Study
from ordmetric_core.reporting.lists import workbook
from ordmetric_core.reporting.lists.listings import DeliveredList
from tests.documents import recalculated
from tests.surveys import survey, surveyed

KINDS = ["=1+1", "m*", "mall", "1-2", 'say "a"']


def made_for(study):
    return workbook.write_workbook(DeliveredList(study))


def test_typed_sites_get_the_products_points(tmp_path):
    random, table = np.random.default_rng(1), survey()
    kinds, area = random.integers(5, size=300), random.integers(100, 400, 300).astype(float)
    table["result"] += 6 * kinds + area / 10
    table["=kind"], table["area"] = np.array(KINDS)[kinds], area
    table.loc[0, ["area", "view", "=kind"]] = np.nan
    table.loc[1:4, "area"] = [160, 220, 0, 1e4]
    study = Study(surveyed(table)).learn_from("result")
    ranking, card = study.ranking, study.scorecard()
    points = card.score(ranking.prepared.features)
    assert {"=kind", "area", "view"} <= {line.column.name for line in card.lines}

    made = made_for(study)
    stored = openpyxl.load_workbook(io.BytesIO(made), data_only=True)["Scorecard"]
    assert stored["C3"].value == points[ranking.order[0]]
    book = openpyxl.load_workbook(io.BytesIO(made))
    typed = [*table[:20].to_dict("records"), dict(table.loc[9], view="f")]
    typed += [
        dict(table.loc[9], area="large"),
        dict(table.loc[9], view=f" {table.view[9].upper()}"),
    ]
    for number, site in enumerate(typed):
        sheet = book.copy_worksheet(book["Scorecard"])
        sheet.title = f"site {number}"
        for name, answer in sheet[f"A6:B{5 + len(card.lines)}"]:
            answer.value = None if site[name.value] != site[name.value] else site[name.value]
            if isinstance(answer.value, str):
                answer.data_type = "s"
    done = recalculated(book, tmp_path)
    totals = [done[f"site {number}"]["C3"].value for number in range(len(typed))]
    assert totals == [*points[:20], "?", "?", points[9]]


def test_a_long_workbook_has_the_same_sheet(monkeypatch):
    def cells():
        sheet = openpyxl.load_workbook(io.BytesIO(made_for(study)))["Scorecard"]
        return list(sheet.values)

    study = Study(surveyed(survey(60))).learn_from("result")
    usual = cells()
    monkeypatch.setattr(workbook, "_MOST_CELLS_IN_MEMORY", 0)
    assert cells() == usual
