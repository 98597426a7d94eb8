"""Two scenarios, ranked on the project's present table and set side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.choices import MarketChoices
from ordmetric_core.planning.rules import usual_count
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.storage.scenarios import Scenario
from ordmetric_core.study.study import Study
from ordmetric_core.wording import counted, listed, quoted

_MOST_MOVERS = 10
_MARKET_WORDS = {
    "closed": "closed stores",
    "moves": "moves",
    "added": "new competitors",
    "share": "the share that moves",
    "weight": "the demand's weight",
    "more_demand": "further demand",
    "demand": "demand",
    "amount": "its amount",
    "competitors": "competitors",
    "competitor_size": "their size",
    "visits": "customers' homes",
    "visit_count": "their number",
    "size": "attraction",
    "travel": "trips",
    "reach": "longest trip",
    "cover": "covered within",
    "decay": "distance exponent",
}


@dataclass(frozen=True, eq=False)
class RankChanges:
    """Rows of the table. ``agreement`` is Spearman's correlation of all the ranks.

    ``rose`` and ``fell`` go by the ratio of a site's two ranks, the largest first: going from 40th
    to 4th matters more to a shortlist than going from 9,000th to 6,000th.
    """

    rose: Rows
    fell: Rows
    kept: Rows
    added: Rows
    dropped: Rows
    agreement: float


def rank_changes(before: Rows, after: Rows, picks_before: Rows, picks_after: Rows) -> RankChanges:
    """``before`` and ``after`` hold each row's rank."""
    gain = before / after
    order = np.lexsort((after, -gain))
    rose, fell = order[:_MOST_MOVERS], order[::-1][:_MOST_MOVERS]
    size = float(len(before))
    squares = np.sum((before - after).astype(np.float64) ** 2)
    return RankChanges(
        rose=rose[gain[rose] > 1],
        fell=fell[gain[fell] < 1],
        kept=picks_after[np.isin(picks_after, picks_before)],
        added=picks_after[~np.isin(picks_after, picks_before)],
        dropped=picks_before[~np.isin(picks_before, picks_after)],
        agreement=float(1 - 6 * squares / max(size**3 - size, 1)),
    )


@dataclass(frozen=True, eq=False)
class ScenarioResult:
    """Each row's rank under a scenario, and the rows that it picks, best first."""

    ranks: Rows
    picks: Rows
    plan: Shortlist | None = None


@dataclass(frozen=True, eq=False)
class ScenarioComparison:
    before: ScenarioResult
    after: ScenarioResult
    changes: RankChanges
    messages: tuple[Message, ...]


def compare_scenarios(
    present: Study, before: Scenario, after: Scenario, progress: Progress = no_progress
) -> ScenarioComparison:
    """A scenario without a shortlist picks as many sites as the other one."""
    sites = present.sites
    count = before.spec.rules.count or after.spec.rules.count or usual_count(sites)
    messages: list[Message] = []

    def outcome(scenario: Scenario, done: float) -> ScenarioResult:
        name, rules = quoted(scenario.name), scenario.spec.rules
        messages.extend(scenario.lacking(sites))
        if not scenario.spec.has_plan:
            rules = rules.changed(count=count)
            fact = f"{name} has no shortlist, so its best {count:,} stand in for one."
            messages.append(Message(fact, code="scenario_has_no_shortlist"))
        try:
            own = present.with_scenario(scenario).with_settings(rules=rules)
            if not own.is_unranked:
                own = own.holding(
                    own.prepare().rank(
                        scenario.marks, lambda share, _loss: progress(done + 0.4 * share)
                    )
                )
            ranking = own.order
        except InputError as error:
            raise InputError(error.message.after(f"{name} cannot be ranked.")) from error
        try:
            shortlist = own.holding_picks(own.pick(lambda _share: progress(done + 0.4))).plan
        except InputError as error:
            messages.append(error.message.after(f"{name} picks nothing."))
            return ScenarioResult(ranking.ranks, ranking.order[:0])
        if any(it.code == "shortlist_unproven" for it in shortlist.messages):
            fact = f"The shortlist of {name} is not proven to be the best."
            messages.append(Message(fact, code="shortlist_unproven"))
        return ScenarioResult(ranking.ranks, shortlist.changes.rows, shortlist)

    first, second = outcome(before, 0.0), outcome(after, 0.5)
    changes = rank_changes(first.ranks, second.ranks, first.picks, second.picks)
    return ScenarioComparison(first, second, changes, tuple(messages))


