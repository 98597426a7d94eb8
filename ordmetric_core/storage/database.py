"""The SQLite layout of a project file, safe transactions on it, and plain words for its failures.

Project files are opened only through SQLite. On POSIX, closing an ordinary handle on one would
drop the locks that other threads of this process hold.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message

ENDING = ".ordmetric"
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"OrdM")
BUSY_SECONDS = 10.0

# The table has a record of its own, so that reading or changing anything else never touches it.
_TABLES = {
    "facts": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "site_table": "(parquet BLOB NOT NULL)",
    "sites": "(row INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE)",
    "marks": "(row INTEGER PRIMARY KEY, position INTEGER NOT NULL, mark TEXT NOT NULL)",
    "steps": "(number INTEGER PRIMARY KEY, changes TEXT NOT NULL, undone INTEGER NOT NULL)",
    "attachments": "(name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "receipts": "(age INTEGER PRIMARY KEY, client TEXT NOT NULL UNIQUE, sequence INTEGER NOT NULL)",
}

_DAMAGED = Message(
    "The project file is damaged, and was left as it is.",
    "Open an earlier copy, or start a new project from the table.",
    code="project_damaged",
)
_FOREIGN = Message(
    "This is not an Ordmetric project file.",
    f"Choose a {ENDING} file that Ordmetric saved.",
    code="not_a_project",
)
_MISSING = Message(
    "The project file is not there: it may have been deleted or moved.",
    "Open another project.",
    code="project_missing",
)
_LOCKED = Message(
    "The project file is locked by another program.",
    "Close that program and try again.",
    code="project_locked",
)
_READ_ONLY = Message(
    "The project file or its folder is read-only, so the change was not saved.",
    "Allow writing to both, or work on a copy.",
    code="project_read_only",
)
_TOO_LARGE = Message(
    "That is too large for a project, in which SQLite holds at most 1 GB for a table or a layer, "
    "and 2 GB for a new or downloaded file. Nothing was changed.",
    "Use fewer rows or columns, or a layer of a smaller area.",
    code="over_limit",
)
_FAILURES = {
    **dict.fromkeys((sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED), _LOCKED),
    **dict.fromkeys((sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM), _READ_ONLY),
    sqlite3.SQLITE_NOTADB: _FOREIGN,
    sqlite3.SQLITE_TOOBIG: _TOO_LARGE,
    sqlite3.SQLITE_CANTOPEN: Message(
        "The project file cannot be opened.",
        "Check that you may read and write it and its folder.",
        code="cannot_open",
    ),
    sqlite3.SQLITE_FULL: Message(
        "The disk is full, so the change was not saved.",
        "Free some space and try again.",
        code="disk_full",
    ),
    sqlite3.SQLITE_IOERR: Message(
        "The disk could not read or write the project file, so nothing was changed.",
        "Free some space if it is full, check that it is connected, and try again.",
        code="disk_failed",
    ),
}


class ProjectError(InputError):
    """A project cannot be opened or saved. Its file is as it was."""


def damaged() -> ProjectError:
    return ProjectError(_DAMAGED)


@contextmanager
def decoding() -> Iterator[None]:
    """Report stored values that make no sense as damage."""
    try:
        yield
    except ProjectError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise damaged() from error


def new_database() -> sqlite3.Connection:
    """An empty project in memory."""
    database = sqlite3.connect(":memory:")
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    for name, columns in _TABLES.items():
        database.execute(f"CREATE TABLE {name} {columns}")
    return database


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One short connection that sees one state of the file, and commits all or nothing."""
    # Without mode=rw, SQLite would create a file that is missing.
    address = f"{path.absolute().as_uri()}?mode=rw".replace("file://", "file:////", _is_share(path))
    with (
        explained(path),
        closing(
            sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS, isolation_level=None)
        ) as database,
    ):
        database.execute("PRAGMA trusted_schema = OFF")
        # A commit is the journal's deletion, which only EXTRA flushes. macOS flushes to the
        # disk's own cache, unless it is asked for more.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA fullfsync = ON")
        # Many builds of SQLite leave what is deleted in the file's free pages.
        database.execute("PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _check_format(database)
        yield database
        database.execute("COMMIT")


@contextmanager
def snapshot(data: bytes) -> Iterator[sqlite3.Connection]:
    """A project file's bytes as a database in memory."""
    if not data:
        raise ProjectError(_FOREIGN)
    with explained(), closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(data)
        database.execute("PRAGMA trusted_schema = OFF")
        _check_format(database)
        yield database


def check_structure(database: sqlite3.Connection) -> None:
    """Raise unless the file holds exactly this format's tables, and all its pages are sound."""
    expected = {f"CREATE TABLE {name} {columns}" for name, columns in _TABLES.items()}
    found = {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql NOTNULL")}
    if found != expected or database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise damaged()


def is_project(path: Path) -> bool:
    """Whatever the file's ending."""
    try:
        with transaction(path):
            return True
    except ProjectError as error:
        return error.code in ("project_too_new", "project_locked")


def _is_share(path: Path) -> bool:
    """SQLite refuses a host in a file address: a Windows share has to be part of the path."""
    return path.absolute().drive.startswith("\\\\")


def _check_format(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise ProjectError(_FOREIGN)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise ProjectError(
            f"This project was saved by a newer Ordmetric (format {version}; this one reads up to "
            f"{FORMAT_VERSION}), and was left as it is.",
            "Update Ordmetric to open it.",
            code="project_too_new",
        )
    if version < 1:
        raise damaged()


@contextmanager
def explained(path: Path | None = None) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if path is not None and not path.exists():
            raise ProjectError(_MISSING) from error
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # Python gives no code where a database is too large to be copied in one piece.
        other = _TOO_LARGE if "unable to serialize" in str(error) else _DAMAGED
        raise ProjectError(_FAILURES.get(primary_code, other)) from error
    except OverflowError as error:
        raise ProjectError(_TOO_LARGE) from error
    except UnicodeDecodeError as error:
        # SQLite's own message can quote the damaged bytes.
        raise damaged() from error
