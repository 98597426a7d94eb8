"""Folders of Parquet files, when batches are used, and what can go wrong."""

import errno
import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ordmetric_core.cli import main
from ordmetric_core.reading import limits
from ordmetric_core.streaming import memory, sample, writing
from ordmetric_core.streaming.dataset import DataSet
from ordmetric_core.streaming.layout import Layout


def read(path):
    return pa.concat_tables(DataSet(Path(path)).batches(3)).to_pydict()


def write(path, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_keys_become_columns_and_bookkeeping_is_skipped():
    write("set/year=9/zone=07/part-10.parquet", a=[2])
    write("set/year=9/zone=07/part-2.parquet", a=[1])
    write("set/year=10/zone=N%2FE/000000_0", a=[3])
    write("set/year=__HIVE_DEFAULT_PARTITION__/zone=8/p.parquet", a=[4])
    write("set/_temporary/p.parquet", a=[0])
    write("set/empty.parquet", other=[])
    for name in ("_SUCCESS", ".p.parquet.crc", "README.txt"):
        Path("set", name).write_text("x")
    Path("set/year=9/loop").symlink_to(Path("set").resolve())
    zones = ["07", "07", "N/E", "8"]
    assert read("set") == {"a": [1, 2, 3, 4], "year": [9, 9, 10, None], "zone": zones}
    [notice] = DataSet(Path("set")).messages
    assert notice.code == "files_left_out" and '1 file ("README.txt")' in notice.fact


def test_a_key_can_be_a_feature(save, offers, score):
    project = save()
    offers.to_parquet("whole.parquet")
    offers.to_parquet("set", partition_cols=["format"])
    whole, parted = (score(project, name)[0].set_index("id") for name in ("whole.parquet", "set"))
    assert parted["format"].is_monotonic_increasing
    pd.testing.assert_frame_equal(parted, whole, check_like=True)


def test_parts_may_differ_where_nothing_is_lost():
    write("set/1.parquet", a=[1], b=[None], c=pa.array(["x"]).dictionary_encode())
    write("set/2.parquet", c=pa.array(["y"], pa.large_string()), b=["z"], a=[2.5])
    assert read("set") == {"a": [1, 2.5], "b": [None, "z"], "c": ["x", "y"]}


def test_memory_does_not_follow_the_row_group():
    numbers = np.random.default_rng(0).random(1_000_000)
    pq.write_table(pa.table({"a": numbers}), "one.parquet", use_dictionary=False)
    assert pq.read_metadata("one.parquet").num_row_groups == 1
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() for _ in DataSet(Path("one.parquet")).batches(20_000)]
    assert max(held) - before < numbers.nbytes / 2


def overwrite(path, start):
    data = bytearray(path.read_bytes())
    data[start : start + 200] = b"\xff" * 200
    path.write_bytes(data)


