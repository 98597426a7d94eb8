"""Methods that part the good marks from the bad, and learn nothing from unmarked sites."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.kernels import DISTANCE_SAMPLE, typical_distance
from ordmetric_core.learners.projections import Projection, kernel_lda, lda, rbf_features
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import (
    CONSULTANTS,
    PAPER_BASELINES,
    Examples,
    Formula,
    Method,
    Model,
)

_MOST_LANDMARKS = 300
SEPARATES = "finds the combination of features that best tells the good sites from the bad"


@dataclass(frozen=True)
class _Labelled:
    """The good and the bad marks' features, with class 1 for good."""

    X: Floats
    y: Rows

    @classmethod
    def of(cls, features: Features, examples: Examples) -> "_Labelled":
        decided = examples.targets != 0
        good = examples.targets[decided] > 0
        return cls(features.matrix[examples.rows[decided]], good.astype(np.intp))

    def anchor(self, axis: Projection, notices: tuple[Message, ...] = ()) -> Model:
        """Scale an axis so that good marks average +1 and bad ones -1."""
        places = axis(self.X)[:, 0]
        good, bad = places[self.y == 1].mean(), places[self.y == 0].mean()
        factor = 2 / (good - bad) if abs(good - bad) > 1e-9 else 0.0
        return Formula(lambda rows: (axis(rows)[:, 0] - (good + bad) / 2) * factor, notices)


class LinearDiscriminant(Method):
    key = "lda"
    label = "LDA"
    summary = "The straight axis that best parts good marks from bad. It ignores unmarked sites."
    description = f"{SEPARATES}. Each feature gets one learned weight."
    family = PAPER_BASELINES

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        marks = _Labelled.of(self.features, examples)
        return marks.anchor(lda(marks.X, marks.y))


class KernelDiscriminant(Method):
    key = "kernel_lda"
    label = "Kernel LDA"
    summary = "LDA with an axis that can bend."
    description = f"{SEPARATES}. The effect of a feature may be curved."
    family = PAPER_BASELINES

    def prepare(self) -> None:
        matrix = self.features.matrix
        self._length = typical_distance(matrix[distinct_rows(matrix)[0][:DISTANCE_SAMPLE]])

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        marks = _Labelled.of(self.features, examples)
        distinct, _ = distinct_rows(marks.X)
        features = rbf_features(marks.X[distinct[:_MOST_LANDMARKS]], self._length)
        fact = f"{self.label} builds its kernel on a sample of {_MOST_LANDMARKS} of the marks."
        notices = (Message(fact, code="sampled_marks"),) if len(distinct) > _MOST_LANDMARKS else ()
        return marks.anchor(kernel_lda(marks.X, marks.y, features), notices)


class Logistic(Method):
    key = "logistic_regression"
    label = "Logistic regression"
    summary = "One weight for each feature, fitted to the marks. The score is the log odds of good."
    description = (
        "fits one weight for each feature to the good and the bad sites, and adds the weighted "
        "features up."
    )
    family = CONSULTANTS

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        from sklearn.linear_model import LogisticRegression

        marks = _Labelled.of(self.features, examples)
        return Formula(LogisticRegression(max_iter=1000).fit(marks.X, marks.y).decision_function)
