"""A method prepared on a table, and the ranking that it gives for a set of marks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.contributions import explain_site
from ordmetric_core.ranking.duplicates import Duplicates
from ordmetric_core.ranking.geometry import Geometry
from ordmetric_core.ranking.kinds import SeveralKinds, fit_kinds
from ordmetric_core.ranking.marks import GoodIds, Mark, SiteIds, Verdict, collect_marks, kind_names
from ordmetric_core.ranking.methods import DEFAULT_METHOD, find_method
from ordmetric_core.ranking.methods.base import Examples, Model
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.similarity import Similarity
from ordmetric_core.ranking.suggestions import suggest_rows
from ordmetric_core.ranking.target import TARGET_OPTIONS, read_target
from ordmetric_core.sites.columns import Role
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
        if self.target:
            if method not in (DEFAULT_METHOD, OrdinalMetric.key):
                raise InputError(
                    f'The method "{method}" cannot learn from a column. Use "{OrdinalMetric.key}".'
                )
            method = OrdinalMetric.key
            if prepared.sites.column(self.target.column).role.is_feature:
                prepared = PreparedSites(prepared.sites.with_role(self.target.column, Role.IGNORED))
        self.prepared = prepared
        own = {key: value for key, value in options.items() if key not in TARGET_OPTIONS}
        self.method = find_method(method)(prepared.features, own)
        self.duplicates = (
            Duplicates(prepared.features, True)
            if self.method.uses_position
            else prepared.duplicates
        )

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        if several := fit_kinds(self.method, examples, monitor):
            return several
        if len(examples.good) and len(examples.bad):
            return self.method.fit(examples, monitor)
        return Similarity(self.prepared.features, examples)

    def score_each(self, models: Iterable[Model]) -> Iterator[Floats]:
        """Each model's final scores of the table's rows."""
        return (_tidy(scores)[self.duplicates.first] for scores in self.method.score_each(models))

    def rank(self, marks: Mapping[str, Mark], monitor: Monitor | None = None) -> "Ranking":
        """Learn from the column that the options name, or else from the marks."""
        if self.target and isinstance(self.method, OrdinalMetric):
            rows = self.target.filled(self.prepared.content_order(self.target.values))
            model = self.method.fit_column(self.target, rows, monitor)
            return Ranking(self, {}, model, rows, self.target.column)
        return self.rank_from_marks(marks, monitor)

    def rank_from_marks(
        self, marks: Mapping[str, Mark], monitor: Monitor | None = None
    ) -> "Ranking":
        if not can_rank(marks):
            raise InputError("No site is marked good or bad. Mark a few of each, then rank again.")
        examples = self.prepared.examples(marks)
        return Ranking(self, dict(marks), self.fit(examples, monitor), examples.rows)


class Ranking:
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
        The column that was learned from in place of marks.
    """

    def __init__(
        self,
        ranker: Ranker,
        marks: dict[str, Mark],
        model: Model,
        training_rows: Rows,
        learned_from: str | None = None,
    ) -> None:
        self.training_rows: Rows = np.sort(training_rows)
        self.learned_from = learned_from
        self.ranker = ranker
        self.sites = ranker.prepared.sites
        self.marks = marks
        self.method = ranker.method.key
        self.model = model
        self.values: Floats = next(ranker.score_each([model]))

    @property
    def scores(self) -> "pd.Series[float]":
        """Scores by site id, in input order. Higher is better."""
        return pd.Series(self.values, index=self.sites.ids, name="score", copy=True)

    @cached_property
    def order(self) -> Rows:
        """Row numbers, best first."""
        return self.ranker.prepared.best_first(self.values)

    @cached_property
    def ranks(self) -> Rows:
        """Each row's rank. The best site has rank 1."""
        ranks = np.empty_like(self.order)
        ranks[self.order] = np.arange(1, len(ranks) + 1)
        return ranks

    @property
    def table(self) -> pd.DataFrame:
        """The user's columns plus ``rank`` and ``score``, best first."""
        added = {
            free_name(self.sites, "rank"): self.ranks,
            free_name(self.sites, "score"): self.values,
        }
        return self.sites.frame.assign(**added).iloc[self.order].reset_index(drop=True)

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.model, self.ranker.prepared.features, self.values)

    def nearest_kinds(self, rows: Sequence[int]) -> list[str]:
        """The kind of good that each of these rows is most like. "" stands for no kind."""
        if not isinstance(self.model, SeveralKinds) or not rows:
            return [""] * len(rows)
        names = kind_names(self.marks)
        features = self.ranker.prepared.features.take(list(rows))
        return [names[number] for number in self.model.nearest_kind(features)]

    def explain(self, site_id: Hashable) -> "pd.Series[float]":
        """Each feature's contribution to a site's score. They add up to it, less the mean score."""
        return explain_site(self, self.sites.rows([site_id])[0])

    def suggest(self, n: int = 1) -> list[Any]:
        """The ids of the unmarked sites whose answers would teach most, the best first."""
        return list(self.sites.ids[suggest_rows(self.ranker, self.marks, n)].tolist())

    def similar(self, site_id: Hashable, n: int = 5) -> list[Any]:
        """The ids of the sites most like this one under the learned metric, nearest first."""
        (row,) = self.sites.rows([site_id])
        return list(self.sites.ids[self.geometry.similar(row, n)].tolist())

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What the user should know about this ranking."""
        notices = [*self.model.notices, *self.ranker.prepared.encoder.notices]
        if np.ptp(self.values) == 0:
            notices.append(
                "The good and the bad examples have the same features, so all sites tie. "
                "Mark sites that differ, or add a column that tells them apart."
            )
        notices += [
            f'The table has its own "{name}" column, so the new one is "{free}".'
            for name in ("rank", "score")
            if (free := free_name(self.sites, name)) != name
        ]
        return tuple(notices)

    @property
    def shortcuts(self) -> tuple[str, ...]:
        """What the method samples or approximates to save time, beyond what the notices say."""
        # Marks of one kind give a ranking by similarity, in which the method has no part.
        is_used = self.learned_from or has_good_and_bad(self.marks)
        taken = self.ranker.method.shortcuts if is_used else ()
        return (f"To save time, {listed(taken)}.",) if taken else ()

    def with_marks(self, good: GoodIds = (), bad: SiteIds = (), neutral: SiteIds = ()) -> "Ranking":
        """Rank the same sites from these marks alone, reusing the prepared work."""
        return self.ranker.rank_from_marks(collect_marks(self.sites, good, bad, neutral))

    def score(self, new_table: pd.DataFrame | Sites) -> "pd.Series[float]":
        """Score new sites under the frozen model. A known site gets exactly its old score."""
        new, features = self.ranker.prepared.encode_new(new_table)
        return pd.Series(self.score_features(features), index=new.ids, name="score")

    def score_features(self, features: Features) -> Floats:
        known = self.ranker.duplicates.find(features)
        return np.where(known >= 0, self.values[known], _tidy(self.model.score(features)))

    def __repr__(self) -> str:
        source = f'from "{self.learned_from}"' if self.learned_from else f"{len(self.marks)} marks"
        return f"<Ranking of {len(self.sites):,} sites by {self.method}, {source}>"


def free_name(sites: Sites, name: str) -> str:
    """The name of an added column: it gives way if the user's table has one like it."""
    taken = {column.casefold() for column in sites.frame.columns}
    while name in taken:
        name = f"ordmetric_{name}"
    return name


def _tidy(scores: Floats) -> Floats:
    return np.asarray(np.round(scores, _DECIMALS) + 0.0, dtype=np.float64)  # no negative zero
