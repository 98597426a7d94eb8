"""The default method: a Gaussian process over features and position, from marks and results."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.linear_posterior import LinearPosterior
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods.auto.directions import Directions
from ordmetric_core.ranking.methods.auto.model import AutoModel
from ordmetric_core.ranking.methods.auto.prior import Defaults, fit_variances, prior_for_marks
from ordmetric_core.ranking.methods.auto.results import MOST_RESULTS, ResultsFit
from ordmetric_core.ranking.methods.auto.table_rows import SAMPLE, TableRows
from ordmetric_core.ranking.methods.base import (
    Examples,
    Method,
    Model,
    Option,
    Results,
    landmark_shortcut,
    sample_notice,
)
from ordmetric_core.ranking.target import Target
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

# A mark is taken to say that its site is about this far from the mean, in standard deviations. The
# first is the mean of a normal distribution's top tenth. Beside results, a mark is a rougher
# statement, with this much more variance.
_EXTREME, _EXTREME_BESIDE_RESULTS, _MARK_NOISE = 1.75, 1.3, 0.5
# With more marks than this, too few draws of the prior fit them, and the best variances are sought.
_MOST_AVERAGED, _MOST_FOR_VARIANCES = 64, 2000
_PROBES = 200
# Suggestions favour sites within about this many deviations of the middle score.
_ASKING_WIDTH, _ANSWER_NOISE = 0.6, 0.3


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
    range_coverage = 0.7

    def prepare(self) -> None:
        with_position, signs = self.settings[POSITION.key], self.settings[DIRECTIONS.key] or {}
        if with_position not in (True, False):
            raise self.refuse(POSITION.key, "True or False")
        if not isinstance(signs, Mapping) or any(sign not in (1, -1) for sign in signs.values()):
            raise self.refuse(DIRECTIONS.key, "each feature 1 if more is better, or -1 if worse")
        self.table = table = TableRows(self.features, with_position)
        self.design, self._directions = table.design, Directions(table, signs)
        self.uses_position = self.design.places is not None
        self.use_defaults(Defaults())
        self._whole_fit: tuple[Target, ResultsFit, Floats] | None = None
        basis = self.design.basis
        self.notices = sample_notice("The model", basis.n_rows) if basis.sampled else ()
        self.notices += self._directions.notices
        self.shortcuts = landmark_shortcut(basis)
        if self.uses_position and self.design.n_anchors < len(table.distinct):
            self.shortcuts += (f"neighbourhoods are drawn from {self.design.n_anchors:,} sites",)
        if table.is_single:
            self.shortcuts += ("scores are worked out to about six digits",)

    def use_defaults(self, defaults: Defaults) -> None:
        self._prior = prior_for_marks(self.design, defaults)
        self._usual = self._prior.shares.mean(axis=0) @ self._prior.patterns

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        posterior = self._posterior(examples)
        variance = posterior.variances_of(self._centred_probes).mean() + posterior.noise[0]
        model = AutoModel(self.table, posterior, float(np.sqrt(variance)), self.notices)
        return self.on_one_scale([model], examples)[0]

    def on_one_scale(self, models: list[Model], examples: Examples) -> list[Model]:
        """As with the other methods, good marks average +1 and bad ones -1, where they can.

        First each kind's best sites are put equally far above the table's median. Scaled by its
        own marks, a kind that a stated direction goes against would lose the top to the others.
        """
        own = [model for model in models if isinstance(model, AutoModel)]
        weights = np.column_stack([model.posterior.mean for model in own])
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
        return [model.rescaled(*scale) for model, scale in zip(own, scales, strict=True)]

    def with_directions(self, model: Model) -> Model:
        return self._directions.tilt(model)

    def fit_results(self, results: Results, monitor: Monitor | None) -> AutoModel:
        target, marks = results.target, self._in_fair_order(results.marks)
        fit, known_trees = self._results_fit(target, results.rows[:MOST_RESULTS])
        posterior = fit.posterior
        if len(marks.rows):
            noise = np.full(len(marks.rows), fit.noise + _MARK_NOISE)
            values = _EXTREME_BESIDE_RESULTS * marks.targets
            posterior = posterior.observe(self.table.of(marks.rows), values, noise)
        # A stated direction must hold for the process and the trees together.
        of_trees = self._directions.slopes_of(fit.tree_scores) / (1 - fit.tree_share)
        posterior = self._directions.enforce(posterior, self._usual, of_trees)
        count = np.count_nonzero(np.isfinite(target.values))
        part = f"{len(fit.rows):,} of " if len(fit.rows) < count else ""
        also = f", and from {counted(len(marks.rows), 'mark')} on others" if len(marks.rows) else ""
        fact = f'Learned from "{target.column}" on {part}the {count:,} sites that have it{also}.'
        learned = Message(
            f"{fact} {target.direction}", code="learned_from_column", column=target.column
        )
        return AutoModel(
            self.table, posterior, fit.error, (learned, *self.notices), fit, known_trees
        )

    def _results_fit(self, target: Target, rows: Rows) -> tuple[ResultsFit, Floats | None]:
        """The fit on all results is kept for later clicks, with its trees' scores of the table."""
        held = self._whole_fit
        if held and held[0] is target and np.array_equal(held[1].rows, rows):
            return held[1], held[2]
        fit = ResultsFit(self.design, self.features.take(rows), target, rows, self.table.of(rows))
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
        places, first = np.unique(self.table.copy_of[allowed], return_index=True)
        # An answered site's duplicate can teach nothing new, and nor can two duplicates at once.
        fresh = first[~np.isin(places, self.table.copy_of[answered])][: max(SAMPLE, count)]
        rows = self.table.of(allowed[fresh])
        # An answer is only good, middling or bad, so a site that is surely extreme tells little.
        scores, worth = rows @ posterior.mean, np.ones(len(rows))
        if len(rows) and (spread := scores.std()) > 1e-9:
            worth = np.exp(-(((scores - np.median(scores)) / (_ASKING_WIDTH * spread)) ** 2) / 2)
        best = fresh[
            posterior.most_telling(rows, self.table.covariance, _ANSWER_NOISE, count, worth)
        ]
        return np.concatenate([allowed[best], np.delete(allowed, best)])[:count]

    def describe(self) -> list[str]:
        told = "For some features, it was told beforehand whether more is better."
        return super().describe() + [told] * bool(self.settings[DIRECTIONS.key])

    @cached_property
    def _centred_probes(self) -> Floats:
        """A few sites' rows. A level that all sites share changes no rank."""
        return np.asarray(self.table.sample[:_PROBES] - self.table.sample.mean(axis=0))

    def _in_fair_order(self, examples: Examples) -> Examples:
        return examples.take(np.lexsort((examples.targets, self.table.copy_of[examples.rows])))

    def _posterior(self, examples: Examples) -> LinearPosterior:
        examples = self._in_fair_order(examples)
        rows, targets = self.table.of(examples.rows), _EXTREME * examples.targets
        if len(rows) <= _MOST_AVERAGED:
            return self._directions.enforce(self._prior.posterior(rows, targets), self._usual)
        targets, few = targets / (targets.std() or 1.0), slice(_MOST_FOR_VARIANCES)
        variances, noise = fit_variances(self.design, rows[few], targets[few])
        # Clear-cut marks can be fitted exactly, but the sites between them are not that sure.
        noises = np.full(len(rows), max(noise, _ANSWER_NOISE))
        return self._directions.enforce(
            LinearPosterior(variances, rows, targets, noises), self._usual
        )
