"""New sites under a frozen model: their scores, forecasts, similar sites and warnings."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.geo.earth import arc, in_space
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.ranking.order import free_name
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import level_numbers
from ordmetric_core.sites.table import Sites

# A number may pass the known range by this share of it before it is called out.
_MARGIN = 0.25
_SAMPLE_ROWS = 1000
_NEVER_FAR_METRES = 10_000


class Novelty:
    def __init__(self, prepared: PreparedSites) -> None:
        known = prepared.features
        self._low, self._high = np.fmin.reduce(known.values), np.fmax.reduce(known.values)
        self._is_number = np.array(
            [
                column.role is Role.NUMERIC or level_numbers(column) is not None
                for column in known.columns
            ]
        )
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


class PositionCheck:
    """Whether new sites lie among the known ones."""

    def __init__(self, known: Floats) -> None:
        placed = known[np.isfinite(known[:, 0])]
        self._tree = KDTree(in_space(placed))
        gaps = self._tree.query(self._tree.data[:: len(placed) // _SAMPLE_ROWS + 1], [2])[0]
        extent = float(np.linalg.norm(np.ptp(self._tree.data, axis=0)))
        self._limit = max(_NEVER_FAR_METRES, min(extent, 3 * float(np.max(gaps))), extent / 10)

    def warnings(self, positions: Floats) -> list[str]:
        away = self._away(positions)
        warnings = [""] * len(away)
        for row in np.flatnonzero(np.isnan(away)):
            warnings[row] = "It has no position, which the ranking uses"
        far = np.flatnonzero(away > self._limit)
        for row, exchanged in zip(far, self._away(positions[far, ::-1]), strict=True):
            warnings[row] = f"It lies {away[row] / 1000:,.0f} km from the nearest known site"
            if exchanged <= self._limit:
                warnings[row] = "Its latitude and longitude seem to be exchanged"
        return warnings

    def _away(self, positions: Floats) -> Floats:
        away, is_placed = np.full(len(positions), np.nan), np.isfinite(positions[:, 0])
        away[is_placed] = arc(np.asarray(self._tree.query(in_space(positions[is_placed]))[0]))
        return away


# Models expand each row to hundreds of numbers, so they are given this many rows at a time.
BATCH_ROWS = 16_384
ADDED_COLUMNS = ("rank", "score", "similar_sites", "warning")
_SIMILAR = 3


class NewScores(NamedTuple):
    """What `NewSiteScorer` finds for each row. The fields are described in `NewSites`."""

    ranks: Rows
    values: Floats
    similar: Rows
    warnings: list[str]
    forecast: pd.DataFrame | None
    similar_stores: Rows | None


class NewSiteScorer:
    """A ranking, ready for any new rows. What it finds for one does not depend on the others."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self._novelty = Novelty(ranking.prepared)
        self._search = Neighbours(ranking.geometry.points(slice(None)), _SIMILAR)
        self._places = PositionCheck(ranking.sites.positions) if ranking.uses_position else None
        self._negated_scores = np.sort(-ranking.values)

    def score(self, features: Features, progress: Progress = no_progress) -> NewScores:
        parts = []
        for start in range(0, len(features), BATCH_ROWS):
            batch = features.take(slice(start, start + BATCH_ROWS))
            parts.append(self.finish(batch, self.ranking.model.score(batch)))
            progress(min((start + BATCH_ROWS) / len(features), 1))
        ranks, values, similar, warnings, forecasts, stores = zip(*parts, strict=True)
        has_forecasts = self.ranking.forecasts is not None
        return NewScores(
            np.concatenate(ranks),
            np.concatenate(values),
            np.concatenate(similar),
            [warning for part in warnings for warning in part],
            pd.concat(forecasts, ignore_index=True) if has_forecasts else None,
            np.concatenate(stores) if has_forecasts else None,
        )

    def finish(self, batch: Features, scores: Floats) -> NewScores:
        """From the model's own scores of a batch."""
        scores = self.ranking.final_scores(batch, scores)
        ranks = 1 + np.searchsorted(self._negated_scores, -scores)
        similar = self._search.nearest(self.ranking.geometry.place(batch, scores))[0]
        warnings = self._novelty.warnings(batch, similar)
        if self._places:
            warnings = _joined(self._places.warnings(batch.positions), warnings)
        if (forecasts := self.ranking.forecasts) is None:
            return NewScores(ranks, scores, similar, warnings, None, None)
        warnings = _joined(warnings, forecasts.warnings(batch))
        forecast, stores = forecasts.table(batch, scores), forecasts.similar_stores(batch)
        return NewScores(ranks, scores, similar, warnings, forecast, stores)

    def cells(self, found: NewScores) -> list[Any]:
        """The cells of each of `ADDED_COLUMNS`."""
        sites = self.ranking.sites
        # A hexagon's id says nothing to a reader.
        names = sites.keys if resolution_of(sites) is None else sites.names
        first, *others = (names[rows] for rows in found.similar.T)
        return [found.ranks, found.values, first.str.cat(others, sep="; "), found.warnings]


class NewSites:
    """Scored rows, in the order given.

    Attributes
    ----------
    ranks : ndarray
        The rank that each would take if it alone joined the known sites.
    similar : ndarray of shape (n, 3)
        The nearest known rows under the learned metric.
    warnings : list of str
        Why each is unlike anything seen or outside the stores' experience, or an empty text.
    forecast : DataFrame or None
        The columns of `Forecasts.table`, by row number, if the ranking gives forecasts.
    similar_stores : ndarray of shape (n, 3) or None
        With forecasts, the rows of the most similar stores in the ranking's table.
    """

    def __init__(
        self, ranking: Ranking, table: pd.DataFrame | Sites, progress: Progress = no_progress
    ) -> None:
        self.ranking = ranking
        self.sites, features = ranking.prepared.encode_new(table)
        self.order: Rows = np.arange(len(self.sites))
        scorer = NewSiteScorer(ranking)
        found = scorer.score(features, progress)
        self.ranks, self.values, self.similar = found.ranks, found.values, found.similar
        self.warnings = found.warnings
        self.forecast, self.similar_stores = found.forecast, found.similar_stores
        self._added = scorer.cells(found)

    @cached_property
    def chances(self) -> Floats:
        """Each one's chance of truly being as good as the top fifth of the known sites."""
        return self.ranking.chances()(self.values)

    @property
    def messages(self) -> list[Message]:
        unusual = sum(map(bool, self.warnings))
        return guess_messages(unusual, len(self.warnings), free_name(self.sites, "warning"))

    @property
    def table(self) -> pd.DataFrame:
        """The user's columns, then rank, score, the ids of similar sites and any warning."""
        names = (free_name(self.sites, name) for name in ADDED_COLUMNS)
        return self.sites.frame.assign(**dict(zip(names, self._added, strict=True)))


def _joined(first: list[str], second: list[str]) -> list[str]:
    return [". ".join(filter(None, pair)) for pair in zip(first, second, strict=True)]


def guess_messages(unusual: int, total: int, warning_column: str) -> list[Message]:
    fact = f"The score is a guess for {unusual:,} of the {total:,} new sites."
    hint = f'The "{warning_column}" column says why.'
    return [Message(fact, hint, code="unusual_new_sites")] if unusual else []
