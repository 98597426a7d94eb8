"""Why a site that ranks above a pick is not on the list."""

import math
from functools import partial
from numbers import Real

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.planning.aims import Aim
from ordmetric_core.planning.outside import why_outside
from ordmetric_core.planning.rules import Budget, Quota, Rules, amount
from ordmetric_core.planning.screening import Rule, Screening, SingleRule
from ordmetric_core.planning.solver.greedy import MOST_EXPLAINED
from ordmetric_core.planning.solver.problem import at_most, exact
from ordmetric_core.reading.cells import as_text
from ordmetric_core.sites.conditions import Check, Condition
from ordmetric_core.wording import quoted

_LEAST_STORES_EXPLAINED = 20
_PLAIN: dict[Rule, str] = {
    SingleRule.STORES: "Existing store.",
    SingleRule.VETOES: "Vetoed.",
    SingleRule.BAD_MARKS: "Marked bad.",
    SingleRule.COSTS: "Its costs are not known.",
}


def left_out(aim: Aim, picks: Rows, proven: bool) -> tuple[tuple[int, str], ...]:
    """A row and a sentence for the best sites above the lowest pick."""
    screening = aim.screening
    above = screening.ranking.order[: screening.ranking.ranks[picks].max(initial=0)]
    above = above[~np.isin(above, picks)]
    stores = screening.barred[SingleRule.STORES][above]
    room = max(_LEAST_STORES_EXPLAINED, MOST_EXPLAINED - int((~stores).sum()))
    rows = above[~stores | (np.cumsum(stores) <= room)][:MOST_EXPLAINED]
    swaps = _Swaps(screening, picks, proven)
    why_not = swaps.why_not if screening.rules.aim == "score" else partial(_adds_less, aim, picks)
    return tuple((row, why_barred(screening, row) or why_not(row)) for row in rows.tolist())


def _adds_less(aim: Aim, picks: Rows, row: int) -> str:
    screening, rules, site = aim.screening, aim.screening.rules, np.array([row])
    if rules.apart and (near := screening.apart.clashes(site, picks)[0]).any():
        pick, metres = screening.apart.nearest(row, picks[near])
        away = f"{short_distance(rules, metres)} from {screening.name(pick)}"
        return f"{away}; picks must be {rules.length(rules.apart)} apart."
    free = np.flatnonzero(~np.isin(picks, screening.pins))
    if not len(free):
        return "The places are taken by pins."
    last = free[-1]
    others = np.delete(picks, last)
    own, theirs = aim.added(others, np.array([row, picks[last]]))
    name = screening.name(picks[last])
    if own > theirs or (own > 0 and len(picks) < rules.count):
        broken = (
            "break a quota or the budget" if rules.quotas or rules.budget else "add little more"
        )
        return f"In place of {name} it would {broken}."
    if own == theirs:
        return f"It would add the same as {name}."
    if not rules.is_joint:
        return f"Its expected result is worse than that of {name}."
    if own <= 0 and rules.aim == "profit":
        return "It would not pay."
    what = {"net_sales": "net sales", "coverage": "covered demand", "profit": "profit"}[rules.aim]
    return f"In place of {name} it would add {math.floor(100 * own / theirs)}% as much to {what}."


def why_barred(screening: Screening, row: int) -> str:
    """The first rule that excludes the site whatever else is picked, or "" if none does."""
    rule = next((rule for rule, rows in screening.barred.items() if rows[row]), None)
    if rule is None:
        return ""
    if rule in _PLAIN:
        return _PLAIN[rule]
    if rule is SingleRule.EXPERIENCE:
        return why_outside(screening.ranking, np.array([row]))[0]
    if isinstance(rule, Condition):
        return _unmet(rule, screening.sites.frame[rule.column].iloc[row])
    if isinstance(rule, Budget):
        return f"{rule.column or 'The investment'} has no number; the budget needs one."
    if not screening.placed[row]:
        return "No position, so its distance from other sites is unknown."
    store, metres = screening.from_stores.nearest(row, screening.placed_stores)
    return (
        f"{short_distance(screening.rules, metres)} from the existing store "
        f"{screening.name(store)}; "
        f"the rule is at least {screening.rules.length(screening.rules.from_stores)}."
    )


def short_distance(rules: Rules, metres: float) -> str:
    """Rounded down, so that a distance under a limit never reads as the limit."""
    return rules.length(metres if rules.travel else math.floor(round(metres, 7)))


