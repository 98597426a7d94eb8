"""What the user knows beforehand: that more of a feature is better, or worse."""

from collections.abc import Callable, Mapping

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods.auto.design import Design
from ordmetric_core.ranking.methods.base import Model
from ordmetric_core.sites.columns import Role

_PROBES = 200
# A stated direction holds the score's mean slope at least this many prior deviations from zero.
_LEAST_SLOPE = 0.8
# In a ranking by similarity, the stated features together vary this much beside the similarity.
_TILT = 0.5


class Directions:
    """``signs`` gives features, by name, 1 if more is better and -1 if more is worse."""

    def __init__(self, design: Design, features: Features, signs: Mapping[str, int]) -> None:
        """``features`` are those that the design was learned from, in a fair order."""
        columns = [features.columns[source] for source in features.sources]
        places = {
            column.name: place
            for place, column in enumerate(columns)
            if column.role is not Role.NOMINAL
        }
        # No error, because a saved direction outlives a change of the column's role.
        self.notices = tuple(_unused(name) for name in sorted(signs) if name not in places)
        stated = [name for name in sorted(signs) if name in places]
        self._sample = features
        nths = np.linspace(0, len(features) - 1, min(len(features), _PROBES)).round().astype(int)
        self._steps, self._signs = [], np.zeros(len(columns))
        for name in stated:
            place = places[name]
            rising = np.argsort(features.matrix[:, place], kind="stable")[nths]
            self._steps.append((place, signs[name], rising))
            self._signs[place] = signs[name]
        self._slopes = self.slopes_of(design.transform).reshape(len(stated), design.width)
        owners = design.feature_of[design.blocks["plain"]][self._signs != 0]
        self._is_stated = np.isin(design.feature_of, owners)

    def slopes_of(self, function: Callable[[Features], Floats]) -> Floats:
        """For each stated feature, the mean change in a function of the sites as it improves.

        Each of a sample goes from a value to its mirror image about the feature's median, so that
        the whole range counts, and the usual values most.
        """
        sample, slopes = self._sample, []
        for place, sign, rising in self._steps:
            ends, source, nths = [], sample.sources[place], np.arange(len(rising))
            for end in (np.maximum, np.minimum):
                probes, donors = sample.take(nths), rising[end(nths, nths[::-1])]
                probes.matrix[:, place] = sample.matrix[donors, place]
                probes.values[:, source] = sample.values[donors, source]
                ends.append(function(probes).mean(axis=0))
            slopes.append(sign * (ends[0] - ends[1]))
        return np.array(slopes)

    def enforce(
        self, posterior: LinearPosterior, usual: Floats, others: Floats | float = 0
    ) -> LinearPosterior:
        """Each direction that the examples do not already show becomes a firm observation.

        ``usual`` holds the columns' variances before any example, and ``others`` what the rest of
        the score adds to each slope.
        """
        least = _LEAST_SLOPE * np.sqrt(self._slopes**2 @ usual)
        free, wanted = least > 0, least - others
        if (free & (self._slopes @ posterior.mean < wanted)).any():
            # A feature that the examples found irrelevant needs room to move.
            variances = np.maximum(posterior.variances, usual * self._is_stated)
            roomy = LinearPosterior(variances, posterior.rows, posterior.targets, posterior.noise)
            posterior = roomy.centred_at(posterior.mean)
        while (short := free & (self._slopes @ posterior.mean < wanted)).any():
            noise = 1e-4 * posterior.variances_of(self._slopes[short]) + 1e-12
            posterior = posterior.observe(self._slopes[short], wanted[short], noise)
            free &= ~short
        return posterior

    def tilt(self, model: Model) -> Model:
        """A model that has no weights for a direction to act on, with the stated features added."""
        if not (self._steps or self.notices):
            return model
        spread = (self._sample.matrix @ self._signs).std() or 1.0
        weights = self._signs * _TILT * model.score(self._sample).std() / spread
        return _Tilted(model, weights, self.notices)


class _Tilted(Model):
    def __init__(self, model: Model, weights: Floats, notices: tuple[Message, ...]) -> None:
        self._model, self._weights, self.notices = model, weights, (*model.notices, *notices)

    def score(self, features: Features) -> Floats:
        return self._model.score(features) + features.matrix @ self._weights

    def nearest_kind(self, features: Features) -> Rows | None:
        return self._model.nearest_kind(features)


def _unused(name: str) -> Message:
    fact = f'The direction for "{name}" is unused: it is no ordered feature.'
    return Message(fact, code="direction_unused", column=name)
