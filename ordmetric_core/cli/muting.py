"""Keeping a stray line of HiGHS's out of a command's standard output."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def muted_stdout() -> Iterator[None]:
    """Discard what any thread writes to standard output. Only for a program that owns its process.

    HiGHS 1.12 prints a debugging line from C when it repairs a whole-number solution, whatever its
    options say. In a CSV, that would be a row.
    """
    flush_c = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush
    flush_c(None)
    saved, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    try:
        yield
    finally:
        flush_c(None)
        os.dup2(saved, 1)
        os.close(saved)
