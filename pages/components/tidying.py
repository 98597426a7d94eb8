"""Giving unused memory back to the system, at moments when no click waits for it."""

import ctypes
import gc
import sys
import threading

import pyarrow as pa

REST_SECONDS = 5.0

_lock = threading.Lock()
_timer: threading.Timer | None = None


def tidy() -> None:
    # Runs leave reference cycles, and no collection follows them: see .streamlit/config.toml.
    gc.collect()
    pa.default_memory_pool().release_unused()
    # Each run is a new thread, and glibc keeps what is freed in one of many heaps for threads.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def tidy_at_rest() -> None:
    """Tidy once this has not been called again for a while."""
    global _timer
    with _lock:
        if _timer:
            _timer.cancel()
        _timer = threading.Timer(REST_SECONDS, tidy)
        _timer.daemon = True
        _timer.start()
