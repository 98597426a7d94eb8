"""The workbook's sheets on net sales and on white space."""

import pandas as pd

from ordmetric_core.reporting.lists.sheet_columns import result_column, sheet_column
from ordmetric_core.reporting.lists.sheets import Sheets
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.market import (
    aim_in_words,
    aim_units,
    shortlist_headline,
    story_of,
    zone_table,
)
from ordmetric_core.results.results import StudyResults


def add_market(sheets: Sheets, study: StudyResults) -> None:
    ranking, shortlist = study.ranking, study.picks

    def add(name: str, table: pd.DataFrame, units: Units | None = None, remark: str = "") -> None:
        columns = [
            result_column(str(heading), cells, units)
            if units
            else sheet_column(str(heading), cells)
            for heading, cells in table.items()
        ]
        if len(table):
            sheets.table(name, columns, remark=remark)

    if story := story_of(study):
        add("Net sales", story.picks, story.units, story.headline)
        add("Stores", story.stores, story.units)
        add("Transfers", story.transfers, story.units)
        add("Sensitivity", story.sensitivity, story.units, story.fit)
    if shortlist and shortlist.outcome and shortlist.rules.is_joint:
        gains, count = [*shortlist.outcome.gains, *shortlist.outcome.further], len(shortlist.rows)
        table = pd.DataFrame({"Pick": range(1, len(gains) + 1), "Adds": gains})
        table["On the shortlist"] = ["yes" if number <= count else "no" for number in table["Pick"]]
        remark = f"{shortlist_headline(shortlist)} {aim_in_words(shortlist)}"
        add("Gain per pick", table, aim_units(shortlist), remark)
    add("White space", zone_table(ranking, study.zones))
