"""Scoring data larger than memory, here and on a cluster: ``python -m benchmarks.streaming``.

Each run is the real command in a process of its own. Its peak is the most memory that it ever held,
as Linux counts it, and streamed runs are under a limit that the kernel enforces. The data sets are
made up. Every run has one BLAS thread, and so has each of the cluster's two workers.
"""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import LocalCluster

from benchmarks.command import run_ordmetric
from benchmarks.markdown import markdown_table
from benchmarks.national_grid import mark_options, national_grid

KNOWN, SMALL, LARGE = 5_000, 300_000, 1_200_000
LIMIT = 750 * 10**6
LEAST_TIMES_LIMIT, MOST_GROWTH = 3.0, 1.1
_PART_ROWS, _OUTLINE_LETTERS = 50_000, 1600
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Run:
    out: Path
    rows: int
    seconds: float
    peak: int
    is_streamed: bool


def parts(grid: pd.DataFrame, rows: int) -> Iterator[pa.Table]:
    """Sites with 32 features and, as parcels have, a long outline that is only carried along."""
    for start in range(KNOWN, KNOWN + rows, _PART_ROWS):
        part = grid[start : start + _PART_ROWS].drop(columns="revenue")
        outline = part["id"].astype("str") + "x" * _OUTLINE_LETTERS
        yield pa.Table.from_pandas(part.assign(outline=outline), preserve_index=False)


def prepare(folder: Path) -> dict[int, int]:
    """Write the project and the data sets, and give the bytes that each size takes in memory."""
    grid = national_grid(KNOWN + LARGE)
    grid[:KNOWN].to_parquet(folder / "known.parquet")
    files = [f"--save={folder / 'project.ordmetric'}", f"--out={folder / 'known.csv'}"]
    run_ordmetric("rank", folder / "known.parquet", *mark_options(grid[:KNOWN]), *files)
    small = pa.concat_tables(parts(grid, SMALL))
    pq.write_table(small, folder / "small.parquet", row_group_size=SMALL)
    sizes = {SMALL: small.nbytes, LARGE: 0}
    for number, part in enumerate(parts(grid, LARGE)):
        path = folder / "large" / f"tile={number}" / "part-0.parquet"
        path.parent.mkdir(parents=True)
        pq.write_table(part, path)
        sizes[LARGE] += part.nbytes
    return sizes


def run(folder: Path, data: str, out: str, *flags: str, limit: int | None = None) -> Run:
    words = ["score", folder / "project.ordmetric", folder / data, "--out", folder / out, *flags]
    used = run_ordmetric(*words, most_bytes=limit)
    rows = pq.read_metadata(folder / out).num_rows
    return Run(folder / out, rows, used.seconds, used.peak_bytes, "in batches" in used.messages)


def differing_rows(one: Run, peer: Run) -> int:
    """How many of the peer's rows got another score, rank, similar site or warning."""
    names = ["id", "rank", "score", "similar_sites", "warning"]
    ours, theirs = (pd.read_parquet(run.out, columns=names)[: peer.rows] for run in (one, peer))
    return int(np.sum((ours != theirs).any(axis=1)))


def main() -> int:
    os.environ.update(_ONE_THREAD)
    with TemporaryDirectory() as name:
        folder = Path(name)
        sizes = prepare(folder)
        free = run(folder, "small.parquet", "free.parquet")
        small = run(folder, "small.parquet", "small-out.parquet", limit=LIMIT)
        large = run(folder, "large", "large-out.parquet", limit=LIMIT)
        with LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster:
            remote = run(folder, "large", "cluster.parquet", "--cluster", cluster.scheduler_address)
        differing = [
            differing_rows(*pair) for pair in ((small, free), (large, free), (remote, large))
        ]

    runs = {
        "One file, with no limit": free,
        "The same file, under the limit": small,
        "A folder, under the limit": large,
        "The same folder, on the cluster": remote,
    }
    table = pd.DataFrame(
        {
            "Sites": [f"{one.rows:,}" for one in runs.values()],
            "Data, MB": [f"{sizes[one.rows] / 1e6:,.0f}" for one in runs.values()],
            "Peak, MB": [f"{one.peak / 1e6:,.0f}" for one in runs.values()],
            "Seconds": [one.seconds for one in runs.values()],
            "Sites a second": [f"{one.rows / one.seconds:,.0f}" for one in runs.values()],
            "Rows that differ": ["", *differing],
        },
        index=list(runs),
    )
    print(markdown_table(table, f"Limit: {LIMIT / 1e6:.0f} MB", decimals=1))
    times, growth = sizes[LARGE] / LIMIT, large.peak / small.peak
    checks = {
        f"The folder is {times:.1f} times the limit (at least {LEAST_TIMES_LIMIT})": (
            times >= LEAST_TIMES_LIMIT and large.peak < LIMIT
        ),
        f"{LARGE // SMALL} times the sites take {growth:.2f} times the memory "
        f"(at most {MOST_GROWTH})": growth <= MOST_GROWTH,
        "A large file goes in batches unasked": free.is_streamed,
        "All results are equal": not any(differing),
    }
    print()
    for claim, holds in checks.items():
        print(f"- {claim}: {'met' if holds else 'MISSED'}")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
