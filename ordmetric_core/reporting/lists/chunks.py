"""A long list is written a chunk at a time, which bounds memory and gives progress."""

from collections.abc import Iterator

import pandas as pd

from ordmetric_core.progress import Progress

_CELLS_AT_ONCE = 500_000


def row_chunks(table: pd.DataFrame, progress: Progress) -> Iterator[slice]:
    size = max(_CELLS_AT_ONCE // max(table.shape[1], 1), 1)
    for start in range(0, len(table), size):
        progress(start / len(table))
        yield slice(start, start + size)
