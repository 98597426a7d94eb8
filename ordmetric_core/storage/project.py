"""A project: one file that holds a table, its column roles, the marks and the spec."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.revision import new_rows, with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import FILE_PREFIX, Remembered, Spec
from ordmetric_core.storage import changes, integrity, stored_marks, stored_sites
from ordmetric_core.storage.atomic import write_atomically
from ordmetric_core.storage.database import (
    ENDING,
    ProjectError,
    damaged,
    decoding,
    explained,
    new_database,
    snapshot,
    transaction,
)
from ordmetric_core.storage.site_references import follow_sites, renaming_of
from ordmetric_core.storage.state import ProjectState, read_state
from ordmetric_core.storage.stored_history import forget_spare_attachments, removed_layers
from ordmetric_core.storage.stored_sites import read_facts, write_facts
from ordmetric_core.storage.upgrading import upgrade

__all__ = ["ENDING", "Project", "ProjectError"]

# By name, the large values to store or, with None, to remove.
Attachments = Mapping[str, bytes | None]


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
        spec: Spec = Spec(),
        attachments: Mapping[str, bytes] = {},
        remembered: Remembered = Remembered(),
    ) -> Self:
        """Write a new project file. Its first marks are not an undo step."""
        remembered = remembered.changed(revisions=remembered.present_revisions)
        with explained(), closing(new_database()) as database:
            stored_sites.write_sites(database, sites)
            stored_marks.apply(database, marks)
            _write_attachments(database, attachments)
            write_facts(database, spec=spec.to_stored(), remembered=remembered.to_stored())
            _record_change(database, name=_checked_name(name))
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
        self, marks: Mapping[str, Mark | None], *, receipt: tuple[str, int] | None = None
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
            if step := stored_marks.apply(database, marks):
                stored_marks.record_step(database, step, {"label": stored_marks.label_of(step)})
                _record_change(database)

    def take_marks_from(self, column: str, marks: Mapping[str, Mark], set_aside: bool) -> None:
        """Add the marks that a column gave, and perhaps stop using it, as one undo step."""
        with self.changing() as database:
            step, old = stored_marks.apply(database, marks), stored_sites.load_sites(database)
            of_roles = {}
            if set_aside:
                of_roles = changes.put_columns(database, old, old.with_role(column, Role.IGNORED))
            if step or of_roles:
                label = "taking marks from a column"
                sides = changes.joined(label, of_roles) if of_roles else {"label": label}
                stored_marks.record_step(database, step, sides)

    def acknowledged(self, client: str) -> int:
        """The number of the client's last change that is on disk, or 0."""
        with transaction(self.path) as database:
            return stored_marks.acknowledged(database, client)

    def undo(self, seen: ProjectState | None = None) -> None:
        """Take back the last change of marks, roles or the spec.

        The history is shared. Given the state that the user has ``seen``, this refuses to take
        back a change that was made since.
        """
        self._take_step(back=True, seen=seen)

    def redo(self, seen: ProjectState | None = None) -> None:
        """Repeat the change that was undone last, if there is one. ``seen`` is as in ``undo``."""
        self._take_step(back=False, seen=seen)

    def change_columns(self, change: Callable[[Sites], Sites]) -> None:
        """Replace the stored sites by ``change(sites)``, which must keep the rows in place."""
        with self.changing() as database:
            old = stored_sites.load_sites(database)
            new = change(old)
            if len(new.frame) != len(old.frame):
                raise ValueError("A change of columns must keep every row.")
            if sides := changes.put_columns(database, old, new):
                stored_marks.record_step(database, [], sides)

    def change_spec(
        self, change: Callable[[Spec], Spec], attachments: Mapping[str, bytes] = {}
    ) -> None:
        """One undo step. It changes the spec as it is on disk, so another tab's change is kept."""
        with self._writing() as database:
            old = changes.read_spec(database)
            if sides := changes.put_spec(database, old, change(old)):
                _write_attachments(database, attachments)
                stored_marks.record_step(database, [], sides)
                _record_change(database)

    def update_spec(self, **values: Any) -> None:
        """As ``Spec.changed``."""
        self.change_spec(lambda old: old.changed(**values))

    def remember(self, **values: Any) -> None:
        """Set these fields of ``Remembered``. The project does not count as modified by that."""
        self._change_remembered(lambda old: old.changed(**values))

    def remember_also(self, name: str, items: Iterable[str]) -> None:
        """Add to a field that is a set of names."""
        self._change_remembered(
            lambda old: old.changed(**{name: sorted({*getattr(old, name), *items})})
        )

    def store_features(self, sites: Sites, made_from: ProjectState) -> None:
        """Keep features that were made outside the write lock, unless the table has changed since.

        A feature that comes back, as by Undo, gets the role that it had.
        """
        with self._writing() as database:
            facts, now = read_facts(database), read_state(database)
            if (now.table_digest, now.columns) != (made_from.table_digest, made_from.columns):
                return
            former = stored_sites.columns_from(facts.get("former_features", ()))
            known = {column.name: column for column in (*former, *now.columns) if column.origin}
            fresh = set(sites.derived) - {column.name for column in now.columns}
            back = [
                it
                for it in former
                if it.name in fresh and it.origin == sites.column(it.name).origin
            ]
            stored_sites.write_sites(database, with_roles_of(back, sites))
            gone = [it.stored for name, it in known.items() if name not in sites.frame]
            write_facts(database, former_features=gone)

    def attachment(self, name: str) -> bytes:
        with transaction(self.path) as database, decoding():
            query = "SELECT data FROM attachments WHERE name = ?"
            data = bytes(database.execute(query, (name,)).fetchone()[0])
        try:
            return zlib.decompress(data) if name.startswith(FILE_PREFIX) else data
        except zlib.error as error:
            raise damaged() from error

    def replace_table(
        self,
        sites: Sites,
        rows: Rows | None = None,
        change: Callable[[Spec], tuple[Spec, Attachments]] | None = None,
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
            follow_sites(database, renaming_of(old, sites, rows))
            if change:
                spec, attachments = change(changes.read_spec(database))
                write_facts(database, spec=spec.to_stored())
                _write_attachments(database, attachments)

    def rename(self, name: str) -> None:
        with self._writing() as database:
            _record_change(database, name=_checked_name(name))

    def to_bytes(self) -> bytes:
        """A copy of the file as it is at one moment.

        It must not hold a layer that was removed, so it has no history if Undo would need one.
        """
        with transaction(self.path) as database:
            data, has_removed = database.serialize(), removed_layers(database)
        with snapshot(data) as copy:
            if has_removed:
                copy.execute("DELETE FROM steps")
                forget_spare_attachments(copy)
                copy.commit()
            # Older files may hold what was deleted in their free pages.
            copy.execute("VACUUM")
            return copy.serialize()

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

    def _change_remembered(self, change: Callable[[Remembered], Remembered]) -> None:
        with self._writing() as database:
            write_facts(database, remembered=change(read_state(database).remembered).to_stored())

    def _take_step(self, *, back: bool, seen: ProjectState | None) -> None:
        with self._writing() as database:
            now = read_state(database)
            if seen and not now.is_as(seen):
                raise InputError(
                    f"Nothing was {'undone' if back else 'redone'}, because the project has "
                    "changed since this page was drawn, perhaps in another tab.",
                    "All tabs share one history: look at the button, and try again.",
                    code="changed_elsewhere",
                )
            if changes.take_step(database, back=back):
                _record_change(database)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with transaction(self.path, write=True) as database:
            integrity.check_once(self.path, database)
            upgrade(database)
            yield database
        integrity.remember(self.path)


def _write_attachments(database: sqlite3.Connection, values: Attachments) -> None:
    for name, data in values.items():
        database.execute("DELETE FROM attachments WHERE name = ?", (name,))
        if data is not None:
            stored = zlib.compress(data, 1) if name.startswith(FILE_PREFIX) else data
            database.execute("INSERT INTO attachments VALUES (?, ?)", (name, stored))


def _record_change(database: sqlite3.Connection, **facts: Any) -> None:
    write_facts(database, modified=datetime.now(UTC).isoformat(), **facts)


def _checked_name(name: str) -> str:
    if not name.strip():
        raise InputError("A project's name cannot be empty.", "Type a name.", code="empty_name")
    return name.strip()
