"""A plan as the sentences and tables that the page and every deliverable share."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.changes import MOVE
from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.totals import Total
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.values import around_unit
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted, listed, quoted

# A store is listed if it gains or loses this share of its sales.
_LEAST_CHANGE = 0.001
ALONE, IN_PLAN = "Alone", "In the plan"
Card = tuple[str, str]


def counting_units(values: Floats) -> Units:
    """For amounts of demand."""
    magnitude = int(np.floor(np.log10(np.abs(values).max(initial=0) or 1.0)))
    return Units("", "", 3 - magnitude if magnitude < 1 else 0, 2 - magnitude)


def years_text(years: float) -> str:
    return (
        "not within the horizon"
        if np.isnan(years)
        else f"{years:.1f} years"
        if years
        else "at once"
    )


@dataclass(frozen=True, eq=False)
class PlanStory:
    """All figures of one kind are rounded alike, and those of the actions add up to the plan's."""

    plan: Shortlist

    @cached_property
    def sales_units(self) -> Units:
        effects = self.plan.effects
        sizes = np.abs(np.append(effects.sales, effects.to_newcomers) if effects else np.zeros(0))
        typical = float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0
        if effects and effects.ranking and effects.ranking.forecasts:
            units = Units.of(effects.ranking.sites, effects.ranking.forecasts)
            return units.like(typical) if typical else units
        return counting_units(np.array([typical])).like(typical or 100)

    @property
    def units(self) -> Units:
        """Those of the plan's total."""
        coverage = self.plan.coverage
        if not coverage:
            return self.sales_units
        return counting_units(coverage.inputs.trip_costs.demand.amounts.sum(keepdims=True)).like(1)

    @cached_property
    def money_units(self) -> Units:
        assert self.plan.priced
        terms = self.plan.priced.terms
        profits = np.abs(terms.margin * self.plan.priced.effects.sales)
        units, currency = self.sales_units, self.plan.costs.currency if self.plan.costs else ""
        if currency:
            before, after = around_unit(currency)
            units = replace(units, before=before, after=after)
        return replace(units, most_decimals=2).like(
            float(np.median(profits)) if profits.any() else 100
        )

    @property
    def what(self) -> str:
        """What the total counts."""
        plan = self.plan
        if plan.market and (plan.coverage or not plan.market.is_in_sales):
            return plan.market.inputs.trip_costs.demand.name
        return self.sales_name

    @property
    def sales_name(self) -> str:
        ranking = self.plan.effects.ranking if self.plan.effects else None
        return ranking.sites.title(ranking.learned_from) if ranking else self.what

    @cached_property
    def total(self) -> Total | None:
        """None for mere scores, and for best candidates that are no plan."""
        plan = self.plan
        is_planned = (
            plan.outcome
            or plan.coverage
            or (plan.market and plan.market.inputs.choices.changes_something)
        )
        if not (is_planned and (plan.effects or plan.coverage)):
            return None
        expected, low, high = plan.total()
        return Total(expected, low, high, bool(plan.effects and plan.effects.ranking is None))

    @property
    def advice(self) -> str:
        """What to do."""
        changes = self.plan.changes
        steps = {
            "open": (changes.opened, "site"),
            "close": (changes.closed, "store"),
            "move": (changes.moved, "store"),
        }
        said = [
            f"{verb} {counted(len(rows), noun)}"
            for verb, (rows, noun) in steps.items()
            if len(rows)
        ]
        if said:
            return f"{listed(said).capitalize()}."
        return (
            "Change nothing: no action that the rules allow would pay." if self.plan.outcome else ""
        )

    @property
    def result(self) -> str:
        """The total with its range, and the money."""
        plan, total, say = self.plan, self.total, self.units.rough
        if total is None or not (len(plan.changes) or self.newcomers):
            return ""
        if coverage := plan.coverage:
            (before, after), inputs = coverage.shares, coverage.inputs
            said = (
                f"That brings {say(abs(total.expected))} "
                f"{'fewer' if total.expected < 0 else 'more'} of the "
                f"{quoted(self.what)} within {inputs.length(inputs.cover)} of a store: "
                f"{after:.1%} of "
                f"all, from {before:.1%}."
            )
        elif plan.sales:
            start = f"With {listed(self.newcomers)} open, the" if self.newcomers else "The"
            verb, size = ("gains", total) if total.expected >= 0 else ("loses", -total)
            said = f"{start} network {verb} {self.units.total(size, self.what)}."
        else:
            said = f"The picks' expected total is {self.units.total(total, self.what)}."
        return f"{said} {self.money}".strip()

    @property
    def headline(self) -> str:
        return f"{self.advice} {self.result}".strip()

    @property
    def money(self) -> str:
        if not (priced := self.plan.priced) or not len(self.plan.changes):
            return ""
        plan, horizon = priced.table.iloc[-1], len(priced.terms.years)
        years = plan["payback_years"]
        payback = f"pays back {'in ' if years else ''}{years_text(years)}"
        return (
            f"Over {counted(horizon, 'year')}, the plan has a present value of "
            f"{self.money_units.total(priced.total)}, and "
            f"{'does not pay back' if np.isnan(years) else payback}. "
            f"The chance of a loss is {chance_text(plan['chance_of_loss'])}."
        )

    @property
    def cards(self) -> list[Card]:
        """The main figures, each with a label."""
        plan, total, units = self.plan, self.total, self.units
        if total is None or not (len(plan.changes) or self.newcomers):
            return []
        if plan.coverage:
            before, after = plan.coverage.shares
            found = [(units.signed(total.expected), f"{self.what} newly covered")]
            found.append((f"{after:.1%}", f"of all are covered, from {before:.1%}"))
        else:
            value, label = (
                (units.signed, ", net") if plan.sales else (units.rough, " expected in all")
            )
            found = [(value(total.expected), f"{self.what}{label}\n{units.range_of(total)}")]
        if (priced := plan.priced) and len(plan.changes):
            own, money = priced.table.iloc[-1], self.money_units
            years = own["payback_years"]
            found.append(
                (
                    money.rough(priced.total.expected),
                    f"present value\n{money.range_of(priced.total)}",
                )
            )
            risk = f"{chance_text(own['chance_of_loss'])} chance of a loss"
            found.append(
                ("None" if np.isnan(years) else years_text(years).capitalize(), f"payback\n{risk}")
            )
        return found

    @property
    def newcomers(self) -> list[str]:
        return [it.name for it in self.plan.market.inputs.choices.added] if self.plan.market else []

    @property
    def breakdown(self) -> str:
        """From the sites' own sales to the network's change."""
        if not (sales := self.plan.sales) or not (len(sales.changes) or self.newcomers):
            return ""
        units, effects = self.sales_units, sales.effects
        opened, closed = len(sales.changes.opened), len(sales.changes.closed)
        given_up = sales.freed[:closed].sum()
        parts = {
            "from the picks, one by one": sales.gross[:opened].sum(),
            "taken from own stores": -sales.taken[:opened].sum(),
            "that the picks share": -sales.shared[:opened].sum(),
            "beyond the demand within reach": -sales.unmet[:opened].sum(),
            "from the stores that close": -given_up,
            "of that kept by other stores": given_up - sales.lost[:closed].sum(),
            "from the moves": sales.net[opened + closed :].sum(),
            "through new competitors": effects.to_newcomers + sales.shift[:opened].sum(),
        }
        amounts = units.adding_up(np.array(list(parts.values())))
        said = [
            f"{units.signed(it)} {words}" for words, it in zip(parts, amounts, strict=True) if it
        ]
        whole = f"The change of {units.signed(amounts.sum())} is made up of"
        return f"{whole} {'; '.join(said)}." if len(said) > 1 else ""

    @cached_property
    def names(self) -> list[str]:
        """Each action's site."""
        changes = self.plan.changes
        names, targets = self._names(changes.rows), iter(self._names(changes.targets))
        return [
            f"{name} to {next(targets)}" if kind == MOVE else name
            for name, kind in zip(names, changes.kinds, strict=True)
        ]

    @cached_property
    def actions(self) -> pd.DataFrame:
        """As text, by action."""
        plan, kinds = self.plan, self.plan.changes.kinds
        numbers = np.arange(1, len(kinds) + 1).astype(str)
        found: dict[str, Any] = {
            "No.": numbers,
            "Action": [kind.capitalize() for kind in kinds],
            "Site": self.names,
        }
        if plan.effects and not plan.coverage:
            sales = (
                self.sales_units.adding_up(plan.effects.sales)
                if not plan.sales
                else plan.effects.sales
            )
            found["Its sales" if plan.effects.ranking else "Its demand"] = list(
                map(self.sales_units.rough, sales)
            )
        if own := plan.coverage or (plan.sales and plan.effects):
            extra = plan.effects.to_newcomers if plan.effects and not plan.coverage else 0.0
            nets = self.units.adding_up(np.append(own.net, extra))[:-1]
            found |= {
                ALONE: list(map(self.units.signed, own.alone)),
                IN_PLAN: list(map(self.units.signed, nets)),
            }
        if plan.priced:
            found |= {
                name: self.prices[name][:-1].tolist() for name in ("Present value", "Payback")
            }
        return pd.DataFrame(found)

    @cached_property
    def prices(self) -> pd.DataFrame:
        """As text, by action and then for the plan."""
        assert self.plan.priced
        table, units = self.plan.priced.table, self.money_units

        def column(name: str) -> list[str]:
            parts = units.adding_up(table[name].to_numpy()[:-1])
            return list(map(units.rough, [*parts, parts.sum()]))

        years = self.plan.priced.terms.years
        shown = dict.fromkeys([*years[:2], years[:5][-1]])
        return pd.DataFrame(
            {
                "Site": [*self.names, "The plan"],
                "One-off cost": column("one_off_cost"),
                **{f"Profit, year {year}": column(f"profit_year_{year}") for year in shown},
                "Payback": [
                    "none" if np.isnan(it) else years_text(it) for it in table["payback_years"]
                ],
                "Present value": column("present_value"),
                "Break-even sales": [
                    "" if np.isnan(it) else self.sales_units.rough(it) for it in table["break_even"]
                ],
                "Chance of a loss": list(map(chance_text, table["chance_of_loss"])),
            }
        )

    @cached_property
    def stores(self) -> pd.DataFrame:
        """Those that stay where they are, and gain or lose. The worst hit come first."""
        assert self.plan.sales
        sales, rows = self.plan.sales, self.plan.sales.market.inputs.stores
        after = sales.after[: len(rows)]
        change = (after - sales.today) / np.where(sales.today > 0, sales.today, np.inf)
        table = pd.DataFrame({"Store": self._names(rows), "Today": sales.today})
        table["Lost to picks"], table["After"] = sales.transfers.sum(axis=0), after
        table["Change"] = [f"{share:+z.1%}" for share in change]
        is_shown = (np.abs(change) > _LEAST_CHANGE) & ~np.isin(rows, sales.changes.left)
        order = np.argsort(change, kind="stable")
        return table.iloc[order[is_shown[order]]].reset_index(drop=True)

    @property
    def sensitivity(self) -> pd.DataFrame:
        """The same actions, if less or more moved within the chain."""
        assert self.plan.sales
        rule, effects, levels = (
            self.plan.sales.market.rule,
            self.plan.sales.effects,
            (0.1, 0.5, 0.9),
        )
        shares = [f"{rule.share_at(it):.0%}{' (used)' if it == 0.5 else ''}" for it in levels]
        return pd.DataFrame(
            {"A sister next door keeps": shares, "Net": list(map(effects.net_at, levels))}
        )

    def written(self, table: pd.DataFrame) -> pd.DataFrame:
        """With amounts of sales as text."""
        amounts = table.select_dtypes("float").columns
        return table.assign(**{name: table[name].map(self.sales_units.rough) for name in amounts})

    @property
    def aim_units(self) -> Units:
        aim = self.plan.rules.aim
        return (
            self.money_units
            if aim == "profit"
            else Units("", "", 2, 2)
            if aim == "score"
            else self.units
        )

    @property
    def proof(self) -> str:
        """How far from the best the plan can be."""
        if not (outcome := self.plan.outcome):
            return ""
        aim = AIMS[self.plan.rules.aim].lower()
        if self.plan.proven:
            return f"No other plan that keeps the rules is better by its {aim}."
        if self.plan.rules.aim == "score" or not (outcome.total and math.isfinite(outcome.gap)):
            return "It is the best plan that was found within the time limit."
        gap = math.ceil(1000 * outcome.gap / abs(outcome.total)) / 1000
        return f"No plan that keeps the rules beats its {aim} by more than {gap:.1%}."

    def _names(self, rows: Rows) -> list[str]:
        return list(display_names(self.plan.ranking.sites, rows.tolist()))


def closure_table(study: StudyResults) -> tuple[pd.DataFrame, Units]:
    """Each store if it alone closed, as numbers in these units."""
    table, market = study.each_closure, study.market
    assert market
    units = counting_units(table["lost"].to_numpy())
    if market.ranking.forecasts and market.is_in_sales and "sales" in table:
        units = Units.of(study.sites, market.ranking.forecasts)
    headings = {
        "sales": "Its sales",
        "kept": "Kept by other stores",
        "lost": "Lost",
        "present_value": "Present value of closing",
    }
    names = pd.Series(display_names(study.sites, table.index.tolist()), table.index, name="Store")
    return names.to_frame().join(table.rename(columns=headings)), units
