"""Settings and scenarios name sites by id. When the ids change, these references follow."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ordmetric_core.planning.rules import SITE_LISTS
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.project.storage.stored_sites import read_facts, write_facts
from ordmetric_core.sites.table import Sites

# From old ids to new ones, without those of sites that are gone.
_Renaming = Callable[[Iterable[str]], dict[str, str]]


def read_scenarios(database: sqlite3.Connection) -> list[dict[str, Any]]:
    """They can hold thousands of marks, so they are kept out of the settings that a click reads."""
    found = database.execute("SELECT data FROM attachments WHERE name = 'scenarios'").fetchone()
    with decoding():
        return [{**scenario} for scenario in json.loads(found[0])] if found else []


def write_scenarios(database: sqlite3.Connection, scenarios: list[dict[str, Any]]) -> None:
    data = json.dumps(scenarios).encode()
    database.execute("REPLACE INTO attachments VALUES ('scenarios', ?)", (data,))


def follow_sites(
    database: sqlite3.Connection, old: Sites, new: Sites, rows: NDArray[np.intp]
) -> None:
    """``rows`` says where each old site stands in the new table, or is -1 if it is gone."""

    def renaming(keys: Iterable[str]) -> dict[str, str]:
        places = ((key, rows[old.keys.get_loc(key)]) for key in keys if key in old.keys)
        return {key: str(new.keys[row]) for key, row in places if row >= 0}

    with decoding():
        write_facts(database, settings=_followed(read_facts(database)["settings"], renaming))
        if scenarios := read_scenarios(database):
            for scenario in scenarios:
                scenario["marks"] = _with_new_keys(scenario["marks"], renaming)
                scenario["settings"] = _followed(scenario["settings"], renaming)
            write_scenarios(database, scenarios)


def _followed(settings: dict[str, Any], renaming: _Renaming) -> dict[str, Any]:
    settings = dict(settings)
    if skipped := settings.get("skipped"):
        settings["skipped"] = list(renaming(skipped).values())
    if notes := settings.get("notes"):
        settings["notes"] = _with_new_keys(notes, renaming)
    if rules := settings.get("shortlist"):
        lists = {name: list(renaming(rules.get(name, ())).values()) for name in SITE_LISTS}
        settings["shortlist"] = rules | lists
    return settings


def _with_new_keys(values: dict[str, Any], renaming: _Renaming) -> dict[str, Any]:
    return {new: values[old] for old, new in renaming(values).items()}
