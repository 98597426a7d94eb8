"""A method prepared on a table, and the ranking that it gives for a set of marks."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.messages import Message, worded
from ordmetric_core.notebook import notebook_view
from ordmetric_core.progress import Monitor, Progress, no_progress
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.chance_calibration import calibrated_uncertainty
from ordmetric_core.ranking.chances import USUAL_SHARE, Chances, Uncertainty
from ordmetric_core.ranking.contributions import explain_site
from ordmetric_core.ranking.copies import SET_ASIDE
from ordmetric_core.ranking.forecasts import USUAL_LEVEL, Forecasts
from ordmetric_core.ranking.geometry import Geometry
from ordmetric_core.ranking.kinds import fit_kinds
from ordmetric_core.ranking.marks import (
    GoodIds,
    Mark,
    SiteIds,
    Verdict,
    as_list,
    collect_marks,
    kind_names,
)
from ordmetric_core.ranking.methods import find_method, method_for
from ordmetric_core.ranking.methods.base import Examples, Method, Model, Results
from ordmetric_core.ranking.order import Order, free_name
from ordmetric_core.ranking.prepared import Duplicates, PreparedSites
from ordmetric_core.ranking.similarity import Similarity
from ordmetric_core.ranking.steps import Steps, learn_steps, steps_table
from ordmetric_core.ranking.target import (
    TARGET_OPTIONS,
    Target,
    check_stores_differ,
    read_target,
    store_labels,
)
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed

# Digits beyond these are rounding noise, which must not decide between two sites that tie.
_DECIMALS = 9


def can_rank(marks: Mapping[str, Mark]) -> bool:
    return any(mark.verdict is not Verdict.NEUTRAL for mark in marks.values())


def has_good_and_bad(marks: Mapping[str, Mark]) -> bool:
    return {Verdict.GOOD, Verdict.BAD} <= {mark.verdict for mark in marks.values()}


class Ranker:
    """One method, prepared once on one table, for any number of sets of marks."""

    def __init__(
        self, prepared: PreparedSites, method: str, options: Mapping[str, Any] | None = None
    ) -> None:
        options = options or {}
        self.target = read_target(prepared.sites, options)
        chosen = method_for(method, options)
        sites, found = prepared.sites, prepared.outcome_copies(self.target)
        unused = [str(copy.column) for copy in found if copy.code == SET_ASIDE]
        if target := self.target:
            labels = store_labels(sites, target) if chosen.forecasts else []
            found = [copy for copy in found if copy.column not in labels]
            found += [*(_label_notice(name, target) for name in labels), *target.messages]
            unused += (
                [*labels, target.column] if sites.column(target.column).role.is_feature else labels
            )
            check_stores_differ(sites, target, unused)
        if unused:
            prepared = PreparedSites(sites.with_columns(Column(it, Role.IGNORED) for it in unused))
        self.messages = tuple(found)
        self.prepared = prepared
        settings = {key: value for key, value in options.items() if key not in TARGET_OPTIONS}
        known = None
        if self.target:
            self._result_rows = prepared.result_rows(self.target)
            known = Results(self.target, self._result_rows, prepared.examples({}))
        self.method = chosen(prepared.features, settings, known)
        self.duplicates = prepared.duplicates
        if self.method.uses_position or known:
            self.duplicates = Duplicates(prepared.features, self.method.uses_position, bool(known))

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        if len(examples.good_kinds) > 1:
            return fit_kinds(self.method, examples, monitor)
        if len(examples.good) and len(examples.bad):
            return self.method.fit(examples, monitor)
        return self.method.with_directions(Similarity(self.prepared.features, examples))

    def fit_results(self, results: Results, monitor: Monitor | None = None) -> Model:
        return self.method.fit_results(results, monitor)

    def scores_of(self, model: Model) -> Floats:
        """A model's final scores of the table's rows."""
        return _rounded(model.score_known(self.prepared.features))[self.duplicates.first]

    def rank(self, marks: Mapping[str, Mark], monitor: Monitor | None = None) -> "Ranking":
        """Learn from the column that the options name, if they do, and from the marks."""
        if results := self.results(marks):
            return self.rank_from_results(results, marks, monitor)
        if not can_rank(marks):
            hint = "Mark a few of each, or learn from a column of results."
            raise InputError("No site is marked good or bad.", hint, code="no_marks")
        examples = self.prepared.examples(marks)
        return Ranking(self, dict(marks), self.fit(examples, monitor), examples.rows)

    def results(self, marks: Mapping[str, Mark], rows: Rows | None = None) -> Results | None:
        """These rows of the column, by default all, with the marks that count beside them.

        A site's result outweighs its mark. None if no column is learned from.
        """
        if self.target is None:
            return None
        examples = self.prepared.examples(marks if self.method.forecasts else {})
        counting = examples.take(np.isnan(self.target.values[examples.rows]))
        return Results(self.target, self._result_rows if rows is None else rows, counting)

    def rank_from_results(
        self, results: Results, marks: Mapping[str, Mark], monitor: Monitor | None = None
    ) -> "Ranking":
        model = self.fit_results(results, monitor)
        counting = set(self.prepared.sites.keys[results.marks.rows])
        used = {key: mark for key, mark in marks.items() if key in counting}
        return Ranking(
            self, used, model, np.concatenate([results.rows, results.marks.rows]), results
        )

    def check_takes(self, marks: Mapping[str, Mark]) -> None:
        if marks and self.target and not self.method.forecasts:
            raise InputError(
                f"{self.method.label} learns from marks or from a column, not from both.",
                "Leave one of them out, or use the default method.",
                code="marks_and_column",
            )

    def suggest(self, marks: Mapping[str, Mark], count: int, skipped: Iterable[str] = ()) -> Rows:
        """Unmarked rows whose answers would teach most, the best first.

        With no marks they are a varied start. ``skipped`` sites are not offered.
        """
        if not isinstance(count, int | np.integer) or count < 0:
            fact = f"The number of sites to suggest is {count!r}."
            raise InputError(fact, "Give 0 or more.", code="bad_count")
        taken = self.prepared.sites.keys.isin([*marks, *skipped])
        results = self.results(marks) if self.method.forecasts else None
        if results:
            taken[results.rows] = True
        by_id = self.prepared.best_first(np.zeros(len(taken)))
        known = results or self.prepared.examples(marks)
        return self._adviser.suggest(known, by_id[~taken[by_id]], count)

    @cached_property
    def _adviser(self) -> Method:
        if self.method.suggests_sites:
            return self.method
        return find_method(DEFAULT_METHOD)(self.prepared.features, {"position": False})


class Ranking(Order):
    """Every site's score and rank for one set of marks. :func:`rank_sites` makes one.

    Attributes
    ----------
    sites : Sites
        The table, with each column's role.
    marks : dict
        The marks that were learned from, by site id as text.
    method : str
        The method's name in the registry.
    training_rows : ndarray
        The numbers of the rows that the model learned from. Evidence must leave them out.
    learned_from : str or None
        The column of results that was learned from.
    results : Results or None
        The rows of that column, and the marks that counted beside them.
    """

    def __init__(
        self,
        ranker: Ranker,
        marks: dict[str, Mark],
        model: Model,
        training_rows: Rows,
        results: Results | None = None,
    ) -> None:
        super().__init__(ranker.prepared.sites, ranker.scores_of(model))
        self.training_rows: Rows = np.sort(training_rows)
        self.results, self.learned_from = results, results.target.column if results else None
        self.ranker, self.prepared = ranker, ranker.prepared
        self.marks = marks
        self.method, self.uses_position = ranker.method.key, ranker.method.uses_position
        self.model = model
        self._steps: dict[str, Steps] | None = None

    @property
    def scores(self) -> "pd.Series[float]":
        """Scores by site id, in input order. Higher is better."""
        return pd.Series(self.values, index=self.sites.ids, name="score", copy=True)

    @cached_property
    def order(self) -> Rows:
        """Row numbers, best first."""
        return self.prepared.best_first(self.values)

    @property
    def table(self) -> pd.DataFrame:
        """The user's columns plus ``rank`` and ``score``, best first."""
        rows = self.order
        return self.table_of(rows, {"rank": self.ranks[rows], "score": self.values[rows]})

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.model, self.prepared.features, self.values)

    def nearest_kinds(self, rows: Sequence[int]) -> list[str]:
        """The kind of good that each of these rows is most like. "" stands for no kind."""
        features = self.prepared.features.take(list(rows)) if rows else None
        numbers = None if features is None else self.model.nearest_kind(features)
        names = kind_names(self.marks)
        return [""] * len(rows) if numbers is None else [names[number] for number in numbers]

    def explain(self, site_id: Hashable) -> "pd.Series[float]":
        """Each feature's contribution to a site's score. They add up to it, less the mean score."""
        return explain_site(self, self.sites.rows([site_id])[0])

    @cached_property
    def forecasts(self) -> Forecasts | None:
        """None unless it was learned from results, by a method that forecasts."""
        if not (self.results and self.model.forecaster):
            return None
        target = self.results.target
        return Forecasts(self.model.forecaster, self.prepared, target, self.uses_position)

    def forecast(
        self,
        new_table: pd.DataFrame | Sites | None = None,
        level: float = USUAL_LEVEL,
        *,
        year: int | None = None,
    ) -> pd.DataFrame:
        """Each site's ``forecast`` in the outcome's units, by site id, in input order.

        ``low`` to ``high`` should hold ``level`` of the true results. The forecast is a median, and
        ``expected``, which classes lack, is the mean: add that one up.
        """
        forecasts = self.require_forecasts().in_year(year)
        if new_table is None:
            sites, features, scores = self.sites, self.prepared.features, self.values
        else:
            sites, features = self.prepared.encode_new(new_table)
            scores = self.score_features(features)
        return forecasts.table(features, scores, level).set_index(sites.ids)

    def total(self, ids: SiteIds, level: float = USUAL_LEVEL) -> "pd.Series[float]":
        """The ``expected`` sum of these sites' results, and a range from ``low`` to ``high``.

        The range allows for errors that the sites share, and holds for sites picked as the best.
        """
        forecasts = self.require_forecasts()
        rows = np.unique(self.sites.rows(as_list(ids)))
        return forecasts.total(rows, self.values[rows], level)

    def require_forecasts(self) -> Forecasts:
        if self.forecasts is None:
            raise InputError(
                "This ranking gives no forecasts: they take known results, and the default method.",
                'Name a column of results with the option "learn_from".',
                code="no_forecasts",
            )
        return self.forecasts

    def chance_in_top(self, share: float = USUAL_SHARE) -> "pd.Series[float]":
        """Each site's chance of truly being in this best share of the table, by site id."""
        chances = self.chances(share)(self.values)
        return pd.Series(chances, index=self.sites.ids, name="chance_in_top")

    def chances(self, share: float = USUAL_SHARE) -> Chances:
        """The function from any scores to those chances."""
        return self.uncertainty.chances(share)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """The one error behind chances, tiers and rank ranges."""
        if self.model.error is not None:
            return Uncertainty.of_scores(self.values, self.model.error)
        return calibrated_uncertainty(self.prepared, self.values, self.examples)

    @property
    def examples(self) -> Examples | Results:
        """What it learned from."""
        return self.results or self.prepared.examples(self.marks)

    def intervals(self) -> pd.DataFrame:
        """What each step of each feature is worth, lowest step first. Numbers are cut into levels.

        ``share`` is the step's part of its feature's span, and ``low`` to ``high`` a 90% range.
        ``effect`` is the change in the outcome, and ``threshold`` and ``jump`` tell where a number
        steps up or down and by how much, each with its range.
        ``attrs["best_level"]`` gives each feature's best level, and ``attrs["turns"]`` lists the
        features whose best or worst level lies in the middle.
        """
        return steps_table(self.steps())

    def steps(self, progress: Progress = no_progress) -> dict[str, Steps]:
        """What :meth:`intervals` is made from. It is worked out once."""
        if self._steps is None:
            self._steps = learn_steps(self.prepared.features, self.examples, progress)
        return self._steps

    def suggest(self, n: int = 1) -> list[Any]:
        """The ids of the unmarked sites whose answers would teach most, the best first."""
        return list(self.sites.ids[self.ranker.suggest(self.marks, n)].tolist())

    def similar(self, site_id: Hashable, n: int = 5) -> list[Any]:
        """The ids of the sites most like this one under the learned metric, nearest first."""
        (row,) = self.sites.rows([site_id])
        return list(self.sites.ids[self.geometry.similar(row, n)].tolist())

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        found = [*self.model.messages, *self.ranker.messages, *self.prepared.encoder.messages]
        if np.ptp(self.values) == 0:
            fact = "The good and the bad examples have the same features, so all sites tie."
            hint = "Mark sites that differ, or add a column that tells them apart."
            found.append(Message(fact, hint, code="all_tie"))
        for name in ("rank", "score"):
            if (free := free_name(self.sites, name)) != name:
                fact = f'The table has its own "{name}" column, so the new one is "{free}".'
                found.append(Message(fact, code="column_renamed", column=name))
        return tuple(found)

    @property
    def notices(self) -> tuple[str, ...]:
        """What the user should know about this ranking."""
        return worded(self.messages)

    @property
    def shortcuts(self) -> tuple[str, ...]:
        """What the method samples or approximates to save time, beyond what the notices say."""
        # Marks of one kind give a ranking by similarity, in which the method has no part.
        is_used = self.learned_from or has_good_and_bad(self.marks)
        taken = self.ranker.method.shortcuts if is_used else ()
        return (f"To save time, {listed(taken)}.",) if taken else ()

    def with_marks(self, good: GoodIds = (), bad: SiteIds = (), neutral: SiteIds = ()) -> "Ranking":
        """Rank the same sites from these marks, in place of the old. Known results still count."""
        marks = collect_marks(self.sites, good, bad, neutral)
        self.ranker.check_takes(marks)
        return self.ranker.rank(marks)

    def score(self, new_table: pd.DataFrame | Sites) -> "pd.Series[float]":
        """Score new sites under the frozen model. A known site gets exactly its old score."""
        new, features = self.prepared.encode_new(new_table)
        return pd.Series(self.score_features(features), index=new.ids, name="score")

    def score_features(self, features: Features) -> Floats:
        return self.final_scores(features, self.model.score(features))

    def final_scores(self, features: Features, scores: Floats) -> Floats:
        known = self.ranker.duplicates.find(features)
        return np.where(known >= 0, self.values[known], _rounded(scores))

    def __repr__(self) -> str:
        source = f'from "{self.learned_from}"' if self.learned_from else f"{len(self.marks)} marks"
        return f"<Ranking of {len(self.sites):,} sites by {self.method}, {source}>"

    def _repr_html_(self) -> str:
        return notebook_view(repr(self), self.table, self.notices)


def _label_notice(name: str, target: Target) -> Message:
    fact = f'Column "{name}" only tells the sites that have "{target.column}" from the rest'
    return Message(f"{fact}, so it is left out of the ranking.", code="store_label", column=name)


def _rounded(scores: Floats) -> Floats:
    return np.asarray(np.round(scores, _DECIMALS) + 0.0, dtype=np.float64)  # no negative zero
