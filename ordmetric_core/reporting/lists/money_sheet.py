"""The plan's money as live formulas. Each is stored with Ordmetric's own figure as its result."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ordmetric_core.planning.changes import CLOSE, OPEN
from ordmetric_core.planning.costs import COST_NAMES
from ordmetric_core.reporting.lists.sheet_columns import TEXT, amount_format
from ordmetric_core.reporting.lists.sheets import CELL, HEADING, Sheets
from ordmetric_core.reporting.prose.plan import PlanStory

# Rows are numbered as the sheet shows them.
_INPUTS = {field: f"$B${row}" for row, field in enumerate(COST_NAMES, start=3)}
_YEAR, _RAMP, _HEADINGS = 10, 11, 12
_FEWEST_YEARS = 10
_COLUMNS = (
    *("Action", "Site", "Its sales", "Net sales", "Margin", "Change in yearly costs"),
    *("One-off cost", "Horizon", "Discount rate", "Present value", "Payback, years"),
    *("Break-even sales", "Chance of a loss, as exported"),
)
_INPUT = {"font_color": "#0b4f9e", "bg_color": "#fdf5e6"}


def add_money(sheets: Sheets, story: PlanStory) -> None:
    money, costs = story.plan.priced, story.plan.costs
    assert money and costs
    terms, effects, changes = money.terms, money.effects, story.plan.changes
    count, first = max(len(terms.years), _FEWEST_YEARS), len(_COLUMNS)
    sheet, amount = sheets.new_sheet("Money"), amount_format(story.money_units)
    formats = {"margin": "0.0%", "discount": "0.0%", "horizon": "0"}

    def put(
        row: int, column: int, value: object, look: str, formula: str = "", **more: object
    ) -> None:
        style = sheets.style(CELL, num_format=look, **more)
        value = "none" if isinstance(value, float) and np.isnan(value) else value
        if formula:
            sheet.write_formula(row - 1, column, f"={formula}", style, value)
        else:
            (sheet.write_string if isinstance(value, str) else sheet.write_number)(
                row - 1, column, value, style
            )

    def span(row: int, start: int, length: int = count) -> str:
        return f"${xl_col_to_name(start)}${row}:${xl_col_to_name(start + length - 1)}${row}"

    def given(field: str, row: int) -> str:
        """The cell of an input, or the site's own figure."""
        is_column = isinstance(getattr(costs.costs, field), str)
        return f"({float(costs.values[field][row])!r})" if is_column else _INPUTS[field]

    sheet.set_column(0, first + 2 * count + 1, 15)
    sheet.set_column(1, 1, 28)
    sheet.set_landscape()
    hint = f"Change any shaded cell. The horizon may be up to {count} years."
    sheet.write_string(0, 0, hint, sheets.style({"bold": True}))
    for row, (field, name) in enumerate(COST_NAMES.items(), start=3):
        put(row, 0, name.capitalize(), TEXT)
        if isinstance(value := getattr(costs.costs, field), str):
            put(row, 1, f"by site: {value}", TEXT)
        else:
            put(row, 1, value, formats.get(field, amount), **_INPUT)
    put(_YEAR, first - 1, "Year", TEXT)
    for place, year in enumerate([*range(1, count + 1), *range(count + 1)]):
        put(_YEAR, first + place, year, "0")
    put(_RAMP, first - 1, "Ramp", TEXT)
    for place, share in enumerate(terms.ramp_over(count).tolist()):
        put(_RAMP, first + place, share, "0%", **_INPUT)
    headings = [*_COLUMNS, *(f"Profit, year {n + 1}" for n in range(count))]
    headings += [f"Balance after year {n}" for n in range(count + 1)]
    headings.append("Net sales needed")
    sheet.set_row(_HEADINGS - 1, 32)
    sheet.write_row(_HEADINGS - 1, 0, headings, sheets.style(HEADING))

    years, ramp, since = (
        span(_YEAR, first),
        span(_RAMP, first),
        span(_YEAR, first + count, count + 1),
    )
    targets, last = dict(zip(changes.moved, changes.targets, strict=True)), _HEADINGS + len(changes)
    needed = first + 2 * count + 1

    def summed(column: int) -> str:
        return f"SUM({xl_col_to_name(column)}{_HEADINGS + 1}:{xl_col_to_name(column)}{last})"

    def put_action(action: int, row: int) -> tuple[str, str, list[str], str]:
        """Gives the formulas of its present value, break-even, profits and needed net sales."""
        kind, site = changes.kinds[action], changes.rows[action]
        new = targets.get(site, site)
        yearly = "" if kind == CLOSE else given("yearly", new)
        one_off = "0" if kind == CLOSE else given("investment", new)
        if kind != OPEN:
            yearly, one_off = (
                f"{yearly}-{given('yearly', site)}",
                f"{one_off}+{given('closing', site)}",
            )
        put(row, 0, kind.capitalize(), TEXT)
        put(row, 1, story.names[action], TEXT)
        put(row, 2, effects.sales[action], amount)
        put(row, 3, effects.net[action], amount, **_INPUT)
        put(row, 4, terms.margin[action], "0.0%", given("margin", site))
        put(row, 5, terms.yearly[action], amount, yearly)
        put(row, 6, terms.one_off[action], amount, one_off)
        put(row, 7, terms.horizon[action], "0", given("horizon", site))
        put(row, 8, terms.discount[action], "0.0%", given("discount", site))
        factors = f"({years}<=H{row})/(1+I{row})^{years}"
        rate = f"E{row}*SUMPRODUCT({f'{ramp}*' if kind == OPEN else ''}{factors})"
        profit = f"$D{row}*$E{row}" + (f"*#${_RAMP}" if kind == OPEN else "")
        profits = [
            f"IF(#${_YEAR}>$H{row},0,{profit}-$F{row})".replace("#", column)
            for column in map(xl_col_to_name, range(first, first + count))
        ]
        even = f"C{row}+({xl_col_to_name(needed)}{row}-D{row})/({float(money.slopes[action])!r})"
        return (
            f"SUMPRODUCT({span(row, first)}*{factors})-G{row}",
            even,
            profits,
            f"D{row}-J{row}/({rate})",
        )

    for action, figures in enumerate(money.table.to_dict("records")):
        row = _HEADINGS + 1 + action
        if action < len(changes):
            value, even, formulas, net = put_action(action, row)
        else:
            put(row, 0, "The plan", TEXT, bold=True)
            for column, parts in ((3, effects.net), (5, terms.yearly), (6, terms.one_off)):
                put(row, column, parts.sum(), amount, summed(column))
            value, even, net = summed(9), summed(needed), summed(needed)
            formulas = [summed(first + n) for n in range(count)]
        profits = [figures.get(f"profit_year_{n + 1}", 0.0) for n in range(count)]
        own, balances = span(row, first), span(row, first + count, count + 1)
        owing = f"SUMPRODUCT(MAX(({balances}<0)*{since}))"
        years_to_pay = f"{owing}-INDEX({balances},{owing}+1)/INDEX({own},{owing}+1)"
        payback = (
            f'IF(MIN({balances})>=0,0,IF(INDEX({balances},{count + 1})<0,"none",{years_to_pay}))'
        )
        put(row, 9, figures["present_value"], amount, value, bold=True)
        put(row, 10, figures["payback_years"], "0.0", payback)
        put(row, 11, figures["break_even"], amount, f'IFERROR({even},"none")')
        put(row, 12, figures["chance_of_loss"], "0%")
        for place, (profit, formula) in enumerate(zip(profits, formulas, strict=True)):
            put(row, first + place, profit, amount, formula)
        for year, balance in enumerate(np.cumsum([-figures["one_off_cost"], *profits])):
            formula = f"SUM({span(row, first, year)})-G{row}" if year else f"-G{row}"
            put(row, first + count + year, balance, amount, formula)
        put(row, needed, money.needed[action], amount, f'IFERROR({net},"none")')
