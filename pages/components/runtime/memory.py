"""What the server keeps in memory between runs, and when it lets go.

All tabs share it. Each kind of result keeps a few entries, and only for the tables that were used
last. Finished jobs likewise stay only for the projects that were used last.
"""

import ctypes
import gc
import platform
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import pyarrow as pa
import streamlit as st

from ordmetric_core.jobs import JOBS, Jobs

T = TypeVar("T")
MOST_KEPT = 2

_lock = threading.Lock()
_caches: list["Cache[Any]"] = []
_registries = [JOBS]
_projects: list[Path] = []
_tables: list[str] = []


@dataclass
class _Entry(Generic[T]):
    making: threading.Lock = field(default_factory=threading.Lock)
    made: tuple[T] | None = None


class Cache(Generic[T]):
    """The ``most`` results of one kind that were used last. ``doing`` is shown during the work."""

    def __init__(self, most: int, doing: str = "") -> None:
        self._most, self._doing = most, doing
        self._entries: OrderedDict[tuple[str, Hashable], _Entry[T]] = OrderedDict()
        _caches.append(self)

    def get(self, table: str, version: Hashable, make: Callable[[], T]) -> T:
        """The result for this version of the inputs. Runs that ask at once share one ``make``."""
        with _lock:
            entry = self._entries.pop((table, version), None) or _Entry()
            self._entries[table, version] = entry
            while len(self._entries) > self._most:
                self._entries.popitem(last=False)
        if entry.made is None:
            spinner = st.spinner(self._doing, show_time=True) if self._doing else nullcontext()
            with spinner, entry.making:
                entry.made = entry.made or (make(),)
        return entry.made[0]

    def _keep_only(self, tables: list[str]) -> int:
        """Returns the number of entries that were dropped."""
        old = [key for key in self._entries if key[0] not in tables]
        for key in old:
            del self._entries[key]
        return len(old)


def job_registry(most_slots: int) -> Jobs:
    """A registry apart from ``JOBS``. In both, a slot is a project's path, or a tuple with it."""
    _registries.append(jobs := Jobs(most_slots))
    return jobs


def note_use(project: Path, table: str) -> None:
    """Count this project and its table as used last, and let go of what belongs to old ones."""
    with _lock:
        _projects[:] = list(dict.fromkeys([project, *_projects]))[:MOST_KEPT]
        _tables[:] = list(dict.fromkeys([table, *_tables]))[:MOST_KEPT]
        dropped = sum(cache._keep_only(_tables) for cache in _caches)
        dropped += sum(jobs.forget(_is_of_old_project) for jobs in _registries)
    if dropped:
        release_memory()
    release_at_rest()


def _is_of_old_project(slot: Hashable) -> bool:
    parts = slot if isinstance(slot, tuple) else (slot,)
    return any(isinstance(part, Path) and part not in _projects for part in parts)


REST_SECONDS = 5.0
# Each run is a new thread. Left alone, glibc spreads threads over many heaps, and keeps up to 64 MB
# at the end of each, beyond the reach of malloc_trim. These are settings of mallopt(3).
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_HEAP_LIMITS = {_M_TRIM_THRESHOLD: 2**23, _M_MMAP_THRESHOLD: 2**22, _M_ARENA_MAX: 2}

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_timer: threading.Timer | None = None


def release_memory() -> None:
    # Runs leave reference cycles, and no collection follows them: see .streamlit/config.toml.
    gc.collect()
    pa.default_memory_pool().release_unused()
    if _glibc:
        _glibc.malloc_trim(0)


def release_at_rest() -> None:
    """Tidy once this has not been called again for a while. The first call limits the heaps."""
    global _timer
    with _lock:
        if _timer:
            _timer.cancel()
        elif _glibc:
            for setting in _HEAP_LIMITS.items():
                _glibc.mallopt(*setting)
        _timer = threading.Timer(REST_SECONDS, release_memory)
        _timer.daemon = True
        _timer.start()
