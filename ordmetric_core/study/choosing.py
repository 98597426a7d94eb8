"""From what a program or a command is given to parts of the spec, checked against the table."""

from collections.abc import Iterable, Mapping
from typing import Any

from ordmetric_core.errors import InputError
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.planning.typed_rules import typed_budget, typed_condition, typed_quota
from ordmetric_core.ranking.marks import SiteIds, as_list
from ordmetric_core.sites.lengths import typed_length
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.spec_part import check_names
from ordmetric_core.wording import no_positions

# The arguments that stand for lists of rules, and the rules' other fields.
_RULE_LISTS = {"where": "conditions", "quota": "quotas", "pin": "pins", "veto": "vetoes"}
_PLAIN_RULES = ("count", "aim", "apart", "from_stores", "travel", "budget", "allow_outside")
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
