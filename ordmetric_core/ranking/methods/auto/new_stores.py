"""Forecasts for a store that has yet to open, from stores of which some are new themselves.

New stores differ from old ones in three ways: they grow, they may settle at another level, and
they vary more. The model of places gets "is new" as one more feature. What it then misses of the
new stores, each left out in turn, sets the middle and the width of the forecasts.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.outcome_scale import NumberScale
from ordmetric_core.ranking.cohorts import Growth
from ordmetric_core.ranking.methods.auto.results import ResultsFit
from ordmetric_core.ranking.target import Target
from ordmetric_core.sites.columns import Column, Role

_IS_NEW = Column("is new", Role.NUMERIC)
_FEWEST_NEW, _FEWEST_OLD, _MEDIAN_ERROR = 3, 3, 1.25
# New stores count as different if they lie this many standard errors from the old, or this far.
_SURELY, _CLEARLY = 2.0, 0.15
# In logarithms, how far from old stores new ones may settle: once they are seen to differ, and
# before that, as a floor plus a share of how far old stores lie from their forecasts.
_SETTLING_DOUBT, _LEAST_DOUBT, _DOUBT_SHARE = 0.7, 0.05, 0.6
# New stores are thought to vary this much more than old ones. That counts as so many of them.
_USUAL_WIDENING, _USUAL_WEIGHT = 1.25, 6
_SHARES = (np.arange(200) + 0.5) / 200


class NewStoreFit(ResultsFit):
    """Any site is scored and forecast as a new store, by default a settled one.

    With ``tells_apart`` off, new stores are taken to settle where old ones do.
    """

    def __init__(
        self,
        stores: Features,
        target: Target,
        rows: Rows,
        with_position: bool,
        signs: Mapping[str, int],
        tells_apart: bool,
    ) -> None:
        assert target.cohorts
        self._cohorts, self._width = target.cohorts, len(stores.columns)
        self._is_new = is_new = self._cohorts.is_new[rows]
        self._tells_apart, self._year = tells_apart, None
        marked = self._marked(stores, is_new & tells_apart)
        super().__init__(marked, target, rows, with_position, signs)
        self.relevance[-1] = 0
        self._misses = np.log(target.values[rows]) - self._logs(self.errors.scores)
        as_new, as_old = (self._scores(stores, np.full(len(rows), it)) for it in (True, False))
        self._shift = float(np.mean(self._logs(as_new) - self._logs(as_old)))
        self._first_misses = self._misses + np.log(self._cohorts.first_years / target.values)[rows]
        self._has_years = np.isfinite(self._first_misses).sum() >= _FEWEST_NEW
        if not (self._has_years or self._cohorts.is_ramped):
            self._first_misses = np.where(is_new, self._misses, np.nan)
        elif not self._has_years:
            self._first_misses = np.where(is_new, self._misses, np.nan)
            self._first_misses += self._cohorts.growth.logs[0]

    @classmethod
    def best(
        cls,
        stores: Features,
        target: Target,
        rows: Rows,
        with_position: bool,
        signs: Mapping[str, int],
    ) -> Self:
        """New stores that do as old ones do are best learned from as if they were old."""
        assert target.cohorts
        new = np.count_nonzero(target.cohorts.is_new[rows])
        if new >= _FEWEST_NEW and len(rows) - new >= _FEWEST_OLD:
            fit = cls(stores, target, rows, with_position, signs, True)
            if fit._are_different():
                return fit
        return cls(stores, target, rows, with_position, signs, False)

    def _scale_of(self, target: Target) -> NumberScale:
        """Logarithms, whose long low tail is cut: a flop says little about places like its own."""
        logs = np.log(target.values[self.rows])
        for group in filter(np.any, (self._is_new & self._tells_apart, ~self._is_new)):
            middle, top = np.quantile(logs[group], [0.5, 0.975])
            spread = 1.48 * np.median(np.abs(logs[group] - middle))
            if group.sum() > _FEWEST_NEW and spread:
                logs[group] = logs[group].clip(middle - max(1.5 * spread, top - middle))
        return NumberScale(np.exp(logs), powers=(0.0,))

    def _marked(self, features: Features, is_new: Mask | bool) -> Features:
        if len(features.columns) > self._width:
            return features
        values = np.column_stack([features.values, np.broadcast_to(is_new, len(features))])
        return replace(features, columns=(*features.columns, _IS_NEW), values=values)

    def encode(self, features: Features) -> Features:
        return super().encode(self._marked(features, self._tells_apart))

    def _own_variances(self, features: Features) -> Floats:
        return super()._own_variances(self._marked(features, self._tells_apart))

    def _scores(self, features: Features, is_new: Mask) -> Floats:
        encoded = self.encode(self._marked(features, is_new & self._tells_apart))
        weights = self.process_weight * self._posterior.mean
        return self.design.combine(encoded, weights) + self.tree_scores(encoded)

    def _logs(self, scores: Floats) -> Floats:
        return np.asarray(np.log(self._scale.in_units(self._sign * scores)))

    @cached_property
    def _old_misses(self) -> Floats:
        """Quantiles, about a median of 0."""
        errors = self.errors.likely_errors * self.errors.error / self.errors.factor
        return np.asarray(np.quantile(self._logs(errors) - self._logs(np.zeros(1)), _SHARES))

    def _new_misses(self, misses: Floats) -> Floats:
        """Likewise, for new stores."""
        usual, misses = _USUAL_WIDENING * self._old_misses, misses[np.isfinite(misses)]
        if len(misses) < _FEWEST_NEW:
            return usual
        own = np.quantile(misses - np.median(misses), _SHARES, method="weibull")
        return np.asarray(
            (len(misses) * own + _USUAL_WEIGHT * usual) / (len(misses) + _USUAL_WEIGHT)
        )

    @cached_property
    def _seen(self) -> tuple[float, float]:
        """The new stores' first year over what old ones would make there, and its variance."""
        misses = self._first_misses[np.isfinite(self._first_misses)]
        old = np.count_nonzero(~self._is_new)
        if not len(misses) or old < _FEWEST_OLD:
            return 0.0, np.inf
        quartiles = np.quantile(self._new_misses(misses), [0.25, 0.75])
        spread = _MEDIAN_ERROR * np.ptp(quartiles) / 1.35
        variance = spread**2 / len(misses) + self._old_misses.var() / old
        return self._shift + float(np.median(misses)), float(variance) + 1e-8

    def _are_different(self) -> bool:
        seen, variance = self._seen
        if not (self._has_years or self._cohorts.is_ramped):
            # A part year may also be a refit, so only a sure shortfall counts.
            return bool(seen < -_SURELY * variance**0.5)
        gap = abs(seen - self._cohorts.growth.logs[0])
        return bool(gap > min(_SURELY * variance**0.5, _CLEARLY))

    @cached_property
    def growth(self) -> Growth:  # type: ignore[override]
        start, (seen, variance) = self._cohorts.growth, self._seen
        doubt = _LEAST_DOUBT + _DOUBT_SHARE * self._old_misses.std()
        if (~self._is_new).sum() < _FEWEST_OLD:
            doubt = 0.0
        prior = start.covariance.copy()
        prior[-1, -1] = (_SETTLING_DOUBT if self._tells_apart else doubt) ** 2
        first = start.against_old(1)
        gain = prior @ first / (first @ prior @ first + variance)
        is_alike = not self._tells_apart and self._is_new.sum() >= _FEWEST_NEW
        if is_alike or not (self._tells_apart or self._has_years or self._cohorts.is_ramped):
            seen = start.logs[0]
        logs = start.logs + gain * (seen - start.logs[0])
        return Growth(logs, prior - np.outer(gain, first @ prior))

    def in_year(self, year: int | None) -> Self:
        other = copy(self)
        vars(other).update(_year=year, growth=self.growth)
        for name in ("_middle", "_likely_misses"):
            vars(other).pop(name, None)
        return other

    @cached_property
    def _middle(self) -> tuple[float, float]:
        """What this year adds to the logarithm that a score stands for, and how unsure that is."""
        weights = self.growth.against_old(self._year)
        variance = weights @ self.growth.covariance @ weights
        return float(weights @ self.growth.logs) - self._shift, float(
            np.sqrt(max(float(variance), 0))
        )

    @cached_property
    def _own_misses(self) -> tuple[Floats, Floats]:
        """In the first year, and later."""
        later = np.where(np.isfinite(self._first_misses), self._misses, np.nan)
        return self._new_misses(self._first_misses), self._new_misses(later)

    @cached_property
    def _likely_misses(self) -> Floats:
        """A store's own, together with the one that all new stores share."""
        shared = self._middle[1] * self.errors.likely_errors / self.errors.factor
        return np.asarray(np.quantile(self._own_misses[self._year != 1][:, None] + shared, _SHARES))

    def _with_new_range(self, scores: Floats, deviations: Floats, level: float) -> Floats:
        ends = np.interp([(1 - level) / 2, (1 + level) / 2], _SHARES, self._likely_misses)
        # A site that is less well known than the stores has a wider range.
        doubt = deviations / np.median(self.errors.deviations)
        middles = self._logs(scores) + self._middle[0]
        return np.asarray(np.exp(middles[:, None] + doubt[:, None] * np.r_[0, ends]))

    def forecast(self, features: Features, scores: Floats, level: float) -> Floats:
        return self._with_new_range(scores, self._deviations(features, scores), level)

    def forecast_stores(
        self, features: Features, scores: Floats, rows: Rows, level: float
    ) -> Floats:
        is_new = self._cohorts.is_new[rows] & self._tells_apart
        scores = self._scores(features, is_new)
        return super().forecast(self._marked(features, is_new), scores, level)

    def expected(self, scores: Floats) -> Floats:
        factor = np.exp(self._own_misses[self._year != 1]).mean()
        return np.asarray(np.exp(self._logs(scores) + self._middle[0]) * factor)

    def draw_results(self, sample: Features, scores: Floats, count: int) -> Floats:
        random, misses = np.random.default_rng(0), self._own_misses[self._year != 1]
        fitted = self._logs(scores[:, None] + self._shared_errors(sample, scores, count, random))
        fitted -= self._logs(scores)[:, None]
        # The misses hold the model's shared errors already.
        room = np.sqrt(np.clip(1 - fitted.var(axis=1) / misses.var(), 0.25, 1))
        own = room[:, None] * random.choice(misses - misses.mean(), fitted.shape)
        factors = np.exp(fitted + own)
        factors /= factors.mean(axis=1, keepdims=True)
        shared = np.exp(self._middle[1] * random.standard_normal(count))
        return np.asarray(self.expected(scores)[:, None] * factors * shared)
