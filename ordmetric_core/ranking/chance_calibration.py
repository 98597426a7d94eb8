"""The error of a model that gives none, as the default method sees it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.chances import Uncertainty
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.methods.base import Examples, Results
from ordmetric_core.ranking.prepared import PreparedSites

# The default method learns on this many sites, beside as many examples.
_SAMPLE_SITES = 2000
_BANDS = 20
# From marks on one side, the default method's scores vary too little, so its error is scaled too.
_ONE_SIDED_ERROR = 0.52


def calibrated_uncertainty(
    prepared: PreparedSites, scores: Floats, known: Examples | Results
) -> Uncertainty:
    """The default method learns from the same examples, on a fair sample of the sites.

    A score's centre is that method's mean among sites with such scores, made to rise with the
    score. Where the two disagree, that joins its error.
    """
    reference, error, rows = _default_scores(prepared, scores, known)
    order = np.argsort(scores[rows], kind="stable")
    own, reference = scores[rows][order], reference[order]
    # Equal scores must fall in one band.
    bands = np.searchsorted(own, own) * _BANDS // len(own)
    _, bands, counts = np.unique(bands, return_inverse=True, return_counts=True)
    steps, means = (np.bincount(bands, values) / counts for values in (own, reference))
    rising = isotonic_regression(means, weights=counts).x
    centre_of: Callable[..., Any] = partial(np.interp, xp=steps, fp=rising)
    disagreement = np.mean(np.square(reference - centre_of(own)))
    return Uncertainty.of_scores(scores, float(np.sqrt(error**2 + disagreement)), centre_of)


def _default_scores(
    prepared: PreparedSites, scores: Floats, known: Examples | Results
) -> tuple[Floats, float, Rows]:
    """The default method's scores of some rows, its error, and those rows."""
    order = np.random.default_rng(0).permutation(prepared.content_order(scores))
    is_example = np.isin(order, known.rows)
    is_kept = is_example & (is_example.cumsum() <= _SAMPLE_SITES)
    is_kept[:_SAMPLE_SITES] = True
    rows, places = order[is_kept], np.flatnonzero(is_example[is_kept])
    features, default, factor = prepared.features.take(rows), find_method(DEFAULT_METHOD), 1.0
    if isinstance(known, Results):
        values = np.full(len(rows), np.nan)
        values[places] = known.target.values[rows[places]]
        results = Results(replace(known.target, values=values), places, prepared.examples({}))
        model = default(features, {}, results).fit_results(results, None)
    else:
        targets = np.zeros(len(scores))
        targets[known.rows] = known.targets
        model = default(features, {}).fit(Examples(places, targets[rows[places]]))
        if not (len(known.good) and len(known.bad)):
            factor = _ONE_SIDED_ERROR
    assert model.error is not None
    fair = slice(_SAMPLE_SITES)
    return model.score_known(features)[fair], factor * model.error, rows[fair]
