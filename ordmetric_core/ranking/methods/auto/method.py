"""The default method: a Gaussian process over features and position, from marks and results."""

from collections.abc import Iterator, Mapping
from copy import copy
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
from ordmetric_core.ranking.methods.auto.prior import Defaults, fit_variances, prior_for_marks
from ordmetric_core.ranking.methods.auto.results import MOST_RESULTS, ResultsFit
from ordmetric_core.ranking.methods.base import (
    MOST_KEPT_ROWS,
    Examples,
    Method,
    Model,
    Option,
    Results,
    landmark_shortcut,
    sample_notice,
)
from ordmetric_core.ranking.target import Target
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import counted

POSITION = Option(
    "position",
    "Position",
    "With position, nearby sites share their fortunes, as far as your examples bear that out. "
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
# A mark is taken to say that its site is about this far from the mean, in standard deviations. The
# first is the mean of a normal distribution's top tenth. Beside results, a mark is a rougher
# statement, with this much more variance.
_EXTREME, _EXTREME_BESIDE_RESULTS, _MARK_NOISE = 1.75, 1.3, 0.5
# With more marks than this, too few draws of the prior fit them, and the best variances are sought.
_MOST_AVERAGED, _MOST_FOR_VARIANCES = 48, 2000
# Calibrates the chances from marks: see benchmarks/uncertainty.py.
_MARKS_ERROR = 1.0
# A stated direction holds the score's mean slope at least this many prior deviations from zero.
_LEAST_SLOPE = 0.8
# Suggestions favour sites within about this many deviations of the middle score.
_ASKING_WIDTH, _ANSWER_NOISE = 0.6, 0.3
_SINGLE_PRECISION_ROWS = 50_000
_BATCH = 16_384


class Auto(Method):
    key = DEFAULT_METHOD
    label = "Automatic"
    summary = "Learns from your marks, known results or both, and forecasts from results."
    description = (
        "learns which few features set the better examples apart from the worse, and scores every "
        "site by how far it shares them. Similar sites get similar scores, and each example is "
        "allowed to be partly luck."
    )
    options = (POSITION, DIRECTIONS)
    learns_from_results = forecasts = suggests_sites = True
    revision = 2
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
        self._tilts = self._stated_tilts(self.settings[DIRECTIONS.key] or {})
        slopes = [
            (self.design.transform(up) - self.design.transform(down)).mean(axis=0)
            for up, down in self._nudged()
        ]
        self._slopes = np.array(slopes).reshape(len(slopes), self.design.width)
        self._whole_fit: tuple[Target, ResultsFit, Floats] | None = None

    def use_defaults(self, defaults: Defaults) -> None:
        self._prior = prior_for_marks(self.design, defaults)

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        posterior = self._posterior(examples)
        error = np.sqrt(np.sum(posterior.covariance * self._moments) + posterior.noise[0])
        return self.on_one_scale([AutoModel(self, posterior, _MARKS_ERROR * error)], examples)[0]

    def on_one_scale(self, models: list[Model], examples: Examples) -> list[Model]:
        """As with the other methods, good marks average +1 and bad ones -1, where they can.

        First each kind's best sites are put equally far above the table's median. Scaled by its
        own marks, a kind that a stated direction goes against would lose the top to the others.
        """
        own = [model for model in models if isinstance(model, AutoModel)]
        weights = np.column_stack([model.posterior.mean for model in own])
        sample = np.sort(self._rows[:_SAMPLE] @ weights, axis=0)
        medians = np.median(sample, axis=0)
        spans = np.maximum(sample[-1 - len(sample) // 50 :].mean(axis=0) - medians, 1e-6)
        high, low = (
            ((self._rows_of(rows) @ weights - medians) / spans).max(axis=1).mean()
            if len(rows)
            else np.nan
            for rows in (examples.good, examples.bad)
        )
        middle, half_gap = ((high + low) / 2, (high - low) / 2) if high - low > 1e-6 else (0, 1)
        scales = zip(medians + middle * spans, half_gap * spans, strict=True)
        return [model.rescaled(*scale) for model, scale in zip(own, scales, strict=True)]

    def with_directions(self, model: Model) -> Model:
        return _Tilted(model, self) if self.settings[DIRECTIONS.key] else model

    def fit_results(self, results: Results, monitor: Monitor | None) -> "AutoModel":
        target, marks = results.target, self._in_fair_order(results.marks)
        fit, known_trees = self._results_fit(target, results.rows[:MOST_RESULTS])
        posterior = fit.posterior
        if len(marks.rows):
            noise = np.full(len(marks.rows), fit.noise + _MARK_NOISE)
            values = _EXTREME_BESIDE_RESULTS * marks.targets
            posterior = posterior.observe(self._rows_of(marks.rows), values, noise)
        # A stated direction must hold for the process and the trees together.
        of_trees = [
            (fit.tree_scores(up) - fit.tree_scores(down)).mean() for up, down in self._nudged()
        ]
        posterior = self._directed(posterior, np.array(of_trees) / (1 - fit.tree_share))
        model = AutoModel(self, posterior, fit.error, fit, known_trees)
        count = np.count_nonzero(np.isfinite(target.values))
        part = f"{len(fit.rows):,} of " if len(fit.rows) < count else ""
        also = f", and from {counted(len(marks.rows), 'mark')} on others" if len(marks.rows) else ""
        fact = f'Learned from "{target.column}" on {part}the {count:,} sites that have it{also}.'
        learned = Message(
            f"{fact} {target.direction}", code="learned_from_column", column=target.column
        )
        model.notices = (learned, *self.notices)
        return model

    def _results_fit(self, target: Target, rows: Rows) -> tuple[ResultsFit, Floats | None]:
        """The fit on all results is kept for later clicks, with its trees' scores of the table."""
        held = self._whole_fit
        if held and held[0] is target and np.array_equal(held[1].rows, rows):
            return held[1], held[2]
        fit = ResultsFit(self.design, self.features.take(rows), target, rows, self._rows_of(rows))
        if len(rows) < min(int(np.isfinite(target.values).sum()), MOST_RESULTS):
            return fit, None
        self._whole_fit = target, fit, fit.tree_scores(self.features)
        return self._whole_fit[1:]

    def suggest(self, known: Examples | Results, allowed: Rows, count: int) -> Rows:
        """The allowed rows whose answers would most lower the variance of all scores."""
        if isinstance(known, Results):
            posterior = self.fit_results(known, None).posterior
            answered = np.concatenate([known.rows, known.marks.rows])
        else:
            posterior, answered = self._posterior(known), known.rows
        places, first = np.unique(self._copy_of[allowed], return_index=True)
        # An answered site's duplicate can teach nothing new, and nor can two duplicates at once.
        fresh = first[~np.isin(places, self._copy_of[answered])][: max(_SAMPLE, count)]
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
        moments = sample.T @ sample / len(sample)
        moments[0, :] = moments[:, 0] = 0  # The level changes no rank.
        return moments

    def _in_fair_order(self, examples: Examples) -> Examples:
        return examples.take(np.lexsort((examples.targets, self._copy_of[examples.rows])))

    def _posterior(self, examples: Examples) -> LinearPosterior:
        examples = self._in_fair_order(examples)
        rows, targets = self._rows_of(examples.rows), _EXTREME * examples.targets
        if len(rows) <= _MOST_AVERAGED:
            return self._directed(self._prior.posterior(rows, targets))
        targets, few = targets / (targets.std() or 1.0), slice(_MOST_FOR_VARIANCES)
        variances, noise = fit_variances(self.design, rows[few], targets[few])
        # Clear-cut marks can be fitted exactly, but the sites between them are not that sure.
        noises = np.full(len(rows), max(noise, _ANSWER_NOISE))
        return self._directed(LinearPosterior(variances, rows, targets, noises))

    def _directed(self, posterior: LinearPosterior, others: Floats | float = 0) -> LinearPosterior:
        """Each stated direction that the examples do not already show becomes a firm observation.

        ``others`` is what the rest of the score adds to each slope.
        """
        usual = self._prior.shares.mean(axis=0) @ self._prior.patterns
        least = _LEAST_SLOPE * np.sqrt(self._slopes**2 @ usual)
        free, wanted = least > 0, least - others
        if (free & (self._slopes @ posterior.mean < wanted)).any():
            # A feature that the examples found irrelevant needs room to move.
            is_stated = np.isin(self.design.feature_of, self._stated_features)
            variances = np.where(
                is_stated, np.maximum(posterior.variances, usual), posterior.variances
            )
            roomy = LinearPosterior(variances, posterior.rows, posterior.targets, posterior.noise)
            posterior = roomy.centred_at(posterior.mean)
        while (short := free & (self._slopes @ posterior.mean < wanted)).any():
            noise = 1e-3 * least[short] ** 2
            posterior = posterior.observe(self._slopes[short], wanted[short], noise)
            free &= ~short
        return posterior

    @property
    def _stated_features(self) -> Rows:
        return self.design.feature_of[self.design.blocks["plain"]][self._tilts.any(axis=0)]

    def _nudged(self) -> Iterator[tuple[Features, Features]]:
        """For each stated feature, a sample of the sites with it a little better, and worse."""
        probes = self.features.take(self._distinct[:_SLOPE_PROBES])
        for tilt in self._tilts:
            up, down = (replace(probes, matrix=probes.matrix + side * tilt) for side in (0.5, -0.5))
            yield up, down

    def _stated_tilts(self, directions: Mapping[str, int]) -> Floats:
        """For each stated feature, a row with its sign at its place among the encoded columns."""
        if not isinstance(directions, Mapping) or any(
            v not in (1, -1) for v in directions.values()
        ):
            raise InputError(
                'The option "directions" must give each feature 1 if more is better, or -1 if more '
                f"is worse; got {directions!r}.",
                code="bad_option",
            )
        columns = [self.features.columns[source] for source in self.features.sources]
        ordered = {
            it.name: place for place, it in enumerate(columns) if it.role is not Role.NOMINAL
        }
        tilts = []
        for name, sign in sorted(directions.items()):
            if name not in ordered:
                # A saved direction outlives a change of the column's role.
                fact = f'The direction for "{name}" is unused: it is no ordered feature.'
                self.notices += (Message(fact, code="direction_unused", column=name),)
                continue
            tilts.append(sign * (np.arange(len(columns)) == ordered[name]))
        return np.array(tilts, dtype=np.float64).reshape(len(tilts), len(columns))


class AutoModel(Model):
    """The posterior mean score, blended with extra trees if it was learned from results."""

    def __init__(
        self,
        method: Auto,
        posterior: LinearPosterior,
        error: float,
        fit: ResultsFit | None = None,
        known_trees: Floats | None = None,
    ) -> None:
        self._method, self.posterior, self.notices = method, posterior, method.notices
        self._fit, self.forecaster, self._known_trees = fit, fit, known_trees
        self._middle, self._unit = 0.0, 1.0
        self.error = self._unscaled_error = float(error)

    def rescaled(self, middle: float, unit: float) -> "AutoModel":
        model = copy(self)
        model._middle, model._unit, model.error = middle, unit, self._unscaled_error / unit
        return model

    def score(self, features: Features) -> Floats:
        scores = self._method.design.combine(features, self._weights[:, None])[:, 0]
        return self._scaled(scores + self._fit.tree_scores(features) if self._fit else scores)

    def score_known(self, features: Features) -> Floats:
        scores = self._method.known_scores(self._weights)
        if self._fit:
            known = self._known_trees
            scores += self._fit.tree_scores(features) if known is None else known
        return self._scaled(scores)

    def draw_scores(self, features: Features, count: int) -> Floats:
        spread = self.posterior.draw(count) - self.posterior.mean[:, None]
        draws = self._method.known_scores(spread / self._unit)
        draws += self.score_known(features)[:, None]
        return draws

    @property
    def _weights(self) -> Floats:
        return self.posterior.mean * (1 - self._fit.tree_share if self._fit else 1)

    def _scaled(self, scores: Floats) -> Floats:
        scores -= self._middle
        scores /= self._unit
        return scores


class _Tilted(Model):
    """A ranking by similarity, in which the stated features together count half as much again."""

    def __init__(self, model: Model, method: Auto) -> None:
        sample, tilt = method.features.take(method._distinct[:_SAMPLE]), method._tilts.sum(axis=0)
        spread = (sample.matrix @ tilt).std()
        self._model, self._weights = model, tilt * 0.5 * model.score(sample).std() / (spread or 1)
        unused = (it for it in method.notices if it.code == "direction_unused")
        self.notices = (*model.notices, *unused)

    def score(self, features: Features) -> Floats:
        return self._model.score(features) + features.matrix @ self._weights

    def nearest_kind(self, features: Features) -> Rows | None:
        return self._model.nearest_kind(features)
