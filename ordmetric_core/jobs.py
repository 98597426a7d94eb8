"""Long work in background threads. The registry is process-wide, so a refreshed page finds it."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from ordmetric_core.errors import explain

T = TypeVar("T")


class State(Enum):
    RUNNING = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class _CancelledError(Exception):
    pass


class Job(Generic[T]):
    """``work(job)`` in a thread. The work calls :meth:`advance` often, and may set ``message``."""

    def __init__(self, version: Hashable, work: Callable[["Job[T]"], T], message: str = "") -> None:
        self.version = version
        self.message = message
        self.state = State.RUNNING
        self.progress = 0.0
        self.losses: list[float] = []
        self.result: T | None = None
        self.error: str | None = None
        self._lock = threading.Lock()
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work,), name="ordmetric-job", daemon=True).start()

    def advance(self, progress: float, loss: float | None = None) -> None:
        """Record the share that is done. If the job was cancelled, this ends the work."""
        if self.state is State.CANCELLED:
            raise _CancelledError
        self.progress = min(max(self.progress, float(progress)), 1.0)
        if loss is not None:
            self.losses.append(float(loss))

    def cancel(self) -> None:
        """Count as cancelled at once; the thread stops at its next report."""
        self._end(State.CANCELLED)

    def wait(self, seconds: float) -> bool:
        """Whether the job ended within this time."""
        return self._ended.wait(seconds)

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            self._end(State.DONE, result=work(self))
        except _CancelledError:
            pass
        except Exception as error:
            self._end(State.FAILED, error=str(explain(error)))

    def _end(self, state: State, result: T | None = None, error: str | None = None) -> None:
        with self._lock:
            if self.state is State.RUNNING:
                self.result, self.error, self.state = result, error, state
                self._ended.set()


@dataclass
class _Slot:
    current: Job[Any]
    earlier: Job[Any] | None = None

    @property
    def finished(self) -> Job[Any] | None:
        return self.current if self.current.state is State.DONE else self.earlier


class Jobs:
    """One job for each slot, such as a project's training. A version names the job's inputs."""

    def __init__(self, most_slots: int = 8) -> None:
        self._most_slots = most_slots
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def start(
        self,
        slot: Hashable,
        version: Hashable,
        work: Callable[[Job[T]], T],
        message: str = "",
        again: bool = False,
    ) -> Job[T]:
        """The slot's job for this version, started if there is none. Any other is cancelled.

        A job that failed or was cancelled stays so, unless ``again`` is set.
        """
        with self._lock:
            held = self._slots.pop(slot, None)
            if held is None:
                held = _Slot(Job(version, work, message))
            elif held.current.version != version or (
                again and held.current.state in (State.CANCELLED, State.FAILED)
            ):
                held.current.cancel()
                finished = held.finished
                if finished and finished.version == version:
                    held = _Slot(finished)
                else:
                    held = _Slot(Job(version, work, message), finished)
            self._slots[slot] = held
            while len(self._slots) > self._most_slots:
                self._slots.popitem(last=False)[1].current.cancel()
            return held.current

    def forget(self, is_unwanted: Callable[[Hashable], bool]) -> int:
        """Drop these slots with their results, and count them. A running job is left to end."""
        with self._lock:
            slots = [
                slot
                for slot, held in self._slots.items()
                if held.current.state is not State.RUNNING and is_unwanted(slot)
            ]
            for slot in slots:
                del self._slots[slot]
        return len(slots)

    def current(self, slot: Hashable) -> Job[Any] | None:
        held = self._slots.get(slot)
        return held.current if held else None

    def last_finished(self, slot: Hashable) -> Job[Any] | None:
        """The slot's latest job with a result. It is stale if its version is not the wanted one."""
        held = self._slots.get(slot)
        return held.finished if held else None


JOBS = Jobs()
