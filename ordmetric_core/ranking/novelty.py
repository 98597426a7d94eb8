"""Telling when a new site is unlike anything in the table, so that its score is a guess."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.encoding import Features

# A number may pass the known range by this share of it before it is called out.
_LEEWAY = 0.25
_PROBES = 1000


class Novelty:
    def __init__(self, prepared: PreparedSites) -> None:
        known = prepared.features
        self._low, self._high = np.fmin.reduce(known.values), np.fmax.reduce(known.values)
        self._is_number = np.array([column.role is Role.NUMERIC for column in known.columns])
        distinct = prepared.twins.distinct_rows
        self._search = NearestNeighbors().fit(known.matrix[distinct])
        # The loneliest known sites set the bar, each measured to its nearest different site.
        gaps, _ = self._search.kneighbors(known.matrix[distinct[:_PROBES]], 2)
        self._farthest = np.quantile(gaps[:, 1], 0.995)

    def warnings(self, features: Features) -> list[str]:
        """For each row, why it is unusual, or an empty text."""
        values, leeway = features.values, _LEEWAY * (self._high - self._low)
        beyond = self._is_number & ((values < self._low - leeway) | (values > self._high + leeway))
        is_alone = self._search.kneighbors(features.matrix, 1)[0][:, 0] > self._farthest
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
