"""Which stores a search may close, and what closing each alone would do."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.planning.changes import CLOSE, Changes
from ordmetric_core.planning.coverage import Coverage
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.market.net_sales import closure_losses
from ordmetric_core.planning.money import SiteCosts
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.wording import counted, listed


def closing_problem(screening: Screening, market: Market) -> tuple[Problem, list[Message]]:
    """Conditions and quotas' upper limits hold for closures too, which count apart from openings.

    With no openings, so do the quotas' lower limits and the least distance.
    """
    rules, sites, inputs, costs = (
        screening.rules,
        screening.sites,
        market.inputs,
        screening.site_costs,
    )
    staying = np.append(sites.rows([*rules.stay, *rules.vetoes]), inputs.settled.left)
    rows, notices = np.setdiff1d(inputs.stores, staying), []
    barred = {
        f'by the condition "{it}"': screening.barred[it]
        for it in rules.conditions
        # A column that no store has is about the candidates.
        if (texts_of(sites.frame[it.column].iloc[rows]) != "").any()
    }
    if costs:
        barred[f"for want of a number for {listed(costs.lacking_columns(CLOSE, rows))}"] = (
            costs.lacking(CLOSE)
        )
    for reason, is_barred in barred.items():
        if count := int(is_barred[rows].sum()):
            notices.append(
                Message(f"Kept open {reason}: {counted(count, 'store')}.", code="stores_kept")
            )
        rows = rows[~is_barred[rows]]
    quotas = screening.quota_limits.values()
    problem = Problem(
        np.arange(len(sites)),
        np.zeros(len(sites)),
        rules.closures,
        screening.apart if rules.apart and not rules.count else None,
        tuple(replace(it, least=0 * it.least) if rules.count else it for it in quotas),
        np.zeros(len(sites)),
        Fraction(),
        rules.closures if rules.aim == "profit" else 0,
    ).take(rows[sites.keys[rows].argsort()])
    if problem.fails_by_counting():
        raise InputError(closures_conflict(problem, notices))
    return problem, notices


def closures_conflict(problem: Problem, notices: list[Message]) -> Message:
    fact = (
        f"The rules allow no way to close {counted(problem.count, 'store')}, of the "
        f"{len(problem):,} that may close."
    )
    hint = "Close fewer, or loosen a rule."
    return Message(" ".join([fact, *(it.fact for it in notices)]), hint, code="rules_conflict")


def closure_table(market: Market, costs: SiteCosts | None, is_coverage: bool) -> pd.DataFrame:
    """By row, for each store if it alone closed. The least loss comes first."""
    stores = market.inputs.stores
    if is_coverage:
        table = pd.DataFrame(
            {"lost": -Coverage(market.inputs, Changes(closed=stores)).alone}, stores
        )
        return table.sort_values("lost", kind="stable")
    sales, lost = market.scenario.results, closure_losses(market, stores)
    table = pd.DataFrame({"sales": sales, "kept": sales - lost, "lost": lost}, stores)
    if costs:
        is_priced = ~costs.lacking(CLOSE)[stores]
        terms = costs.terms(Changes(closed=stores[is_priced]))
        table["present_value"] = pd.Series(
            -terms.rates * lost[is_priced] - terms.burdens, stores[is_priced]
        )
    return table.sort_values("lost", kind="stable")
