"""What ``auto`` learns from known results alone: a Gaussian process, and extra trees beside it."""

import numpy as np
from scipy.special import ndtri
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.learners.outcome_scale import ClassScale, NumberScale
from ordmetric_core.ranking.methods.auto.design import Design
from ordmetric_core.ranking.methods.auto.prior import fit_variances
from ordmetric_core.ranking.methods.base import Forecaster
from ordmetric_core.ranking.target import Target

# The variances settle long before this many results, and the scores before the second number.
_MOST_FOR_VARIANCES, MOST_RESULTS = 2000, 20_000
_TREES, _MOST_LEAVES = 100, 2000
# If the trees and the process err alike, the trees count half as much.
_TREE_ODDS = 0.5
# The variances were fitted to the very sites that are left out, so the ranges are widened by
# this number over that of the results.
_OPTIMISM = 3.0
# The errors' own quantiles count as much as the normal distribution's once there are this many.
_ENOUGH_ERRORS = 60
_BATCH = 8192


class ResultsFit(Forecaster):
    """Scores are outcomes on a standardised scale, turned so that higher is better.

    Attributes
    ----------
    posterior : LinearPosterior
    tree_share : float
        The trees' share of the score. It is small where the process predicts much better.
    error : float
        The typical distance of a site's outcome from its score.
    """

    def __init__(
        self, design: Design, stores: Features, target: Target, rows: Rows, design_rows: Floats
    ) -> None:
        from sklearn.ensemble import ExtraTreesRegressor

        self._design, self._sign = design, 1 if target.higher_is_better else -1
        self._scale = (ClassScale if target.classes else NumberScale)(target.values[rows])
        targets, count = self._sign * self._scale.scores, len(rows)
        few = slice(_MOST_FOR_VARIANCES)
        variances, self.noise = fit_variances(design, design_rows[few], targets[few])
        self.posterior = LinearPosterior(
            variances, design_rows, targets, np.full(count, self.noise)
        )
        self._trees = ExtraTreesRegressor(
            _TREES,
            min_samples_leaf=1 + count // _MOST_LEAVES,
            bootstrap=True,
            oob_score=lambda *_: 0.0,
            random_state=0,
        ).fit(design.for_trees(stores), targets)

        by_process, deviations = self.posterior.left_out()
        by_trees = self._trees.oob_prediction_
        process, trees = (np.mean((it - targets) ** 2) + 1e-12 for it in (by_process, by_trees))
        odds = _TREE_ODDS * min(process / trees, 1.4) ** 2
        self.tree_share = round(float(odds / (1 + odds)), 3)
        self.rows = rows
        self._left_out = (1 - self.tree_share) * by_process + self.tree_share * by_trees
        self._deviations, caution = deviations, 1 + _OPTIMISM / count
        self._errors = caution * np.abs(targets - self._left_out) / deviations
        self.error = float(np.sqrt(np.mean((targets - self._left_out) ** 2))) + 1e-6

        # Shares of the variance, from the process's columns for each feature and from the trees.
        count, sources = len(stores.columns), stores.sources
        weights = np.square(self.posterior.mean) * design.sizes
        straight = np.zeros(count)
        straight[np.unique(sources)] = np.bincount(design.feature_of + 1, weights)[1:]
        cuts = np.bincount(sources, self._trees.feature_importances_[: len(sources)], count)
        shares = (1 - self.tree_share) * straight / (straight.sum() or 1) + self.tree_share * cuts
        self.relevance = np.sqrt(shares) / (np.sqrt(shares).sum() or 1.0)
        self._explained = shares * max(1 - self.error**2, 0)
        self._usually_missing = np.isnan(stores.values).mean(axis=0)

    def tree_scores(self, features: Features) -> Floats:
        """The trees' part of the scores."""
        batches = gen_batches(len(features), 8 * _BATCH)
        parts = [self._trees.predict(self._design.for_trees(features.take(b))) for b in batches]
        return np.asarray(self.tree_share * np.concatenate(parts))

    def forecast(self, features: Features, scores: Floats, level: float) -> Floats:
        batches = gen_batches(len(features), _BATCH)
        rows = (self._design.transform(features.take(batch)) for batch in batches)
        variances = np.concatenate([self.posterior.variances_of(batch) for batch in rows])
        # A missing cell counts as average, so what its feature explains joins the error.
        unseen = np.isnan(features.values) @ (self._explained * (1 - self._usually_missing))
        return self._with_range(scores, np.sqrt(variances + self.noise + unseen), level)

    def left_out(self, level: float) -> Floats:
        return self._with_range(self._left_out, self._deviations, level)

    def _with_range(self, scores: Floats, deviations: Floats, level: float) -> Floats:
        count = len(self._errors)
        normal = ndtri((1 + level) / 2) * np.sqrt(np.mean(self._errors**2))
        own = np.quantile(self._errors, level, method="weibull")
        # A quantile that few errors lie beyond is too rough to count for much.
        weight = count / (count + _ENOUGH_ERRORS * max(0.2 / (1 - level), 1))
        reach = (weight * own + (1 - weight) * normal) * deviations
        return self._scale.in_units(self._sign * scores[:, None] + reach[:, None] * [0, -1, 1])
