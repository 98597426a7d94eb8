"""Time and memory to prepare a weekly history of ten years. Exits with status 1 on a miss."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from ordmetric_core import Study

_WEEKS, _MOST_BYTES, _MOST_TIMES = 520, 1e9, 12


def seconds_for(stores: int, folder: Path) -> float:
    random, ids = np.random.default_rng(0), [f"S{number}" for number in range(stores)]
    sites = pd.DataFrame({"id": ids, "area": random.lognormal(6, 0.3, stores)})
    sites[["lat", "lon"]] = random.uniform([48, 6], [54, 14], (stores, 2))
    weeks = pd.date_range("2016-01-04", periods=_WEEKS, freq="7D").strftime("%Y-%m-%d")
    sales = sites[["area"]].to_numpy() * random.lognormal(4, 0.1, (stores, _WEEKS))
    is_open = np.arange(_WEEKS) >= random.integers(-3 * _WEEKS, _WEEKS, (stores, 1))
    table = pd.DataFrame(sales.round(2), pd.Index(ids, name="id"), weeks.rename("week"))
    (table * is_open).melt(value_name="sales", ignore_index=False).to_csv(
        path := folder / "sales.csv"
    )
    start = time.process_time()
    study = Study(sites).with_history(path)
    assert study.is_store.all() and study.measured_transfers
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        _, small, large = (seconds_for(stores, Path(name)) for stores in (20, 200, 2000))
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"2,000 stores take {large:.1f} s, or {large / small:.1f} times as long as 200.")
    print(f"The process peaked at {peak / 1e9:.2f} GB.")
    raise SystemExit(peak > _MOST_BYTES or large > _MOST_TIMES * small)


if __name__ == "__main__":
    main()
