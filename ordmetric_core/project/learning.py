"""What a project learns from: the offer to use known results, and the choice of their column."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.planning.rules import Rules
from ordmetric_core.project.file import Project
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.storage import stored_sites
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods import METHODS, find_method
from ordmetric_core.ranking.target import TARGET_OPTIONS, read_target, store_labels
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.conditions import Check, Condition
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted

# A number whose heading says nothing may be a result if no more than this share of sites have it.
_MOST_FILLED = 0.5


@dataclass(frozen=True)
class ResultsOffer:
    """A column that ``count`` sites have. ``labels`` are features that only tell those apart."""

    column: str
    count: int
    classes: tuple[str, ...]
    labels: tuple[str, ...]


def results_offers(sites: Sites) -> list[ResultsOffer]:
    """The outcome, if only some sites have it. With no outcome, the numbers that few sites have."""
    if outcome := sites.column_for(Role.OUTCOME):
        names = [outcome.name]
    else:
        shares = np.isfinite(sites.feature_values).mean(axis=0)
        names = [
            column.name
            for column, share in zip(sites.feature_columns, shares, strict=True)
            if column.role is Role.NUMERIC and share <= _MOST_FILLED
        ]
    offers = filter(None, (_offer(sites, name) for name in names))
    return [offer for offer in offers if offer.count < len(sites)]


def unused_outcome(sites: Sites) -> ResultsOffer | None:
    """The outcome, however many sites have it, if it can be learned from as it stands."""
    outcome = sites.column_for(Role.OUTCOME)
    return _offer(sites, outcome.name) if outcome else None


def _offer(sites: Sites, name: str) -> ResultsOffer | None:
    try:
        target = read_target(sites, {"learn_from": name})
    except InputError:
        return None
    assert target
    count = int(np.isfinite(target.values).sum())
    return ResultsOffer(name, count, target.classes, tuple(store_labels(sites, target)))


def accept_offer(
    project: Project, offer: ResultsOffer, *, as_stores: bool = True, higher_is_better: bool = True
) -> Message:
    """Learn from the column, by a method that forecasts, and say what was changed."""
    with project.changing() as database:
        old = stored_sites.load_sites(database)
        aside = [Column(old.column(name).name, Role.IGNORED) for name in offer.labels]
        new = old.with_role(offer.column, Role.OUTCOME).with_columns(aside)
        stored_sites.write_sites(database, new, old)
        stored = stored_sites.read_facts(database)["settings"]
        settings = with_results(Settings.from_stored(stored), offer, higher_is_better)
        if as_stores:
            rules = replace(settings.shortlist, store_condition=None)
            settings = replace(settings, shortlist=with_stores(rules, new, offer.column))
        stored_sites.write_facts(database, settings=settings.to_stored(stored))
    fact = f"The ranking now learns from {quoted(offer.column)} at {counted(offer.count, 'site')}"
    fact += ", which are the existing stores." if as_stores else "."
    if offer.labels:
        names = listed(map(quoted, offer.labels))
        fact += f" Set aside, for only telling those sites from the rest: {names}."
    return Message(fact, code="learning_from_results", column=offer.column)


def with_stores(rules: Rules, sites: Sites, column: str | None, before: str | None = None) -> Rules:
    """Where only some sites have a result in the column, those are the existing stores.

    A condition of the user's own stays. One that came from the column ``before`` gives way.
    """
    own = rules.store_condition
    if column is None or (own and (own.column, own.check) != (before, Check.FILLED)):
        return rules
    # A condition, unlike a list of ids, follows the column through a revised table.
    stores = Condition(column, Check.FILLED)
    has_result = stores.holds(sites)
    is_some = has_result.any() and not has_result.all()
    return replace(rules, store_condition=stores) if is_some else rules


def with_results(
    settings: Settings, offer: ResultsOffer, higher_is_better: bool = True
) -> Settings:
    """Learn from the column, by a method that forecasts."""
    classes = list(offer.classes) or None
    settings = with_target(
        settings, learn_from=offer.column, classes=classes, higher_is_better=higher_is_better
    )
    forecasts = find_method(settings.method).forecasts
    return settings if forecasts else replace(settings, method=DEFAULT_METHOD)


def with_target(settings: Settings, **target: Any) -> Settings:
    """Set these of ``TARGET_OPTIONS`` for every method that can learn from results.

    Pages show several methods at once, and those should learn from the same thing.
    """
    own = settings.options_of(settings.method)
    target = {key: own[key] for key in TARGET_OPTIONS if key in own} | target
    # Whoever has chosen a column, or given one up, needs no offer of it.
    chosen = filter(None, [own.get("learn_from"), target.get("learn_from")])
    answered = tuple(sorted({*settings.answered_offers, *chosen}))
    if target.get("learn_from") is None:
        target = {}
    for key, method in METHODS.items():
        if method.learns_from_results:
            others = {
                n: it for n, it in settings.options_of(key).items() if n not in TARGET_OPTIONS
            }
            settings = replace(settings, options={**settings.options, key: others | target})
    return replace(settings, answered_offers=answered)


def with_method(settings: Settings, key: str) -> Settings:
    """Choose a method. If it can, it learns from the column that the last one did."""
    has_column = settings.options_of(settings.method).get("learn_from") is not None
    return replace(with_target(settings) if has_column else settings, method=key)
