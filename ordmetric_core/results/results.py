"""What follows from a study's sites, marks and spec. Each result is worked out when first read.

A project stores no model: fitting is repeatable, so its inputs are enough. Nothing here starts a
background job. Slow steps are methods that take a callback, and the dashboard runs them as jobs.
"""

import secrets
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.cache import Cache, digest
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.comparison import (
    Comparison,
    MethodResult,
    NamedProgress,
    compare_methods,
    contenders,
)
from ordmetric_core.evaluation.evidence import Evidence, best_evidence, find_evidence, truth_for
from ordmetric_core.evaluation.importance import Response, importance, responses
from ordmetric_core.evaluation.intervals.thresholds import Intervals, learn_thresholds
from ordmetric_core.evaluation.scorecard import Accuracy, Scorecard, check_scorecard, make_scorecard
from ordmetric_core.evaluation.stability import Stability, rank_stability
from ordmetric_core.evaluation.towns import town_test
from ordmetric_core.evaluation.truth import Truth, read_truth, truth_column
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.surroundings import Surroundings, check_placed
from ordmetric_core.history.backtest import Backtest, backtest
from ordmetric_core.history.levels import History
from ordmetric_core.history.notices import history_notices
from ordmetric_core.history.status import cohorts_of
from ordmetric_core.history.trading import Trading
from ordmetric_core.history.transfers import Transfers, measure_transfers
from ordmetric_core.messages import Message, worded
from ordmetric_core.planning.closures import closure_table
from ordmetric_core.planning.coverage import by_unserved_demand
from ordmetric_core.planning.market.inputs import MarketInputs
from ordmetric_core.planning.market.market import Market
from ordmetric_core.planning.money import SiteCosts
from ordmetric_core.planning.picking import choose_shortlist
from ordmetric_core.planning.rules import Stores
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.totals import has_sales
from ordmetric_core.planning.zones import Zone, find_zones, has_zones
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.cohorts import Growth
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.methods.base import Method
from ordmetric_core.ranking.new_sites import NewSites
from ordmetric_core.ranking.order import Order
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, Ranking, can_rank, has_good_and_bad
from ordmetric_core.ranking.target import Target, read_target
from ordmetric_core.results import notices
from ordmetric_core.results.history import performance, trading_of
from ordmetric_core.results.layers import (
    known_stores,
    store_features,
    surroundings_for,
    unpacked,
    with_features,
    without_derived,
    without_repeats,
)
from ordmetric_core.results.presented import best_sites
from ordmetric_core.results.record import record_of
from ordmetric_core.results.words import with_words, words_version
from ordmetric_core.sites.columns import CLOSED, Column, Role
from ordmetric_core.sites.describing import conform
from ordmetric_core.sites.found_positions import has_found_positions, placed_like
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Remembered, Spec
from ordmetric_core.storage.scenarios import Scenario

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Sources:
    """Where the large parts come from. ``version`` changes whenever the table or a role does.

    ``read`` gives a project's attachment by name, and ``layers`` holds those of no project.
    ``history`` is likewise an attachment's name and what it holds.
    ``scenarios`` and ``remembered`` are only handed on, from opening a project to saving one.
    """

    version: str
    load_sites: Callable[[], Sites]
    read: Callable[[str], bytes]
    layers: Mapping[str, LayerData] = field(default_factory=dict)
    history: tuple[str, Trading] | None = None
    scenarios: tuple[Scenario, ...] = ()
    remembered: Remembered = Remembered()


