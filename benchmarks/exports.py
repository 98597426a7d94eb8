"""Seconds and size of each table format: ``python -m benchmarks.exports [SITES]``."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ordmetric_core import rank_sites
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.reporting.lists.formats import FORMATS
from ordmetric_core.reporting.lists.listings import DeliveredList


def invented_engagement(count: int) -> Engagement:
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
    ranking = rank_sites(table, good=ids[:4], bad=ids[4:8])
    return Engagement(ranking, "Invented", ranking.marks)


def main() -> None:
    engagement = invented_engagement(int(sys.argv[1]) if sys.argv[1:] else 100_000)
    listing = DeliveredList(engagement)
    steps: dict[str, Callable[[], object]] = {
        "The record": lambda: engagement.record,
        "Ranges and reasons": lambda: listing.table,
        **{kind.label: partial(kind.write, listing) for kind in FORMATS.values()},
    }
    print("| Step | Processor seconds | MB |\n| --- | --- | --- |")
    for label, step in steps.items():
        start = time.process_time()
        result = step()
        size = f"{len(result) / 1e6:.0f}" if isinstance(result, bytes) else ""
        print(f"| {label} | {time.process_time() - start:.2f} | {size} |", flush=True)


if __name__ == "__main__":
    main()
