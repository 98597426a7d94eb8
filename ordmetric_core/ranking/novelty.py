"""Telling when a new site is unlike anything in the table, so that its score is a guess."""

import numpy as np
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.sites.columns import Role

# A number may pass the known range by this share of it before it is called out.
_LEEWAY = 0.25
_PROBES = 1000


class Novelty:
    def __init__(self, prepared: PreparedSites) -> None:
        known = prepared.features
        self._low, self._high = np.fmin.reduce(known.values), np.fmax.reduce(known.values)
        self._is_number = np.array([column.role is Role.NUMERIC for column in known.columns])
        distinct = prepared.duplicates.distinct_rows
        self._matrix, self._search = known.matrix, Neighbours(known.matrix[distinct], 2)
        # The loneliest known sites set the bar, each measured to its nearest different site.
        _, gaps = self._search.nearest(known.matrix[distinct[:_PROBES]])
        self._farthest = np.quantile(gaps[:, 1], 0.995)

    def warnings(self, features: Features, similar: Rows | None = None) -> list[str]:
        """For each row, why it is unusual, or an empty text.

        ``similar`` holds a few known rows for each, which spare most rows a search.
        """
        values, leeway = features.values, _LEEWAY * (self._high - self._low)
        beyond = self._is_number & ((values < self._low - leeway) | (values > self._high + leeway))
        is_alone = self._are_alone(features.matrix, similar)
        is_blank = np.isnan(values).mean(axis=1) > 0.5
        warnings = [""] * len(features)
        for row in np.flatnonzero(is_alone):
            warnings[row] = "Unlike any known site: its mix of features is new"
        for row in np.flatnonzero(is_blank):
            warnings[row] = "Most of its features are missing"
        for row in np.flatnonzero(beyond.any(axis=1)):
            names = ", ".join(features.columns[index].name for index in np.flatnonzero(beyond[row]))
            warnings[row] = f"Unlike any known site: far outside the known range of {names}"
        return warnings

    def _are_alone(self, matrix: Floats, similar: Rows | None) -> NDArray[np.bool_]:
        is_alone = np.ones(len(matrix), dtype=bool)
        for rows in () if similar is None else similar.T:
            # Close calls are left to the search, which is proof against rounding.
            is_alone &= np.linalg.norm(matrix - self._matrix[rows], axis=1) > 0.999 * self._farthest
        if is_alone.any():
            is_alone[is_alone] = self._search.nearest(matrix[is_alone])[1][:, 0] > self._farthest
        return is_alone
