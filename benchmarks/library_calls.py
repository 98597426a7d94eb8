"""Hand-written code against the library calls for its job: ``python -m benchmarks.library_calls``.

It fails if a library call has caught up, since the hand-written code should then go.
"""

import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from benchmarks.markdown import markdown_table
from benchmarks.national_grid import national_grid
from ordmetric_core import rank_sites
from ordmetric_core.arrays import Floats
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.reporting.lists.delimited import csv_chunks

KNOWN_SITES = (5000, 100_000)
NEW_SITES, NEIGHBOURS, CSV_ROWS = 4000, 3, 50_000
MOST_RATIO = 0.8

# A label, Ordmetric's seconds and the library's.
Timing = tuple[str, float, float]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def neighbour_timings(known: Floats, new: Floats) -> Iterator[Timing]:
    """Only the search is timed: an index is built once, and asked for every batch."""
    search, job = Neighbours(known, NEIGHBOURS), f"Neighbours among {len(known):,}"
    own = seconds(lambda: search.nearest(new))
    # A tree prunes best on the principal axes.
    axes = np.linalg.eigh(np.cov(known.T))[1]
    tree = KDTree(known @ axes, leafsize=64, balanced_tree=False)
    yield f"{job}: SciPy's KDTree", own, seconds(lambda: tree.query(new @ axes, NEIGHBOURS))
    pairs = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(known)
    yield f"{job}: scikit-learn", own, seconds(lambda: pairs.kneighbors(new))


def timings() -> Iterator[Timing]:
    table = national_grid(max(KNOWN_SITES) + NEW_SITES).drop(columns="revenue")
    ranking = rank_sites(table[: min(KNOWN_SITES)], good=[1, 2, 3, 4], bad=[5, 6, 7, 8])
    _, features = ranking.ranker.prepared.encode_new(table)
    points = ranking.geometry.place(features, ranking.score_features(features))
    for size in KNOWN_SITES:
        yield from neighbour_timings(points[:size], points[-NEW_SITES:])
    rows = table[:CSV_ROWS]
    own = seconds(lambda: b"".join(csv_chunks(rows, "\n")))
    yield f"CSV of {CSV_ROWS:,} sites: pandas", own, seconds(lambda: rows.to_csv(index=False))


def main() -> None:
    table = pd.DataFrame(timings(), columns=["Job", "Ordmetric, s", "Library, s"]).set_index("Job")
    table["Ratio"] = table["Ordmetric, s"] / table["Library, s"]
    print(markdown_table(table, "Job and library", decimals=2))
    print(f"\nThe highest ratio is {table['Ratio'].max():.2f}; the limit is {MOST_RATIO}.")
    if table["Ratio"].max() > MOST_RATIO:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
