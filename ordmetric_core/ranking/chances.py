"""The chance that a site truly belongs to the best share of the table, and tiers in plain words."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, isotonic_regression
from scipy.special import ndtr

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.methods.base import Examples, Results
from ordmetric_core.ranking.prepared import PreparedSites

# The share that pages and lists speak of: the top fifth.
USUAL_SHARE = 0.2
# Each tier's least chance of being in that share. A site picked at random has 0.2.
TIERS = {"Strong": 0.6, "Promising": 0.35, "Possible": 0.1, "Unlikely": 0.0}
_STAND_INS = 2001
# The default method works out chances for the others on this many sites, beside the examples.
_ADVISED_SITES = 2000
# Averaging its chances over another model's scores evens them out too much, most of all where
# the examples lie on one side. Both factors come from other draws than benchmarks/chances.py uses.
_ADVISED_ERROR, _ONE_SIDED_ERROR = 0.85, 0.55

# From scores to chances. It can be sent to a cluster's workers.
Chances = Callable[[Floats], Floats]


def tiers(chances: Floats) -> NDArray[np.str_]:
    """The tier for each chance of being in the top fifth.

    >>> tiers(np.array([0.9, 0.35, 0.2, 0.01])).tolist()
    ['Strong', 'Promising', 'Possible', 'Unlikely']
    """
    return np.array(list(TIERS))[np.searchsorted(-np.array(list(TIERS.values())), -chances)]


def normal_chances(scores: Floats, error: float, share: float) -> Chances:
    """For a table with these scores, whose sites' true values lie about ``error`` from them."""
    if not (isinstance(share, float | np.floating) and 0 < share < 1):
        hint = "Give a share between 0 and 1, such as 0.2 for the best fifth."
        raise InputError(f"The top cannot be {share!r} of the sites.", hint, code="bad_share")
    table = np.sort(scores)
    if len(table) > _STAND_INS:
        table = table[((np.arange(_STAND_INS) + 0.5) * len(table) / _STAND_INS).astype(int)]
    # The bar is where the chances add up to the share.
    ends = table[0] - 40 * error, table[-1] + 40 * error
    bar = brentq(lambda bar: ndtr((table - bar) / error).mean() - share, *ends)
    return partial(_above, bar, error)


def _above(bar: float, error: float, scores: Floats) -> Floats:
    return np.asarray(ndtr((scores - bar) / error))


@dataclass(frozen=True, eq=False)
class Advice:
    """Some sites' scores under a model with no uncertainty, and under the default method."""

    scores: Floats
    advised: Floats
    error: float

    def chances(self, share: float) -> Chances:
        """The default method's mean chance at each of the scores, made to rise with the score."""
        chances = normal_chances(self.advised, self.error, share)(self.advised)
        steps, groups, counts = np.unique(self.scores, return_inverse=True, return_counts=True)
        rising = isotonic_regression(np.bincount(groups, chances) / counts, weights=counts).x
        return partial(_between, steps, rising)


def advise(prepared: PreparedSites, scores: Floats, known: Examples | Results) -> Advice:
    """Have the default method learn from the same examples, on a fair sample of the sites."""
    order = np.random.default_rng(0).permutation(prepared.content_order(scores))
    is_example = np.isin(order, known.rows)
    is_kept = is_example & (is_example.cumsum() <= _ADVISED_SITES)
    is_kept[:_ADVISED_SITES] = True
    rows, places = order[is_kept], np.flatnonzero(is_example[is_kept])
    features = prepared.features.take(rows)
    adviser = find_method(DEFAULT_METHOD)(features, {})
    factor = _ADVISED_ERROR
    if isinstance(known, Results):
        target = replace(known.target, values=known.target.values[rows])
        model = adviser.fit_results(Results(target, places, prepared.examples({})), None)
    else:
        targets = np.zeros(len(scores))
        targets[known.rows] = known.targets
        model = adviser.fit(Examples(places, targets[rows[places]]))
        if not (len(known.good) and len(known.bad)):
            factor = _ONE_SIDED_ERROR
    assert model.error is not None
    advised = model.score_known(features)[:_ADVISED_SITES]
    return Advice(scores[rows[:_ADVISED_SITES]], advised, factor * model.error)


def _between(steps: Floats, chances: Floats, scores: Floats) -> Floats:
    return np.asarray(np.interp(scores, steps, chances))
