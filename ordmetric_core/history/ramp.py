"""How a new store grows from year to year, from the chain's own openings and a usual ramp."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.history.calendar import medians
from ordmetric_core.history.choices import SETTLED_YEAR

# How far a chain's growth from each age to the next may lie from the usual, in logarithms. Age 0 is
# the part of a year in which the store opened. A chain that is slow in one year is in the next too.
_DOUBTS, _PERSISTENCE = np.array([0.3, 0.15, 0.08, 0.05, 0.03]), 0.6
# Until they show otherwise, single stores lie this far from their chain's growth.
_USUAL_SPREAD, _SPREAD_WEIGHT = 0.1, 2
_MEDIAN_ERROR = 1.25


@dataclass(frozen=True, eq=False)
class Ramp:
    """By age, from the year of opening at 0 to the settled year.

    Attributes
    ----------
    logs : ndarray
        The logarithm of the share of its settled level that a typical store makes.
    covariance : ndarray
        Of the errors in ``logs``.
    counts : ndarray
        How many stores were seen to grow from each age to the next.
    """

    logs: Floats
    covariance: Floats
    counts: Floats


def usual_logs(shares: Sequence[float]) -> Floats:
    logs = np.pad(np.log(shares), (0, SETTLED_YEAR - len(shares)))
    return np.r_[logs[0], logs]


def learn_ramp(by_age: Floats, usual: Sequence[float]) -> Ramp:
    """From (stores, ages) logarithms of yearly results, with the trend taken out."""
    changes = np.diff(by_age, axis=1)
    counts = np.isfinite(changes).sum(axis=0)
    seen = np.nan_to_num(medians(changes)) if len(changes) else np.zeros(SETTLED_YEAR)
    spreads = 1.48 * np.nan_to_num(medians(np.abs(changes - seen))) if len(changes) else seen
    free = (counts - 1).clip(0)
    variances = (free * spreads**2 + _SPREAD_WEIGHT * _USUAL_SPREAD**2) / (free + _SPREAD_WEIGHT)
    ages = np.arange(SETTLED_YEAR)
    prior = np.outer(_DOUBTS, _DOUBTS) * _PERSISTENCE ** np.abs(ages - ages[:, None])
    # Part years are too rough to say anything of the whole ones.
    prior[0, 1:] = prior[1:, 0] = 0
    precision = np.diag(counts / variances / _MEDIAN_ERROR**2)
    covariance = np.linalg.inv(np.linalg.inv(prior) + precision)
    start = np.diff(usual_logs(usual))
    growth = start + covariance @ precision @ (seen - start)
    still_to_come = np.triu(np.ones((SETTLED_YEAR + 1, SETTLED_YEAR)))
    return Ramp(-still_to_come @ growth, still_to_come @ covariance @ still_to_come.T, counts)
