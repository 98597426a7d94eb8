"""What ``auto`` learns from known results: a Gaussian process, and extra trees beside it.

All of it is learned from the stores alone, so that no site's forecast depends on another site.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Encoder, Features
from ordmetric_core.learners.error_model import ErrorModel
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.learners.outcome_scale import ClassScale, NumberScale
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods.auto.design import Design
from ordmetric_core.ranking.methods.auto.directions import Directions
from ordmetric_core.ranking.methods.auto.prior import (
    MOST_FOR_VARIANCES,
    first_variances,
    fit_variances,
)
from ordmetric_core.ranking.methods.auto.table_rows import SAMPLE, TableRows
from ordmetric_core.ranking.methods.base import Forecaster, Model
from ordmetric_core.ranking.target import Target

# Scores settle long before this many results.
MOST_RESULTS = 20_000
_TREES, _MOST_LEAVES = 100, 2000
# If the trees and the process err alike, the trees count this many times as much.
_TREE_ODDS = 1.0
# Beside results, a mark is a rough result: this far from the mean, with this much more variance.
_EXTREME, _MARK_NOISE = 1.3, 0.5
_BATCH = 8192
# A longer sum is drawn for an even sample of its sites, whose own errors then count a little more.
# Means are worked out at these scores, and interpolated.
_GRID = np.linspace(-10, 10, 4001)


class ResultsFit(Forecaster):
    """Scores are outcomes on a standardised scale, turned so that higher is better.

    Attributes
    ----------
    process_weight : float
        What the process counts in a score. It is large where it predicts better than the trees.
    """

    def __init__(
        self,
        stores: Features,
        target: Target,
        rows: Rows,
        with_position: bool,
        signs: Mapping[str, int],
    ) -> None:
        from sklearn.ensemble import ExtraTreesRegressor

        self.rows, self._encoder = rows, Encoder(stores.columns, stores.values)
        stores, count = self.encode(stores), len(rows)
        places = [np.nan_to_num(stores.positions, nan=999)] if with_position else []
        order = distinct_rows(stores.matrix, *places)[0]
        self.design = design = Design(stores, order, with_position, extrapolates=True)
        self.directions = Directions(design, stores.take(order[:SAMPLE]), signs)
        self._sign = 1 if target.higher_is_better else -1
        self._scale = self._scale_of(target)
        targets, design_rows = self._sign * self._scale.scores, design.transform(stores)
        few = slice(MOST_FOR_VARIANCES)
        variances, self._noise = fit_variances(design, design_rows[few], targets[few])
        self._posterior = LinearPosterior(
            variances, design_rows, targets, np.full(count, self._noise)
        )
        self._trees = ExtraTreesRegressor(
            _TREES,
            min_samples_leaf=1 + count // _MOST_LEAVES,
            bootstrap=True,
            oob_score=lambda *_: 0.0,
            random_state=0,
        ).fit(design.for_trees(stores), targets)

        by_process, deviations = self._posterior.left_out()
        by_trees = self._trees.oob_prediction_
        process, trees = np.square([by_process - targets, by_trees - targets]).mean(axis=1) + 1e-12
        odds = _TREE_ODDS * min(process / trees, 1.4) ** 2
        share = round(float(odds / (1 + odds)), 3)
        blend = (1 - share) * by_process + share * by_trees
        self.errors = ErrorModel(targets, blend, deviations)
        self.process_weight, self._tree_weight = self.errors.slope * np.r_[1 - share, share]

        # Shares of the variance, from the process's columns for each feature and from the trees.
        count, sources = len(stores.columns), stores.sources
        weights = np.square(self._posterior.mean) * design.sizes
        straight = np.zeros(count)
        straight[stores.used] = np.bincount(design.feature_of + 1, weights)[1:]
        cuts = np.bincount(sources, self._trees.feature_importances_[: len(sources)], count)
        shares = (1 - share) * straight / (straight.sum() or 1) + share * cuts
        self.relevance = np.sqrt(shares) / (np.sqrt(shares).sum() or 1.0)
        explained = shares * max(1 - self.errors.error**2, 0)
        # A missing cell counts as average, so what its feature explains joins the error.
        self._gap_variances = explained * np.isfinite(stores.values).mean(axis=0)

    def _scale_of(self, target: Target) -> ClassScale | NumberScale:
        return (ClassScale if target.classes else NumberScale)(target.values[self.rows])

    def encode(self, features: Features) -> Features:
        return self._encoder.encode(features.values, features.positions)

    def with_marks(self, marked: Features, targets: Floats) -> LinearPosterior:
        """The process after these marks, and held to the stated directions."""
        posterior = self._posterior
        if len(targets):
            noise = np.full(len(targets), self._noise + _MARK_NOISE)
            rows = self.design.transform(self.encode(marked))
            posterior = posterior.observe(rows, _EXTREME * targets, noise)
        # A stated direction must hold for the process and the trees together.
        of_trees = self.directions.slopes_of(self.tree_scores) / self.process_weight
        return self.directions.enforce(posterior, first_variances(self.design), of_trees)

    def tree_scores(self, encoded: Features) -> Floats:
        """The trees' part of the scores."""
        batches = gen_batches(len(encoded), 8 * _BATCH)
        parts, trees = [], self._trees.estimators_
        for batch in batches:
            # The forest's own predict costs several times as much on a few rows.
            X = np.ascontiguousarray(self.design.for_trees(encoded.take(batch)), np.float32)
            parts.append(sum(tree.tree_.predict(X)[:, 0] for tree in trees) / len(trees))
        return np.asarray(self._tree_weight * np.concatenate(parts))

    def forecast(self, features: Features, scores: Floats, level: float) -> Floats:
        return self._with_range(scores, self._deviations(features, scores), level)

    def _deviations(self, features: Features, scores: Floats) -> Floats:
        variances = np.empty(len(features))
        for batch in gen_batches(len(features), _BATCH):
            part = features.take(batch)
            rows = self.design.transform(self.encode(part))
            variances[batch] = self._posterior.variances_of(rows) + self._own_variances(part)
        return self.errors.widened(scores, variances)

    def left_out(self, level: float) -> Floats:
        return self._with_range(self.errors.scores, self.errors.deviations, level)

    def expected(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores, _GRID, self._means))

    def draw_results(self, sample: Features, scores: Floats, count: int) -> Floats:
        random = np.random.default_rng(0)
        drawn = scores[:, None] + self._shared_errors(sample, scores, count, random)
        luck = random.choice(self.errors.likely_errors, drawn.shape)
        drawn += np.sqrt(self._own_variances(sample))[:, None] * luck
        return self._scale.in_units(self._sign * drawn)

    def _shared_errors(
        self, sample: Features, scores: Floats, count: int, random: np.random.Generator
    ) -> Floats:
        fit = self.errors
        slopes = np.sqrt(fit.slope_variance) * random.choice(fit.likely_errors, count)
        shared = self._posterior.draw_errors(self.design.transform(self.encode(sample)), count)
        return np.asarray(scores[:, None] / fit.slope * slopes + fit.factor * shared)

    def _own_variances(self, features: Features) -> Floats:
        """Of the errors that a site shares with no other."""
        return np.asarray(self._noise + self._encoder.gaps(features.values) @ self._gap_variances)

    def _with_range(self, scores: Floats, deviations: Floats, level: float) -> Floats:
        reach = self.errors.reach(level) * deviations
        return self._scale.in_units(self._sign * scores[:, None] + reach[:, None] * [0, -1, 1])

    @cached_property
    def _means(self) -> Floats:
        """With the typical error for all: a site is worth no more for being less well known."""
        scores = self._sign * _GRID[:, None] + self.errors.usual_misses
        return np.asarray(self._scale.in_units(scores).mean(axis=1))


@dataclass(eq=False)
class ResultsModel(Model):
    """``table`` and ``known_trees`` hold the prepared rows' work, if that is at hand."""

    forecaster: ResultsFit = field()
    posterior: LinearPosterior
    notices: tuple[Message | str, ...] = ()
    table: TableRows | None = None
    known_trees: Floats | None = None

    def __post_init__(self) -> None:
        self.error = self.forecaster.errors.error
        self._weights = self.forecaster.process_weight * self.posterior.mean

    def score(self, features: Features) -> Floats:
        fit, encoded = self.forecaster, self.forecaster.encode(features)
        return fit.design.combine(encoded, self._weights) + fit.tree_scores(encoded)

    def score_known(self, features: Features) -> Floats:
        if self.table is None or self.known_trees is None:
            return self.score(features)
        return self.table.times(self._weights) + self.known_trees
