"""New sites under a frozen model: their scores, their places and their most similar sites."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.features.encoding import Features
from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.neighbours import Neighbours
from ordmetric_core.ranking.novelty import Novelty
from ordmetric_core.ranking.ranking import Ranking, free_name
from ordmetric_core.sites.placing import system_used
from ordmetric_core.sites.table import Sites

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


class NewSiteScorer:
    """A ranking, ready for any new rows. What it finds for one does not depend on the others."""

    def __init__(self, ranking: Ranking, novelty: Novelty | None = None) -> None:
        self.ranking = ranking
        self._novelty = novelty or Novelty(ranking.ranker.prepared)
        self._search = Neighbours(ranking.geometry.points(slice(None)), _SIMILAR)
        self._negated_scores = np.sort(-ranking.values)

    def score(self, features: Features, progress: Progress = no_progress) -> NewScores:
        geometry, values, similar, warnings = self.ranking.geometry, [], [], []
        for start in range(0, len(features), BATCH_ROWS):
            batch = features.take(slice(start, start + BATCH_ROWS))
            values.append(self.ranking.score_features(batch))
            similar.append(self._search.nearest(geometry.place(batch, values[-1]))[0])
            warnings += self._novelty.warnings(batch, similar[-1])
            progress(len(warnings) / len(features))
        scores = np.concatenate(values)
        ranks = 1 + np.searchsorted(self._negated_scores, -scores)
        return NewScores(ranks, scores, np.concatenate(similar), warnings)

    def cells(self, found: NewScores) -> list[Any]:
        """The cells of each of `ADDED_COLUMNS`."""
        first, *others = (self.ranking.sites.keys[rows] for rows in found.similar.T)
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
        Why each is unlike anything seen, or an empty text.
    """

    def __init__(
        self,
        ranking: Ranking,
        table: pd.DataFrame | Sites,
        novelty: Novelty | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.sites, features = ranking.ranker.prepared.encode_new(table)
        self.order: Rows = np.arange(len(self.sites))
        scorer = NewSiteScorer(ranking, novelty)
        found = scorer.score(features, progress)
        self.ranks, self.values, self.similar, self.warnings = found
        self._added = scorer.cells(found)

    @property
    def notices(self) -> list[str]:
        doubtful = sum(map(bool, self.warnings))
        return guess_notices(doubtful, len(self.warnings), free_name(self.sites, "warning"))

    @property
    def table(self) -> pd.DataFrame:
        """The user's columns, then rank, score, the ids of similar sites and any warning."""
        names = (free_name(self.sites, name) for name in ADDED_COLUMNS)
        return self.sites.frame.assign(**dict(zip(names, self._added, strict=True)))


def guess_notices(doubtful: int, total: int, warning_column: str) -> list[str]:
    notice = (
        f"The score is a guess for {doubtful:,} of the {total:,} new sites. "
        f'The "{warning_column}" column says why.'
    )
    return [notice] if doubtful else []


def read_beside(known: Sites, read: Callable[..., Sites], **choices: Any) -> Sites:
    """What ``read(**choices)`` gives. Projected coordinates default to `known`'s system."""
    try:
        return read(**choices)
    except OpenQuestionError as question:
        system = system_used(known.source_notices) if known.has_positions else NO_MAP
        if question.argument != "crs" or "crs" in choices or system is None:
            raise
        return read(crs=system, **choices)
