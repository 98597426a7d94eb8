"""From what a program or a command is given to parts of the spec, checked against the table."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, cast

from ordmetric_core.errors import InputError
from ordmetric_core.planning.costs import COST_NAMES, SHARES, Costs
from ordmetric_core.planning.market.choices import DemandPart
from ordmetric_core.planning.rules import MOST_FOR_PROFIT, Rules, Stores
from ordmetric_core.planning.typed_rules import typed_budget, typed_condition, typed_quota
from ordmetric_core.ranking.marks import SiteIds, as_list
from ordmetric_core.sites.conditions import costs_in, typed_number
from ordmetric_core.sites.lengths import typed_length
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.spec_part import check_names
from ordmetric_core.wording import no_positions, unknown_column

# The arguments that stand for lists of rules, and the rules' other fields.
_RULE_LISTS = {
    "where": "conditions",
    "quota": "quotas",
    "pin": "pins",
    "veto": "vetoes",
    "stay": "stay",
}
_PLAIN_RULES = (
    "count",
    "aim",
    "apart",
    "from_stores",
    "travel",
    "budget",
    "allow_outside",
    "closures",
)
_RIVAL_WORDS = ("competit", "rival")


def keys_of(sites: Sites, ids: SiteIds) -> tuple[str, ...]:
    """Ids as the table spells them, which is how the spec holds them."""
    return tuple(sites.keys[sites.rows(as_list(ids))])


def with_lengths(given: Mapping[str, Any], names: Iterable[str], travel: str) -> dict[str, Any]:
    """These lengths as metres, or with ``travel`` as minutes, where they come with a unit."""
    typed = (name for name in names if isinstance(given.get(name), str))
    unit = "min" if travel else "m"
    return {**given, **{name: typed_length(None, given[name], unit) for name in typed}}


def chosen_stores(sites: Sites, old: Stores, ids: SiteIds, where: str | None) -> Stores:
    condition = old.condition if where is None else typed_condition(where)
    stores = old.changed(ids=keys_of(sites, ids), condition=condition)
    if where is not None and not stores.among(sites).any():
        fact = f'No site meets "{where}", the condition for existing stores.'
        raise InputError(fact, "Check the value, or leave it out.", code="no_existing_stores")
    return stores


def chosen_rules(sites: Sites, old: Rules, given: Mapping[str, Any]) -> Rules:
    """Unknown columns and ids are refused here, before any ranking."""
    check_names(given, [*_PLAIN_RULES, *_RULE_LISTS, "time_limit"])
    new = with_lengths(given, ("apart", "from_stores"), given.get("travel", old.travel))
    for name, read in (("where", typed_condition), ("quota", typed_quota)):
        if name in new:
            new[_RULE_LISTS[name]] = [read(str(text)) for text in as_list(new.pop(name))]
    for name in new.keys() & _RULE_LISTS:
        new[_RULE_LISTS[name]] = keys_of(sites, new.pop(name))
    if new.get("budget") is not None:
        new["budget"] = typed_budget(new["budget"], sites)
    if "time_limit" in new:
        new["seconds"] = new.pop("time_limit")
    if "aim" in new:
        new["aim"] = str(new["aim"]).replace("-", "_")
    rules = old.changed(**new)
    for condition in rules.conditions:
        condition.holds(sites)
    for name in rules.columns:
        sites.column(name)
    if (rules.apart or rules.from_stores) and not sites.has_positions:
        raise no_positions("A least distance", "leave the distance out")
    return rules


def chosen_plan(
    sites: Sites,
    old: Spec,
    count: int | None,
    close: SiteIds | int,
    move: Mapping[Any, Any] | None,
    rules: Mapping[str, Any],
) -> Spec:
    given, market = {**rules} if count is None else {**rules, "count": count}, dict[str, Any]()
    if isinstance(close, Integral):
        given["closures"] = int(close)
    elif close is not None:
        market["closed"] = keys_of(sites, cast("SiteIds", close))
        given.setdefault("closures", 0)
    if move is not None:
        market["moves"] = dict(
            zip(keys_of(sites, list(move)), keys_of(sites, list(move.values())), strict=True)
        )
    if any(market.values()) and not old.market:
        fact = "What a closure or a move costs depends on the market."
        raise InputError(fact, "Name a layer's demand first.", code="aim_needs_demand")
    new = old.changed(rules=chosen_rules(sites, old.rules, given), market=market)
    if count is None and given.get("aim") == "profit" and not new.has_plan:
        return new.changed(rules={"count": MOST_FOR_PROFIT})
    return new


def demand_parts(
    amounts: Mapping[str, list[str]], demand: str | Iterable[str] | Mapping[str, float]
) -> list[DemandPart]:
    """``amounts`` holds each layer's columns of numbers."""
    if not amounts:
        hint = "Add one first, such as census areas."
        raise InputError("A market needs a layer of demand.", hint, code="aim_needs_demand")
    weights: Mapping[Any, float] = (
        demand if isinstance(demand, Mapping) else dict.fromkeys(as_list(demand), 1.0)
    )
    homes = {column: layer for layer in reversed(list(amounts)) for column in amounts[layer]}
    for column in weights.keys() - homes.keys():
        raise unknown_column(column, list(homes))
    return [DemandPart(homes[column], column, weight) for column, weight in weights.items()]


def typed_share(sites: Sites, given: float | str) -> float:
    """A share may be given as 0.25, as 25 or as "25%"."""
    number = typed_number(sites, given) if isinstance(given, str) else given
    return number / 100 if number > 1 or "%" in str(given) else number


def chosen_costs(sites: Sites, given: Mapping[str, Any]) -> Costs:
    """A text is a column, or else a number."""
    found = {name: value for name, value in given.items() if value is not None}
    for name in found.keys() & COST_NAMES:
        value = found[name]
        if isinstance(value, str) and (value in sites.frame or not re.search("[0-9]", value)):
            costs_in(sites, value)
        elif name in SHARES:
            found[name] = typed_share(sites, value)
        elif isinstance(value, str):
            found[name] = typed_number(sites, value)
    return Costs(**found)


def can_have_market(spec: Spec) -> bool:
    return bool(spec.market) or any(layer.sums for layer in spec.layers)


def with_usual_market(spec: Spec) -> Spec:
    """A market of the first layer that has an amount, and any that is called competitors."""
    if spec.market or not (demand := next((layer for layer in spec.layers if layer.sums), None)):
        return spec
    names = (layer.name for layer in spec.layers)
    rivals = (name for name in names if any(word in name.lower() for word in _RIVAL_WORDS))
    competitors = spec.market.competitors or next(rivals, "")
    return spec.changed(
        market={"demand": demand.name, "amount": demand.sums[0], "competitors": competitors}
    )


def with_aim(spec: Spec, aim: str) -> Spec:
    """An aim that needs a market starts the usual one."""
    aimed = spec.changed(rules={"aim": aim})
    return with_usual_market(aimed) if aimed.rules.is_joint else aimed
