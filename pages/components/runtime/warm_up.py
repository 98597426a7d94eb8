"""Importing the heavy libraries in the background, while the user reads the first screen."""

import threading
from contextlib import suppress
from importlib import import_module

# What a demo needs to reach the map. Modules that declare a Streamlit component cannot be listed:
# outside a run, the server would not learn of it.
_MODULES = (
    "ordmetric_core.storage.library",
    "ordmetric_core.study.demos",
    "ordmetric_core.reporting.figures.map_layer",
    "ordmetric_core.reporting.figures.reasons",
    "folium.plugins",
)
# Seconds in which the server has the processor to itself, to send the browser its scripts.
_PAUSE = 1.0

_is_needed = threading.Event()
_starting = threading.Lock()


def _import_all() -> None:
    _is_needed.wait(_PAUSE)
    for name in _MODULES:
        # The page that needs a broken library reports it.
        with suppress(Exception):
            import_module(name)


_thread = threading.Thread(target=_import_all, name="ordmetric-warm-up", daemon=True)


def start_warm_up() -> None:
    """Call once the first screen is drawn. Later calls do nothing."""
    with _starting:
        if _thread.ident is None:
            _thread.start()


def finish_warm_up() -> None:
    """Call before a run imports anything, or both threads could meet half-imported modules."""
    if _thread.is_alive():
        _is_needed.set()
        _thread.join()
