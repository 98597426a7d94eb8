"""How inner loops are compiled: on first use, kept on disk, and without the GIL."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Infinities mark excluded rows and open ends, so only the liberties that sums need are taken.
_FAST = {"reassoc", "contract", "nsz", "arcp"}


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return njit(nogil=True, cache=True, fastmath=_FAST, **options)(function)
        except RuntimeError:
            # No folder is writable, so each process compiles for itself.
            return njit(nogil=True, fastmath=_FAST, **options)(function)

    return compile_lazily
