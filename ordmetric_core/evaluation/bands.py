"""Each feature's values in a few bands, over which its weight is measured and points are given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.features.cuts import round_cuts, with_cuts_at
from ordmetric_core.features.encoding import MOST_CATEGORIES
from ordmetric_core.sites.columns import Column, Role

_BANDS, _MOST_SINGLE_VALUES = 5, 7
# An end level or a category that fewer sites have does not set a feature's weight. Where that would
# leave only one, the second share is enough, as for the few sites on a waterfront.
_RARE = (0.02, 0.005)


@dataclass(frozen=True)
class Bands:
    """``values`` has one that stands for each band. A level's value is its position.

    A number lies in band ``k`` from ``cuts[k - 1]`` up to, but not including, ``cuts[k]``.
    """

    values: Floats
    cuts: Floats | None = None


def find_bands(column: Column, cells: Floats, thresholds: Sequence[float] = ()) -> Bands:
    """A number is also cut at each of its ``thresholds``."""
    cells = np.sort(cells[np.isfinite(cells)])
    distinct, counts = np.unique(cells, return_counts=True)
    shares = counts / len(cells)
    if column.role is Role.NOMINAL:
        names = np.array([column.levels[int(value)] for value in distinct])
        order = np.lexsort((names, -counts))[:MOST_CATEGORIES]
        return Bands(_common(distinct[order], shares[order]))
    values = _common(distinct, np.minimum(shares.cumsum(), shares[::-1].cumsum()[::-1]))
    if column.role is not Role.NUMERIC:
        return Bands(values)
    if len(values) <= _MOST_SINGLE_VALUES:
        cuts = values[1:]
    else:
        cuts = with_cuts_at(cells, round_cuts(cells, _BANDS), thresholds)
    bands = np.split(cells, np.searchsorted(cells, cuts))
    return Bands(np.array([band[len(band) // 2] for band in bands]), cuts)


def _common(values: Floats, shares: Floats) -> Floats:
    kept = (values[shares >= least] for least in _RARE)
    return next((common for common in kept if len(common) > 1), values[[shares.argmax()]])
