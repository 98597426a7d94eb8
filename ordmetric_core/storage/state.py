"""What a project holds at one moment, apart from its table."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.columns import Column
from ordmetric_core.spec import Remembered, Spec
from ordmetric_core.storage.database import decoding
from ordmetric_core.storage.stored_history import next_label
from ordmetric_core.storage.stored_marks import read_marks
from ordmetric_core.storage.stored_sites import columns_from, read_facts


@dataclass(frozen=True)
class ProjectState:
    """``marks`` is in the order made. ``undoes`` and ``redoes`` name those steps, if any."""

    name: str
    table_digest: str
    columns: tuple[Column, ...]
    features_version: str
    marks: dict[str, Mark]
    spec: Spec
    remembered: Remembered
    site_count: int
    undoes: str
    redoes: str
    modified: datetime

    @property
    def has_outdated_features(self) -> bool:
        has_any = self.spec.makes_features or any(column.origin for column in self.columns)
        return has_any and (self.features_version or None) != self.spec.features_version

    def is_as(self, seen: "ProjectState") -> bool:
        """In all that Undo covers. Features come and go after the spec, and do not count."""
        known = {column.name: column for column in seen.columns}
        has_roles = all(known.get(column.name, column) == column for column in self.columns)
        return has_roles and (self.marks, self.spec) == (seen.marks, seen.spec)


def read_state(database: sqlite3.Connection) -> ProjectState:
    facts = read_facts(database)
    with decoding():
        return ProjectState(
            name=str(facts["name"]),
            table_digest=str(facts["table_digest"]),
            columns=columns_from(facts["columns"]),
            features_version=str(facts["features_version"]),
            marks=read_marks(database),
            spec=Spec.from_stored(facts["spec"]),
            remembered=Remembered.from_stored(facts["remembered"]),
            site_count=int(facts["site_count"]),
            undoes=next_label(database, back=True),
            redoes=next_label(database, back=False),
            modified=datetime.fromisoformat(facts["modified"]).astimezone(),
        )
