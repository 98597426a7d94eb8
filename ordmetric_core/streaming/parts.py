"""Finding a data set's Parquet files, and the columns that their folders' names hold."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ordmetric_core.errors import InputError
from ordmetric_core.reading.files import SIGNATURE_BYTES, starts_as_parquet

_ENDINGS = (".parquet", ".parq", ".pq")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")

Keys = dict[str, str | int | None]


def is_parquet(path: Path) -> bool:
    """Whether this is a file that starts as Parquet does. A pipe is left unread."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return starts_as_parquet(file.read(SIGNATURE_BYTES))
    except OSError:
        return False


def find_parts(folder: Path) -> tuple[list[Path], list[Path]]:
    """The Parquet files below a folder, with part-2 before part-10, and the other files."""
    if (folder / "_delta_log").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        fact = (
            "It is a Delta Lake or Iceberg table, whose folder also holds rows that were deleted."
        )
        raise InputError(fact, "Export the table as plain Parquet.", code="unsupported_format")
    parts: list[Path] = []
    others: list[Path] = []
    for path in _files(folder, set()):
        try:
            is_part = path.suffix.lower() in _ENDINGS or is_parquet(path)
            # A part with no ending that cannot be opened must not pass for some other file.
            if not is_part and path.is_file():
                path.open("rb").close()
        except PermissionError:
            is_part = True
        (parts if is_part else others).append(path)
    return parts, others


def partition_keys(folder: Path, parts: list[Path]) -> list[Keys]:
    """For each part, what folders such as region=North say. "7" is a number, but "07" is text."""
    keys: list[Keys] = []
    for part in parts:
        pairs = (name.split("=", 1) for name in part.relative_to(folder).parts[:-1] if "=" in name)
        keys.append({unquote(k): None if v == _NO_VALUE else unquote(v) for k, v in pairs if k})
    for name in {name for own in keys for name in own}:
        filled = [own for own in keys if own.get(name) is not None]
        if all(_WHOLE.fullmatch(str(own[name])) for own in filled):
            for own in filled:
                own[name] = int(str(own[name]))
    return keys


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    # A link may lead back to a folder that has been read.
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: _natural(entry.name))
    for entry in entries:
        # Such names are for bookkeeping: _SUCCESS, _metadata, .part-0.crc, _temporary/.
        if not entry.name.startswith((".", "_")) or (entry.is_dir() and "=" in entry.name):
            yield from _files(Path(entry), seen) if entry.is_dir() else [Path(entry)]


def _natural(name: str) -> tuple[list[str | int], str]:
    chunks = re.split("([0-9]+)", name)
    return [int(chunk) if place % 2 else chunk for place, chunk in enumerate(chunks)], name
