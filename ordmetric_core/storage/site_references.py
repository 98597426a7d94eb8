"""The spec, its history and scenarios name sites by id. When the ids change, these follow."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ordmetric_core.arrays import Rows
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.database import decoding
from ordmetric_core.storage.stored_history import all_sides, flattened, nested, write_sides
from ordmetric_core.storage.stored_sites import (
    read_facts,
    read_scenarios,
    write_facts,
    write_scenarios,
)

# From old ids to new ones, without those of sites that are gone.
Renaming = Callable[[Iterable[str]], dict[str, str]]
# Whatever names a site must be here. Each is a list of ids, or a dict by id.
_NAMING_SITES = (
    "rules.pins",
    "rules.vetoes",
    "stores.ids",
    "rules.stay",
    "market.closed",
    "market.moves",
    "notes",
    "skipped",
    "marks",
    "positions",
)


def renaming_of(old: Sites, new: Sites, rows: Rows) -> Renaming:
    """``rows`` says where each old site stands in the new table, or is -1 if it is gone."""

    def renaming(keys: Iterable[str]) -> dict[str, str]:
        places = ((key, rows[old.keys.get_loc(key)]) for key in keys if key in old.keys)
        return {key: str(new.keys[row]) for key, row in places if row >= 0}

    return renaming


def renamed(stored: Mapping[str, Any], renaming: Renaming) -> dict[str, Any]:
    return nested(_renamed_paths(flattened(stored), renaming))


def follow_sites(database: sqlite3.Connection, renaming: Renaming) -> None:
    with decoding():
        facts = read_facts(database)
        write_facts(database, **{it: renamed(facts[it], renaming) for it in ("spec", "remembered")})
        for step, sides in all_sides(database):
            for side in filter(None, (sides.get("before"), sides.get("after"))):
                side |= _renamed_paths(side, renaming)
                side["spec"] = _renamed_paths(side.get("spec", {}), renaming)
            write_sides(database, step, sides)
        scenarios = [
            renamed(scenario, renaming) | {"spec": renamed(scenario["spec"], renaming)}
            for scenario in read_scenarios(database)
        ]
        write_scenarios(database, scenarios)


def _renamed_paths(paths: Mapping[str, Any], renaming: Renaming) -> dict[str, Any]:
    found = dict(paths)
    for path in paths.keys() & _NAMING_SITES:
        ids, names = paths[path], renaming(paths[path])
        is_by_id = isinstance(ids, dict)
        found[path] = {names[old]: ids[old] for old in names} if is_by_id else [*names.values()]
    if moves := found.get("market.moves"):
        targets = renaming(moves.values())
        found["market.moves"] = {key: targets[old] for key, old in moves.items() if old in targets}
    return found
