"""What all stores share from period to period: the seasons, the trend and any shock."""

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask

FEWEST_STORES = 3
# A shock moves the logarithm of the chain's results by this much, and by so many usual deviations.
_SHOCK, _SHOCK_DEVIATIONS = 0.15, 4.0
_SHOCK_WEEKS = 3


def medians(values: Floats, axis: int = 0) -> Floats:
    """NaN where all are, and with no warning."""
    ordered = np.sort(np.moveaxis(values, axis, -1))
    counts = np.isfinite(ordered).sum(axis=-1, keepdims=True)
    ends = np.concatenate([(counts - 1).clip(0) // 2, counts // 2], axis=-1)
    return np.asarray(np.take_along_axis(ordered, ends, axis=-1).mean(axis=-1))


def preferring(values: Floats, is_preferred: Mask) -> Floats:
    """In each column, only the preferred cells, if there are enough of those."""
    is_enough = (is_preferred & np.isfinite(values)).sum(axis=0) >= FEWEST_STORES
    return np.where(is_preferred | ~is_enough, values, np.nan)


def chain_index(logs: Floats) -> Floats:
    """Each period's effect on (stores, periods) logarithms, by Tukey's median polish."""
    index = np.zeros(logs.shape[1])
    for _ in range(3):
        index = medians(logs - medians(logs - index, axis=1)[:, None])
    return index


def find_shocks(index: Floats, per_year: int, is_kept: Mask, is_out: Mask) -> tuple[Mask, Floats]:
    """The periods far from their season and trend, and the index as it would be without them.

    Seasons cannot be told from shocks in a single year, nor a shock from the trend in whole years.
    """
    count, is_shock = len(index), np.zeros(len(index), dtype=bool)
    times, expected = np.arange(count), np.zeros(count)
    known = np.where(is_out, np.nan, index)
    if per_year > 1 and count > per_year:
        changes = known[per_year:] - known[:-per_year]
        # With no change as one more opinion, a shock that fills half of them is no trend.
        growth = np.nan_to_num(medians(np.append(changes, 0)[:, None])[0]) * times / per_year
        level = np.full(count, medians((known - growth)[:, None])[0])
        for _ in range(3):
            years = np.pad(known - growth - level, (0, -count % per_year), constant_values=np.nan)
            years = years.reshape(-1, per_year)
            # Of two years that disagree, the more ordinary one shows the season.
            tie = np.where(np.isfinite(years).sum(axis=0) % 2, np.nan, 0)
            expected = growth + medians(np.vstack([years, tie]))[times % per_year]
            level = _running_median(known - expected, 3 * per_year + 1)
        misses = known - expected - level
        limit = max(_SHOCK, _SHOCK_DEVIATIONS * 1.48 * np.nanmedian(np.abs(misses)))
        # A holiday that moves to another week is no shock.
        lasting = _running_median(misses, 2 * _SHOCK_WEEKS - 1) if per_year > 13 else misses
        is_shock = (np.fmin(np.abs(lasting), np.abs(misses)) > limit) & ~is_kept & ~is_out
    is_plain = np.isfinite(known) & ~is_shock
    between = np.interp(times, times[is_plain], (index - expected)[is_plain])
    return is_shock, np.where(is_plain, index, expected + between)


def _running_median(values: Floats, width: int) -> Floats:
    found = pd.Series(values).rolling(width, min_periods=1, center=True).median()
    return found.ffill().bfill().to_numpy()
