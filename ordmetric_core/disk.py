"""Knowing a full disk, which can stop any library that keeps a scratch file or a cache."""

import errno

DISK_FULL = (
    "The disk is full, so this could not be done. Your saved work is safe. Free some space, "
    "also in the folder for temporary files, and try again."
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_disk_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says that there is no room."""
    if error is None:
        return False
    # `tempfile` tries to write in each likely folder, and gives no reason when all fail.
    if isinstance(error, OSError) and (
        error.errno in _NO_ROOM or "No usable temporary directory" in str(error)
    ):
        return True
    return is_disk_full(error.__context__)
