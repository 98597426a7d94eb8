"""The one function that picks a plan."""

import math

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.network import Network
from ordmetric_core.messages import Message
from ordmetric_core.planning.aims import Aim, JointAim, Outcome, check_aim
from ordmetric_core.planning.changes import Changes
from ordmetric_core.planning.closures import closing_problem, closures_conflict
from ordmetric_core.planning.conflict import conflict_message, plain_conflict
from ordmetric_core.planning.left_out import left_out
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.money import SiteCosts
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.solver.problem import Problem
from ordmetric_core.planning.solver.search import Clock, SearchResult, search
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.order import Order


def choose_shortlist(
    ranking: Order,
    rules: Rules,
    stores: Stores = Stores(),
    progress: Progress = no_progress,
    network: Network | None = None,
    market: Market | None = None,
    costs: SiteCosts | None = None,
) -> Shortlist:
    """The openings and closures that best meet the aim. ``progress`` may raise, to cancel.

    For scores and forecasts, the closures are those that then lose least. Rules that cannot all
    hold raise an InputError that names them.
    """
    if not rules.is_searched:
        fact = "The shortlist has no places."
        raise InputError(fact, "Ask for 1 or more sites.", code="bad_shortlist_count")
    settled = market.inputs.settled if market else Changes()
    screening = Screening(ranking, rules, stores, network, settled, costs)
    check_aim(screening, market)
    opening, messages = (
        _opening_problem(screening, progress),
        [*screening.messages()] if rules.count else [],
    )
    nothing = closing = Problem.empty()
    kept: list[Message] = []
    if market and rules.closures:
        closing, kept = closing_problem(screening, market)
    aim = (
        JointAim(screening, opening, closing, settled.adding(screening.pins), market)
        if rules.is_joint
        else Aim(screening, opening)
    )

    def rows_of(found: SearchResult) -> Rows:
        if found.rows is not None:
            return found.rows
        if found.impossible and closing.least and search(closing, clock).impossible:
            raise InputError(closures_conflict(closing, kept))
        raise InputError(
            conflict_message(screening, clock) if found.impossible else _failure(rules, clock)
        )

    found = aim.search(clock := Clock(rules.seconds, progress))
    rows, gains = aim.in_order(np.concatenate([screening.pins, rows_of(found)]))
    outcome = Outcome(gains, aim.further(rows), aim.total(rows), 0.0 if found.proven else found.gap)
    if not found.proven and (rules.aim == "score" or not clock.left()):
        messages.append(_unproven(rules, outcome))
    proven, closer = found.proven, aim
    if rules.closures and not rules.is_joint:
        closer = JointAim(screening, nothing, closing, settled.adding(rows), market)
        rows_of(closed := closer.search(clock := Clock(rules.seconds, progress)))
        proven &= closed.proven
    return Shortlist(
        ranking,
        stores,
        rows,
        rules,
        proven,
        left_out(aim, rows, found.proven),
        (*messages, *kept),
        outcome,
        market,
        costs,
        closer.closures if isinstance(closer, JointAim) else rows[:0],
        float(screening.costs[rows].sum()),
    )


def _opening_problem(screening: Screening, progress: Progress) -> Problem:
    if not (screening.rules.count or len(screening.pins)):
        return Problem.empty()
    if message := plain_conflict(screening):
        raise InputError(message)
    if (problem := screening.problem(screening.all_rules)) is None:
        raise InputError(conflict_message(screening, Clock(screening.rules.seconds, progress)))
    return problem


def _failure(rules: Rules, clock: Clock) -> Message:
    if clock.left():
        fact = "The solver could not work with these rules. There may still be a list."
        return Message(fact, "Check the budget's column for absurd costs.", code="solver_failed")
    fact = (
        f"The time limit of {rules.seconds:g} s ran out before any list was found that keeps "
        "all the rules. There may still be one."
    )
    return Message(fact, "Allow more time, or loosen a rule.", code="shortlist_timed_out")


def _unproven(rules: Rules, outcome: Outcome) -> Message:
    fact = (
        f"This list keeps every rule, but the time limit of {rules.seconds:g} s ran out before "
        "it was proven the best."
    )
    if rules.aim == "score":
        fact += (
            f" Its total score is {outcome.total:.3f}, and no list can beat that by more than "
            f"{math.ceil(outcome.gap * 1000) / 1000:.3f}."
        )
    return Message(fact, "A longer time limit may help.", code="shortlist_unproven")
