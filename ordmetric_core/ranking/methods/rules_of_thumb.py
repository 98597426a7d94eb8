"""The scores that a consultant would work out in a spreadsheet."""

from collections.abc import Mapping
from numbers import Real

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import (
    CONSULTANTS,
    Examples,
    Formula,
    Method,
    Model,
    Option,
)
from ordmetric_core.sites.columns import Role

WEIGHTS = Option(
    "weights",
    "Weights",
    "Your own weight for each feature, by name. A negative weight means that less is better.",
    {"Equal, with signs from the marks": None},
    editor="weights",
)


def signs_from_marks(features: Features, examples: Examples) -> Floats:
    """For each encoded column, +1 if the good marks have more of it, -1 if less, and else 0."""
    good, bad = (features.matrix[rows].mean(axis=0) for rows in (examples.good, examples.bad))
    # Rounding keeps noise from giving a sign to a feature on which the marks agree.
    return np.asarray(np.sign(np.round(good - bad, 12)))


class WeightedSum(Method):
    key = "weighted_sum"
    label = "Weighted sum"
    summary = "Adds up the features' ranks, with equal weights or your own."
    description = "ranks the sites on each feature and adds those ranks up."
    family = CONSULTANTS
    options = (WEIGHTS,)

    def prepare(self) -> None:
        columns = [self.features.columns[index] for index in self.features.sources]
        self._weights = np.ones(len(columns))
        self._signed_by_marks = np.ones(len(columns), dtype=bool)
        self._notices: tuple[Message, ...] = ()
        if (own := self.settings[WEIGHTS.key]) is None:
            return
        if not isinstance(own, Mapping):
            example = '{"footfall": 2, "rent": -1}'
            raise self.refuse(WEIGHTS.key, f"a number for each feature by name, such as {example}")
        for name, weight in own.items():
            if not (isinstance(weight, Real) and np.isfinite(float(weight))):
                fact = f'The weight of "{name}" is {weight!r}.'
                raise InputError(fact, "Give a number.", code="bad_weight", column=name)
        self._weights = np.array([float(own.get(column.name, 0)) for column in columns])
        if not self._weights.any():
            names = ", ".join(dict.fromkeys(column.name for column in columns))
            fact = "No feature has a weight other than 0."
            raise InputError(fact, f"Give one to any of: {names}.", code="no_weights")
        self._weights /= np.abs(self._weights).max()
        # Categories have no more or less, so the marks must say which of them are good.
        self._signed_by_marks = np.array([column.role is Role.NOMINAL for column in columns])
        self._weights[self._signed_by_marks] = np.abs(self._weights[self._signed_by_marks])
        # Not an error, because saved weights outlive a change of a column's role.
        known = {column.name for column in self.features.columns}
        self._notices = tuple(
            Message(f'"{name}" is not a feature, so its weight is not used.', code="weight_unused")
            for name, weight in own.items()
            if weight and name not in known
        )

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        signs = np.where(self._signed_by_marks, signs_from_marks(self.features, examples), 1)
        weights = signs * self._weights
        return Formula(lambda rows: rows @ weights, self._notices)

    def describe(self) -> list[str]:
        return [
            *super().describe(),
            "The weights were set beforehand, not learned."
            if self.settings[WEIGHTS.key]
            else "All features weigh the same, and the marks decide whether more or less is "
            "better.",
        ]


class DistanceToGood(Method):
    key = "distance_to_good"
    label = "Distance to the good sites"
    summary = "The closer to the average good mark, the better. Bad marks play no part."
    description = (
        "scores each site by how close its features are to the average of the good sites. The bad "
        "marks play no part in that average."
    )
    family = CONSULTANTS

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        ideal = self.features.matrix[examples.good].mean(axis=0)
        return Formula(lambda rows: -np.linalg.norm(rows - ideal, axis=1))
