"""Writing a file whole or not at all."""

import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ordmetric_core.storage.database import is_project

_DRAFT = ".ordmetric-{}.part"
_LONGEST_WRITE_SECONDS = 3600


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Put ``data`` at ``path``. After an error or a crash, what was there before is still there."""
    target = path.resolve()
    draft = target.with_name(_DRAFT.format(secrets.token_hex(8)))
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    # The new name survives a power cut only once its folder is flushed. Windows cannot do that.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def reason_to_keep(path: Path) -> str | None:
    """Why an export must not replace this file, if it must not."""
    if not path.is_file():
        return None
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        return "is read-only"
    return "is a project, and may hold marks" if is_project(path) else None


def remove_old_drafts(folder: Path) -> None:
    """Remove what writers that were killed have left. A new draft may still be in use."""
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _LONGEST_WRITE_SECONDS:
                draft.unlink()
