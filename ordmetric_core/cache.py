"""Results that are worth keeping. Threads that ask for one at the same time share the work."""

import hashlib
import json
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")
# Names the table that a result belongs to, or None for no table; and the result's other inputs.
_Key = tuple[str | None, Hashable]


def digest(*parts: object) -> str:
    """A short version of these inputs."""
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:16]


@dataclass
class _Entry:
    making: threading.Lock = field(default_factory=threading.Lock)
    made: tuple[Any] | None = None


class Cache:
    """The results of each kind that were used last. ``waiting(doing)`` surrounds slow work."""

    def __init__(self, waiting: Callable[[str], AbstractContextManager[Any]] = nullcontext) -> None:
        self._waiting, self._lock = waiting, threading.Lock()
        self._kinds: dict[str, OrderedDict[_Key, _Entry]] = defaultdict(OrderedDict)

    def get(self, kind: str, key: _Key, make: Callable[[], T], doing: str = "", most: int = 2) -> T:
        """The result for these inputs. The ``most`` latest of its kind are kept."""
        with self._lock:
            entries = self._kinds[kind]
            entries[key] = entry = entries.pop(key, None) or _Entry()
            while len(entries) > most:
                entries.popitem(last=False)
        if entry.made is None:
            with self._waiting(doing) if doing else nullcontext(), entry.making:
                entry.made = entry.made or (make(),)
        result: T = entry.made[0]
        return result

    def keep_only(self, tables: Collection[str]) -> int:
        """Drop the results of all other tables, and count them."""
        with self._lock:
            kinds = self._kinds.values()
            old = [(kind, key) for kind in kinds for key in kind if key[0] not in (None, *tables)]
            for kind, key in old:
                del kind[key]
        return len(old)
