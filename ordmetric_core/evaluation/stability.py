"""The range in which each site's true rank lies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.notebook import notebook_view
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.ranking import Ranking

RANK_LEVEL = 0.9


@dataclass(frozen=True, eq=False)
class Stability:
    """One value for each row of the table, from the same error as the chances and tiers.

    ``low`` to ``high`` should hold 90% of the true ranks, and always holds the site's own.
    ``top_share`` is its chance of truly being among the best ``top``.
    """

    low: Rows
    high: Rows
    top_share: Floats
    top: int
    ids: pd.Index

    @property
    def table(self) -> pd.DataFrame:
        """The same, by site id."""
        return pd.DataFrame(
            {"low": self.low, "high": self.high, "top_share": self.top_share}, self.ids
        )

    def _repr_html_(self) -> str:
        return notebook_view("Rank ranges", self.table.sort_values(["low", "high"]), ())


def rank_stability(ranking: Ranking, top: int = 10, progress: Progress = no_progress) -> Stability:
    """Each site's 90% range of ranks, and its chance of truly being among the best ``top``."""
    if top < 1:
        raise InputError(
            f"The top list cannot have {top} sites.", "Ask for 1 or more.", code="bad_count"
        )
    progress(0)
    size, scores, ranks = len(ranking.sites), ranking.values, ranking.ranks
    low, high = (
        (1 + shares * size).astype(np.intp).clip(1, size)
        for shares in ranking.uncertainty.place_ranges(scores, RANK_LEVEL)
    )
    chances = ranking.chances(top / size)(scores) if top < size else np.ones(size)
    return Stability(
        np.minimum(low, ranks), np.maximum(high, ranks), chances, min(top, size), ranking.sites.ids
    )
