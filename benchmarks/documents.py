"""The report, the PDF and the deck against the list: ``python -m benchmarks.documents``.

Each is one ``ordmetric rank`` from the files, for net sales in a simulated city.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

# Stores, candidates and picks.
SIZES = ((81, 500, 8), (500, 5000, 50))
MOST_TIMES = {"html": 2, "pdf": 3, "pptx": 3}


def write_city(folder: Path, stores: int, candidates: int) -> None:
    random, count = np.random.default_rng(0), stores + candidates

    def scattered(count: int) -> pd.DataFrame:
        places = random.normal([52, 5], 0.01 * stores**0.5, (count, 2))
        return pd.DataFrame(places.round(5), columns=["lat", "lon"])

    features = random.normal(0, 1, (count, 6))
    sales = 1e6 * np.exp(features[:, :3] @ [0.3, 0.2, 0.1] + random.normal(0, 0.2, count))
    sites = scattered(count).assign(
        id=[f"S{row}" for row in range(count)],
        **{f"feature_{n}": (100 + 20 * cells).round(1) for n, cells in enumerate(features.T)},
        sales=np.where(np.arange(count) < stores, sales.round(), np.nan),
    )
    sites.to_csv(folder / "sites.csv", index=False)
    homes = scattered(2 * count).assign(population=random.integers(200, 2000, 2 * count))
    homes.to_csv(folder / "homes.csv", index=False)


def seconds(folder: Path, picks: int, ending: str) -> float:
    words = (
        "rank sites.csv --learn-from sales --areas homes.csv --demand population --aim net-sales"
    )
    command = [sys.executable, "-m", "ordmetric_core", *words.split(), f"--shortlist={picks}"]
    start = time.perf_counter()
    subprocess.run([*command, f"--out=out.{ending}"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> bool:
    is_met = True
    for stores, candidates, picks in SIZES:
        with TemporaryDirectory() as folder:
            write_city(Path(folder), stores, candidates)
            # The first run may compile.
            listed = min(seconds(Path(folder), picks, "csv") for _ in range(2))
            print(f"{stores + candidates:,} sites, {picks} picks: the list takes {listed:.1f} s")
            for ending, most in MOST_TIMES.items():
                times = seconds(Path(folder), picks, ending) / listed
                print(f"  {ending}: {times:.1f} times as long, of at most {most}", flush=True)
                is_met &= times <= most
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
