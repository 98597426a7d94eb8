"""Giving unused memory back to the system, at moments when no click waits for it."""

import ctypes
import gc
import platform
import threading

import pyarrow as pa

REST_SECONDS = 5.0
# Each run is a new thread. Left alone, glibc spreads threads over many heaps, and keeps up to 64 MB
# at the end of each, beyond the reach of malloc_trim. These are settings of mallopt(3).
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_HEAP_LIMITS = {_M_TRIM_THRESHOLD: 2**23, _M_MMAP_THRESHOLD: 2**22, _M_ARENA_MAX: 2}

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_lock = threading.Lock()
_timer: threading.Timer | None = None


def tidy() -> None:
    # Runs leave reference cycles, and no collection follows them: see .streamlit/config.toml.
    gc.collect()
    pa.default_memory_pool().release_unused()
    if _glibc:
        _glibc.malloc_trim(0)


def tidy_at_rest() -> None:
    """Tidy once this has not been called again for a while. The first call limits the heaps."""
    global _timer
    with _lock:
        if _timer:
            _timer.cancel()
        elif _glibc:
            for setting in _HEAP_LIMITS.items():
                _glibc.mallopt(*setting)
        _timer = threading.Timer(REST_SECONDS, tidy)
        _timer.daemon = True
        _timer.start()
