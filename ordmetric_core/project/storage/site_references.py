"""Settings and scenarios name sites by id. When the ids change, these references follow."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from ordmetric_core.arrays import Rows
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.project.storage.stored_history import change_sides
from ordmetric_core.project.storage.stored_sites import read_facts, write_facts
from ordmetric_core.sites.table import Sites


def read_scenarios(database: sqlite3.Connection) -> list[dict[str, Any]]:
    """They can hold thousands of marks, so they are kept out of the settings that a click reads."""
    found = database.execute("SELECT data FROM attachments WHERE name = 'scenarios'").fetchone()
    with decoding():
        return [{**scenario} for scenario in json.loads(found[0])] if found else []


def write_scenarios(database: sqlite3.Connection, scenarios: list[dict[str, Any]]) -> None:
    data = json.dumps(scenarios).encode()
    database.execute("REPLACE INTO attachments VALUES ('scenarios', ?)", (data,))


def follow_sites(database: sqlite3.Connection, old: Sites, new: Sites, rows: Rows) -> None:
    """``rows`` says where each old site stands in the new table, or is -1 if it is gone."""

    def renaming(keys: Iterable[str]) -> dict[str, str]:
        places = ((key, rows[old.keys.get_loc(key)]) for key in keys if key in old.keys)
        return {key: str(new.keys[row]) for key, row in places if row >= 0}

    def followed(stored: dict[str, Any]) -> dict[str, Any]:
        return Settings.from_stored(stored).renamed(renaming).to_stored(stored)

    with decoding():
        write_facts(database, settings=followed(read_facts(database)["settings"]))
        change_sides(database, followed)
        if scenarios := read_scenarios(database):
            for scenario in scenarios:
                marks = scenario["marks"]
                scenario["marks"] = {now: marks[was] for was, now in renaming(marks).items()}
                scenario["settings"] = followed(scenario["settings"])
            write_scenarios(database, scenarios)
