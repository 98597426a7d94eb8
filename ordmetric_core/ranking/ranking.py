"""A method prepared on a table, and the ranking that it gives for a set of marks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.messages import Message, worded
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.contributions import explain_site
from ordmetric_core.ranking.geometry import Geometry
from ordmetric_core.ranking.kinds import fit_kinds
from ordmetric_core.ranking.marks import GoodIds, Mark, SiteIds, Verdict, collect_marks, kind_names
from ordmetric_core.ranking.methods import find_method, method_for
from ordmetric_core.ranking.methods.base import Examples, Method, Model
from ordmetric_core.ranking.prepared import Duplicates, PreparedSites
from ordmetric_core.ranking.similarity import Similarity
from ordmetric_core.ranking.target import TARGET_OPTIONS, Target, read_target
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
        chosen = method_for(method, options)
        if self.target and prepared.sites.column(self.target.column).role.is_feature:
            prepared = PreparedSites(prepared.sites.with_role(self.target.column, Role.IGNORED))
        self.prepared = prepared
        own = {key: value for key, value in options.items() if key not in TARGET_OPTIONS}
        self.method = chosen(prepared.features, own)
        self.duplicates = (
            Duplicates(prepared.features, True)
            if self.method.uses_position
            else prepared.duplicates
        )

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        if len(examples.good_kinds) > 1:
            return fit_kinds(self.method, examples, monitor)
        if len(examples.good) and len(examples.bad):
            return self.method.fit(examples, monitor)
        return Similarity(self.prepared.features, examples)

    def score_each(self, models: Iterable[Model]) -> Iterator[Floats]:
        """Each model's final scores of the table's rows."""
        return (
            _rounded(scores)[self.duplicates.first] for scores in self.method.score_each(models)
        )

    def rank(self, marks: Mapping[str, Mark], monitor: Monitor | None = None) -> "Ranking":
        """Learn from the column that the options name, or else from the marks."""
        if self.target:
            rows = self.target.filled(self.prepared.content_order(self.target.values))
            return self.rank_from_results(self.target, rows, monitor)
        return self.rank_from_marks(marks, monitor)

    def rank_from_results(
        self, target: Target, rows: Rows, monitor: Monitor | None = None
    ) -> "Ranking":
        model = self.method.fit_results(target, rows, monitor)
        return Ranking(self, {}, model, rows, target.column)

    def rank_from_marks(
        self, marks: Mapping[str, Mark], monitor: Monitor | None = None
    ) -> "Ranking":
        if not can_rank(marks):
            hint = "Mark a few of each, then rank again."
            raise InputError("No site is marked good or bad.", hint, code="no_marks")
        examples = self.prepared.examples(marks)
        return Ranking(self, dict(marks), self.fit(examples, monitor), examples.rows)

    def suggest(self, marks: Mapping[str, Mark], count: int, skipped: Iterable[str] = ()) -> Rows:
        """Unmarked rows whose answers would teach most, the best first.

        With no marks they are a varied start. ``skipped`` sites are not offered.
        """
        if not isinstance(count, int | np.integer) or count < 0:
            fact = f"The number of sites to suggest is {count!r}."
            raise InputError(fact, "Give 0 or more.", code="bad_count")
        taken = self.prepared.sites.keys.isin([*marks, *skipped])
        by_id = self.prepared.best_first(np.zeros(len(taken)))
        return self._adviser.suggest(self.prepared.examples(marks), by_id[~taken[by_id]], count)

    @cached_property
    def _adviser(self) -> Method:
        if self.method.suggests_sites:
            return self.method
        return find_method(DEFAULT_METHOD)(self.prepared.features, {"position": False})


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
        self.ranker, self.prepared = ranker, ranker.prepared
        self.sites = ranker.prepared.sites
        self.marks = marks
        self.method, self.uses_position = ranker.method.key, ranker.method.uses_position
        self.model = model
        self.values: Floats = next(ranker.score_each([model]))

    @property
    def scores(self) -> "pd.Series[float]":
        """Scores by site id, in input order. Higher is better."""
        return pd.Series(self.values, index=self.sites.ids, name="score", copy=True)

    @cached_property
    def order(self) -> Rows:
        """Row numbers, best first."""
        return self.prepared.best_first(self.values)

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

    def suggest(self, n: int = 1) -> list[Any]:
        """The ids of the unmarked sites whose answers would teach most, the best first."""
        return list(self.sites.ids[self.ranker.suggest(self.marks, n)].tolist())

    def similar(self, site_id: Hashable, n: int = 5) -> list[Any]:
        """The ids of the sites most like this one under the learned metric, nearest first."""
        (row,) = self.sites.rows([site_id])
        return list(self.sites.ids[self.geometry.similar(row, n)].tolist())

    @cached_property
    def messages(self) -> tuple[Message, ...]:
        found = [*self.model.messages, *self.prepared.encoder.messages]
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
        """Rank the same sites from these marks alone, reusing the prepared work."""
        return self.ranker.rank_from_marks(collect_marks(self.sites, good, bad, neutral))

    def score(self, new_table: pd.DataFrame | Sites) -> "pd.Series[float]":
        """Score new sites under the frozen model. A known site gets exactly its old score."""
        new, features = self.prepared.encode_new(new_table)
        return pd.Series(self.score_features(features), index=new.ids, name="score")

    def score_features(self, features: Features) -> Floats:
        known = self.ranker.duplicates.find(features)
        return np.where(known >= 0, self.values[known], _rounded(self.model.score(features)))

    def __repr__(self) -> str:
        source = f'from "{self.learned_from}"' if self.learned_from else f"{len(self.marks)} marks"
        return f"<Ranking of {len(self.sites):,} sites by {self.method}, {source}>"


def free_name(sites: Sites, name: str) -> str:
    """The name of an added column: it gives way if the user's table has one like it."""
    taken = {column.casefold() for column in sites.frame.columns}
    while name in taken:
        name = f"ordmetric_{name}"
    return name


def _rounded(scores: Floats) -> Floats:
    return np.asarray(np.round(scores, _DECIMALS) + 0.0, dtype=np.float64)  # no negative zero
