"""What a history says of new stores, beside the levels that a ranking learns from."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask

RANGE_LEVEL = 0.9


@dataclass(frozen=True, eq=False)
class Growth:
    """Logarithms, with the covariance of their errors.

    ``logs`` holds each full year's share of a new store's settled level, and last that level over
    an old store's in the same place.
    """

    logs: Floats
    covariance: Floats

    def against_old(self, year: int | None) -> Floats:
        """The weights that give a new store in this year, or settled, over an old store."""
        weights = np.zeros(len(self.logs))
        weights[-1] = 1
        if year and year < len(weights):
            weights[year - 1] = 1
        return weights

    @property
    def shares(self) -> Floats:
        """Of the settled level, by year."""
        return np.asarray(np.exp(self.logs[:-1]))

    @property
    def table(self) -> pd.DataFrame:
        """By year, and then "settled against old": the ``share``, and a 90% range."""
        reach = NormalDist().inv_cdf((1 + RANGE_LEVEL) / 2) * np.sqrt(
            np.diag(self.covariance).clip(0)
        )
        cells = np.exp(self.logs[:, None] + reach[:, None] * [0, -1, 1])
        index = pd.Index([*range(1, len(self.logs)), "settled against old"], name="year")
        return pd.DataFrame(cells, index, ["share", "low", "high"])


@dataclass(frozen=True, eq=False)
class Cohorts:
    """By row of the table.

    Attributes
    ----------
    is_new : ndarray
        Whether the store opened during the history.
    first_years : ndarray
        A new store's first full year, in the same money as the levels. NaN if it has had none.
    growth : Growth
        From the history alone, which cannot say how new stores compare with old ones.
    is_ramped : bool
        Whether the levels of stores with no full year allow for their growth to come.
    """

    is_new: Mask
    first_years: Floats
    growth: Growth
    is_ramped: bool
