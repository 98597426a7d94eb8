"""What a ranking method is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.rows import in_fixed_order
from ordmetric_core.learners.smooth_basis import SmoothBasis
from ordmetric_core.progress import Monitor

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

    def take(self, kept: NDArray[np.bool_] | Rows) -> "Examples":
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


@dataclass(frozen=True)
class Option:
    """A method's setting. ``choices`` maps what the dashboard offers to values, default first."""

    key: str
    label: str
    help: str
    choices: Mapping[str, Any]
    advanced: bool = False

    @property
    def default(self) -> Any:
        return next(iter(self.choices.values()))


class Model(ABC):
    """A frozen score function. Higher is better."""

    notices: tuple[str, ...] = ()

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

    def draw_scores(self, features: Features, count: int) -> Floats | None:
        """Seeded draws of the prepared rows' scores, (n, count), if the model knows its doubt."""
        return None


@dataclass(frozen=True)
class Formula(Model):
    """A score that is a plain function of the encoded features."""

    function: Callable[[Floats], Floats]
    notices: tuple[str, ...] = ()

    def score(self, features: Features) -> Floats:
        return in_fixed_order(self.function, features.matrix)


def sample_notice(label: str, size: int) -> tuple[str, ...]:
    return (f"{label} learned the table's shape from a sample of {size:,} sites, then scored all.",)


def landmark_shortcut(basis: SmoothBasis) -> tuple[str, ...]:
    if basis.exact:
        return ()
    return (f"sites are compared through a sample of {basis.n_landmarks:,}",)


class Method(ABC):
    """A way to rank. Creating one does all the work that does not depend on the marks."""

    key: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]
    family: ClassVar[str] = ORDMETRIC
    options: ClassVar[tuple[Option, ...]] = ()
    uses_position = False
    # What stands in for the whole table, as clauses. A model's notices name the larger samples.
    shortcuts: tuple[str, ...] = ()

    def __init__(self, features: Features, chosen: Mapping[str, Any]) -> None:
        self.features = features
        self.settings = {option.key: option.default for option in self.options}
        if unknown := [key for key in chosen if key not in self.settings]:
            raise InputError(
                f'The method "{self.key}" has no option "{unknown[0]}". '
                f"Its options are: {', '.join(self.settings) or 'none'}."
            )
        self.settings.update(chosen)
        self.prepare()

    def prepare(self) -> None:  # noqa: B027 - a method may have nothing to prepare
        """Do the work that every set of marks shares."""

    @abstractmethod
    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        """Learn from examples, of which at least one is good and one is bad."""

    def score_each(self, models: Iterable[Model]) -> Iterator[Floats]:
        """Each model's scores of the prepared rows. Override this where one pass can serve all."""
        return (model.score_known(self.features) for model in models)
