"""The part of an undo step that is not marks: sites' statuses, or a restored scenario's set-up.

It lies beside its step, as an attachment, in the form of the settings before and after.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ordmetric_core.planning.rules import SITE_LISTS, Rules
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.project.storage.stored_sites import (
    columns_from,
    load_sites,
    read_facts,
    write_facts,
    write_sites,
)
from ordmetric_core.sites.revision import with_saved_roles

# Before and after. Each has "settings", and for a scenario all else that one holds but its marks.
Sides = list[dict[str, Any]]


def write_sides(database: sqlite3.Connection, step: int, sides: Sides) -> None:
    data = json.dumps(sides).encode()
    database.execute("REPLACE INTO attachments VALUES (?, ?)", (f"step {step}", data))


def read_sides(database: sqlite3.Connection, step: int) -> Sides | None:
    query = "SELECT data FROM attachments WHERE name = ?"
    found = database.execute(query, (f"step {step}",)).fetchone()
    with decoding():
        return [{**side} for side in json.loads(found[0])] if found else None


def steps_with_sides(database: sqlite3.Connection) -> Iterator[int]:
    query = "SELECT number FROM steps JOIN attachments ON name = 'step ' || number"
    return (number for (number,) in database.execute(query).fetchall())


def forget_spare_sides(database: sqlite3.Connection) -> None:
    database.execute(
        "DELETE FROM attachments WHERE name GLOB 'step [0-9]*' "
        "AND name NOT IN (SELECT 'step ' || number FROM steps)"
    )


def change_sides(
    database: sqlite3.Connection, change: Callable[[dict[str, Any]], dict[str, Any]]
) -> None:
    """Apply a change of the stored settings to all of the history."""
    for step in steps_with_sides(database):
        sides = read_sides(database, step) or []
        write_sides(database, step, [it | {"settings": change(it["settings"])} for it in sides])


def status_sides(old: Rules, new: Rules) -> Sides | None:
    """Only the sites whose status differs. None if none does."""

    def side(own: Rules, other: Rules) -> Rules:
        lists: dict[str, Any] = {}
        for name in SITE_LISTS:
            shared = set(getattr(other, name))
            lists[name] = [key for key in getattr(own, name) if key not in shared]
        return Rules(store_condition=own.store_condition, **lists)

    sides = side(old, new), side(new, old)
    if sides[0] == sides[1]:
        return None
    return [{"settings": {"shortlist": it.to_settings()}} for it in sides]


def enter(
    database: sqlite3.Connection, left: Mapping[str, Any], entered: Mapping[str, Any]
) -> None:
    """Go from one side of a step to the other."""
    if "columns" in entered:
        return set_up_as(database, entered)
    stored = read_facts(database)["settings"]
    old = Settings.from_stored(stored)
    new = replace(old, shortlist=_with_statuses(old.shortlist, left, entered))
    write_facts(database, settings=new.to_stored(stored))


def set_up_as(database: sqlite3.Connection, scenario: Mapping[str, Any]) -> None:
    """Take on a stored scenario's roles, method and rules."""
    with decoding():
        own, columns = Settings.from_stored(scenario["settings"]), columns_from(scenario)
    old, stored = load_sites(database), read_facts(database)["settings"]
    write_sites(database, with_saved_roles(columns, old), old)
    new = Settings.from_stored(stored).set_up(own.method, own.options_of(own.method), own.shortlist)
    write_facts(database, settings=new.to_stored(stored))


def _with_statuses(rules: Rules, left: Mapping[str, Any], entered: Mapping[str, Any]) -> Rules:
    """The rules after going from one of ``status_sides`` to the other."""
    gone, come = (Settings.from_stored(it["settings"]).shortlist for it in (left, entered))
    lists: dict[str, Any] = {}
    for name in SITE_LISTS:
        dropped = set(getattr(gone, name))
        lists[name] = [
            *(it for it in getattr(rules, name) if it not in dropped),
            *getattr(come, name),
        ]
    return replace(rules, store_condition=come.store_condition, **lists)
