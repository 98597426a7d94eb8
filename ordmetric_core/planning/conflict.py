"""Naming the rules that cannot hold together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ordmetric_core.messages import Message
from ordmetric_core.planning.left_out import short_distance, why_barred
from ordmetric_core.planning.rules import Quota, amount
from ordmetric_core.planning.screening import Pin, Rule, Screening, SingleRule
from ordmetric_core.planning.solver.actions import Actions
from ordmetric_core.planning.solver.gains import Gains
from ordmetric_core.planning.solver.joint_search import best_plan
from ordmetric_core.planning.solver.problem import at_most, exact
from ordmetric_core.planning.solver.search import Clock, SearchResult, search
from ordmetric_core.wording import counted, listed, quoted


def plain_conflict(screening: Screening) -> Message | None:
    """A conflict that needs no search, if there is one."""
    rules, pins = screening.rules, screening.pins
    least = 0 if rules.aim == "profit" else rules.count
    if least > len(screening.sites):
        asked, size = counted(rules.count, "site"), len(screening.sites)
        fact = f"The shortlist asks for {asked}, but the table has only {size:,}."
        return Message(fact, "Ask for fewer.", code="shortlist_too_long")
    if len(pins) > rules.count:
        places = counted(rules.count, "place")
        fact = f"{len(pins):,} sites are pinned, but the shortlist has {places}."
        return Message(fact, "Unpin some, or ask for more sites.", code="too_many_pins")
    if (rules.apart or SingleRule.FROM_STORES in screening.barred) and not screening.placed.any():
        fact = "No site has a position, so no distance can be kept."
        hint = "Give the table a latitude and a longitude column, or set the distances to 0."
        return Message(fact, hint, code="distance_without_positions")
    for pin in pins:
        if reason := why_barred(screening, pin):
            fact = f"{quoted(screening.name(pin))} is pinned, but cannot be picked: {reason}"
            return Message(fact, "Unpin it, or lift that rule.", code="pin_excluded")
    if rules.apart and (pair := screening.apart.clashing_pair(pins)):
        metres = screening.apart.nearest(pair[0], np.array(pair[1:]))[1]
        fact = (
            f"The pins {listed(quoted(screening.name(pin)) for pin in pair)} are "
            f"{short_distance(rules, metres)} apart, but picks must be "
            f"{rules.length(rules.apart)} apart."
        )
        return Message(fact, "Unpin one, or shorten the distance.", code="pins_too_near")
    others = [rule for rule in screening.barred if rule is not SingleRule.EXPERIENCE]
    if screening.eligible(screening.barred).sum() < least <= screening.eligible(others).sum():
        (outside,) = screening.outside_experience()
        opening = f"No list of {counted(rules.count, 'site')} can be picked."
        return replace(outside.after(opening), code="too_many_outside")
    return None


def conflicting_rules(screening: Screening, clock: Clock) -> tuple[list[Rule], bool]:
    """Rules that cannot hold together, and whether each is known to be needed for that."""
    rules, needed = screening.all_rules, True

    def attempt(some: list[Rule], share: float) -> SearchResult:
        if not clock.left():
            return SearchResult(None, False)
        if (problem := screening.problem(some)) is None:
            return SearchResult(None, True)
        if problem.spare:
            nothing = Gains((), np.zeros(len(problem)))
            return best_plan(Actions(0, (problem,)), nothing, clock.part(share))
        # With equal scores, the first list found ends the search.
        return search(replace(problem, scores=np.zeros(len(problem))), clock.part(share))

    if len(rules) == 1:
        return rules, True
    for rule in rules:
        if not isinstance(rule, Pin) and attempt([rule], 0.5 / len(rules)).impossible:
            return [rule], True
    for rule in rules[:]:
        others = [other for other in rules if other != rule]
        outcome = attempt(others, 0.5)
        rules = others if outcome.impossible else rules
        needed &= outcome.impossible or outcome.rows is not None
    return rules, needed


def conflict_message(screening: Screening, clock: Clock) -> Message:
    rules, needed = conflicting_rules(screening, clock)
    names = "; ".join(_in_words(screening, rule) for rule in rules)
    which = "these rules together" if len(rules) > 1 else "this rule"
    cure = "Loosen or remove " + ("one of them" if len(rules) > 1 else "it")
    facts = [
        f"No list of {counted(screening.rules.count, 'site')} can keep {which}: {names}.",
        *([] if needed else ["Time ran out before they could be narrowed down further."]),
        *_figures(screening, rules),
        *map(str, screening.missing_data(rules)),
    ]
    if SingleRule.EXPERIENCE in rules and (outside := screening.outside_experience()):
        return replace(outside[0].after(" ".join(facts)), code="rules_conflict")
    hints = [*map(str, screening.unknown_values()), f"{cure}, or change the number of sites."]
    return Message(" ".join(facts), " ".join(hints), code="rules_conflict")


def _in_words(screening: Screening, rule: Rule) -> str:
    if isinstance(rule, Pin):
        return f"{quoted(screening.name(rule.row))} is pinned"
    if not isinstance(rule, SingleRule):
        return str(rule)
    rules = screening.rules
    return {
        SingleRule.STORES: "existing stores are not picked",
        SingleRule.VETOES: "vetoed sites are not picked",
        SingleRule.BAD_MARKS: "sites marked bad are not picked",
        SingleRule.FROM_STORES: rules.from_stores_in_words,
        SingleRule.APART: rules.apart_in_words,
        SingleRule.COSTS: "sites with unknown costs are not picked",
        SingleRule.EXPERIENCE: "sites far outside the stores' experience are not picked",
    }[rule]


def _figures(screening: Screening, rules: list[Rule]) -> Iterator[str]:
    """What mere counting shows about these rules."""
    count, budget = screening.rules.count, screening.rules.budget
    rows = np.flatnonzero(screening.eligible(rules))
    if len(rows) < count:
        yield f"{_only(len(rows))} can be picked."
        return
    if budget and budget in rules:
        pins = [rule.row for rule in rules if isinstance(rule, Pin)]
        others = np.sort(screening.costs[np.setdiff1d(rows, pins)])[: count - len(pins)]
        least = sum(map(exact, [*screening.costs[pins], *others]), exact(0))
        if least > exact(budget.limit):
            which = f"list of {count:,}{' with the pins' if pins else ''}"
            yield f"The cheapest {which} costs {amount(at_most(least))}."
    for quota in rules:
        if isinstance(quota, Quota):
            limits = screening.quota_limits[quota]
            room = np.minimum(limits.most, limits.used(rows))
            if len(short := np.flatnonzero(room < limits.least)):
                where = f"where {quota.column} is {screening.values[quota][short[0]]}"
                yield f"{_only(room[short[0]])} {where} can be picked."
            elif limits.least.sum() > count:
                yield f"The quota on {quoted(quota.column)} needs {limits.least.sum():,} picks."
            elif room.sum() < count:
                allowed = counted(room.sum(), "pick")
                yield f"The quota on {quoted(quota.column)} allows only {allowed}."


def _only(count: int) -> str:
    return f"Only {counted(count, 'site')}" if count else "No site"
