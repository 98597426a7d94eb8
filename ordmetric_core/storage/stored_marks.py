"""How marks, their undo history and the receipts for map clicks are stored.

Marks and history name a site by its row, so they stay with it when another column becomes the id.
"""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any

from ordmetric_core.errors import InputError
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.storage.database import damaged, decoding
from ordmetric_core.storage.stored_history import (
    Stored,
    forget_spare_attachments,
    read_sides,
    write_sides,
)
from ordmetric_core.wording import counted

MAX_STEPS = 200
MAX_RECEIPTS = 500

# A mark's place in the order made, and its JSON. None stands for an unmarked site.
_Record = tuple[int, str] | None
# A row, with its record before and after.
_Change = tuple[int, _Record, _Record]


def read_marks(database: sqlite3.Connection) -> dict[str, Mark]:
    query = "SELECT key, mark FROM marks LEFT JOIN sites USING (row) ORDER BY position"
    marks = {key: _decode(text) for key, text in database.execute(query)}
    if None in marks:
        raise damaged()
    return marks


def apply(database: sqlite3.Connection, marks: Mapping[str, Mark | None]) -> list[_Change]:
    """Write those of ``marks`` that differ from what is stored, and say what changed."""
    (last,) = database.execute("SELECT coalesce(max(position), 0) FROM marks").fetchone()
    query = "SELECT row, position, mark FROM sites LEFT JOIN marks USING (row) WHERE key = ?"
    changes: list[_Change] = []
    for position, (key, mark) in enumerate(marks.items(), start=last + 1):
        found = database.execute(query, (key,)).fetchone()
        if found is None:
            raise InputError(
                f'This project has no site with the id "{key}", so no mark was changed.',
                "If the id column was changed in another tab, refresh this one.",
                code="unknown_ids",
            )
        row, old_position, old_text = found
        if mark == (None if old_text is None else _decode(old_text)):
            continue
        before = None if old_text is None else (old_position, old_text)
        after = None if mark is None else (position, json.dumps(asdict(mark)))
        _put(database, row, after)
        changes.append((row, before, after))
    return changes


def label_of(changes: list[_Change]) -> str:
    after = {new and _decode(new[1]).verdict.label.lower() for *_, new in changes}
    if after == {None}:
        return f"erasing {counted(len(changes), 'mark')}"
    return (
        f"marking {counted(len(changes), 'site')} {after.pop() if len(after) == 1 else ''}".strip()
    )


def record_step(database: sqlite3.Connection, changes: list[_Change], sides: Stored) -> None:
    dropped = database.execute("DELETE FROM steps WHERE undone").rowcount
    added = database.execute("INSERT INTO steps VALUES (NULL, ?, 0)", (json.dumps(changes),))
    assert added.lastrowid
    write_sides(database, added.lastrowid, sides)
    oldest = added.lastrowid - MAX_STEPS
    if dropped + database.execute("DELETE FROM steps WHERE number <= ?", (oldest,)).rowcount:
        forget_spare_attachments(database)


def take_step(database: sqlite3.Connection, number: int, *, back: bool) -> None:
    """Undo or redo a step's marks."""
    (changes,) = database.execute(
        "SELECT changes FROM steps WHERE number = ?", (number,)
    ).fetchone()
    with decoding():
        for row, before, after in json.loads(changes):
            _put(database, row, before if back else after)
    database.execute("UPDATE steps SET undone = ? WHERE number = ?", (back, number))


def move_rows(database: sqlite3.Connection, rows: Sequence[int]) -> None:
    """Move each row's mark and history to ``rows[row]``, or drop them where that is -1."""
    marks = database.execute("SELECT row, position, mark FROM marks").fetchall()
    database.execute("DELETE FROM marks")
    for row, position, text in marks:
        if rows[row] >= 0:
            _put(database, rows[row], (position, text))
    for number, text in database.execute("SELECT number, changes FROM steps").fetchall():
        kept = [(rows[row], *rest) for row, *rest in json.loads(text) if rows[row] >= 0]
        if kept or "before" in read_sides(database, number):
            query = "UPDATE steps SET changes = ? WHERE number = ?"
            database.execute(query, (json.dumps(kept), number))
        else:
            database.execute("DELETE FROM steps WHERE number = ?", (number,))


def check_history(database: sqlite3.Connection, site_count: int) -> None:
    """Raise unless every step could be undone and redone."""
    with decoding():
        texts: set[str] = set()
        for (changes,) in database.execute("SELECT changes FROM steps"):
            for row, before, after in json.loads(changes):
                if row not in range(site_count):
                    raise damaged()
                texts.update(text for _, text in filter(None, (before, after)))
        for text in texts:
            _decode(text)


def acknowledged(database: sqlite3.Connection, client: str) -> int:
    found = database.execute("SELECT sequence FROM receipts WHERE client = ?", (client,)).fetchone()
    return found[0] if found else 0


def record_receipt(database: sqlite3.Connection, client: str, sequence: int) -> None:
    database.execute("REPLACE INTO receipts VALUES (NULL, ?, ?)", (client, sequence))
    database.execute(
        "DELETE FROM receipts WHERE age <= "
        "(SELECT age FROM receipts ORDER BY age DESC LIMIT 1 OFFSET ?)",
        (MAX_RECEIPTS,),
    )


def _put(database: sqlite3.Connection, row: int, record: _Record) -> None:
    if record is None:
        database.execute("DELETE FROM marks WHERE row = ?", (row,))
    else:
        database.execute("REPLACE INTO marks VALUES (?, ?, ?)", (row, *record))


def mark_from(stored: Mapping[str, Any]) -> Mark:
    """Fields that this release does not know are passed over, and absent ones take defaults."""
    known = {field.name: stored[field.name] for field in fields(Mark) if field.name in stored}
    return Mark(**known | {"verdict": Verdict(stored["verdict"])})


@lru_cache(maxsize=256)
def _decode(text: str) -> Mark:
    with decoding():
        return mark_from(json.loads(text))
