"""Two scenarios, ranked on the project's present table and set side by side."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.rank_changes import RankChanges, rank_changes
from ordmetric_core.planning.rules import SITE_LISTS, USUAL_COUNT
from ordmetric_core.planning.shortlist import choose_shortlist
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.project.scenarios import Scenario
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class ScenarioResult:
    """Each row's rank under a scenario, and the rows that it picks, best first."""

    ranks: Rows
    picks: Rows


@dataclass(frozen=True, eq=False)
class ScenarioComparison:
    before: ScenarioResult
    after: ScenarioResult
    changes: RankChanges
    notices: tuple[str, ...]


def compare_scenarios(
    sites: Sites,
    before: Scenario,
    after: Scenario,
    progress: Progress = no_progress,
    prepare: Callable[[Scenario, Sites], Ranker] = Scenario.prepare,
) -> ScenarioComparison:
    """A scenario without a shortlist picks as many sites as the other one.

    Give ``prepare`` to reuse a method that has been prepared already.
    """
    count = before.rules.count or after.rules.count or min(USUAL_COUNT, len(sites) // 2)
    notices: list[str] = []

    def outcome(scenario: Scenario, done: float) -> ScenarioResult:
        name, rules = quoted(scenario.name), scenario.rules
        notices.extend(scenario.lacking(sites))
        if not rules.count:
            rules = replace(rules, count=count)
            notices.append(f"{name} has no shortlist, so its best {count:,} stand in for one.")
        try:
            ranker = prepare(scenario, sites)
            ranking = ranker.rank(scenario.marks, lambda share, _loss: progress(done + 0.4 * share))
        except InputError as error:
            raise InputError(f"{name} cannot be ranked. {error}") from error
        try:
            shortlist = choose_shortlist(ranking, rules, lambda _share: progress(done + 0.4))
        except InputError as error:
            notices.append(f"{name} picks nothing. {error}")
            return ScenarioResult(ranking.ranks, ranking.order[:0])
        if not shortlist.proven:
            notices.append(f"The shortlist of {name} is not proven to be the best.")
        return ScenarioResult(ranking.ranks, shortlist.rows)

    first, second = outcome(before, 0.0), outcome(after, 0.5)
    changes = rank_changes(first.ranks, second.ranks, first.picks, second.picks)
    return ScenarioComparison(first, second, changes, tuple(notices))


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
            for name in SITE_LISTS
            if set(getattr(before.rules, name)) != set(getattr(after.rules, name))
        ],
    }
    lines = [f"{topic}: {listed(items)}." for topic, items in found.items() if items]
    first, second = (find_method(it.method).label for it in (before, after))
    if first != second:
        lines.append(f"Method: {second} in place of {first}.")
    elif before.options != after.options:
        lines.append("The method has other settings.")
    return lines


def _rules_in_words(scenario: Scenario) -> list[str]:
    rules = scenario.rules
    return [
        *([counted(rules.count, "pick")] if rules.count else []),
        *rules.in_words(),
        *([f"existing stores where {rules.store_condition}"] if rules.store_condition else []),
    ]
