"""The scores that a consultant would work out in a spreadsheet."""

from collections.abc import Mapping
from numbers import Real

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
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
    family = CONSULTANTS
    options = (WEIGHTS,)

    def prepare(self) -> None:
        columns = [self.features.columns[index] for index in self.features.sources]
        self._weights = np.ones(len(columns))
        self._signed_by_marks = np.ones(len(columns), dtype=bool)
        self._notices: tuple[str, ...] = ()
        if (own := self.settings[WEIGHTS.key]) is None:
            return
        _check_weights(own)
        self._weights = np.array([float(own.get(column.name, 0)) for column in columns])
        if not self._weights.any():
            names = ", ".join(dict.fromkeys(column.name for column in columns))
            raise InputError(f"No feature has a weight other than 0. Give one to any of: {names}.")
        self._weights /= np.abs(self._weights).max()
        # Categories have no more or less, so the marks must say which of them are good.
        self._signed_by_marks = np.array([column.role is Role.NOMINAL for column in columns])
        self._weights[self._signed_by_marks] = np.abs(self._weights[self._signed_by_marks])
        # Not an error, because saved weights outlive a change of a column's role.
        known = {column.name for column in self.features.columns}
        self._notices = tuple(
            f'"{name}" is not a feature, so its weight is not used.'
            for name, weight in own.items()
            if weight and name not in known
        )

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        signs = np.where(self._signed_by_marks, signs_from_marks(self.features, examples), 1)
        weights = signs * self._weights
        return Formula(lambda rows: rows @ weights, self._notices)


def _check_weights(weights: object) -> None:
    if not isinstance(weights, Mapping):
        raise InputError(
            f'The option "weights" is {weights!r}. Give a number for each feature by name, '
            'such as {"footfall": 2, "rent": -1}.'
        )
    for name, weight in weights.items():
        if not (isinstance(weight, Real) and np.isfinite(float(weight))):
            raise InputError(f'The weight of "{name}" is {weight!r}. Give a number.')


class DistanceToGood(Method):
    key = "distance_to_good"
    label = "Distance to the good sites"
    summary = "The closer to the average good mark, the better. Bad marks play no part."
    family = CONSULTANTS

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        ideal = self.features.matrix[examples.good].mean(axis=0)
        return Formula(lambda rows: -np.linalg.norm(rows - ideal, axis=1))
