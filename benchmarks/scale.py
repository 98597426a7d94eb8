"""``ordmetric rank`` on 100,000 and on 1,000,000 sites with 32 features. Exits 1 on a miss.

python -m benchmarks.scale [METHOD:ENDING ...]

Each case reads a CSV file and writes every site with its rank range and reasons. The ending "-"
is the plain list on standard output.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.command import Usage, run_ordmetric
from benchmarks.markdown import markdown_table
from benchmarks.national_grid import mark_options, national_grid

SIZES = (100_000, 1_000_000)
MOST_BYTES, MOST_RATIO = 3 * 10**9, 12
_CASES = ("auto:-", "auto:csv", "auto:gpkg", "sskdml:parquet", "ordinal_lmnn:parquet")


def write_table(path: Path, rows: int) -> list[str]:
    """Write the sites, and return the options that mark eight of them."""
    table = national_grid(rows)
    pyarrow.csv.write_csv(pa.Table.from_pandas(table), path)
    return mark_options(table)


def rank(path: Path, marks: list[str], case: str) -> Usage:
    method, ending = case.split(":")
    out = [] if ending == "-" else [f"--out={path.with_name(f'ranked.{ending}')}"]
    return run_ordmetric("rank", path, *marks, f"--method={method}", *out)


def main() -> int:
    lines, missed = {}, False
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{rows}.csv") for rows in SIZES]
        # Made here, the tables would leave less memory for the runs.
        with ProcessPoolExecutor(1) as apart:
            marks = list(apart.map(write_table, paths, SIZES))
        for case in sys.argv[1:] or _CASES:
            if case.startswith("ordinal"):
                # Compiling, which happens once for an installation, would flatter the ratio.
                rank(paths[0], marks[0], "ordinal_lmnn:-")
            small, large = (rank(path, own, case) for path, own in zip(paths, marks, strict=True))
            ratio = large.seconds / small.seconds
            missed |= ratio > MOST_RATIO or large.peak_bytes >= MOST_BYTES
            lines[case] = {
                f"{SIZES[0]:,} sites, s": small.seconds,
                f"{SIZES[1]:,} sites, s": large.seconds,
                "Ratio": ratio,
                "Peak, GB": f"{large.peak_bytes / 1e9:.2f}",
            }
            print(f"{case} said:\n{large.messages}", file=sys.stderr)
    print(markdown_table(pd.DataFrame(lines).T, "Method and output", decimals=1))
    print(f"\nThe limits are {MOST_RATIO} times and {MOST_BYTES / 1e9:g} GB.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
