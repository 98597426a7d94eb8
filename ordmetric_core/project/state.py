"""What a project holds at one moment, apart from its table."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from ordmetric_core.project.settings import Settings
from ordmetric_core.project.storage import stored_marks, stored_sites
from ordmetric_core.project.storage.database import decoding
from ordmetric_core.project.storage.stored_sites import read_facts
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.columns import Column


@dataclass(frozen=True)
class ProjectState:
    """Everything in a project but the table itself. ``marks`` is in the order made."""

    name: str
    table_digest: str
    columns: tuple[Column, ...]
    marks: dict[str, Mark]
    settings: Settings
    site_count: int
    can_undo: bool
    can_redo: bool
    modified: datetime


def read_state(database: sqlite3.Connection) -> ProjectState:
    facts = read_facts(database)
    with decoding():
        return ProjectState(
            name=str(facts["name"]),
            table_digest=str(facts["table_digest"]),
            columns=stored_sites.columns_from(facts),
            marks=stored_marks.read_marks(database),
            settings=Settings.from_stored(facts["settings"]),
            site_count=int(facts["site_count"]),
            can_undo=stored_marks.has_step(database, undone=False),
            can_redo=stored_marks.has_step(database, undone=True),
            modified=datetime.fromisoformat(facts["modified"]).astimezone(),
        )
