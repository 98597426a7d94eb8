"""From a project to its ranking, evidence, shortlist and deliverables, for pages and commands.

A project stores no model: fitting is repeatable, so its inputs are enough. Nothing here starts a
background job. Slow steps are methods that take a callback, and the dashboard runs them as jobs.
"""

import hashlib
import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self, TypeVar

import pandas as pd

from ordmetric_core.cache import Cache
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.comparison import (
    Comparison,
    MethodResult,
    NamedProgress,
    compare_methods,
    contenders,
)
from ordmetric_core.evaluation.evidence import Evidence, best_evidence, find_evidence, truth_for
from ordmetric_core.evaluation.intervals.thresholds import Intervals, read_intervals
from ordmetric_core.evaluation.scorecard import Accuracy, check_scorecard, make_scorecard
from ordmetric_core.evaluation.truth import Truth, read_truth, truth_column
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.market.setting import Setting
from ordmetric_core.planning.shortlist import Shortlist, choose_shortlist
from ordmetric_core.progress import Monitor, Progress, as_monitor, no_progress
from ordmetric_core.project.engagement import Engagement, Findings
from ordmetric_core.project.file import Project
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.state import ProjectState
from ordmetric_core.project.surroundings import (
    feature_inputs,
    stored_layer,
    surroundings_for,
    without_derived,
)
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods import find_method, interval_method
from ordmetric_core.ranking.methods.base import Results
from ordmetric_core.ranking.new_sites import NewSites
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, Ranking, has_good_and_bad
from ordmetric_core.ranking.target import TARGET_OPTIONS, Target, read_target
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.table import Sites

T = TypeVar("T")

# Where ordinal LMNN is trained only to show its thresholds, it takes this share of its sample.
_SAMPLE_FOR_THRESHOLDS = 0.15


