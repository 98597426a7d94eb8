"""Telling when a new site is unlike anything in the table, so that its score is a guess."""

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.sites.columns import Role

# A number may pass the known range by this share of it before it is called out.
_MARGIN = 0.25
_SAMPLE_ROWS = 1000


class Novelty:
    def __init__(self, prepared: PreparedSites) -> None:
        known = prepared.features
        self._low, self._high = np.fmin.reduce(known.values), np.fmax.reduce(known.values)
        self._is_number = np.array([column.role is Role.NUMERIC for column in known.columns])
        distinct = prepared.duplicates.distinct_rows
        self._matrix, self._search = known.matrix, Neighbours(known.matrix[distinct], 2)
        # The most isolated known sites set the limit, by their nearest different site.
        _, gaps = self._search.nearest(known.matrix[distinct[:_SAMPLE_ROWS]])
        self._limit = np.quantile(gaps[:, 1], 0.995)

    def warnings(self, features: Features, similar: Rows | None = None) -> list[str]:
        """For each row, why it is unusual, or an empty text.

        ``similar`` holds a few known rows for each, which spare most rows a search.
        """
        values, margin = features.values, _MARGIN * (self._high - self._low)
        beyond = self._is_number & ((values < self._low - margin) | (values > self._high + margin))
        isolated = self._are_isolated(features.matrix, similar)
        is_blank = np.isnan(values).mean(axis=1) > 0.5
        warnings = [""] * len(features)
        for row in np.flatnonzero(isolated):
            warnings[row] = "Unlike any known site: its mix of features is new"
        for row in np.flatnonzero(is_blank):
            warnings[row] = "Most of its features are missing"
        for row in np.flatnonzero(beyond.any(axis=1)):
            names = ", ".join(features.columns[index].name for index in np.flatnonzero(beyond[row]))
            warnings[row] = f"Unlike any known site: far outside the known range of {names}"
        return warnings

    def _are_isolated(self, matrix: Floats, similar: Rows | None) -> Mask:
        isolated = np.ones(len(matrix), dtype=bool)
        for rows in () if similar is None else similar.T:
            # Close calls are left to the search, which is proof against rounding.
            isolated &= np.linalg.norm(matrix - self._matrix[rows], axis=1) > 0.999 * self._limit
        if isolated.any():
            isolated[isolated] = self._search.nearest(matrix[isolated])[1][:, 0] > self._limit
        return isolated
