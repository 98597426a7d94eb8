"""The workbook's sheets on the stores' history."""

import pandas as pd

from ordmetric_core.reporting.lists.sheet_columns import (
    SheetColumn,
    about_sites,
    result_column,
    sheet_column,
)
from ordmetric_core.reporting.lists.sheets import Sheets
from ordmetric_core.reporting.prose import history as words
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.results.results import StudyResults


def add_history(sheets: Sheets, study: StudyResults, with_results: bool) -> None:
    history, sites = study.require_history(), study.ranking.sites
    forecasts = study.ranking.require_forecasts()
    units = Units.of(sites, forecasts)

    def amounts(table: pd.DataFrame) -> list[SheetColumn]:
        return [
            sheet_column(name, table[name])
            if name == "years_open"
            else result_column(name, table[name], units)
            for name in table.columns
        ]

    def shares(table: pd.DataFrame) -> list[SheetColumn]:
        return [
            SheetColumn(name, table[name], "0.0%", 7)
            if table[name].dtype.kind == "f"
            else sheet_column(name, table[name])
            for name in table.columns
        ]

    if with_results:
        table = study.store_performance
        columns = about_sites(sites, table.index.to_numpy(), {}) + amounts(table)
        sheets.table("Performance", columns, remark=words.PERFORMANCE_MEANING)
    assert forecasts.growth and study.measured_transfers
    ramp = forecasts.growth.table.rename(index=str).reset_index()
    sheets.table("Ramp", shares(ramp), remark=words.ramp_in_words(forecasts.growth, history))
    if with_results and len((backtest := study.past_openings()).rows):
        columns = about_sites(sites, backtest.rows, {}) + amounts(backtest.table)
        sheets.table("Backtest", columns, remark=words.BACKTEST_MEANING)
    if len((transfers := study.measured_transfers).pairs):
        remark = words.transfers_in_words(transfers)
        sheets.table("Past transfers", shares(transfers.table), remark=remark)
