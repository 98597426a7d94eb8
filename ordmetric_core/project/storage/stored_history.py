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


def with_statuses(rules: Rules, left: Mapping[str, Any], entered: Mapping[str, Any]) -> Rules:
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
