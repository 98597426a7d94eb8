"""Seconds and size of each table format: ``python -m benchmarks.exports [SITES]``."""

import sys
import time
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from ordmetric_core import Study
from ordmetric_core.reporting.lists.formats import FORMATS, Format
from ordmetric_core.reporting.lists.listings import DeliveredList
from ordmetric_core.sites.describing import describe_sites


def invented_study(count: int) -> Study:
    """Sites with an id, a name, a position and eight features."""
    random = np.random.default_rng(0)
    ids = [f"{row:07}" for row in range(count)]
    numbers = random.normal(100, 20, (count, 8)).round(2)
    table = pd.DataFrame(
        {
            "id": ids,
            "name": [f"Shop {row}" for row in range(count)],
            "lat": random.uniform(52, 53, count).round(5),
            "lon": random.uniform(4, 6, count).round(5),
            **{f"feature_{place}": cells for place, cells in enumerate(numbers.T)},
        }
    )
    sites = describe_sites(table)
    return Study(sites).with_marks(ids[:4], ids[4:8])


def main() -> None:
    study = invented_study(int(sys.argv[1]) if sys.argv[1:] else 100_000)
    study = study.holding(study.ranking)
    listing = cache(lambda: DeliveredList(study))

    def write(kind: Format) -> bytes:
        return kind.write(listing())

    steps: dict[str, Callable[[], object]] = {
        "Ranges and reasons": lambda: listing().table,
        "The record": lambda: listing().study.record,
        **{kind.label: partial(write, kind) for kind in FORMATS.values()},
    }
    print("| Step | Processor seconds | MB |\n| --- | --- | --- |")
    for label, step in steps.items():
        start = time.process_time()
        result = step()
        size = f"{len(result) / 1e6:.0f}" if isinstance(result, bytes) else ""
        print(f"| {label} | {time.process_time() - start:.2f} | {size} |", flush=True)


if __name__ == "__main__":
    main()
