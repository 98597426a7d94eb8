"""What ``auto`` learns from marks alone, with the unmarked sites showing the table's shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods.auto.directions import Directions
from ordmetric_core.ranking.methods.auto.prior import (
    MOST_FOR_VARIANCES,
    fit_variances,
    prior_for_marks,
)
from ordmetric_core.ranking.methods.auto.table_rows import SAMPLE, TableRows
from ordmetric_core.ranking.methods.base import Examples, Model, sample_notice

# A mark is taken to say that its site is about this far from the mean, in standard deviations: the
# mean of a normal distribution's top tenth.
_EXTREME = 1.75
# With more marks than this, too few draws of the prior fit them, and the best variances are sought.
_MOST_AVERAGED = 64
# The least variance of an answer of good, middling or bad about a site's true value.
ANSWER_NOISE = 0.3
# The shares of the score that come from SSKDML's axis and from the straight one. Beyond this many
# marks, the process needs them less and less.
_AXIS_SHARES, _FEW_MARKS = (0.28, 0.14), 8
# The process's own estimate of its correlation with the truth is multiplied by the first number,
# less the second times the noise in a few marks beyond the third: a fit to those is often luck.
_TRUST, _DOUBT, _CLEAN_NOISE = 1.1, 1.5, 0.21
_LEAST_TRUST, _BEST_CORRELATION = 0.25, 0.95
_PROBES = 200


@dataclass(eq=False)
class DesignModel(Model):
    """The design times ``weights``, counted from ``middle`` in steps of ``unit``."""

    table: TableRows
    weights: Floats
    error: float = 1.0
    notices: tuple[Message | str, ...] = ()
    middle: float = 0.0
    unit: float = 1.0

    def rescaled(self, middle: float, unit: float) -> "DesignModel":
        return replace(self, middle=middle, unit=unit, error=self.error * self.unit / unit)

    def score(self, features: Features) -> Floats:
        return (self.table.design.combine(features, self.weights) - self.middle) / self.unit

    def score_known(self, features: Features) -> Floats:
        return (self.table.times(self.weights) - self.middle) / self.unit


class MarksLearner:
    """Does once for a table all that does not depend on the marks."""

    def __init__(self, features: Features, with_position: bool, signs: Mapping[str, int]) -> None:
        self.table = table = TableRows(features, with_position)
        self.directions = Directions(table.design, features.take(table.distinct[:SAMPLE]), signs)
        basis = table.design.basis
        self._notices = sample_notice("The model", basis.n_rows) if basis.sampled else ()
        self._notices += self.directions.notices
        # A level that all sites share changes no rank.
        self._probes = table.sample[:_PROBES] - table.sample.mean(axis=0)
        self._prior = prior_for_marks(table.design)

    def fit(self, examples: Examples) -> DesignModel:
        posterior = self.posterior(examples)
        error = self._error(posterior, len(examples.rows))
        model = DesignModel(self.table, posterior.mean, error, self._notices)
        return self.on_one_scale([model], examples)[0]

    def posterior(self, examples: Examples) -> LinearPosterior:
        examples = examples.take(np.lexsort((examples.targets, self.table.copy_of[examples.rows])))
        rows, targets = self.table.of(examples.rows), _EXTREME * examples.targets
        if len(rows) <= _MOST_AVERAGED:
            posterior = self._prior.posterior(rows, targets)
        else:
            targets, few = targets / (targets.std() or 1.0), slice(MOST_FOR_VARIANCES)
            variances, noise = fit_variances(self.table.design, rows[few], targets[few])
            # Clear-cut marks can be fitted exactly, but the sites between them are not that sure.
            noises = np.full(len(rows), max(noise, ANSWER_NOISE))
            posterior = LinearPosterior(variances, rows, targets, noises)
        if len(examples.good) and len(examples.bad):
            posterior = posterior.centred_at(self._with_axes(posterior.mean, rows, targets))
        return self.directions.enforce(posterior, self._prior.mean_variances)

    def on_one_scale(self, models: Sequence[DesignModel], examples: Examples) -> list[DesignModel]:
        """As with the other methods, good marks average +1 and bad ones -1, where they can.

        First each kind's best sites are put equally far above the table's median. Scaled by its
        own marks, a kind that a stated direction goes against would lose the top to the others.
        """
        weights = np.column_stack([model.weights for model in models])
        sample = np.sort(self.table.sample @ weights, axis=0)
        medians = np.median(sample, axis=0)
        spans = np.maximum(sample[-1 - len(sample) // 50 :].mean(axis=0) - medians, 1e-6)
        high, low = (
            ((self.table.of(rows) @ weights - medians) / spans).max(axis=1).mean()
            if len(rows)
            else np.nan
            for rows in (examples.good, examples.bad)
        )
        middle, half_gap = ((high + low) / 2, (high - low) / 2) if high - low > 1e-6 else (0, 1)
        scales = zip(medians + middle * spans, half_gap * spans, strict=True)
        return [model.rescaled(*scale) for model, scale in zip(models, scales, strict=True)]

    def _with_axes(self, mean: Floats, rows: Floats, targets: Floats) -> Floats:
        """The process bets on a few features, and the papers' axes on many. Together they err less.

        Each axis is first scaled to vary over the table as much as the process does.
        """
        difference = rows[targets > 0].mean(axis=0) - rows[targets < 0].mean(axis=0)
        axes = self.table.design.axes(difference)
        own, *theirs = self._spreads(np.vstack([mean, axes]))
        shares = np.array(_AXIS_SHARES) * min(np.sqrt(_FEW_MARKS / len(rows)), 1)
        scales = np.divide(own, theirs, out=np.zeros(len(axes)), where=np.greater(theirs, 1e-9))
        return np.asarray((1 - shares.sum()) * mean + (shares * scales) @ axes)

    def _error(self, posterior: LinearPosterior, count: int) -> float:
        """From the correlation of scores and truth that the process expects, as calibrated."""
        (spread,), noise = self._spreads(posterior.mean[None]), posterior.noise[0]
        unknown = posterior.variances_of(self._probes).mean() + noise
        doubt = _DOUBT * (noise - _CLEAN_NOISE) * min(_FEW_MARKS / count, 1)
        trust = np.clip(_TRUST - doubt, _LEAST_TRUST, _TRUST)
        correlation = min(trust * spread / np.sqrt(spread**2 + unknown), _BEST_CORRELATION)
        return float(spread * np.sqrt(1 / correlation**2 - 1)) if spread > 1e-9 else 1.0

    def _spreads(self, weights: Floats) -> Floats:
        """The standard deviation over the table of the score that each row of weights gives."""
        variances = np.einsum("ij,ij->i", weights @ self.table.covariance, weights)
        return np.asarray(np.sqrt(np.maximum(variances, 0)))
