"""A shortlist's rules, read against one ranked table."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.network import Network
from ordmetric_core.messages import Message
from ordmetric_core.planning.changes import NO_CHANGES, OPEN, Changes
from ordmetric_core.planning.money import SiteCosts
from ordmetric_core.planning.outside import outside_notice, outside_sites
from ordmetric_core.planning.rules import Budget, Quota, Rules, Stores
from ordmetric_core.planning.solver.problem import GroupLimits, Problem, exact
from ordmetric_core.planning.solver.spacing import spacing_of
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.order import Order
from ordmetric_core.sites.columns import CLOSED
from ordmetric_core.sites.conditions import Condition, costs_in, groups_in, matching
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed, quoted


class SingleRule(Enum):
    """The rules of which there is one at most."""

    STORES = auto()
    VETOES = auto()
    BAD_MARKS = auto()
    FROM_STORES = auto()
    APART = auto()
    EXPERIENCE = auto()
    COSTS = auto()


@dataclass(frozen=True)
class Pin:
    row: int


Rule = SingleRule | Condition | Quota | Budget | Pin


class Screening:
    """``barred`` holds the rows that each rule excludes, whatever else is picked."""

    def __init__(
        self,
        ranking: Order,
        rules: Rules,
        existing: Stores = Stores(),
        network: Network | None = None,
        settled: Changes = NO_CHANGES,
        costs: SiteCosts | None = None,
    ) -> None:
        self.site_costs = costs
        self.ranking, self.rules, self.sites, self.stores = ranking, rules, ranking.sites, existing
        self.pins = self._by_rank(self._listed("pins", rules.pins))
        self._listed("existing stores", existing.ids)
        with _naming(f'the rule for existing stores, "{existing.condition}"'):
            stores = existing.among(self.sites)
        bad = [key for key, mark in ranking.marks.items() if mark.verdict is Verdict.BAD]
        self.barred: dict[Rule, Mask] = {
            SingleRule.STORES: stores | self.sites.has_status(CLOSED),
            SingleRule.VETOES: self._listed("vetoes", rules.vetoes),
            SingleRule.BAD_MARKS: self._listed("marks", bad),
        }
        self.barred[SingleRule.STORES][settled.targets] = True
        self.barred[SingleRule.BAD_MARKS][self.pins] = False
        for condition in rules.conditions:
            with _naming(f'the condition "{condition}"'):
                self.barred[condition] = ~condition.holds(self.sites)
        self.placed: Mask = np.isfinite(self.sites.positions.sum(axis=1))
        if network:  # off the streets, no time can be kept
            self.placed &= network.locate(self.sites.positions).are_in_reach
        stores[settled.left], stores[settled.targets] = False, True
        self.placed_stores = self._by_rank(stores & self.placed)
        self.apart = spacing_of(rules.apart, self.sites.positions, network)
        self.from_stores = spacing_of(rules.from_stores, self.sites.positions, network)
        if rules.from_stores and stores.any():
            near = self.barred[SingleRule.FROM_STORES] = ~self.placed
            near[self.placed] = self.from_stores.near(np.flatnonzero(~near), self.placed_stores)
        if rules.apart:
            self.barred[SingleRule.APART] = ~self.placed
        self.costs: Floats = np.zeros(len(self.sites))
        if rules.budget:
            with _naming(f'the budget "{rules.budget}"'):
                self.costs = self._budgeted(rules.budget.column)
            self.barred[rules.budget] = ~np.isfinite(self.costs)
        if costs:
            self.barred[SingleRule.COSTS] = costs.lacking(OPEN)
        self.barred[SingleRule.EXPERIENCE] = outside_sites(ranking, rules)
        self._names: dict[int, str] = {}
        quotas = {quota: _quota_limits(self.sites, quota) for quota in rules.quotas}
        self.quota_limits = {quota: found[0] for quota, found in quotas.items()}
        self.values = {quota: found[1] for quota, found in quotas.items()}

    def _budgeted(self, column: str) -> Floats:
        if column:
            return costs_in(self.sites, column)
        if not (self.site_costs and self.site_costs.costs.investment):
            hint = 'Give one with the costs, or name a column, as in "rent=30000".'
            raise InputError("There is no investment to limit.", hint, code="bad_budget")
        return self.site_costs.values["investment"]

    @property
    def all_rules(self) -> list[Rule]:
        binding = [r for r, rows in self.barred.items() if rows.any() or _links_picks(r)]
        return [*binding, *self.quota_limits, *map(Pin, self.pins.tolist())]

    def eligible(self, rules: Collection[Rule]) -> Mask:
        found = np.ones(len(self.sites), dtype=bool)
        for rule, rows in self.barred.items():
            if rule in rules:
                found &= ~rows
        return found

    def problem(self, rules: Collection[Rule]) -> Problem | None:
        """What these rules leave to decide beside their pins. None if the pins break them."""
        eligible, order, budget = self.eligible(rules), self.ranking.order, self.rules.budget
        pins = np.array([rule.row for rule in rules if isinstance(rule, Pin)], dtype=np.intp)
        spaced = SingleRule.APART in rules
        if not eligible[pins].all() or (spaced and self.apart.clashing_pair(pins)):
            return None
        budget = budget if budget in rules else None
        problem = Problem(
            np.arange(len(order)),
            self.ranking.values,
            self.rules.count,
            self.apart if spaced else None,
            tuple(limits for quota, limits in self.quota_limits.items() if quota in rules),
            self.costs if budget else np.zeros(len(order)),
            exact(budget.limit) if budget else Fraction(),
            self.rules.count if self.rules.aim == "profit" else 0,
        ).take(order[eligible[order]])
        return problem.after(np.flatnonzero(np.isin(problem.rows, pins)))

    def name(self, row: int) -> str:
        if row not in self._names:
            self._names[row] = str(display_names(self.sites, [row])[0])
        return self._names[row]

    def missing_data(self, among: Collection[Rule]) -> Iterator[Message]:
        """The candidates that these rules leave out for want of a position or a cost."""
        budget = self.rules.budget
        others = self.eligible(
            [SingleRule.STORES, SingleRule.VETOES, SingleRule.BAD_MARKS, *self.rules.conditions]
        )
        spaced = SingleRule.APART in among or SingleRule.FROM_STORES in among
        if spaced and (count := int((others & ~self.placed).sum())):
            fact = f"The distance rule leaves out {counted(count, 'site')} with no position."
            yield Message(fact, code="candidates_without_position")
        if self.site_costs and len(rows := np.flatnonzero(others & self.barred[SingleRule.COSTS])):
            columns = listed(self.site_costs.lacking_columns(OPEN, rows))
            fact = f"Left out for want of {columns}: {counted(len(rows), 'candidate')}."
            yield Message(fact, "Fill those in.", code="candidates_without_cost")
        if (
            budget
            and budget.column
            and budget in among
            and (count := int((others & self.barred[budget]).sum()))
        ):
            column = quoted(budget.column)
            fact = f"The budget leaves out {counted(count, 'site')} with no number for {column}."
            yield Message(fact, code="candidates_without_cost", column=budget.column)

    def outside_experience(self) -> list[Message]:
        """The candidates that nothing but the stores' experience excludes."""
        others = self.eligible([rule for rule in self.barred if rule is not SingleRule.EXPERIENCE])
        return outside_notice(self.ranking, others, self.barred[SingleRule.EXPERIENCE])

    def messages(self) -> Iterator[Message]:
        """Where a rule does less, or more, than its words suggest."""
        rules, stores = self.rules, self.barred[SingleRule.STORES]
        yield from self.outside_experience()
        yield from self.missing_data(self.all_rules)
        if rules.from_stores and not stores.any():
            fact = "No site is an existing store, so the distance from stores has no effect."
            yield Message(fact, code="no_existing_stores")
        if rules.from_stores and (count := int((stores & ~self.placed).sum())):
            fact = f"No distance is kept from {counted(count, 'existing store')} with no position."
            yield Message(fact, code="stores_without_position")
        yield from self.unknown_values()

    def unknown_values(self) -> Iterator[Message]:
        rules = self.rules
        named = [
            (condition.column, value)
            for condition in (*rules.conditions, self.stores.condition)
            if condition and condition.check.takes_several
            for value in condition.values
        ] + [(quota.column, quota.value) for quota in rules.quotas if quota.value is not None]
        for column, value in dict.fromkeys(named):
            if not matching(self.sites, column, value).any():
                fact = f"No site has {quoted(value)} in column {quoted(column)}."
                yield Message(fact, "Check the spelling.", code="unknown_rule_value", column=column)

    def _by_rank(self, rows: Mask) -> Rows:
        return self.ranking.order[rows[self.ranking.order]]

    def _listed(self, what: str, ids: Collection[str]) -> Mask:
        found = np.zeros(len(self.sites), dtype=bool)
        if ids:
            with _naming(f"the {what}"):
                found[self.sites.rows(ids)] = True
        return found


def _quota_limits(sites: Sites, quota: Quota) -> tuple[GroupLimits, tuple[str, ...]]:
    """With each group's value. The last has none and no limits, and holds all other sites."""
    with _naming(f'the quota "{quota}"'):
        if quota.value is None:
            groups, values = groups_in(sites, quota.column)
        else:
            groups = np.where(matching(sites, quota.column, quota.value), 0, -1)
            values = (quota.value,)
    groups, beyond = groups % (len(values) + 1), len(groups) + 1
    least = np.full(len(values) + 1, min(quota.least, beyond))
    most = np.full(len(least), beyond if quota.most is None else min(quota.most, beyond))
    if quota.value is None:
        # A level that was declared, but that no site has, is no value of the column.
        least[np.bincount(groups, minlength=len(least)) == 0] = 0
    least[-1], most[-1] = 0, beyond
    return GroupLimits(groups, least, most), values


def _links_picks(rule: Rule) -> bool:
    return rule is SingleRule.APART or isinstance(rule, Budget)


@contextmanager
def _naming(rule: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.message.after(f"The shortlist cannot use {rule}.")) from None
