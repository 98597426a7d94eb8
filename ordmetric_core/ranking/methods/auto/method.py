"""The default method: Gaussian-process regression on the marks, over features and position."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods.auto.design import Design
from ordmetric_core.ranking.methods.auto.prior import Defaults, Prior
from ordmetric_core.ranking.methods.base import (
    MOST_KEPT_ROWS,
    Examples,
    Method,
    Model,
    Option,
    landmark_shortcut,
    sample_notice,
)
from ordmetric_core.sites.columns import Role

POSITION = Option(
    "position",
    "Position",
    "With position, nearby sites share their fortunes, as far as your marks bear that out. "
    "Turn it off to carry the ranking to another city.",
    {"Learn how much it matters": True, "Leave it out": False},
)
DIRECTIONS = Option(
    "directions",
    "What you already know",
    "Features of which more is better (+1) or worse (-1), by name.",
    {"Nothing stated": None},
    editor="directions",
    report_label="Directions set beforehand",
)

_SAMPLE = 2000
_SLOPE_PROBES = 200
# A stated direction holds the score's mean slope at least this many prior deviations from zero.
_LEAST_SLOPE = 0.8
# Suggestions favour sites within about this many deviations of the middle score.
_ASKING_WIDTH, _ANSWER_NOISE = 0.6, 0.3
_SINGLE_PRECISION_ROWS = 50_000
_BATCH = 16_384


class Auto(Method):
    key = DEFAULT_METHOD
    label = "Automatic"
    summary = "Learns what sets good sites apart, and how much position matters. Builds on SSKDML."
    description = (
        "learns what sets the good sites apart from the bad, and scores every site by how far it "
        "shares that. Similar sites get similar scores, and each mark is treated as a judgement "
        "that could be wrong."
    )
    options = (POSITION, DIRECTIONS)
    suggests_sites = True
    range_coverage = 0.8

    def prepare(self) -> None:
        features, with_position = self.features, self.settings[POSITION.key]
        if with_position not in (True, False):
            raise self.refuse(POSITION.key, "True or False")
        places = [np.nan_to_num(features.positions, nan=999)] if with_position else []
        # Sites are kept once each, in a scrambled order that the table's own cannot change.
        self._distinct, self._copy_of = distinct_rows(features.matrix, *places)
        self.design = Design(features, self._distinct, with_position)
        self.uses_position = self.design.places is not None
        self._keeps_all = len(features) <= MOST_KEPT_ROWS
        is_single = self._keeps_all and len(features) > _SINGLE_PRECISION_ROWS
        kept = self._distinct if self._keeps_all else self._distinct[:_SAMPLE]
        self._rows = self.design.transform(
            features.take(kept), np.float32 if is_single else np.float64
        )
        self.use_defaults(Defaults())
        basis = self.design.basis
        self.notices = sample_notice("The model", basis.n_rows) if basis.sampled else ()
        self.shortcuts = landmark_shortcut(basis)
        if self.uses_position and self.design.n_anchors < len(self._distinct):
            self.shortcuts += (f"neighbourhoods are drawn from {self.design.n_anchors:,} sites",)
        if is_single:
            self.shortcuts += ("scores are worked out to about six digits",)
        self._slopes = self._stated_slopes(self.settings[DIRECTIONS.key] or {})

    def use_defaults(self, defaults: Defaults) -> None:
        self._prior = Prior(self.design, self.features.sources, self._rows[:_SAMPLE], defaults)

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        posterior, share = self._posterior(examples)
        good, bad = (self._rows_of(rows).mean(axis=0) for rows in (examples.good, examples.bad))
        high, low = good @ posterior.mean, bad @ posterior.mean
        # As with the other methods, good examples average +1 and bad ones -1, where they can.
        middle, half_gap = ((high + low) / 2, (high - low) / 2) if high - low > 1e-6 else (0, 1)
        return AutoModel(self, posterior, float(middle), float(half_gap), share)

    def suggest(self, examples: Examples, allowed: Rows, count: int) -> Rows:
        """The allowed rows whose answers would most lower the variance of all scores."""
        places, first = np.unique(self._copy_of[allowed], return_index=True)
        # A marked site's duplicate can teach nothing new, and nor can two duplicates at once.
        fresh = first[~np.isin(places, self._copy_of[examples.rows])][: max(_SAMPLE, count)]
        posterior, _ = self._posterior(examples)
        rows = self._rows_of(allowed[fresh])
        # An answer is only good, middling or bad, so a site that is surely extreme tells little.
        scores, worth = rows @ posterior.mean, np.ones(len(rows))
        if len(rows) and (spread := scores.std()) > 1e-9:
            worth = np.exp(-(((scores - np.median(scores)) / (_ASKING_WIDTH * spread)) ** 2) / 2)
        best = fresh[posterior.most_telling(rows, self._moments, _ANSWER_NOISE, count, worth)]
        return np.concatenate([allowed[best], np.delete(allowed, best)])[:count]

    def describe(self) -> list[str]:
        told = "For some features, it was told beforehand whether more is better."
        return super().describe() + [told] * bool(self.settings[DIRECTIONS.key])

    def known_scores(self, weights: Floats) -> Floats:
        if self._keeps_all:
            scores = self._rows @ weights.astype(self._rows.dtype)
        else:
            columns = weights.reshape(len(weights), -1)
            scores = np.empty((len(self._distinct), columns.shape[1]))
            for batch in gen_batches(len(scores), _BATCH):
                scores[batch] = self.design.combine(
                    self.features.take(self._distinct[batch]), columns
                )
            scores = scores.reshape(len(scores), *weights.shape[1:])
        return np.asarray(scores[self._copy_of], dtype=np.float64)

    def _rows_of(self, rows: Rows) -> Floats:
        if not self._keeps_all:
            return self.design.transform(self.features.take(rows))
        return np.asarray(self._rows[self._copy_of[rows]], dtype=np.float64)

    @cached_property
    def _moments(self) -> Floats:
        sample = np.asarray(self._rows[:_SAMPLE], dtype=np.float64)
        return sample.T @ sample / len(sample)

    def _posterior(self, examples: Examples) -> tuple[LinearPosterior, float]:
        examples = examples.take(np.lexsort((examples.targets, self._copy_of[examples.rows])))
        rows, targets = self._rows_of(examples.rows), examples.targets
        variances, share = self._prior.variances(rows, targets)
        posterior = LinearPosterior(variances, rows, targets, np.full(len(rows), self._prior.noise))
        # Each stated direction that the marks do not already show becomes a firm observation.
        least = _LEAST_SLOPE * np.sqrt(self._slopes**2 @ variances)
        free = least > 0
        while (short := free & (self._slopes @ posterior.mean < least)).any():
            posterior = posterior.observe(
                self._slopes[short], least[short], 1e-3 * least[short] ** 2
            )
            free &= ~short
        return posterior, share

    def _stated_slopes(self, directions: Mapping[str, int]) -> Floats:
        """For each stated feature, how the design's rows change on average as it improves."""
        if not isinstance(directions, Mapping) or any(
            v not in (1, -1) for v in directions.values()
        ):
            raise InputError(
                'The option "directions" must give each feature 1 if more is better, or -1 if more '
                f"is worse; got {directions!r}.",
                code="bad_option",
            )
        probes = self.features.take(self._distinct[:_SLOPE_PROBES])
        ordered = {
            probes.columns[source].name: place
            for place, source in enumerate(probes.sources)
            if probes.columns[source].role is not Role.NOMINAL
        }
        slopes = []
        for name, sign in sorted(directions.items()):
            if name not in ordered:
                # A saved direction outlives a change of the column's role.
                fact = f'The direction for "{name}" is unused: it is no ordered feature.'
                self.notices += (Message(fact, code="direction_unused", column=name),)
                continue
            step = sign * 0.5 * (np.arange(len(probes.sources)) == ordered[name])
            up, down = (replace(probes, matrix=probes.matrix + side * step) for side in (1, -1))
            slopes.append((self.design.transform(up) - self.design.transform(down)).mean(axis=0))
        return np.array(slopes).reshape(len(slopes), self.design.width)


class AutoModel(Model):
    """The posterior mean score. ``position_share`` is how much of the prior went to position."""

    def __init__(
        self, method: Auto, posterior: LinearPosterior, middle: float, unit: float, share: float
    ) -> None:
        self._method, self._posterior, self._middle, self._unit = method, posterior, middle, unit
        self.position_share = share
        self.notices = method.notices

    def score(self, features: Features) -> Floats:
        scores = self._method.design.combine(features, self._posterior.mean[:, None])
        return self._scaled(scores[:, 0])

    def score_known(self, features: Features) -> Floats:
        return self._scaled(self._method.known_scores(self._posterior.mean))

    def draw_scores(self, features: Features, count: int) -> Floats:
        return self._scaled(self._method.known_scores(self._posterior.draw(count)))

    def _scaled(self, scores: Floats) -> Floats:
        scores -= self._middle
        scores /= self._unit
        return scores