def differences(before: Scenario, after: Scenario) -> list[str]:
    """What was changed from one scenario to the other, a sentence each."""
    both = before.marks.keys() & after.marks.keys()
    marks = {
        "added": len(after.marks) - len(both),
        "removed": len(before.marks) - len(both),
        "changed": sum(before.marks[key] != after.marks[key] for key in both),
    }
    old, new = ({column.name: column for column in it.columns} for it in (before, after))
    old_rules, new_rules = _rules_in_words(before), _rules_in_words(after)
    found = {
        "Marks": [f"{number:,} {how}" for how, number in marks.items() if number],
        "Columns added": [name for name in new if name not in old],
        "Columns set aside": [name for name in old if name not in new],
        "Other roles or levels": [name for name in new if old.get(name, new[name]) != new[name]],
        "Rules added": [rule for rule in new_rules if rule not in old_rules],
        "Rules dropped": [rule for rule in old_rules if rule not in new_rules],
        "Lists of sites changed": [
            name
            for name, ids in before.spec.statuses.items()
            if set(ids) != set(after.spec.statuses[name])
        ],
    }
    lines = [f"{topic}: {listed(items)}." for topic, items in found.items() if items]
    first, second = (find_method(it.spec.method).label for it in (before, after))
    if _source(before) != _source(after):
        lines.append(f"Learns from {_source(after)} in place of {_source(before)}.")
    if first != second:
        lines.append(f"Method: {second} in place of {first}.")
    elif changed := _changed_options(before, after):
        lines.append(f"Settings: {'; '.join(changed)}.")
    if changed := _changed_market(before.spec.market, after.spec.market):
        lines.append(f"Market: {'; '.join(changed)}.")
    if before.spec.costs != after.spec.costs:
        lines.append(
            f"Costs: {after.spec.costs or 'none'}, in place of {before.spec.costs or 'none'}."
        )
    return lines


def _source(scenario: Scenario) -> str:
    if not (target := scenario.spec.target):
        return "the marks alone"
    said = [] if target.higher_is_better else ["lower is better"]
    said += [" < ".join(target.classes)] if target.classes else []
    return quoted(target.column) + (f" ({', '.join(said)})" if said else "")


def _changed_options(before: Scenario, after: Scenario) -> list[str]:
    method = find_method(after.spec.method)
    chosen = (scenario.spec.options_of(method.key) for scenario in (before, after))
    old, new = ([own.get(it.key, it.default) for it in method.options] for own in chosen)
    return _changes([option.label for option in method.options], old, new)


def _changed_market(before: MarketChoices, after: MarketChoices) -> list[str]:
    old, new = ([getattr(it, name) or None for name in _MARKET_WORDS] for it in (before, after))
    return _changes(_MARKET_WORDS.values(), old, new)


def _changes(labels: Iterable[str], old: Sequence[Any], new: Sequence[Any]) -> list[str]:
    return [
        f"{label}: {_setting(now)} in place of {_setting(then)}"
        for label, then, now in zip(labels, old, new, strict=True)
        if then != now
    ]


def _setting(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping):
        value = [f"{name} {it}" for name, it in value.items()]
    if isinstance(value, list | tuple):
        return (
            listed([str(getattr(it, "name", getattr(it, "column", it))) for it in value]) or "none"
        )
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _rules_in_words(scenario: Scenario) -> list[str]:
    rules, stores = scenario.spec.rules, scenario.spec.stores
    return [
        *([counted(rules.count, "pick")] if rules.count else []),
        *([counted(rules.closures, "closure")] if rules.closures else []),
        *rules.in_words(),
        *([f"existing stores where {stores.condition}"] if stores.condition else []),
    ]