LAST = Path("parts/part-2.parquet")
FAULTS = {
    '"part-2.parquet" is damaged or cut off': lambda t: LAST.write_bytes(LAST.read_bytes()[:-9]),
    '"part-2.parquet" is damaged': lambda t: overwrite(LAST, 4),
    '"part-2.parquet" has the column "view"': lambda t: t.drop(columns="view").to_parquet(LAST),
    'Column "vacancy" has the type': lambda t: t.assign(vacancy="few").to_parquet(LAST),
    "does not fit the type double": lambda t: t.assign(vacancy=2**60 + 1).to_parquet(LAST),
    'holds "superb", but': lambda t: t.replace({"view": {"good": "superb"}})[:1].to_parquet(LAST),
    "Delta Lake": lambda t: Path("parts/_delta_log").mkdir(),
    "holds no Parquet files": lambda t: [part.unlink() for part in LAST.parent.iterdir()],
    "holds no sites": lambda t: [t[:0].to_parquet(part) for part in LAST.parent.iterdir()],
    'lack the column "view"': lambda t: [
        t.drop(columns="view").to_parquet(part) for part in LAST.parent.iterdir()
    ],
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named_before_a_row_is_printed(message, save, offers, write_parts, refusal):
    write_parts(offers)
    FAULTS[message](offers[offers["view"] == "good"])
    assert message in refusal(save(), "parts")


def test_a_level_that_the_sample_missed_is_refused(save, offers, write_parts, refusal, monkeypatch):
    monkeypatch.setattr(sample, "_MOST_EXAMPLES", 1)
    offers.loc[598, "view"] = "superb"
    seen = []
    really_read = Layout.read
    monkeypatch.setattr(Layout, "read", lambda *both: seen.append(1) or really_read(*both))
    assert 'holds "superb"' in refusal(save(), write_parts(offers), "--out=out.csv")
    assert len(seen) == 3


def test_what_cannot_be_streamed_is_refused(save, offers, write_parts, refusal):
    project = save()
    write_parts(offers)
    offers.to_csv("offers.csv")
    Path("link").symlink_to("parts")
    assert ".parquet or .csv" in refusal(project, "parts", "--out=out.xlsx")
    assert "inside the data set" in refusal(project, "parts", "--out=link/out.parquet")
    assert "only on Parquet" in refusal(project, "offers.csv", "--stream")
    assert "no such file" in refusal(project, "absent", "--stream")


def test_a_file_that_is_too_large_is_streamed(save, offers, capsys, monkeypatch):
    offers.to_parquet("offers.parquet")
    command = ["score", str(save().path), "offers.parquet"]

    def is_streamed(*words):
        assert main([*command, *words]) == 0
        return "in batches" in capsys.readouterr().err

    assert not is_streamed()
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MOST_ROWS", 599)
        assert is_streamed()
    monkeypatch.setattr(memory, "_BYTES_A_CELL", 10**13)
    assert is_streamed()
    assert not is_streamed("--out=out.geojson")


def test_a_large_file_is_streamed_unasked_with_the_same_checks(
    save, offers, capsys, monkeypatch, refusal
):
    offers.to_parquet("offers.parquet")
    project = save()

    def run(*words):
        assert main(["score", str(project.path), "offers.parquet", *words]) == 0
        printed = capsys.readouterr()
        return printed.out, "in batches" in printed.err

    whole, missing = run()[0], run("--missing=frontage=500")[0]
    monkeypatch.setattr(memory, "_FEWEST_ROWS_FOR_BATCHES", 600)
    assert run() == (whole, True)
    assert run("--missing=frontage=500") == (missing, True) and missing != whole
    assert not run("--leave-out=3")[1] and not run("--out=out.geojson")[1]
    for key, words in (("N0", "repeats"), (None, "is empty in row 600")):
        offers.loc[599, "id"] = key
        offers.to_parquet("offers.parquet")
        assert words in refusal(project, "offers.parquet")


def test_free_memory_is_the_least_that_any_limit_leaves(monkeypatch):
    files = {
        "/proc/meminfo": "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n",
        "/proc/self/status": "VmSize:\t 2000 kB\nVmRSS:\t 1000 kB\n",
        "/proc/self/cgroup": "0::/jobs/mine\n",
        "/sys/fs/cgroup/jobs/mine/memory.max": "max\n",
    }
    monkeypatch.setattr(memory, "_text", lambda path: files.get(path, ""))
    assert memory._free_bytes() == 8000 * 1024
    files["/sys/fs/cgroup/jobs/memory.max"] = f"{5000 * 1024}\n"
    assert memory._free_bytes() == 4000 * 1024
    files["/proc/self/limits"] = f"Max data size  unlimited\nMax address space  {3000 * 1024}  9\n"
    assert memory._free_bytes() == 1000 * 1024


def full_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (full_disk, 2),
        # A run in the background ignores the real SIGINT.
        (lambda: signal.default_int_handler(signal.SIGINT, None), 130),
        (lambda: signal.raise_signal(signal.SIGTERM), 130),
    ],
)
def test_an_earlier_result_outlives_a_failure(
    fault, status, save, offers, write_parts, monkeypatch
):
    def failing(*arguments):
        chunks = writing.parquet_chunks(*arguments)
        yield next(chunks)
        yield next(chunks)
        assert len(list(Path().glob(".*.part"))) == 1
        fault()

    monkeypatch.setattr(writing, "_GROUP_BYTES", 1)
    monkeypatch.setitem(writing.WRITERS, ".parquet", failing)
    Path("out.parquet").write_text("earlier")
    assert main(["score", str(save().path), write_parts(offers), "--out=out.parquet"]) == status
    assert Path("out.parquet").read_text() == "earlier" and not list(Path().glob(".*"))


def test_many_row_groups_make_one_file(save, offers, write_parts, score, monkeypatch):
    monkeypatch.setattr(writing, "_GROUP_BYTES", 1)
    score(save(), write_parts(offers), "--out=out.parquet")
    assert pq.read_metadata("out.parquet").num_row_groups == 3
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet")[offers.columns], offers)
