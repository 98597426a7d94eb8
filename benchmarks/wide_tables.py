"""Reading ten times the columns may take twelve times as long. Exits with 1 if it takes longer."""

import time

import numpy as np
import pandas as pd

from ordmetric_core import read_sites

_ROWS, _MOST_RATIO = 200, 12


def seconds_for(width: int) -> float:
    """A third each of decimals, whole numbers and levels, with positions and the cells' checks."""
    random = np.random.default_rng(0)
    columns = {"id": np.arange(_ROWS), "lat": random.normal(60, 0.1, _ROWS)}
    columns["lon"] = random.normal(25, 0.1, _ROWS)
    for place in range(width):
        numbers = random.integers(5000, size=_ROWS)
        kinds = (numbers / 100, numbers, np.array(["poor", "fair", "good"])[numbers % 3])
        columns[f"f{place}"] = kinds[place % 3]
    data = pd.DataFrame(columns).to_csv(index=False).encode()
    start = time.process_time()
    sites = read_sites(data)
    if sites.messages or len(sites.feature_columns) != width:
        raise SystemExit("The table was misread.")
    return time.process_time() - start


def main() -> int:
    seconds_for(10)
    narrow, wide = seconds_for(250), seconds_for(2500)
    print(f"250 columns: {narrow:.1f} s. 2,500: {wide:.1f} s, {wide / narrow:.1f} times as long.")
    return int(wide > _MOST_RATIO * narrow)


if __name__ == "__main__":
    raise SystemExit(main())
