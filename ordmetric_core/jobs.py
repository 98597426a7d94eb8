"""Long work in background threads. The runner is process-wide, so a refreshed page finds it."""

import threading
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from ordmetric_core.errors import explain
from ordmetric_core.messages import Message

T = TypeVar("T")


class State(Enum):
    RUNNING = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class _CancelledError(Exception):
    pass


class Job(Generic[T]):
    """``work(job)`` in a thread. The work calls :meth:`advance` often, and may set ``doing``."""

    def __init__(self, version: Hashable, work: Callable[["Job[T]"], T], doing: str = "") -> None:
        self.version = version
        self.doing = doing
        self.state = State.RUNNING
        self.progress = 0.0
        self.losses: list[float] = []
        self.result: T | None = None
        self.error: Message | None = None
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
        """Count as cancelled at once; the thread stops at its next step."""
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
            self._end(State.FAILED, error=explain(error))

    def _end(self, state: State, result: T | None = None, error: Message | None = None) -> None:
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
    """One job for each task of each project. A version names the job's inputs."""

    def __init__(self) -> None:
        self._slots: dict[tuple[Hashable, str], _Slot] = {}
        self._lock = threading.Lock()

    def run(
        self,
        project: Hashable,
        task: str,
        version: Hashable,
        work: Callable[[Job[T]], T],
        doing: str = "",
        *,
        timeout: float = 0,
        retry: bool = False,
    ) -> Job[T]:
        """The task's job for this version, started if there is none. Any other is cancelled.

        A job that this call starts is waited for, up to ``timeout`` seconds. One that failed or
        was cancelled stays so, unless ``retry`` is set.
        """
        with self._lock:
            held = self._slots.get((project, task))
            if held and held.current.version == version:
                has_stopped = held.current.state in (State.CANCELLED, State.FAILED)
                if not (retry and has_stopped):
                    return held.current
            if held:
                held.current.cancel()
            finished = held.finished if held else None
            job = finished if finished and finished.version == version else None
            job = job or Job(version, work, doing)
            self._slots[project, task] = _Slot(job, finished)
        job.wait(timeout)
        return job

    def abandon(self, project: Hashable, task: str) -> None:
        """Stop the task's running job as if it had never started, so that it can start again."""
        with self._lock:
            held = self._slots.get((project, task))
            if held and held.current.state is State.RUNNING:
                self._slots.pop((project, task)).current.cancel()
                if held.earlier:
                    self._slots[project, task] = _Slot(held.earlier)

    def keep_only(self, projects: Collection[Hashable]) -> int:
        """Drop all other projects' results, and count them. A running job is left to end."""
        with self._lock:
            old = [
                slot
                for slot, held in self._slots.items()
                if slot[0] not in projects and held.current.state is not State.RUNNING
            ]
            for slot in old:
                del self._slots[slot]
        return len(old)

    def current(self, project: Hashable, task: str) -> Job[Any] | None:
        held = self._slots.get((project, task))
        return held.current if held else None

    def last_finished(self, project: Hashable, task: str) -> Job[Any] | None:
        """The task's latest job with a result. It is stale if its version is not the wanted one."""
        held = self._slots.get((project, task))
        return held.finished if held else None


JOBS = Jobs()
