"""New sites under a frozen model: their scores, their places and their most similar sites."""

from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.ranking.methods.base import Rows
from ordmetric_core.ranking.novelty import Novelty
from ordmetric_core.ranking.ranking import Ranking, free_name
from ordmetric_core.sites.table import Sites

_SIMILAR = 3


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
        self, ranking: Ranking, table: pd.DataFrame | Sites, novelty: Novelty | None = None
    ) -> None:
        prepared, geometry = ranking.ranker.prepared, ranking.geometry
        self._known = ranking.sites
        self.sites, features = prepared.encode_new(table)
        self.values = ranking.score_features(features)
        self.order: Rows = np.arange(len(self.sites))
        self.ranks = 1 + np.searchsorted(-ranking.values[ranking.order], -self.values)
        self.similar = geometry.nearest(geometry.place(features, self.values), _SIMILAR)
        self.warnings = (novelty or Novelty(prepared)).warnings(features)

    @property
    def notices(self) -> list[str]:
        doubtful = sum(map(bool, self.warnings))
        notice = (
            f"The score is a guess for {doubtful:,} of the {len(self.warnings):,} new sites. "
            f'The "{free_name(self.sites, "warning")}" column says why.'
        )
        return [notice] if doubtful else []

    @property
    def table(self) -> pd.DataFrame:
        """The user's columns, then rank, score, the ids of similar sites and any warning."""
        keys = np.asarray(self._known.keys, dtype=object)[self.similar]
        added: dict[str, Any] = {
            "rank": self.ranks,
            "score": self.values,
            "similar_sites": ["; ".join(ids) for ids in keys],
            "warning": self.warnings,
        }
        named = {free_name(self.sites, name): cells for name, cells in added.items()}
        return self.sites.frame.assign(**named)
