"""Sharing work that releases the GIL among the processor's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

T = TypeVar("T")
U = TypeVar("U")


def on_all_cores(work: Callable[[T], U], parts: Sequence[T]) -> list[U]:
    if len(parts) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(work, parts))
