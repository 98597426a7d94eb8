"""Calling HiGHS: within a time limit, and in silence."""

import ctypes
import os
import sys
import threading
import time
from contextlib import suppress

from ordmetric_core.progress import Progress


class Clock:
    """The time left for a search. Each look at it reports progress, and so may cancel."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self._seconds, self._report = seconds, progress
        self._start = time.monotonic()

    def left(self) -> float:
        spent = min(time.monotonic() - self._start, self._seconds)
        self._report(spent / self._seconds if self._seconds else 1.0)
        return self._seconds - spent

    def part(self, share: float) -> "Clock":
        """A clock for this share of the time left."""
        return Clock(share * self.left(), lambda _: self.left())


class _Silence:
    """HiGHS prints a stray line from C whatever its options say, which would spoil a CSV.

    Standard output belongs to the process, so the last of several threads gives it back.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._saved: int | None = None

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                with suppress(OSError):  # a windowed program has no standard output
                    self._saved = os.dup(1)
                    nowhere = os.open(os.devnull, os.O_WRONLY)
                    _point_output_at(nowhere)

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users and self._saved is not None:
                _point_output_at(self._saved)
                self._saved = None


def _point_output_at(descriptor: int) -> None:
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
    os.dup2(descriptor, 1)
    os.close(descriptor)


SILENCE = _Silence()
