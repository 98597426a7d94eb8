"""A table's rows of the design, kept in memory so that a click costs one product."""

from functools import cached_property

import numpy as np
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.ranking.methods.auto.design import Design
from ordmetric_core.ranking.methods.base import MOST_KEPT_ROWS, landmark_shortcut

SAMPLE = 2000
_SINGLE_PRECISION_ROWS = 50_000
_BATCH = 16_384


class TableRows:
    """Sites are kept once each, in a scrambled order that the table's own cannot change.

    The design is learned from these sites, unless one is given.

    Attributes
    ----------
    distinct, copy_of : ndarray
        One row for each distinct site, and each row's place among those.
    sample : ndarray of shape (at most SAMPLE, width)
        The first of those sites' rows of the design.
    """

    def __init__(
        self, features: Features, with_position: bool, design: Design | None = None
    ) -> None:
        places = [np.nan_to_num(features.positions, nan=999)] if with_position else []
        if design:  # beyond its own sites, equal ranks can stand for different amounts
            places.append(np.nan_to_num(features.values[:, features.used]))
        self.features = features
        self.distinct, self.copy_of = distinct_rows(features.matrix, *places)
        self.design = design or Design(features, self.distinct, with_position)
        self.keeps_all = len(features) <= MOST_KEPT_ROWS
        self.is_single = self.keeps_all and len(features) > _SINGLE_PRECISION_ROWS
        kept = features.take(self.distinct if self.keeps_all else self.distinct[:SAMPLE])
        self._kept = self.design.transform(kept, np.float32 if self.is_single else np.float64)
        self.sample = np.asarray(self._kept[:SAMPLE], dtype=np.float64)

    @property
    def shortcuts(self) -> tuple[str, ...]:
        taken = landmark_shortcut(self.design.basis)
        if self.design.places and self.design.is_sampled:
            taken += (f"neighbourhoods are drawn from {self.design.n_anchors:,} sites",)
        return (*taken, "scores are worked out to about six digits") if self.is_single else taken

    def of(self, rows: Rows) -> Floats:
        if not self.keeps_all:
            return self.design.transform(self.features.take(rows))
        return np.asarray(self._kept[self.copy_of[rows]], dtype=np.float64)

    def times(self, weights: Floats) -> Floats:
        """The score of each of the table's rows."""
        if self.keeps_all:
            scores = self._kept @ weights.astype(self._kept.dtype)
        else:
            batches = gen_batches(len(self.distinct), _BATCH)
            parts = (self.features.take(self.distinct[batch]) for batch in batches)
            scores = np.concatenate([self.design.combine(part, weights) for part in parts])
        return np.asarray(scores[self.copy_of], dtype=np.float64)

    @cached_property
    def covariance(self) -> Floats:
        """Of the design's columns, over the sample."""
        centred = self.sample - self.sample.mean(axis=0)
        return np.asarray(centred.T @ centred / len(centred))
