"""Whether a project file is undamaged.

Checking a whole file is too slow for every click, so it is repeated only when something other than
this process has touched the file.
"""

import sqlite3
from pathlib import Path

from ordmetric_core.storage import stored_marks, stored_sites
from ordmetric_core.storage.database import check_structure
from ordmetric_core.storage.state import read_state

_sound_files: dict[Path, tuple[int, int, int]] = {}


def check_whole(database: sqlite3.Connection) -> None:
    check_structure(database)
    stored_sites.read_parquet(database)
    stored_sites.read_scenarios(database)
    stored_marks.check_history(database, read_state(database).site_count)


def check_once(path: Path, database: sqlite3.Connection) -> None:
    if path not in _sound_files or _sound_files[path] != _stamp(path):
        check_whole(database)
        remember(path)


def remember(path: Path) -> None:
    """Count the file as sound until it next changes."""
    if stamp := _stamp(path):
        _sound_files[path] = stamp


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