def _unmet(condition: Condition, cell: object) -> str:
    text = "" if pd.isna(cell) else " ".join(as_text(cell).split())
    if condition.check.compares and text and isinstance(cell, Real):
        text = _figure(float(cell), condition.values[0])
    start, values = f"{condition.column} is {text or 'empty'}", condition.wanted
    if condition.check is Check.NONE_OF:
        return f"{start}; the rule is anything but {values}."
    if condition.check is Check.CONTAINS:
        return f"{start}; the rule is that it contains {quoted(values)}."
    wanted = f"{condition.check.label.removeprefix('is')} {values}".rstrip()
    return f"{start}; the rule is{wanted}."


def _figure(number: float, limit: str) -> str:
    """Two decimals, unless they hide the difference from the limit. A year gets no comma."""
    if number.is_integer() and abs(number) < 10_000:
        return f"{number:.0f}"
    try:
        clear = abs(number) >= 1 and abs(number - float(limit)) > 0.01
    except ValueError:
        clear = False
    return amount(number) if clear else f"{number:,.15g}"


class _Swaps:
    """What stops a candidate from taking the place of a lower pick."""

    def __init__(self, screening: Screening, picks: Rows, proven: bool) -> None:
        self.screening, self.picks, self.proven = screening, picks, proven
        self.pinned = np.isin(picks, screening.pins)
        self.used = {quota: limits.used(picks) for quota, limits in screening.quota_limits.items()}
        self.spent = sum(map(exact, screening.costs[picks]), exact(0))

    def why_not(self, row: int) -> str:
        screening, picks, ranks = self.screening, self.picks, self.screening.ranking.ranks
        movable = ~self.pinned & (ranks[picks] > ranks[row])
        if screening.rules.apart:
            near = screening.apart.clashes(np.array([row]), picks)[0]
            if near.any():
                return self._too_near(row, picks[near & ~movable], picks[near])
        if not movable.any():
            return "The places below it are taken by pins."
        broken = self._broken(row, picks[movable])
        for rule, swaps in broken.items():
            if swaps.all():
                if isinstance(rule, Quota):
                    return self._quota(row, rule)
                return self._budget(row, rule, picks[movable])
        rules = " or ".join(f'"{rule}"' for rule, swaps in broken.items() if swaps.any())
        end = "has a higher total" if self.proven else "and a higher total was found in time"
        return f"In place of a lower pick it would break {rules}, and no list with it {end}."

    def _broken(self, row: int, lower: Rows) -> dict[Quota | Budget, Mask]:
        """For each rule, the lower picks whose swap for this site would break it."""
        screening = self.screening
        broken: dict[Quota | Budget, Mask] = {}
        for quota, limits in screening.quota_limits.items():
            used, own, theirs = self.used[quota], limits.groups[row], limits.groups[lower]
            needed = used[theirs] <= limits.least[theirs]
            broken[quota] = (theirs != own) & (needed | (used[own] >= limits.most[own]))
        if budget := screening.rules.budget:
            over = self.spent + exact(screening.costs[row]) - exact(budget.limit)
            broken[budget] = -screening.costs[lower] > at_most(-over)
        return broken

    def _too_near(self, row: int, fixed: Rows, near: Rows) -> str:
        screening = self.screening
        rule = f"picks must be {screening.rules.length(screening.rules.apart)} apart"

        def away(picks: Rows) -> tuple[int, str]:
            pick, metres = screening.apart.nearest(row, picks)
            return pick, f"{short_distance(screening.rules, metres)} from {screening.name(pick)}"

        pick, first = away(fixed if len(fixed) else near)
        if len(fixed):
            return f"{first}; {rule}."
        if len(near) > 1:
            return f"{first} and {away(near[near != pick])[1]}; {rule}."
        broken = [f'"{other}"' for other, swaps in self._broken(row, near).items() if swaps[0]]
        return f"{first}; {rule}, and swapping the two would break {' and '.join(broken)}."

    def _quota(self, row: int, quota: Quota) -> str:
        limits = self.screening.quota_limits[quota]
        group = limits.groups[row]
        if self.used[quota][group] < limits.most[group]:
            return f'The picks below it are needed for the quota "{quota}".'
        if quota.value is not None:
            return f'The quota "{quota}" is full.'
        return f'The quota "{quota}" is full for {self.screening.values[quota][group]}.'

    def _budget(self, row: int, budget: Budget, lower: Rows) -> str:
        costs = self.screening.costs
        over = self.spent + exact(costs[row]) - exact(costs[lower].max()) - exact(budget.limit)
        excess = f"{amount(at_most(over))} or more " if over >= exact(0.01) else ""
        return (
            f"{budget.column or 'The investment'} is {amount(costs[row])}; in place of a lower "
            "pick, "
            f"it would go {excess}over the budget of {amount(budget.limit)}."
        )
