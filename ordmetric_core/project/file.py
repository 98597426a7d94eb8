"""A project: one file that holds a table, its column roles, the marks and the settings."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.planning.rules import Rules
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.state import ProjectState, read_state
from ordmetric_core.project.storage import integrity, stored_marks, stored_sites
from ordmetric_core.project.storage.atomic import write_atomically
from ordmetric_core.project.storage.database import (
    ENDING,
    ProjectError,
    damaged,
    decoding,
    new_database,
    snapshot,
    transaction,
)
from ordmetric_core.project.storage.site_references import follow_sites
from ordmetric_core.project.storage.stored_history import enter, read_sides, status_sides
from ordmetric_core.project.storage.stored_sites import read_facts, write_facts
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.revision import new_rows
from ordmetric_core.sites.table import Sites

__all__ = ["ENDING", "Project", "ProjectError"]

# Gives new settings, and the attachments to store or, with None, to remove.
SettingsChange = Callable[[Settings], tuple[Settings, Mapping[str, bytes | None]]]


class Project:
    """A handle on a project file, safe to use from several threads and processes.

    It keeps nothing in memory. Each call is one transaction, which is on disk when the call
    returns; a call that raises has changed nothing.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()

    @property
    def id(self) -> str:
        return self.path.stem

    @classmethod
    def create(
        cls,
        path: str | Path,
        name: str,
        sites: Sites,
        marks: Mapping[str, Mark] = {},
        settings: Settings = Settings(),
        attachments: Mapping[str, bytes] = {},
    ) -> Self:
        """Write a new project file. Its first marks are not an undo step."""
        settings = settings.with_present_revisions()
        with closing(new_database()) as database:
            stored_sites.write_sites(database, sites)
            stored_marks.apply(database, marks)
            _write_attachments(database, attachments)
            _record_change(database, name=_checked_name(name), settings=settings.to_stored())
            database.commit()
            return cls._write_new(Path(path), database.serialize())

    @classmethod
    def from_bytes(cls, path: str | Path, data: bytes) -> Self:
        """Write what ``to_bytes`` gave as a new project file, if every part of it can be read."""
        with snapshot(data) as database:
            integrity.check_whole(database)
            keys = [key for (key,) in database.execute("SELECT key FROM sites ORDER BY row")]
            if keys != list(stored_sites.load_sites(database).keys):
                raise damaged()
        return cls._write_new(Path(path), data)

    def read(self) -> ProjectState:
        with transaction(self.path) as database:
            return read_state(database)

    def load_sites(self) -> Sites:
        with transaction(self.path) as database:
            return stored_sites.load_sites(database)

    def check(self) -> None:
        """Raise ``ProjectError`` if the file is damaged, also in parts that ``read`` skips."""
        with transaction(self.path) as database:
            integrity.check_once(self.path, database)

    def set_marks(
        self, changes: Mapping[str, Mark | None], *, receipt: tuple[str, int] | None = None
    ) -> None:
        """Mark the given sites as one undo step; ``None`` erases. Other sites keep their marks.

        ``receipt`` is a client's name and its number for this change, counted from 1. A change
        whose number is not above ``acknowledged(client)`` is skipped, so resending is harmless.
        """
        with self._writing() as database:
            if receipt is not None:
                client, sequence = receipt
                if sequence <= stored_marks.acknowledged(database, client):
                    return
                stored_marks.record_receipt(database, client, sequence)
            if step := stored_marks.apply(database, changes):
                stored_marks.record_step(database, step)
                _record_change(database)

    def acknowledged(self, client: str) -> int:
        """The number of the client's last change that is on disk, or 0."""
        with transaction(self.path) as database:
            return stored_marks.acknowledged(database, client)

    def undo(self, seen: Mapping[str, Mark] | None = None) -> None:
        """Take back the last change of marks, pins, vetoes or stores, or the last restore.

        The history is shared. Given the marks that the user has ``seen``, this refuses to take
        back a change that was made elsewhere since.
        """
        self._take_step(back=True, seen=seen)

    def redo(self, seen: Mapping[str, Mark] | None = None) -> None:
        """Repeat the change that was undone last, if there is one. ``seen`` is as in ``undo``."""
        self._take_step(back=False, seen=seen)

    def change_columns(self, change: Callable[[Sites], Sites]) -> None:
        """Replace the stored sites by ``change(sites)``, which must keep the rows in place."""
        with self.changing() as database:
            old = stored_sites.load_sites(database)
            new = change(old)
            if len(new.frame) != len(old.frame):
                raise ValueError("A change of columns must keep every row.")
            stored_sites.write_sites(database, new, old)
            follow_sites(database, old, new, np.arange(len(old)))

    def attach(
        self,
        change: Callable[[Sites, Settings], tuple[Sites, Settings, Mapping[str, bytes | None]]],
    ) -> None:
        """Change the columns and the settings, and store or remove the large values behind them."""
        with self._writing() as database:
            old, stored = stored_sites.load_sites(database), read_facts(database)["settings"]
            new, settings, attachments = change(old, Settings.from_stored(stored))
            stored_sites.write_sites(database, new, old)
            _write_attachments(database, attachments)
            _record_change(database, settings=settings.to_stored(stored))

    def attachment(self, name: str) -> bytes:
        with transaction(self.path) as database, decoding():
            query = "SELECT data FROM attachments WHERE name = ?"
            return bytes(database.execute(query, (name,)).fetchone()[0])

    def replace_table(
        self, sites: Sites, rows: Rows | None = None, change: SettingsChange | None = None
    ) -> None:
        """Store a revised table. Marks, their history, notes and pins follow their sites by id.

        Those of sites that are gone are dropped. ``sites.revision.carry_over`` keeps the roles.
        ``rows`` gives each old site's new row, where ids do not.
        """
        with self.changing() as database:
            old = stored_sites.load_sites(database)
            rows = new_rows(old, sites) if rows is None else rows
            if len(rows) != len(old):
                fact = "The table was changed in another tab, so nothing was replaced."
                raise InputError(fact, "Look at it, and try again.", code="table_changed")
            stored_marks.move_rows(database, rows.tolist())
            stored_sites.write_sites(database, sites)
            follow_sites(database, old, sites, rows)
            if change:
                stored = read_facts(database)["settings"]
                settings, attachments = change(Settings.from_stored(stored))
                write_facts(database, settings=settings.to_stored(stored))
                _write_attachments(database, attachments)

    def update_settings(self, **values: Any) -> None:
        """Set these fields of the settings. The others keep their values."""
        self.change_settings(lambda old: replace(old, **values))

    def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        """Change the settings as they are on disk, so that another tab's change is kept."""
        with self._writing() as database:
            stored = read_facts(database)["settings"]
            new = change(old := Settings.from_stored(stored))
            if sides := status_sides(old.shortlist, new.shortlist):
                stored_marks.record_step(database, [], sides)
            if (written := new.to_stored(stored)) != stored:
                _record_change(database, settings=written)

    def record_revisions(self) -> None:
        """Note that today's methods rank the project. It does not count as modified by that."""
        with self._writing() as database:
            stored = read_facts(database)["settings"]
            present = Settings.from_stored(stored).with_present_revisions()
            write_facts(database, settings=present.to_stored(stored))

    def change_rules(self, change: Callable[[Rules], Rules]) -> None:
        self.change_settings(lambda old: replace(old, shortlist=change(old.shortlist)))

    def extend_setting(self, name: str, items: Iterable[str]) -> None:
        """Add to a setting that is a set of names."""

        def extended(old: Settings) -> Settings:
            values: dict[str, Any] = {name: tuple(sorted({*getattr(old, name), *items}))}
            return replace(old, **values)

        self.change_settings(extended)

    def rename(self, name: str) -> None:
        with self._writing() as database:
            _record_change(database, name=_checked_name(name))

    def to_bytes(self) -> bytes:
        """A whole copy of the file as it is at one moment."""
        with transaction(self.path) as database:
            return database.serialize()

    @contextmanager
    def changing(self) -> Iterator[sqlite3.Connection]:
        """One transaction that counts as a change, for the modules of this package."""
        with self._writing() as database:
            yield database
            _record_change(database)

    @classmethod
    def _write_new(cls, path: Path, data: bytes) -> Self:
        try:
            if path.exists():
                fact = f'"{path}" exists already, and was kept.'
                raise ProjectError(fact, "Choose another name.", code="project_exists")
            # SQLite would play a deleted namesake's journal back into the new file.
            Path(f"{path}-journal").unlink(missing_ok=True)
            write_atomically(path, data)
        except OSError as error:
            raise ProjectError(
                f'The project could not be saved in "{path.parent}": {error.strerror}.',
                "Check that the folder exists, may be written to and has room.",
                code="cannot_write",
            ) from error
        return cls(path)

    def _take_step(self, *, back: bool, seen: Mapping[str, Mark] | None) -> None:
        with self._writing() as database:
            if seen is not None and seen != stored_marks.read_marks(database):
                raise InputError(
                    f"Nothing was {'undone' if back else 'redone'}, because the marks were changed "
                    "in another tab.",
                    "All tabs share one history: look at the marks, and try again.",
                    code="marks_changed_elsewhere",
                )
            if (step := stored_marks.take_step(database, back=back)) is None:
                return
            if sides := read_sides(database, step):
                enter(database, *(sides[::-1] if back else sides))
            _record_change(database)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with transaction(self.path, write=True) as database:
            integrity.check_once(self.path, database)
            yield database
        integrity.remember(self.path)


def _write_attachments(database: sqlite3.Connection, values: Mapping[str, bytes | None]) -> None:
    for name, data in values.items():
        database.execute("DELETE FROM attachments WHERE name = ?", (name,))
        if data is not None:
            database.execute("INSERT INTO attachments VALUES (?, ?)", (name, data))


def _record_change(database: sqlite3.Connection, **facts: Any) -> None:
    write_facts(database, modified=datetime.now(UTC).isoformat(), **facts)


def _checked_name(name: str) -> str:
    if not name.strip():
        raise InputError("A project's name cannot be empty.", "Type a name.", code="empty_name")
    return name.strip()
