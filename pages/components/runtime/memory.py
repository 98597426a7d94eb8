"""What the server keeps in memory between runs, and when it lets go.

All tabs share the cache and the jobs. Both keep results only for the projects that were used last.
Unused memory goes back to the system at moments when no click waits for it.
"""

import ctypes
import gc
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path

import pyarrow as pa
import streamlit as st

from ordmetric_core.cache import Cache
from ordmetric_core.jobs import JOBS
from ordmetric_core.learners.ordinal.latent_metric import single_blas_thread

# Each spinner makes the browser lay the page out again, which the answer to a click cannot afford.
_HAS_SPINNERS = ContextVar("has spinners", default=True)
CACHE = Cache(
    lambda doing: st.spinner(doing, show_time=True) if _HAS_SPINNERS.get() else nullcontext()
)
MOST_KEPT = 2
REST_SECONDS = 5.0
# Each run is a new thread. Left alone, glibc spreads threads over many heaps, and keeps up to 64 MB
# at the end of each, beyond the reach of malloc_trim. These are settings of mallopt(3).
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_HEAP_LIMITS = {_M_TRIM_THRESHOLD: 2**23, _M_MMAP_THRESHOLD: 2**22, _M_ARENA_MAX: 2}

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_lock = threading.Lock()
_projects: list[Path] = []
_tables: list[tuple[str, ...]] = []
_timer: threading.Thread | None = None
_last_run = 0.0


@contextmanager
def in_a_hurry() -> Iterator[None]:
    """For the answer to a click. Threads that wait for small matrices would slow the browser."""
    spinners = _HAS_SPINNERS.set(False)
    try:
        with single_blas_thread():
            yield
    finally:
        _HAS_SPINNERS.reset(spinners)


def note_use(project: Path, *table: str) -> None:
    """Count this project and its table's versions as used last, and let go of the old ones."""
    with _lock:
        _projects[:] = list(dict.fromkeys([project, *_projects]))[:MOST_KEPT]
        _tables[:] = list(dict.fromkeys([table, *_tables]))[:MOST_KEPT]
        dropped = CACHE.keep_only([version for kept in _tables for version in kept])
        dropped += JOBS.keep_only(_projects)
    if dropped:
        release_memory()
    release_at_rest()


def release_memory() -> None:
    # Runs leave reference cycles, and no collection follows them: see .streamlit/config.toml.
    gc.collect()
    pa.default_memory_pool().release_unused()
    if _glibc:
        _glibc.malloc_trim(0)


def release_at_rest() -> None:
    """Release memory once no run has come for a while. The first call limits the heaps."""
    global _timer, _last_run
    with _lock:
        if _glibc and not _last_run:
            for setting in _HEAP_LIMITS.items():
                _glibc.mallopt(*setting)
        _last_run = time.monotonic()
        # Starting a thread in every run would hold up a click.
        if _timer is None:
            _timer = threading.Thread(target=_wait_for_rest, daemon=True)
            _timer.start()


def _wait_for_rest() -> None:
    global _timer
    while True:
        with _lock:
            if (left := _last_run + REST_SECONDS - time.monotonic()) <= 0:
                _timer = None
                break
        time.sleep(left)
    release_memory()
