"""What a ranking method is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.rows import in_fixed_order
from ordmetric_core.learners.smooth_basis import SmoothBasis
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.cohorts import Growth
from ordmetric_core.ranking.target import Target

# Up to this many sites, a method keeps hundreds of numbers for each, so that new marks are answered
# at once. Beyond it that would take gigabytes, and they are worked out again when needed.
MOST_KEPT_ROWS = 400_000

ORDMETRIC, PAPER_BASELINES, CONSULTANTS = (
    "Ordmetric",
    "The paper's baselines",
    "What consultants use",
)


@dataclass(frozen=True)
class Examples:
    """The marked rows, with +1 for good, -1 for bad and 0 for middling.

    ``kinds`` numbers the good examples' kinds from 1, with 0 for none. None means no kinds at all.
    """

    rows: Rows
    targets: Floats
    kinds: Rows | None = None

    def take(self, kept: Mask | Rows) -> "Examples":
        kinds = None if self.kinds is None else self.kinds[kept]
        return Examples(self.rows[kept], self.targets[kept], kinds)

    @property
    def good(self) -> Rows:
        return self.rows[self.targets > 0]

    @property
    def bad(self) -> Rows:
        return self.rows[self.targets < 0]

    @property
    def neutral(self) -> Rows:
        return self.rows[self.targets == 0]

    @property
    def good_kinds(self) -> Rows:
        """The numbers of the kinds that have an example."""
        kinds = np.zeros_like(self.rows) if self.kinds is None else self.kinds
        return np.unique(kinds[self.targets > 0])


@dataclass(frozen=True, eq=False)
class Results:
    """The ``rows`` of a column to learn from, in a fair order, and marks on other sites."""

    target: Target
    rows: Rows
    marks: Examples

    def merits(self, rows: Rows) -> Floats:
        """These rows' results, turned so that higher is better."""
        values = self.target.values[rows]
        return values if self.target.higher_is_better else -values

    def notice(self, n_learned: int, of_marks: str = ", not from marks") -> Message:
        """What a model that learned from this many of the results says of that."""
        column, count = self.target.column, np.count_nonzero(np.isfinite(self.target.values))
        part = f"a sample of {n_learned:,} of " if n_learned < count else ""
        fact = f'Learned from "{column}" on {part}the {count:,} sites that have it{of_marks}.'
        return Message(f"{fact} {self.target.direction}", code="learned_from_column", column=column)


@dataclass(frozen=True)
class Option:
    """A method's setting. ``choices`` maps what the dashboard offers to values, default first.

    The value of "weights" or "directions" is a number for each feature, with an editor of its own.
    ``report_label`` stands in for a label that speaks to the analyst.
    """

    key: str
    label: str
    help: str
    choices: Mapping[str, Any]
    advanced: bool = False
    editor: Literal["choice", "weights", "directions"] = "choice"
    report_label: str = ""

    @property
    def default(self) -> Any:
        return next(iter(self.choices.values()))


@dataclass(frozen=True)
class InputColumn:
    """A column that an ordinal learner takes. A nominal feature has one for each category."""

    name: str
    feature: str
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class OrdinalFit:
    """An estimator with thresholds, and what it was fitted on. A higher ``y`` is better."""

    estimator: Any
    X: Floats
    y: Floats
    columns: tuple[InputColumn, ...]


class Forecaster(ABC):
    """Turns a model's scores into the units of the column that it learned from.

    Forecasts come as (n, 3): the median, and the ends of a range for ``level`` of the results.

    Attributes
    ----------
    rows : ndarray
        The rows whose results were learned from.
    relevance : ndarray
        The size of each feature column's effect, as a share of all of theirs.
    growth : Growth or None
        How new stores behave, if it learned from a history. Its forecasts are then for a new store.
    """

    rows: Rows
    relevance: Floats
    growth: Growth | None = None

    def in_year(self, year: int | None) -> Self:
        """For this full year of a new store's trading. It takes a ``growth``."""
        raise NotImplementedError

    def forecast_stores(
        self, features: Features, scores: Floats, rows: Rows, level: float
    ) -> Floats:
        """For these rows of the table as the stores that they are, and not as new ones."""
        return self.forecast(features, scores, level)

    @abstractmethod
    def encode(self, features: Features) -> Features:
        """Any rows as they are encoded beside the stores alone."""

    @abstractmethod
    def forecast(self, features: Features, scores: Floats, level: float) -> Floats:
        """For any rows, given their scores."""

    @abstractmethod
    def left_out(self, level: float) -> Floats:
        """For ``rows``, each from the others' results."""

    @abstractmethod
    def expected(self, scores: Floats) -> Floats:
        """The mean result at each score. Not for classes."""

    @abstractmethod
    def draw_results(self, sample: Features, scores: Floats, count: int) -> Floats:
        """Seeded draws of these rows' results, (rows, count). Not for classes."""


