"""Rows that a method cannot tell apart. They share one score, down to the last digit."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.arrays import Rows
from ordmetric_core.features.encoding import Features


class Duplicates:
    """Groups of rows with equal features and, if asked, equal positions.

    The hash is pandas's, and not that of `distinct_rows` in the learners. This one orders the rows
    for learning from a column, and that one picks landmarks: replacing either changes scores.

    Attributes
    ----------
    fingerprints : ndarray
        A hash of each row.
    distinct_rows : ndarray
        One row of each group, in a scrambled order that the table's own does not change.
    first : ndarray
        For each row, the first of its group. A matrix product may round equal rows differently.
    """

    def __init__(self, features: Features, with_position: bool) -> None:
        self._with_position = with_position
        self.fingerprints = self._hash(features)
        self._distinct, self.distinct_rows, groups = np.unique(
            self.fingerprints, return_index=True, return_inverse=True
        )
        self.first: Rows = self.distinct_rows[groups]

    def find(self, features: Features) -> Rows:
        """For each of these rows, a known duplicate, or -1."""
        prints = self._hash(features)
        places = np.searchsorted(self._distinct, prints).clip(max=len(self._distinct) - 1)
        return np.where(self._distinct[places] == prints, self.distinct_rows[places], -1)

    def _hash(self, features: Features) -> NDArray[np.uint64]:
        frame = pd.DataFrame(features.matrix, copy=False)
        if self._with_position:
            frame = frame.assign(lat=features.positions[:, 0], lon=features.positions[:, 1])
        return np.asarray(pd.util.hash_pandas_object(frame, index=False), dtype=np.uint64)
