"""A file of an earlier format is read as it is, and rewritten with the first change to it."""

import sqlite3

from ordmetric_core.spec import Spec
from ordmetric_core.storage import format_1
from ordmetric_core.storage.database import FORMAT_VERSION, decoding
from ordmetric_core.storage.stored_history import read_sides, spec_sides, write_sides
from ordmetric_core.storage.stored_sites import (
    read_facts,
    read_scenarios,
    write_facts,
    write_scenarios,
)


def upgrade(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,):
        return
    facts = read_facts(database)
    write_scenarios(database, read_scenarios(database))
    database.execute("DELETE FROM facts")
    write_facts(database, **facts)
    with decoding():
        for back in (True, False):
            _upgrade_steps(database, Spec.from_stored(facts["spec"]).to_stored(), back)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _upgrade_steps(database: sqlite3.Connection, spec: format_1.Stored, back: bool) -> None:
    """Walk away from the present spec, since format 1 kept only the differences."""
    which = "NOT undone ORDER BY number DESC" if back else "undone ORDER BY number"
    for (step,) in database.execute(f"SELECT number FROM steps WHERE {which}").fetchall():
        if not (old := read_sides(database, step)):
            write_sides(database, step, {"label": "marking sites"})
            continue
        beyond = format_1.after_step(spec, *(old[::-1] if back else old))
        sides = spec_sides(beyond, spec) if back else spec_sides(spec, beyond)
        if "columns" in old[0]:
            sides["label"] = "restoring a scenario"
            for name, side in zip(("before", "after"), old, strict=True):
                sides[name] = sides.get(name, {}) | {"only_columns": side["columns"]}
        write_sides(database, step, sides)
        spec = beyond
