"""A table's features and bookkeeping: what every method and every set of marks shares."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods.base import Examples, Floats, Rows
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.encoding import Encoder, Features
from ordmetric_core.sites.table import Sites


class PreparedSites:
    """Sites with their encoded features."""

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.encoder = Encoder(sites)
        self.features = self.encoder.encode(sites.feature_values, sites.positions)
        self._fingerprints = _fingerprint(self.features)
        # One row for each set of features, in a scrambled order that the table's does not change.
        self._distinct, self.distinct_rows, twins = np.unique(
            self._fingerprints, return_index=True, return_inverse=True
        )
        # For each row, the first row with the same features. Twins copy its score, since a matrix
        # product may round equal rows differently.
        self.first_twin: Rows = self.distinct_rows[twins]

    def examples(self, marks: Mapping[str, Mark]) -> Examples:
        """The marks as rows, in an order that depends on neither the table's nor the clicks'."""
        rows = self.sites.rows(list(marks))
        targets = np.array([mark.verdict.target for mark in marks.values()])
        order = np.lexsort((targets, self._fingerprints[rows]))
        return Examples(rows[order], targets[order])

    def content_order(self, values: Floats) -> Rows:
        """All rows, by their features, then these values, then their ids."""
        rows = self._by_id
        return rows[np.lexsort((values[rows], self._fingerprints[rows]))]

    def best_first(self, scores: Floats) -> Rows:
        """Rows by falling score. Equal scores go by id, so that shuffling changes no rank."""
        return self._by_id[np.argsort(-scores[self._by_id], kind="stable")]

    def encode_new(self, table: pd.DataFrame | Sites) -> tuple[Sites, Features]:
        new = conform(self.sites, table)
        return new, self.encoder.encode(new.feature_values, new.positions)

    def known_rows(self, features: Features) -> Rows:
        """For each of these rows, a known row with the same features, or -1."""
        prints = _fingerprint(features)
        places = np.searchsorted(self._distinct, prints).clip(max=len(self._distinct) - 1)
        return np.where(self._distinct[places] == prints, self.distinct_rows[places], -1)

    @cached_property
    def _by_id(self) -> Rows:
        return np.asarray(self.sites.keys.argsort())


def _fingerprint(features: Features) -> NDArray[np.uint64]:
    frame = pd.DataFrame(features.matrix, copy=False)
    return np.asarray(pd.util.hash_pandas_object(frame, index=False), dtype=np.uint64)
