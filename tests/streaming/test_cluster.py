"""Scoring on Dask clusters that these tests start on the loopback interface."""

import asyncio
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from ordmetric_core import InputError
from ordmetric_core.streaming import cluster
from ordmetric_core.streaming.cluster import connect

distributed = pytest.importorskip("distributed")
ROOT = Path(__file__).parents[2]
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
WORKER = f"""
import asyncio, sys
from distributed import Worker
async def serve():
    async with Worker(sys.argv[1], nthreads=1, dashboard=False, **{LOOPBACK}) as worker:
        await worker.finished()
asyncio.run(serve())
"""


def local_cluster(workers):
    """The scheduler and its workers run in threads, but talk over TCP."""
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@contextmanager
def worker_process(address, folder):
    """A worker that imports from `folder` first, and can see no file by a relative path."""
    command = [sys.executable, "-c", WORKER, address]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as worker:
        try:
            yield worker
        finally:
            worker.kill()


def test_forecasts_are_equal(from_results, offers, write_parts, score):
    score(from_results, write_parts(offers), "--out=here.csv")
    with local_cluster(1) as local:
        score(from_results, "parts", "--out=there.csv", "--cluster", local.scheduler_address)
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()
    assert b"similar_stores,chance_in_top" in Path("there.csv").read_bytes()


def test_results_are_equal_and_outlive_a_worker(save, offers, write_parts, score, monkeypatch):
    def wait_and_kill(*arguments):
        """The first result comes from another process, and the rest from the one that follows."""
        result = really_wait(*arguments)
        worker.kill()
        local.scale(1)
        return result

    really_wait = cluster.Cluster._result
    monkeypatch.setattr(cluster.Cluster, "_result", wait_and_kill)
    offers.loc[::9, "vacancy"] = None
    write_parts(offers)
    with local_cluster(0) as local, worker_process(local.scheduler_address, ROOT) as worker:
        for method in ("auto", "ordinal_lmnn", "logistic_regression"):
            project = save(method=method)
            expected, notices = score(project, "parts")
            table, cluster_notices = score(project, "parts", "--cluster", local.scheduler_address)
            assert table.equals(expected) and cluster_notices == notices


def test_work_in_flight_is_bounded_and_results_keep_their_order():
    taken = []
    items = (taken.append(number) or number for number in range(12))
    with local_cluster(2) as local, connect(local.scheduler_address) as workers:
        seen = [(result, len(taken)) for result in workers.map(lambda n: -n, items)]
    assert seen == [(-number, min(number + 5, 12)) for number in range(12)]


def test_a_workers_plain_error_is_passed_on():
    def refuse(item):
        raise InputError(f"Not {item}.")

    with (
        local_cluster(1) as local,
        connect(local.scheduler_address) as workers,
        pytest.raises(InputError, match="Not 7"),
    ):
        list(workers.map(refuse, [7]))


def test_a_thread_with_an_event_loop_can_connect():
    async def count_workers():
        with connect(local.scheduler_address) as workers:
            return workers.workers

    with local_cluster(1) as local, ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, count_workers()).result() == 1


def test_workers_need_the_same_ordmetric(tmp_path):
    Path("other").mkdir()
    package = Path("other/ordmetric_core.py")
    package.write_text("raise ModuleNotFoundError")
    with local_cluster(0) as local, worker_process(local.scheduler_address, tmp_path / "other"):
        for code in ("worker_lacks_library", "worker_version_differs"):
            with (
                pytest.raises(InputError, match="Ordmetric") as refusal,
                connect(local.scheduler_address),
            ):
                pass
            assert refusal.value.code == code
            package.write_text("__version__ = '0.0.1'")


@pytest.mark.parametrize("lost", ["no_workers", "connection_lost"])
def test_losing_the_cluster_is_told_plainly(lost, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_FOR_A_WORKER", 0.1)
    monkeypatch.setattr(cluster, "_SECONDS_A_LOOK", 0.1)
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 1.0)
    with local_cluster(1) as local, connect(local.scheduler_address) as workers:
        results = workers.map(abs, range(20))
        next(results)
        local.scale(0) if "workers" in lost else local.close()
        with pytest.raises(InputError) as refusal:
            list(results)
        assert refusal.value.code == lost


def test_no_cluster_to_be_had(save, offers, write_parts, refusal, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    command = save(), write_parts(offers), "--out=out.csv", "--cluster"
    for address in ("", "127.0.0.1", ":8786", "http://127.0.0.1:8787", "127.0.0.1:99999"):
        assert "no address of a Dask scheduler" in refusal(*command, address)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}." in refusal(*command, address)
        reserved.listen()
        assert f"No Dask scheduler answers at {address}." in refusal(*command, address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "[dask]" in refusal(*command, address)