@dataclass(frozen=True, eq=False)
class Analysis:
    """A table with its marks and settings at one moment.

    A version changes whenever the inputs that it stands for do. Results are cached by version, so
    analyses that share a ``cache`` share their work. ``method`` is by default the chosen one.
    """

    name: str
    load_sites: Callable[[], Sites]
    marks: Mapping[str, Mark]
    settings: Settings = field(default_factory=Settings)
    sites_version: str = ""
    cache: Cache = field(default_factory=Cache)
    project: Project | None = None
    # By digest, the layers that no project holds.
    layers: Mapping[str, LayerData] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project, state: ProjectState, cache: Cache | None = None) -> Self:
        version, load = digest(state.table_digest, state.columns), project.load_sites
        return cls(
            state.name, load, state.marks, state.settings, version, cache or Cache(), project
        )

    def cached(
        self, kind: str, version: Hashable, make: Callable[[], T], doing: str = "", most: int = 2
    ) -> T:
        """A result that depends on the table, and is let go with it."""
        return self.cache.get(kind, (self.sites_version, version), make, doing, most)

    @cached_property
    def sites(self) -> Sites:
        return self.cached("sites", None, self.load_sites, "Opening the table…")

    @cached_property
    def prepared(self) -> PreparedSites:
        return self.cached("features", None, lambda: PreparedSites(self.sites))

    def learned_column(self, method: str | None = None) -> str | None:
        """The column that the method learns from, if it does not learn from the marks."""
        return self.settings.options_of(method or self.settings.method).get("learn_from")

    def has_examples(self, method: str | None = None) -> bool:
        """Whether there is a column to learn from, or both a good and a bad mark."""
        return self.learned_column(method) is not None or has_good_and_bad(self.marks)

    def ranker_version(self, method: str | None = None) -> str:
        key = method or self.settings.method
        return digest(self.sites_version, key, self.settings.options_of(key))

    def ranking_version(self, method: str | None = None) -> str:
        forecasts = find_method(method or self.settings.method).forecasts
        from_marks = forecasts or self.learned_column(method) is None
        return digest(self.ranker_version(method), self.marks_version if from_marks else None)

    @cached_property
    def marks_version(self) -> str:
        return digest(self.marks)

    def prepare(self, method: str | None = None) -> Ranker:
        key = method or self.settings.method

        def make() -> Ranker:
            return Ranker(self.prepared, key, self.settings.options_of(key))

        doing = "Learning how these sites relate…"
        return self.cached("rankers", self.ranker_version(key), make, doing, most=3)

    def rank(self, method: str | None = None, monitor: Monitor | None = None) -> Ranking:
        ranker, version = self.prepare(method), self.ranking_version(method)
        return self.cached(
            "rankings", version, lambda: ranker.rank(self.marks, monitor), "Ranking the sites…"
        )

    @cached_property
    def target(self) -> Target | None:
        """The results that the chosen method learns from. If they are unusable, ranking says so."""
        try:
            return read_target(self.sites, self.settings.options_of(self.settings.method))
        except InputError:
            return None

    def truth_column(self) -> str | None:
        return truth_column(self.sites, self.settings.truth, self.target, self.marks)

    def truth(self) -> Truth | None:
        settings = self.settings
        return read_truth(self.sites, settings.truth, settings.options, self.target, self.marks)

    def evidence(self, ranking: Ranking, progress: Progress = no_progress) -> Evidence:
        """Against the chosen truth."""
        truth = truth_for(ranking, self.settings.truth, self.settings.options, self.marks)
        return find_evidence(ranking, truth, self.settings.evidence_top, self.marks, progress)

    def best_evidence(self, ranking: Ranking, progress: Progress = no_progress) -> Evidence:
        """The firmest that there is, for the report."""
        choice, options, top = (
            self.settings.truth,
            self.settings.options,
            self.settings.evidence_top,
        )
        return best_evidence(ranking, choice, options, top, self.marks, progress)

    def contenders(self) -> list[MethodResult]:
        return contenders(self.settings.options, self.settings.method)

    def compare_methods(self, progress: NamedProgress) -> Comparison:
        options, in_use = self.settings.options, self.settings.method
        return compare_methods(self.prepared, self.marks, self.truth(), options, in_use, progress)

    def shortlist(self, ranking: Ranking, progress: Progress = no_progress) -> Shortlist | None:
        """None if no shortlist is asked for."""
        rules = self.settings.shortlist
        if not rules.count:
            return None
        is_timed = rules.travel and (rules.apart or rules.from_stores)
        network = self.surroundings.network(rules.travel) if is_timed else None
        return choose_shortlist(ranking, rules, progress, network, self.market(ranking))

    def market(self, ranking: Ranking) -> Market | None:
        """None without a layer of demand."""
        rules = self.settings.shortlist
        if not rules.market:
            return None

        def make() -> Market:
            stores = rules.existing_stores(self.sites)
            return Market(Setting.of(self.sites, stores, rules.market, self.surroundings), ranking)

        inputs = (self.settings.layers, self.settings.recipe.speeds, rules.market)
        # The market holds its ranking, so no other can have that id.
        return self.cached(
            "markets", (id(ranking), inputs, rules.stores, rules.store_condition), make
        )

    def layer_data(self, layer: Layer) -> LayerData:
        if layer.digest in self.layers:
            return self.layers[layer.digest]
        assert self.project
        return stored_layer(self.project, self.cache, layer)

    @cached_property
    def surroundings(self) -> Surroundings:
        """The layers, ready to describe any sites as they do the project's."""
        settings = self.settings
        make = partial(surroundings_for, self.sites, settings, self.layer_data)
        return self.cached(
            "surroundings", (settings.layers, settings.recipe, feature_inputs(settings)), make
        )

    def enrich(self, sites: Sites) -> Sites:
        """New sites with the project's features from layers, if it has any."""
        if not self.settings.derived:
            return sites
        return self.surroundings.enrich(without_derived(sites, self.settings))

    def score_new(
        self, ranking: Ranking, table: pd.DataFrame | Sites, progress: Progress = no_progress
    ) -> NewSites:
        """New sites under the ranking's model. Their positions are read as the table's are."""
        if self.settings.derived:
            table = self.enrich(conform(without_derived(ranking.sites, self.settings), table))
        return NewSites(ranking, table, progress=progress)

    def engagement(self, ranking: Ranking, shortlist: Shortlist | None = None) -> Engagement:
        """What deliverables are made from. The next method adds its slow parts."""
        return Engagement(
            ranking,
            self.name,
            self.marks,
            self.settings,
            shortlist,
            surroundings=self.surroundings,
            market=self.market(ranking),
        )

    def with_findings(self, engagement: Engagement, progress: Progress = no_progress) -> Engagement:
        ranking = engagement.ranking

        def part(number: int) -> Progress:
            return lambda share: progress((number + share) / 4)

        evidence = _or_why_not(lambda: self.best_evidence(ranking, part(0)))
        steps, thresholds = _or_why_not(lambda: ranking.steps(part(1))), None
        if not isinstance(steps, Message) and any(it.is_scale for it in steps.values()):
            thresholds = _or_why_not(lambda: self.thresholds(ranking, part(2)))
        card = _or_why_not(lambda: make_scorecard(ranking))
        accuracy: Accuracy | Message
        if isinstance(card, Message):
            accuracy = card
        elif isinstance(evidence, Message):
            accuracy = evidence
        else:
            accuracy = _or_why_not(partial(check_scorecard, ranking, evidence, part(3)))
        drawn = None if isinstance(thresholds, Message) else thresholds
        return replace(engagement, findings=Findings(evidence, steps, drawn, card, accuracy))

    def thresholds(self, ranking: Ranking, progress: Progress = no_progress) -> Intervals:
        """The ranking's own, or else those that ordinal LMNN learns from the same examples."""
        fit = ranking.model.ordinal_fit
        if fit is None:
            key, known = interval_method().key, ranking.examples
            options = self.settings.options_of(key).items()
            own = {name: value for name, value in options if name not in TARGET_OPTIONS}
            ranker, monitor = Ranker(ranking.prepared, key, own), as_monitor(progress)
            if isinstance(known, Results):
                rows = known.target.sample(known.rows, _SAMPLE_FOR_THRESHOLDS)
                fit = ranker.fit_results(replace(known, rows=rows), monitor).ordinal_fit
            else:
                fit = ranker.fit(known, monitor).ordinal_fit
        if fit is None:
            fact = "Ordinal LMNN needs both good and bad examples."
            raise InputError(fact, "Mark some of each.", code="too_few_marks")
        return read_intervals(fit.estimator, fit.X, fit.columns)


def _or_why_not(find: Callable[[], T]) -> T | Message:
    try:
        return find()
    except InputError as lack:
        return lack.message


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:16]
