"""A few rows that show how a whole data set is to be read, found in one quick pass over it."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordmetric_core.progress import Progress

_MOST_EXAMPLES, _PREFIX_LENGTH = 128, 80
_AMBIGUOUS = r"(^|[^0-9.,])[1-9][0-9]{0,2}[.,][0-9]{3}([^0-9.,]|$)"
# One rare cell of these kinds can decide how its whole column is read.
_DECISIVE_TEXTS = (
    _AMBIGUOUS,
    r"[.,]([0-9]{1,2}|[0-9]{4,})([^0-9]|$)|[.,][0-9]{3}[.,]",  # shows the decimal mark
    "^ *[-\u2212\u2013Ww]|[0-9°'\" ][Ww] *$",  # west of Greenwich
    r"^ *(\{|[A-Za-z][A-Za-z0-9=; ]*\()",  # a shape
)

Test = Callable[[pa.Array], pa.Array]


def draw_sample(batches: Iterable[pa.Table], rows: int, size: int, progress: Progress) -> pa.Table:
    """About `size` rows from all over, and the first with each of a column's decisive values.

    The result does not depend on the batches' sizes. A data set of `size` rows is taken whole.
    """
    # At even steps, a sample could miss all of a pattern that repeats.
    spread = np.sort(np.random.default_rng(0).choice(rows, min(size, rows), replace=False))
    kept: list[pa.Table] = []
    searches: list[_Search] = []
    start = 0
    for batch in batches:
        searches = searches or [_Search(kind) for kind in batch.schema.types]
        first, last = np.searchsorted(spread, [start, start + len(batch)])
        wanted = set((spread[first:last] - start).tolist())
        for search, cells in zip(searches, batch.columns, strict=True):
            wanted.update(search.new_rows(cells))
        if wanted:
            kept.append(batch.take(sorted(wanted)))
        if len(kept) > 64:
            kept = [pa.concat_tables(kept).combine_chunks()]
        start += len(batch)
        progress(start / rows)
    return pa.concat_tables(kept).combine_chunks()


class _Search:
    """Looks for a column's first distinct values of each kind, until it has enough of them."""

    def __init__(self, kind: pa.DataType) -> None:
        tests: list[Test] = []
        self._is_text = kind in (pa.string(), pa.large_string())
        if self._is_text:
            tests += [partial(pc.match_substring_regex, pattern=text) for text in _DECISIVE_TEXTS]
        elif pa.types.is_signed_integer(kind) or kind in (pa.float32(), pa.float64()):
            tests.append(lambda cells: pc.less(cells, 0))
        if tests or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
            tests.append(pc.is_valid)
        self._seen = {test: pa.array([], kind) for test in tests}

    def new_rows(self, cells: pa.ChunkedArray) -> list[int]:
        """The rows of this batch in which such values first appear."""
        rows: list[int] = []
        values = cells
        # Texts are quicker to tell apart than to test, and their start says enough.
        if self._is_text:
            cells = pc.utf8_slice_codeunits(cells, 0, _PREFIX_LENGTH)
            values = pc.unique(cells)
        for test, seen in list(self._seen.items()):
            passed = pc.unique(values.filter(test(values)))
            new = passed.filter(pc.invert(pc.is_in(passed, seen)))[: _MOST_EXAMPLES - len(seen)]
            if len(new):
                rows += pc.index_in(new, cells).to_pylist()
                self._seen[test] = pa.concat_arrays([seen, new])
            if len(self._seen[test]) == _MOST_EXAMPLES:
                del self._seen[test]
        return rows
