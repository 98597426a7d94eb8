"""How a project's table, column roles and other single facts are stored."""

import hashlib
import io
import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd
import pyarrow as pa

from ordmetric_core.messages import Message
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage import format_1
from ordmetric_core.storage.database import damaged, decoding


def read_facts(database: sqlite3.Connection) -> dict[str, Any]:
    facts = _as_stored(database)
    with decoding():
        return facts if "spec" in facts else format_1.facts(facts)


def _as_stored(database: sqlite3.Connection) -> dict[str, Any]:
    with decoding():
        rows = database.execute("SELECT name, value FROM facts")
        return {name: json.loads(value) for name, value in rows}


def read_scenarios(database: sqlite3.Connection) -> list[dict[str, Any]]:
    """They can hold thousands of marks, so they are kept out of the facts that a click reads."""
    found = database.execute("SELECT data FROM attachments WHERE name = 'scenarios'").fetchone()
    with decoding():
        scenarios = [{**scenario} for scenario in json.loads(found[0])] if found else []
        if "spec" in (facts := _as_stored(database)):
            return scenarios
        query = "SELECT key, mark FROM marks JOIN sites USING (row) ORDER BY position"
        marks = {key: json.loads(mark) for key, mark in database.execute(query)}
        return [*map(format_1.scenario, scenarios), *format_1.other_targets(facts, marks)]


def write_scenarios(database: sqlite3.Connection, scenarios: list[dict[str, Any]]) -> None:
    data = json.dumps(scenarios).encode()
    database.execute("REPLACE INTO attachments VALUES ('scenarios', ?)", (data,))


def write_facts(database: sqlite3.Connection, **facts: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)


def columns_from(stored: Iterable[Mapping[str, Any]]) -> tuple[Column, ...]:
    return tuple(
        Column(
            column["name"],
            Role(column["role"]),
            tuple(column["levels"]),
            tuple(column.get("missing", ())),
            tuple(column.get("order", ())),
            tuple(column.get("origin", ())),
        )
        for column in stored
    )


def write_sites(database: sqlite3.Connection, sites: Sites, old: Sites | None = None) -> None:
    """Store ``sites``, leaving alone the large parts that are the same as in ``old``."""
    if old is None or not sites.frame.equals(old.frame):
        parquet = to_parquet(sites.frame)
        database.execute("DELETE FROM site_table")
        database.execute("INSERT INTO site_table VALUES (?)", (parquet,))
        write_facts(database, table_digest=hashlib.sha256(parquet).hexdigest())
    if old is None or list(sites.keys) != list(old.keys):
        database.execute("DELETE FROM sites")
        database.executemany("INSERT INTO sites VALUES (?, ?)", enumerate(map(str, sites.keys)))
    write_facts(
        database,
        columns=[column.stored for column in sites.columns],
        features_version=sites.features_version,
        source_messages=list(map(asdict, sites.source_messages)),
        site_count=len(sites.frame),
    )


def read_parquet(database: sqlite3.Connection) -> bytes:
    """The stored table's bytes, once they have matched their digest."""
    with decoding():
        (parquet,) = database.execute("SELECT parquet FROM site_table").fetchone()
        if hashlib.sha256(parquet).hexdigest() != read_facts(database)["table_digest"]:
            raise damaged()
        return parquet


def load_sites(database: sqlite3.Connection) -> Sites:
    facts = read_facts(database)
    with decoding():
        try:
            frame = pd.read_parquet(io.BytesIO(read_parquet(database)))
        except (pa.ArrowException, OSError) as error:
            raise damaged() from error
        messages = tuple(Message(**stored) for stored in facts["source_messages"])
        return Sites(frame, columns_from(facts["columns"]), messages, facts["features_version"])


def to_parquet(frame: pd.DataFrame) -> bytes:
    frame = frame.reset_index(drop=True)
    for name in frame.columns:
        try:
            pa.array(frame[name])
        except (pa.ArrowException, OverflowError):
            # Parquet has one type a column, and only text can hold both 12 and "on request".
            frame[name] = frame[name].astype("str")
    return frame.to_parquet(index=False, compression="zstd")
