"""How a project's table, column roles and other single facts are stored."""

import hashlib
import io
import json
import re
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd
import pyarrow as pa

from ordmetric_core.messages import Message
from ordmetric_core.project.storage.database import damaged, decoding
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites


def read_facts(database: sqlite3.Connection) -> dict[str, Any]:
    with decoding():
        rows = database.execute("SELECT name, value FROM facts")
        return {name: json.loads(value) for name, value in rows}


def write_facts(database: sqlite3.Connection, **facts: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)


def columns_from(facts: Mapping[str, Any]) -> tuple[Column, ...]:
    return tuple(
        Column(
            column["name"],
            Role(column["role"]),
            tuple(column["levels"]),
            tuple(column.get("missing", ())),
            tuple(column.get("order", ())),
        )
        for column in facts["columns"]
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
        columns=list(map(asdict, sites.columns)),
        source_notices=list(map(str, sites.source_messages)),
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
        # Release 0.1 saves the sentences alone, so they decide which messages still hold.
        stored = {str(m := Message(**fields)): m for fields in facts.get("source_messages", ())}
        messages = [stored.get(text) or _rebuilt(text, frame) for text in facts["source_notices"]]
        return Sites(frame, columns_from(facts), tuple(messages))


def _rebuilt(text: str, frame: pd.DataFrame) -> Message:
    """A notice in the words of release 0.1, with the code, column and value that are acted on."""
    if crs := re.match(r'(?s)Positions were converted from the coordinate system "(.*?)" \(', text):
        return Message(text, code="positions_converted", value=crs[1])
    if text.startswith("Outside the area that the points of interest cover: "):
        return Message(text, code="sites_uncovered")
    names = [name for name in frame.columns if text.startswith(f'Column "{name}" ')]
    return Message(text, code="saved_notice", column=max(names, key=len, default=None))


def to_parquet(frame: pd.DataFrame) -> bytes:
    frame = frame.reset_index(drop=True)
    for name in frame.columns:
        try:
            pa.array(frame[name])
        except (pa.ArrowException, OverflowError):
            # Parquet has one type a column, and only text can hold both 12 and "on request".
            frame[name] = frame[name].astype("str")
    return frame.to_parquet(index=False, compression="zstd")