@dataclass(frozen=True, eq=False, repr=False)
class StudyResults:
    """The part of :class:`Study` that pages and deliverables read.

    A version changes whenever the inputs that it stands for do. Results are cached by version, so
    studies that share a ``cache`` share their work. ``method`` is by default the chosen one.
    With ``keeps_features``, the table's features from layers serve even if they are outdated.
    """

    name: str
    marks: Mapping[str, Mark]
    spec: Spec
    sources: Sources
    cache: Cache
    keeps_features: bool = False
    # Whether it holds an earlier ranking, while newer marks or settings await training.
    is_stale: bool = False
    opening_messages: tuple[Message, ...] = ()

    @classmethod
    def _of(cls, **parts: Any) -> Self:
        """Parts beyond the fields stand in for the cached results of those names."""
        made = object.__new__(cls)
        vars(made).update(parts)
        return made

    def _changed(self, **changes: Any) -> Self:
        return self._of(**{it.name: getattr(self, it.name) for it in fields(self)} | changes)

    def keeping_features(self) -> Self:
        return self._changed(keeps_features=True)

    def with_layer_data(self, layer: Layer, data: LayerData) -> Self:
        """The layer takes the place of any of the same name."""
        if not (data.streets or layer.is_register):  # which the sites may be placed by
            check_placed(self._table)
        for column in layer.columns:
            data.numbers(column) if column in (*layer.sums, *layer.means) else data.cells(column)
        layer = layer.changed(attachment=f"layer {secrets.token_hex(16)}")
        sources = replace(self.sources, layers={**self.sources.layers, layer.attachment: data})
        return self._changed(
            spec=self.spec.with_layers([*self.spec.layers, layer]), sources=sources
        )

    @property
    def _table(self) -> Sites:
        """The sites, without waiting for features."""
        return self.sources.load_sites()

    def holding(self, ranking: Ranking, is_stale: bool = False) -> Self:
        """With a ranking that was trained elsewhere."""
        return self._changed(ranking=ranking, is_stale=is_stale)

    def holding_picks(self, picks: Shortlist | None) -> Self:
        """With the outcome of :meth:`pick`, or with no shortlist."""
        held = {} if self.is_unranked else {"ranking": self.ranking}
        return self._changed(picks=picks, **held)

    def cached(
        self, kind: str, version: Hashable, make: Callable[[], T], doing: str = "", most: int = 2
    ) -> T:
        """A result that depends on the table, and is let go with it."""
        return self.cache.get(kind, (self.sites_version, version), make, doing, most)

    @cached_property
    def sites_version(self) -> str:
        features = self.keeps_features or self.spec.features_version
        return digest(self.sources.version, features, words_version(self.spec))

    @cached_property
    def sites(self) -> Sites:
        """The table, with the features from the layers."""

        def load() -> Sites:
            sites = self.sources.load_sites()
            if not self.keeps_features:
                sites = with_features(sites, self.spec, self.layer_data, self.history_of)
            return with_words(sites, self.spec)

        return self.cached("sites", None, load, "Opening the table…")

    def layer_data(self, layer: Layer) -> LayerData:
        if layer.attachment in self.sources.layers:
            return self.sources.layers[layer.attachment]
        # The earliest projects all have one name for their layer.
        key = self.sources.version if layer.attachment == "surroundings" else layer.attachment

        def load() -> LayerData:
            return unpacked(self.sources.read(layer.attachment))

        return self.cache.get("layers", (None, key), load, "Opening a layer…", most=8)

    def history_of(self, sites: Sites) -> History | None:
        """The sites count only if their own columns are the history."""
        if (choices := self.spec.history) is None:
            return None
        if not choices.attachment:
            return History(trading_of(choices, sites, self.sources.read), choices)

        def make() -> History:
            name, held = self.sources.history or ("", None)
            trading = held if name == choices.attachment else None
            return History(trading or trading_of(choices, sites, self.sources.read), choices)

        return self.cache.get("histories", (None, digest(choices)), make, "Reading the history…")

    @cached_property
    def history(self) -> History | None:
        """None too if the table lacks its levels, because they could not be worked out."""
        choices = self.spec.history
        if choices is None or choices.column not in self.sites.frame:
            return None
        return self.cached("history", None, lambda: self.history_of(self.sites))

    @property
    def learns_from_history(self) -> bool:
        return bool(self.history and self.learned_column() == self.history.choices.column)

    @property
    def growth(self) -> Growth | None:
        """How new stores behave, if the ranking forecasts from a history."""
        forecasts = self.ranking.forecasts if self.learns_from_history else None
        return forecasts.growth if forecasts else None

    @cached_property
    def surroundings(self) -> Surroundings:
        """The layers, ready to describe any sites as they do the study's."""
        return self.cached(
            "surroundings",
            (self.spec.layers, self.spec.recipe),
            lambda: surroundings_for(self.sites, self.spec, self.layer_data),
        )

    @cached_property
    def stores(self) -> Stores:
        return self.cached(
            "store rule", self._stores_version, lambda: self.spec.stores_in(self.sites)
        )

    @cached_property
    def is_store(self) -> Mask:
        """If the rule for existing stores no longer fits, none is, and the shortlist says so."""
        return self.cached(
            "stores", self._stores_version, lambda: known_stores(self.sites, self.spec)
        )

    @property
    def _stores_version(self) -> Hashable:
        return self.spec.stores, self.spec.target

    @cached_property
    def hides_marked(self) -> bool:
        if self.spec.hide_marked is not None:
            return self.spec.hide_marked
        return self.cached("hexagons", None, lambda: resolution_of(self.sites) is not None)

    @cached_property
    def hidden(self) -> Mask:
        """The sites that top lists and zones leave out: stores, and perhaps the marked ones."""
        found = self.is_store | self.sites.has_status(CLOSED)
        if self.hides_marked:
            found[self.sites.rows(list(self.marks))] = True
        return found

    @property
    def has_candidates(self) -> bool:
        """Whether some sites are existing stores, and others are not."""
        return bool(self.is_store.any() and not self.is_store.all())

    @property
    def method(self) -> type[Method]:
        return find_method(self.spec.method)

    def learned_column(self, method: str | None = None) -> str | None:
        """The column that the method learns from, if it does not learn from the marks alone."""
        can_learn = find_method(method or self.spec.method).learns_from_results
        return self.spec.target.column if self.spec.target and can_learn else None

    def _target_options(self, method: str | None = None) -> dict[str, Any]:
        target, history = self.spec.target, self.history
        if not (target and self.learned_column(method)):
            return {}
        if not (history and target.column == history.choices.column):
            return target.options
        cohorts = self.cached("cohorts", None, lambda: cohorts_of(history, self.sites))
        return target.options | {"cohorts": cohorts}

    @cached_property
    def target(self) -> Target | None:
        """The results that the chosen method learns from. If they are unusable, ranking says so."""
        try:
            return read_target(self.sites, self._target_options())
        except InputError:
            return None

    @property
    def marks_count(self) -> bool:
        """Whether marks change the ranking."""
        return self.method.forecasts or self.learned_column() is None

    def has_examples(self, method: str | None = None) -> bool:
        """Whether there is a column to learn from, or both a good and a bad mark."""
        return self.learned_column(method) is not None or has_good_and_bad(self.marks)

    def can_rank(self, method: str | None = None) -> bool:
        return self.has_examples(method) or can_rank(self.marks)

    def prepared(self, method: str | None = None) -> PreparedSites:
        """No result is a feature, also for a method that learns from the marks alone."""
        spec = self.spec
        names = {*(spec.history.own_columns if spec.history else ())}
        names |= {spec.target.column} if spec.target and not self.learned_column(method) else set()
        unused = tuple(it.name for it in self.sites.feature_columns if it.name in names)

        def make() -> PreparedSites:
            ignored = [Column(name, Role.IGNORED) for name in unused]
            sites = self.sites.with_columns(ignored) if unused else self.sites
            kept = frozenset(self.spec.kept_features)
            return PreparedSites(sites if kept == sites.kept else replace(sites, kept=kept))

        return self.cached("features", (unused, self.spec.kept_features), make)

    def ranker_version(self, method: str | None = None) -> str:
        key = method or self.spec.method
        options, spec = self.spec.options_of(key), self.spec
        return digest(self.sites_version, key, options, spec.target, spec.kept_features)

    @cached_property
    def marks_version(self) -> str:
        return digest(dict(self.marks))

    def ranking_version(self, method: str | None = None) -> str:
        forecasts = find_method(method or self.spec.method).forecasts
        from_marks = forecasts or self.learned_column(method) is None
        return digest(self.ranker_version(method), self.marks_version if from_marks else None)

    def prepare(self, method: str | None = None) -> Ranker:
        key = method or self.spec.method

        def make() -> Ranker:
            options = self.spec.options_of(key) | self._target_options(key)
            return Ranker(self.prepared(key), key, options)

        doing = "Learning how these sites relate…"
        return self.cached("rankers", self.ranker_version(key), make, doing, most=3)

    def rank(self, method: str | None = None) -> Ranking:
        ranker, version = self.prepare(method), self.ranking_version(method)
        return self.cached(
            "rankings", version, lambda: ranker.rank(self.marks), "Ranking the sites…"
        )

    @cached_property
    def ranking(self) -> Ranking:
        return self.rank()

    def best_candidates(self, count: int) -> Rows:
        """The best rows that are not hidden, or the best of all if every row is."""
        best = self.ranking.order[: count + np.count_nonzero(self.hidden)]
        return (best if self.hidden.all() else best[~self.hidden[best]])[:count]

    @cached_property
    def has_zones(self) -> bool:
        return self.cached("has zones", None, lambda: has_zones(self.sites))

    @cached_property
    def zones(self) -> list[Zone]:
        if not self.has_zones:
            return []
        return self.cached(
            "zones",
            (self.ranking, self.hidden.tobytes()),
            lambda: find_zones(self.ranking, self.hidden, self.surroundings.streets),
        )

    @property
    def is_unranked(self) -> bool:
        """Whether it plans for coverage, with nothing to learn from."""
        return bool(self.spec.rules.aim == "coverage" and self.spec.market) and not self.can_rank()

    @cached_property
    def order(self) -> Order:
        """The ranking or, without one, the sites by the demand that they would cover."""
        if not self.is_unranked:
            return self.ranking
        inputs = self._market_inputs
        return self.cached("coverage order", inputs, lambda: by_unserved_demand(inputs))

    @cached_property
    def forecasting(self) -> Order:
        """A method that does not forecast leaves that to the default one, so no unit changes."""
        if self.spec.target and not self.method.forecasts:
            with suppress(InputError):
                return self.rank(DEFAULT_METHOD)
        return self.order

    @cached_property
    def _market_inputs(self) -> MarketInputs:
        def make() -> MarketInputs:
            stores = without_repeats(self.stores.among(self.sites), self.sites, self.spec)
            return MarketInputs.of(
                self.sites, stores, self.spec.market, self.surroundings, self.spec.delivery.labels
            )

        version = self.spec.market, self.stores, self.spec.target, self.spec.layers
        return self.cached("market inputs", version, make)

    def check_named_actions(self) -> None:
        """Raise InputError unless the closures and moves that the user has named can be made."""
        self._market_inputs.settled  # noqa: B018

    @cached_property
    def market(self) -> Market | None:
        """None without a layer of demand."""
        if not self.spec.market:
            return None
        given = self._market_inputs, self.forecasting if has_sales(self.forecasting) else self.order
        return self.cached("markets", given, lambda: Market(*given, self.measured_transfers))

    @cached_property
    def costs(self) -> SiteCosts | None:
        return (
            SiteCosts.of(self.spec.costs, self.forecasting, self.spec.delivery.currency)
            if self.spec.costs
            else None
        )

    def pick(self, progress: Progress = no_progress) -> Shortlist | None:
        """Search for the plan that the rules ask for, if they do."""
        if not (rules := self.spec.rules).is_searched:
            return None
        is_timed = rules.travel and (rules.apart or rules.from_stores)
        network = self.surroundings.network(rules.travel) if is_timed else None
        return choose_shortlist(
            self.order, rules, self.stores, progress, network, self.market, self.costs
        )

    @cached_property
    def picks(self) -> Shortlist | None:
        return self.pick()

    @cached_property
    def plan(self) -> Shortlist:
        """The ``picks``, or else only the closures, moves and competitors that were named."""
        if self.picks:
            return self.picks
        costs, rules = self.costs if self.spec.has_plan else None, self.spec.rules
        return Shortlist(
            self.order, self.stores, np.arange(0), rules, market=self.market, costs=costs
        )

    @cached_property
    def each_closure(self) -> pd.DataFrame:
        """By row, the least loss first. See `Study.closures`."""
        if (market := self.market) is None:
            hint = "Name a layer's demand first."
            raise InputError(
                "What a closure loses depends on the market.", hint, code="aim_needs_demand"
            )
        return closure_table(market, self.costs, self.spec.rules.aim == "coverage")

    @cached_property
    def presented(self) -> Shortlist:
        """What documents show: the shortlist or, without one, the best candidates."""
        if self.picks or self.spec.market.changes_something or self.is_unranked:
            return self.plan
        return best_sites(self.ranking, self.spec.rules, self.stores, self.hidden, self.zones)

    def enrich(self, sites: Sites) -> Sites:
        """New sites with the study's features from layers, if it has any."""
        if not (derived := self.sites.derived):
            return sites
        return self.surroundings.enrich(sites, drop=derived)

    def score_new(self, table: pd.DataFrame | Sites, progress: Progress = no_progress) -> NewSites:
        """New sites under the ranking's model. They are placed as the table's sites were."""
        if self.sites.derived or has_found_positions(self.sites):
            new = conform(without_derived(self.ranking.sites), table)
            table = self.enrich(placed_like(self.sites, new, self.surroundings.finders))
        return NewSites(self.ranking, table, progress=progress)

    def truth_column(self) -> str | None:
        return truth_column(self.sites, self.spec.truth, self.target, self.marks)

    def truth(self) -> Truth | None:
        return read_truth(self.sites, self.spec.truth, self.spec.target, self.target, self.marks)

    def evidence(self, progress: Progress = no_progress) -> Evidence:
        """The ranking, tested against the chosen truth on sites that it did not learn from."""
        truth = truth_for(self.ranking, self.spec.truth, self.spec.target, self.marks)
        top = self.spec.evidence_top
        return self._with_backtest(
            lambda step: find_evidence(self.ranking, truth, top, self.marks, step), progress
        )

    def _with_backtest(self, find: Callable[[Progress], Evidence], progress: Progress) -> Evidence:
        if not self.growth:
            return find(progress)
        found = find(lambda share: progress(0.6 * share))
        return replace(found, backtest=self.past_openings(lambda it: progress(0.6 + 0.4 * it)))

    def require_history(self) -> History:
        if not (self.history and self.learns_from_history):
            fact = "This needs a ranking that learns from the stores' results over time."
            raise InputError(fact, "Add a history.", code="no_history")
        return self.history

    def past_openings(self, progress: Progress = no_progress) -> Backtest:
        history, ranking = self.require_history(), self.ranking
        ranking.require_forecasts()
        features = partial(store_features, self.sites, self.spec, self.layer_data)
        return self.cached(
            "backtest", ranking.ranker, lambda: backtest(ranking, history, features, progress)
        )

    @cached_property
    def measured_transfers(self) -> Transfers | None:
        if (history := self.history) is None:
            return None
        places = np.vstack([self.sites.positions, [np.nan, np.nan]])
        return self.cached(
            "transfers",
            None,
            lambda: measure_transfers(history, places[history.trading.site_rows(self.sites)]),
        )

    @cached_property
    def store_performance(self) -> pd.DataFrame:
        return performance(self.ranking, self.history if self.learns_from_history else None)

    def best_evidence(self, progress: Progress = no_progress) -> Evidence:
        """The firmest that there is, for the report."""
        choices = self.spec.truth, self.spec.target, self.spec.evidence_top
        return self.cached(
            "best evidence",
            (self.ranking, choices, self.marks_version),
            lambda: self._with_backtest(
                partial(best_evidence, self.ranking, *choices, self.marks), progress
            ),
        )

    def towns(self, progress: Progress = no_progress) -> tuple[Evidence | None, Message]:
        """The evidence with whole towns held out, and the verdict on another city."""
        ranking, doing = self.ranking, "Holding towns out…"
        return self.cached("towns", ranking, lambda: town_test(ranking, progress), doing)

    def importance(self) -> "pd.Series[int]":
        ranking = self.ranking
        doing = "Working out what matters…"
        return self.cached("importance", ranking, lambda: importance(ranking), doing)

    def responses(self, names: list[str]) -> list[Response]:
        ranking, doing = self.ranking, "Tracing the curves…"
        return self.cached("responses", (ranking, *names), lambda: responses(ranking, names), doing)

    def stability(self, top: int = 10) -> Stability:
        return rank_stability(self.ranking, top)

    def scorecard(self, progress: Progress = no_progress) -> Scorecard:
        ranking = self.ranking
        return self.cached("scorecard", ranking, lambda: make_scorecard(ranking, progress))

    def scorecard_accuracy(self, progress: Progress = no_progress) -> Accuracy:
        evidence = self.best_evidence(lambda share: progress(0.4 * share))
        return self.cached(
            "scorecard accuracy",
            evidence,
            lambda: check_scorecard(
                self.ranking, evidence, lambda share: progress(0.4 + 0.6 * share)
            ),
        )

    def thresholds(self, progress: Progress = no_progress) -> Intervals:
        options = self.spec.options
        return self.cached(
            "thresholds",
            (self.ranking, digest(options)),
            lambda: learn_thresholds(self.ranking, options, progress),
        )

    def contenders(self) -> list[MethodResult]:
        return contenders(self.spec.options, self._target_options())

    def compare_methods(self, progress: NamedProgress) -> Comparison:
        options, source = self.spec.options, self._target_options()
        return compare_methods(self.prepared(), self.marks, self.truth(), options, source, progress)

    @cached_property
    def ranking_messages(self) -> tuple[Message, ...]:
        """On the layers, the table and the ranking."""
        of_layers = (
            *self.opening_messages,
            *notices.layer_notices(self.surroundings.layers, self.spec.market.columns),
        )
        if history := self.history:
            of_layers += self.cached(
                "history notices", None, lambda: tuple(history_notices(history, self.sites))
            )
        if not self.can_rank():
            return (*of_layers, *self.sites.messages)
        ranking = self.ranking
        return (
            *([notices.STALE] if self.is_stale else []),
            *of_layers,
            *notices.table_notices(self.sites.messages, ranking),
            *ranking.messages,
            *(Message(fact, code="shortcuts") for fact in ranking.shortcuts),
            *notices.unused_marks(ranking, self.marks),
            *([self.towns()[1]] if self.spec.has_new_city else []),
        )

    @cached_property
    def plan_messages(self) -> tuple[Message, ...]:
        """On the shortlist and the market."""
        if not (self.can_rank() or self.is_unranked):
            return ()
        plan = self.plan
        found = [*plan.messages, *plan.market_messages]
        found += notices.picks_with_results(self.ranking, plan.rows) if self.can_rank() else []
        if (
            (plan.sales or plan.priced)
            and self.forecasting is not self.order
            and has_sales(self.forecasting)
        ):
            fact = f"{self.method.label} gives no forecasts, so sales are the default method's."
            found.append(Message(fact, code="sales_by_default_method"))
        return tuple(found)

    @property
    def messages(self) -> tuple[Message, ...]:
        say = self.spec.delivery.relabelled
        found = (*self.ranking_messages, *self.plan_messages)
        return tuple(
            replace(it, fact=say(it.fact), report_fact=it.report_fact and say(it.report_fact))
            for it in found
        )

    @cached_property
    def logo(self) -> bytes | None:
        return self.sources.read(name) if (name := self.spec.delivery.logo) else None

    @cached_property
    def shading(self) -> tuple[LayerData, str, bool] | None:
        return self.shaded_by(self.spec.delivery.shade)

    def shaded_by(self, name: str) -> tuple[LayerData, str, bool] | None:
        """The areas that have this column, the column, and whether it is a count."""
        spec = self.spec
        for layer in reversed(spec.layers if name else ()):
            if (data := self.layer_data(layer)).areas is not None and name in data.table:
                return (
                    data,
                    name,
                    name in (*layer.sums, *(it.column for it in spec.market.demand_parts)),
                )
        return None

    @property
    def notices(self) -> tuple[str, ...]:
        """Everything that was guessed, repaired or left out, and what bears on the figures."""
        return worded(self.messages)

    @property
    def title(self) -> str:
        return self.spec.title or self.name

    @cached_property
    def record(self) -> dict[str, Any]:
        return record_of(self.name, self.order, self.spec)

    @property
    def made_with(self) -> str:
        """The record in one line."""
        return "{software} {version}, {method}, fingerprint {fingerprint}".format(**self.record)
