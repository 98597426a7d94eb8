"""The default method: a Gaussian process over features and position, from marks and results."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods.auto.marks import ANSWER_NOISE, DesignModel, MarksLearner
from ordmetric_core.ranking.methods.auto.new_stores import NewStoreFit
from ordmetric_core.ranking.methods.auto.results import MOST_RESULTS, ResultsFit, ResultsModel
from ordmetric_core.ranking.methods.auto.table_rows import SAMPLE, TableRows
from ordmetric_core.ranking.methods.base import Examples, Method, Model, Option, Results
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

# Suggestions favour sites within about this many deviations of the middle score.
_ASKING_WIDTH = 0.6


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
    revision = 3

    def prepare(self) -> None:
        self._position = self.settings[POSITION.key]
        self._signs = signs = self.settings[DIRECTIONS.key] or {}
        if self._position not in (True, False):
            raise self.refuse(POSITION.key, "True or False")
        if not isinstance(signs, Mapping) or any(sign not in (1, -1) for sign in signs.values()):
            raise self.refuse(DIRECTIONS.key, "each feature 1 if more is better, or -1 if worse")
        self._whole_fit: tuple[Target, ResultsFit, TableRows, Floats] | None = None
        table = self.from_marks.table if self.results is None else self._fitted(self.results)[1]
        assert table
        self.uses_position, self.shortcuts = table.design.places is not None, table.shortcuts

    @cached_property
    def from_marks(self) -> MarksLearner:
        return MarksLearner(self.features, self._position, self._signs)

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        return self.from_marks.fit(examples)

    def on_one_scale(self, models: list[Model], examples: Examples) -> list[Model]:
        own = [model for model in models if isinstance(model, DesignModel)]
        return list(self.from_marks.on_one_scale(own, examples))

    def with_directions(self, model: Model) -> Model:
        return self.from_marks.directions.tilt(model)

    def fit_results(self, results: Results, monitor: Monitor | None) -> ResultsModel:
        marks = results.marks
        fit, table, known_trees = self._fitted(results)
        posterior = fit.with_marks(self.features.take(marks.rows), marks.targets)
        also = f", and from {counted(len(marks.rows), 'mark')} on others" if len(marks.rows) else ""
        notices = (results.notice(len(fit.rows), also), *fit.directions.notices)
        return ResultsModel(fit, posterior, notices, table, known_trees)

    def _fitted(self, results: Results) -> tuple[ResultsFit, TableRows | None, Floats | None]:
        """The fit on all results is kept for later clicks, with its work on the table's rows."""
        target, rows, held = results.target, results.rows[:MOST_RESULTS], self._whole_fit
        if held and held[0] is target and np.array_equal(held[1].rows, rows):
            return held[1:]
        learn = NewStoreFit.best if target.cohorts else ResultsFit
        fit = learn(self.features.take(rows), target, rows, self._position, self._signs)
        if len(rows) < min(int(np.isfinite(target.values).sum()), MOST_RESULTS):
            return fit, None, None
        encoded = fit.encode(self.features)
        table = TableRows(encoded, self._position, fit.design)
        self._whole_fit = target, fit, table, fit.tree_scores(encoded)
        return self._whole_fit[1:]

    def suggest(self, known: Examples | Results, allowed: Rows, count: int) -> Rows:
        """The allowed rows whose answers would most lower the variance of all scores."""
        if isinstance(known, Results):
            model = self.fit_results(known, None)
            assert model.table
            table, posterior = model.table, model.posterior
            answered = np.concatenate([known.rows, known.marks.rows])
        else:
            table, posterior = self.from_marks.table, self.from_marks.posterior(known)
            answered = known.rows
        places, first = np.unique(table.copy_of[allowed], return_index=True)
        # An answered site's duplicate can teach nothing new, and nor can two duplicates at once.
        fresh = first[~np.isin(places, table.copy_of[answered])][: max(SAMPLE, count)]
        rows = table.of(allowed[fresh])
        # An answer is only good, middling or bad, so a site that is surely extreme tells little.
        scores, worth = rows @ posterior.mean, np.ones(len(rows))
        if len(rows) and (spread := scores.std()) > 1e-9:
            worth = np.exp(-(((scores - np.median(scores)) / (_ASKING_WIDTH * spread)) ** 2) / 2)
        best = fresh[posterior.most_telling(rows, table.covariance, ANSWER_NOISE, count, worth)]
        return np.concatenate([allowed[best], np.delete(allowed, best)])[:count]

    def describe(self) -> list[str]:
        sentences = super().describe()
        if self.settings[DIRECTIONS.key]:
            sentences.append("For some features, it was told beforehand whether more is better.")
        return sentences
