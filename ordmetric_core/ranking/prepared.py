"""A table's features and bookkeeping: what every method and every set of marks shares."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Encoder, Features
from ordmetric_core.messages import Message
from ordmetric_core.ranking.copies import outcome_copies
from ordmetric_core.ranking.marks import Mark, kind_names
from ordmetric_core.ranking.methods.base import Examples
from ordmetric_core.ranking.target import Target
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.table import Sites


class Duplicates:
    """Groups of rows with equal features and, if asked, equal positions.

    With ``as_given``, the features' values are compared. Beyond the table's, all have one encoding.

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

    def __init__(self, features: Features, with_position: bool, as_given: bool = False) -> None:
        self._with_position, self._as_given = with_position, as_given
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
        frame = pd.DataFrame(features.values if self._as_given else features.matrix, copy=False)
        if self._with_position:
            frame = frame.assign(lat=features.positions[:, 0], lon=features.positions[:, 1])
        return np.asarray(pd.util.hash_pandas_object(frame, index=False), dtype=np.uint64)


class PreparedSites:
    """Sites with their encoded features."""

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.encoder = Encoder(sites.feature_columns, sites.feature_values)
        self.features = self.encoder.encode(sites.feature_values, sites.positions)
        self.duplicates = Duplicates(self.features, with_position=False)
        self._copies: dict[str, list[Message]] = {}

    def outcome_copies(self, target: Target | None) -> list[Message]:
        """Of the target, or else of the table's outcome."""
        outcome = self.sites.column_for(Role.OUTCOME)
        if not (name := target.column if target else outcome and outcome.name):
            return []
        if name not in self._copies:
            values = target.values if target else self.sites.values(name)
            self._copies[name] = list(outcome_copies(self.sites, name, values, self._by_id))
        return self._copies[name]

    def examples(self, marks: Mapping[str, Mark]) -> Examples:
        """The marks as rows, in an order that depends on neither the table's nor the clicks'."""
        rows = self.sites.rows(list(marks))
        targets = np.array([mark.verdict.target for mark in marks.values()])
        numbers = {name: number for number, name in enumerate(kind_names(marks))}
        kinds = np.array([numbers.get(mark.kind, 0) for mark in marks.values()], dtype=np.intp)
        order = np.lexsort((kinds, targets, self.duplicates.fingerprints[rows]))
        return Examples(rows, targets, kinds if len(numbers) > 1 else None).take(order)

    def content_order(self, values: Floats) -> Rows:
        """All rows, by their features, then these values, then their ids."""
        rows = self._by_id
        return rows[np.lexsort((values[rows], self.duplicates.fingerprints[rows]))]

    def result_rows(self, target: Target) -> Rows:
        """The rows that have a result, in a fair order on which the other rows have no bearing."""
        rows = self._by_id[np.isfinite(target.values[self._by_id])]
        stores = self.features.take(rows)
        stores = Encoder(stores.columns, stores.values).encode(stores.values, stores.positions)
        prints = Duplicates(stores, False).fingerprints
        order = np.lexsort((*stores.positions.T, target.values[rows], prints))
        return target.filled(rows[order])

    def best_first(self, scores: Floats) -> Rows:
        """Rows by falling score. Equal scores go by id, so that shuffling changes no rank."""
        return self._by_id[np.argsort(-scores[self._by_id], kind="stable")]

    def encode_new(self, table: pd.DataFrame | Sites) -> tuple[Sites, Features]:
        new = conform(self.sites, table)
        return new, self.encoder.encode(new.feature_values, new.positions)

    @cached_property
    def _by_id(self) -> Rows:
        return np.asarray(self.sites.keys.argsort())
