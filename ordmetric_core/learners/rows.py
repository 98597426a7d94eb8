"""An order for rows that depends on their contents alone."""

from collections.abc import Callable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows

_BATCH_ROWS = 2048


def distinct_rows(X: Floats, *more: Floats) -> tuple[Rows, Rows]:
    """Find one copy of each row, in a scrambled order that shuffling ``X`` does not change.

    Any leading part of that order is a fair sample, with no seed to set. The columns of ``more``
    count as if they followed those of ``X``.

    Returns
    -------
    distinct : ndarray of shape (n_distinct,)
        Row numbers in ``X``.
    copy_of : ndarray of shape (n_samples,)
        Positions in ``distinct``, such that ``X[distinct][copy_of]`` equals ``X``.
    """
    hashes = _fingerprints(X, *more)
    return np.unique(hashes, return_index=True, return_inverse=True)[1:]


def in_fixed_order(function: Callable[[Floats], Floats], X: Floats) -> Floats:
    """Apply a row-wise function in small batches, so that shuffling ``X`` changes no digit."""
    distinct, copy_of = distinct_rows(X)
    batches = np.split(distinct, range(_BATCH_ROWS, len(distinct), _BATCH_ROWS))
    return np.concatenate([function(np.ascontiguousarray(X[rows])) for rows in batches])[copy_of]


def _fingerprints(X: Floats, *more: Floats) -> NDArray[np.uint64]:
    """Hash each row to 64 bits. A million rows hold a collision about once in 40 million tables."""
    state = np.zeros(len(X), dtype=np.uint64)
    for column in chain(X.T, *(part.T for part in more)):
        state ^= (column + 0.0).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
        state += np.uint64(1)
        for _ in range(2):
            state ^= state >> np.uint64(32)
            state *= np.uint64(0x9E3779B97F4A7C15)
    return state
