"""Running a function on a Dask cluster's workers, in order and with little in flight.

The scheduler is shown only bytes and functions of the standard library, so it needs no Ordmetric.
"""

import asyncio
import logging
import operator
import pickle
import pkgutil
import re
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ordmetric_core.errors import InputError
from ordmetric_core.wording import quoted

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):([0-9]{1,5})")
_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER, _SECONDS_A_LOOK = 5.0, 30.0, 1.0
_BATCHES_A_THREAD, _MOST_IN_FLIGHT = 2, 64
_ORDMETRIC = "ordmetric_core:__version__"
# The model travels as a pickle, which holds these libraries' inner workings.
_LIBRARIES = {
    "Python": "sys:version",
    "NumPy": "numpy:__version__",
    "pandas": "pandas:__version__",
    "PyArrow": "pyarrow:__version__",
    "SciPy": "scipy:__version__",
    "scikit-learn": "sklearn:__version__",
}


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    """The cluster whose scheduler is at this address, once its workers have been checked."""
    # Given no address, Dask would look for a cluster in its settings or start one.
    if not (found := _ADDRESS.fullmatch(address)) or not 0 < int(found[1]) < 2**16:
        fact = f"--cluster {quoted(address)} is no address of a Dask scheduler."
        hint = "Give its host and port, as in tcp://127.0.0.1:8786."
        raise InputError(fact, hint, code="bad_cluster_address")
    try:
        from distributed import Client
    except ImportError:
        fact = "--cluster needs Dask, which is not installed."
        install = 'In Ordmetric\'s folder, run pip install ".[dask]".'
        hint = f"{install} Or leave --cluster out, to score on this computer."
        raise InputError(fact, hint, code="dask_missing") from None
    with _quiet():
        try:
            greeting = asyncio.wait_for(_greet(address), _SECONDS_TO_CONNECT)
            # The caller's thread may run an event loop already, as a notebook's does.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, greeting).result()
            client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except Exception as error:
            # Besides OSError, Dask raises TypeError and others for TLS and for its own versions.
            hint = "Check the address, and that the scheduler is running"
            if address.startswith("tls"):
                hint += ", and that Dask's configuration names your certificates"
            elif not isinstance(error, OSError):
                hint += f" this computer's version of Dask ({quoted(error)})"
            fact = f"No Dask scheduler answers at {address}."
            raise InputError(fact, f"{hint}.", code="no_scheduler") from None
        try:
            yield Cluster(client, address)
        finally:
            client.close(timeout=_SECONDS_TO_CONNECT)


async def _greet(address: str) -> None:
    """A client would wait for ever for another program that listens there but does not answer."""
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        if (await server.identity())["type"] != "Scheduler":
            raise ConnectionError


class Cluster:
    """Dask hands a dead worker's batches to the others, since the scheduler keeps their input."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads: dict[str, int] = {}
        with self._explained():
            self._check_workers()

    @property
    def workers(self) -> int:
        return len(self._threads)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like `map`. The function is sent once, and items are taken only as workers come free."""
        from distributed.protocol.pickle import dumps

        submit, pending = self._client.submit, deque[Any]()
        with self._explained():
            sent = submit(pickle.loads, dumps(_OnPickles(function)), pure=False)
            for item in items:
                pending.append(submit(operator.call, sent, pickle.dumps(item), pure=False))
                # One more than the threads can take is always on its way.
                room = min(_BATCHES_A_THREAD * sum(self._threads.values()), _MOST_IN_FLIGHT)
                while len(pending) > room:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())

    def _result(self, future: Any) -> Any:
        while True:
            try:
                result = future.result(timeout=_SECONDS_A_LOOK)
            except TimeoutError:
                self._check_workers()
                continue
            except Exception:
                # A worker that joined with other software explains its failure best.
                self._check_workers()
                raise
            self._check_workers()
            if isinstance(result, InputError):
                raise result
            return result

    def _check_workers(self) -> None:
        """Wait until there is a worker, and check those that have joined."""
        deadline = time.monotonic() + _SECONDS_FOR_A_WORKER
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                fact = (
                    f"The cluster at {self._address} has "
                    f"{('lost all its' if self._threads else 'no')} workers."
                )
                hint = "Start some, and run the command again. If they died, their logs say why."
                raise InputError(fact, hint, code="no_workers")
            time.sleep(_SECONDS_A_LOOK / 5)
        if joined := [worker for worker in threads if worker not in self._threads]:
            for name, place in {"Ordmetric": _ORDMETRIC, **_LIBRARIES}.items():
                ask = self._client.run
                found = ask(pkgutil.resolve_name, place, workers=joined, on_error="return")
                for worker, version in found.items():
                    _check_version(worker, name, version, pkgutil.resolve_name(place))
        self._threads = threads

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            fact = (
                "One worker after another died while it scored the same batch, most likely for "
                "lack of memory."
            )
            hint = "Give the workers more memory or fewer threads."
            raise InputError(fact, hint, code="workers_died") from None
        except (InputError, MemoryError):
            raise
        except Exception as error:
            if not isinstance(error, OSError | CancelledError) and self._client.status == "running":
                raise
            fact = f"The connection to the cluster at {self._address} was lost."
            hint = "Check that its scheduler is running, and run the command again."
            raise InputError(fact, hint, code="connection_lost") from None


@dataclass(frozen=True)
class _OnPickles:
    function: Callable[[Any], Any]

    def __call__(self, item: bytes) -> Any:
        try:
            return self.function(pickle.loads(item))
        except InputError as error:
            # Dask would write a raised error, and with it the user's cells, to the worker's log.
            return error

    def __repr__(self) -> str:
        return "<Ordmetric's work>"


def _check_version(worker: str, name: str, theirs: object, ours: str) -> None:
    if isinstance(theirs, OSError):
        return  # It has just died.
    if not isinstance(theirs, str):
        hint = f"Install {name} {ours} on every worker."
        raise InputError(f"The worker at {worker} lacks {name}.", hint, code="worker_lacks_library")
    theirs, ours = theirs.split()[0], ours.split()[0]
    parts = 2 if name in _LIBRARIES else None
    if theirs.split(".")[:parts] != ours.split(".")[:parts]:
        fact = f"The worker at {worker} has {name} {theirs}, but this computer has {ours}."
        hint = "Install the same version on both, so that the scores are the same."
        raise InputError(fact, hint, code="worker_version_differs")


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks of the failures that are told here in plain words."""
    earlier = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            warnings.filterwarnings("ignore", message="Sending large graph")
            yield
    finally:
        logging.disable(earlier)
