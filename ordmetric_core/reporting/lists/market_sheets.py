"""The workbook's sheets on the plan and on white space."""

import numpy as np
import pandas as pd

from ordmetric_core.planning.market.net_sales import NetSales
from ordmetric_core.reporting.lists.money_sheet import add_money
from ordmetric_core.reporting.lists.sheet_columns import result_column, sheet_column
from ordmetric_core.reporting.lists.sheets import Sheets
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.market import share_in_words
from ordmetric_core.reporting.prose.plan import ALONE, IN_PLAN, PlanStory, closure_table
from ordmetric_core.reporting.prose.zones import zone_table
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import display_names

_LEAST_TRANSFER = 0.001


def add_market(sheets: Sheets, study: StudyResults, with_results: bool) -> None:
    plan, story = study.plan, PlanStory(study.plan)

    def add(name: str, table: pd.DataFrame, units: Units | None = None, remark: str = "") -> None:
        columns = [
            result_column(str(heading), cells, units)
            if units
            else sheet_column(str(heading), cells)
            for heading, cells in table.items()
        ]
        if len(table):
            sheets.table(name, columns, remark=remark)

    if plan.market and len(plan.changes):
        figures = plan.actions[["alone", "net"]].set_axis([ALONE, IN_PLAN], axis=1)
        table = story.actions[["Action", "Site"]].join(figures.reset_index(drop=True))
        add("Plan", table, story.units, story.headline)
    if plan.priced and len(plan.changes):
        add_money(sheets, story)
    if sales := plan.sales:
        names = display_names(
            plan.ranking.sites, [*sales.changes.entered, *sales.market.inputs.stores]
        )
        add("Net sales", _picks(sales, names), story.sales_units, story.breakdown)
        add(
            "Stores",
            story.stores if with_results else story.stores[["Store", "Change"]],
            story.sales_units,
        )
        add("Transfers", _transfers(sales, names), story.sales_units)
        if len(plan.changes):
            add("Sensitivity", story.sensitivity, story.sales_units, share_in_words(sales.market))
        if with_results and len(plan.changes.left):
            add("Closing each store", *closure_table(study))
    if plan.outcome and plan.rules.is_joint:
        gains, count = [*plan.outcome.gains, *plan.outcome.further], len(plan.rows)
        table = pd.DataFrame({"Pick": range(1, len(gains) + 1), "Adds": gains})
        table["On the shortlist"] = ["yes" if number <= count else "no" for number in table["Pick"]]
        add("Gain per pick", table, story.aim_units, story.proof)
    if not study.is_unranked:
        add("White space", zone_table(study.ranking, study.zones))


def _picks(sales: NetSales, names: pd.Index) -> pd.DataFrame:
    optional = {"Beyond the demand in reach": sales.unmet, "New competitors": sales.shift}
    return pd.DataFrame(
        {
            "Pick": np.arange(1, len(sales.won) + 1),
            "Site": names[: len(sales.won)],
            "Gross (expected)" if sales.market.is_in_sales else "Gross": sales.gross,
            **{name: cells for name, cells in optional.items() if cells.any()},
            "Shared with other picks": sales.shared,
            "Taken from own stores": sales.taken,
            "Net": sales.won,
        }
    ).head(len(sales.changes.opened))


def _transfers(sales: NetSales, names: pd.Index) -> pd.DataFrame:
    """A row for each pick and store between which sales move."""
    moved = sales.drawn[: len(sales.changes.opened)]
    picks, losers = np.nonzero(moved > _LEAST_TRANSFER * sales.today)
    stores = names[len(sales.won) + losers]
    return pd.DataFrame(
        {"Pick": picks + 1, "Site": names[picks], "Store": stores, "Taken": moved[picks, losers]}
    )
