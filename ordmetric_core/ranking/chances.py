"""The chance that a site truly belongs to the best share of the table, and tiers in plain words."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, isotonic_regression
from scipy.special import ndtr

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError

# The share that pages and lists speak of: the top fifth.
USUAL_SHARE = 0.2
# Each tier's least chance of being in that share. A site picked at random has 0.2.
TIERS = {"Strong": 0.6, "Promising": 0.35, "Possible": 0.1, "Unlikely": 0.0}
_STAND_INS = 2001

# From scores to chances.
Chances = Callable[[Floats], Floats]


def tiers(chances: Floats) -> NDArray[np.str_]:
    """The tier for each chance of being in the top fifth.

    >>> tiers(np.array([0.9, 0.35, 0.2, 0.01])).tolist()
    ['Strong', 'Promising', 'Possible', 'Unlikely']
    """
    return np.array(list(TIERS))[np.searchsorted(-np.array(list(TIERS.values())), -chances)]


def normal_chances(scores: Floats, error: float, share: float) -> Chances:
    """For a table with these scores, whose sites' true values lie about ``error`` from them."""
    if isinstance(share, bool) or not (isinstance(share, float | int) and 0 < share < 1):
        hint = "Give a share between 0 and 1, such as 0.2 for the best fifth."
        raise InputError(f"The top cannot be {share!r} of the sites.", hint, code="bad_share")
    table = np.sort(scores)
    if len(table) > _STAND_INS:
        table = table[((np.arange(_STAND_INS) + 0.5) * len(table) / _STAND_INS).astype(int)]
    # The bar is where the chances add up to the share.
    ends = table[0] - 40 * error, table[-1] + 40 * error
    bar = brentq(lambda bar: ndtr((table - bar) / error).mean() - share, *ends)
    return lambda asked: np.asarray(ndtr((asked - bar) / error))


def borrowed_chances(scores: Floats, chances: Floats) -> Chances:
    """The mean of another model's chances at each of these scores, made to rise with the score."""
    order = np.argsort(scores, kind="stable")
    steps, groups, counts = np.unique(scores[order], return_inverse=True, return_counts=True)
    means = np.bincount(groups, chances[order]) / counts
    rising = isotonic_regression(means, weights=counts).x
    return lambda asked: np.asarray(np.interp(asked, steps, rising))
