"""Each feature's values in a few bands, over which its weight is measured and points are given."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats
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


def find_bands(column: Column, cells: Floats) -> Bands:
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
    cuts = values[1:] if len(values) <= _MOST_SINGLE_VALUES else _round_cuts(cells)
    bands = np.split(cells, np.searchsorted(cells, cuts))
    return Bands(np.array([band[len(band) // 2] for band in bands]), cuts)


def _common(values: Floats, shares: Floats) -> Floats:
    kept = (values[shares >= least] for least in _RARE)
    return next((it for it in kept if len(it) > 1), values[[shares.argmax()]])


def _round_cuts(ordered: Floats) -> Floats:
    """About equally full bands, cut at numbers with few digits.

    >>> _round_cuts(np.arange(1003.0, 2040)).tolist()
    [1200.0, 1400.0, 1600.0, 1800.0]
    """
    cuts = set()
    for share in np.arange(1, _BANDS) / _BANDS:
        near = (share + np.array([-0.05, 0, 0.05])) * len(ordered)
        low, exact, high = ordered[near.astype(np.intp)]
        if exact == ordered[0]:
            # A value that many sites share, such as 0, gets a band of its own.
            exact = high = ordered[np.searchsorted(ordered, exact, side="right")]
        rounded = (float(f"{exact:.{digits}g}") for digits in range(1, 18))
        cuts.add(next(cut for cut in rounded if low <= cut <= high and cut > ordered[0]))
    found = np.array(sorted(cuts))
    return np.asarray(found[np.unique(np.searchsorted(ordered, found), return_index=True)[1]])