class Model(ABC):
    """A frozen score function. Higher is better."""

    notices: tuple[Message | str, ...] = ()
    # Set by the models of a method that learns intervals.
    ordinal_fit: OrdinalFit | None = None
    # Set by the models that a method which forecasts has learned from results.
    forecaster: Forecaster | None = None
    # How far a site's true value typically lies from its score, if the model gives uncertainty.
    error: float | None = None

    @abstractmethod
    def score(self, features: Features) -> Floats:
        """Score any rows."""

    def score_known(self, features: Features) -> Floats:
        """Score the rows that the method was prepared on. Override this to reuse that work."""
        return self.score(features)

    def project(self, features: Features) -> Floats | None:
        """Rows on the model's own axes, if it has more than the score.

        Straight distances between the results are the model's learned distances.
        """
        return None

    def spreads(self, features: Features) -> Floats | None:
        """What each row adds to any squared distance, if its place on the axes has a variance."""
        return None

    def nearest_kind(self, features: Features) -> Rows | None:
        """For each row, the number of the kind of good that it is most like, if there are kinds."""
        return None

    @property
    def messages(self) -> tuple[Message, ...]:
        return tuple(
            Message(notice, code="method_notice") if isinstance(notice, str) else notice
            for notice in self.notices
        )


@dataclass(frozen=True)
class Formula(Model):
    """A score that is a plain function of the encoded features."""

    function: Callable[[Floats], Floats]
    notices: tuple[Message | str, ...] = ()

    def score(self, features: Features) -> Floats:
        return in_fixed_order(self.function, features.matrix)


def sample_notice(label: str, size: int) -> tuple[Message, ...]:
    fact = f"{label} learned the table's shape from a sample of {size:,} sites, then scored all."
    return (Message(fact, code="sampled_sites"),)


def landmark_shortcut(basis: SmoothBasis) -> tuple[str, ...]:
    if basis.exact:
        return ()
    return (f"sites are compared through a sample of {basis.n_landmarks:,}",)


class Method(ABC):
    """A way to rank. Creating one does all the work that does not depend on the examples.

    A method declares what it can do, and callers read that: none tests for its class or key.

    Attributes
    ----------
    summary, description : str
        A sentence for the analyst, and for the report a clause that follows "The method, LABEL,".
    learns_from_results : bool
        Whether it has :meth:`fit_results`. Every method learns from marks.
    forecasts : bool
        Whether, from results, its models have a ``forecaster`` and take marks as further evidence.
    learns_intervals : bool
        Whether its models have an ``ordinal_fit``.
    suggests_sites : bool
        Whether it has :meth:`suggest`. If not, the default method suggests for it.
    is_slow_to_refit : bool
        If so, the dashboard trains it in the background, and checks that refit it do so less often.
    revision : int
        Goes up when a release improves its scores, so that older projects can be told.
    results : Results or None
        The results that it will learn from, if it is prepared for those and not for marks.
    uses_position : bool
    shortcuts : tuple of str
        What stands in for the whole table, as clauses. A model's notices name the larger samples.
    """

    key: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]
    description: ClassVar[str] = ""
    family: ClassVar[str] = ORDMETRIC
    options: ClassVar[tuple[Option, ...]] = ()
    learns_from_results: ClassVar[bool] = False
    forecasts: ClassVar[bool] = False
    learns_intervals: ClassVar[bool] = False
    suggests_sites: ClassVar[bool] = False
    is_slow_to_refit: ClassVar[bool] = False
    revision: ClassVar[int] = 1
    uses_position = False
    shortcuts: tuple[str, ...] = ()

    def __init__(
        self, features: Features, chosen: Mapping[str, Any], results: Results | None = None
    ) -> None:
        self.features, self.results = features, results
        self.settings = {option.key: option.default for option in self.options}
        if unknown := [key for key in chosen if key not in self.settings]:
            raise InputError(
                f'The method "{self.key}" has no option "{unknown[0]}".',
                f"Its options are: {', '.join(self.settings) or 'none'}.",
                code="unknown_option",
            )
        self.settings.update(chosen)
        self.prepare()

    def prepare(self) -> None:  # noqa: B027 - a method may have nothing to prepare
        """Do the work that every set of marks shares."""

    @abstractmethod
    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        """Learn from examples, of which at least one is good and one is bad."""

    def fit_kinds(self, examples: Examples, monitor: Monitor | None) -> Model | None:
        """One model for several kinds of good. With None, :meth:`fit` is called for each kind."""
        return None

    def on_one_scale(self, models: list[Model], examples: Examples) -> list[Model]:
        """The models for each kind of good, made comparable if they are not already."""
        return models

    def with_directions(self, model: Model) -> Model:
        """A ranking by similarity, tilted by what this method's options say of the features."""
        return model

    def fit_results(self, results: Results, monitor: Monitor | None) -> Model:
        """Learn from some rows of a column of classes or numbers."""
        raise NotImplementedError

    def suggest(self, known: Examples | Results, allowed: Rows, count: int) -> Rows:
        """The allowed rows whose answers would teach most, the best first."""
        raise NotImplementedError

    def describe(self) -> list[str]:
        """How it ranks with these settings, in sentences for the report."""
        if not self.description:
            return [f"The method is {self.label}.", self.summary]
        return [f"The method, {self.label}, {self.description}"]

    def refuse(self, key: str, wanted: str) -> InputError:
        """The error for an option's value that cannot be used."""
        fact = f'The option "{key}" is {self.settings[key]!r}.'
        return InputError(fact, f"Give {wanted}.", code="bad_option", value=key)
