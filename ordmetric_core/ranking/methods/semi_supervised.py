"""Ranking by SSDML and SSKDML (Song et al., 2007)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.smooth_basis import SmoothBasis
from ordmetric_core.learners.ssdml import SSDML
from ordmetric_core.learners.sskdml import SSKDML
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import (
    MOST_KEPT_ROWS,
    Examples,
    Method,
    Model,
    Option,
    landmark_shortcut,
    sample_notice,
)
from ordmetric_core.ranking.methods.discriminants import SEPARATES

# A middling mark is a vaguer statement than a good or a bad one: it takes this many to move their
# mean score halfway to zero.
_MIDDLING_HALFWAY = 2.0

_LEARNS = f"{SEPARATES}, while similar sites in the whole table keep similar scores"

_WIDTH = Option(
    "width",
    "How smooth",
    "A smooth ranking follows broad trends. A detailed one follows each example closely, and "
    "needs more marks. This is the width of the RBF kernel.",
    {"Automatic": "auto", "Detailed": 0.4, "Balanced": 1.0, "Smooth": 2.5},
)
_KERNEL = Option(
    "kernel",
    "Kernel",
    "The feature map that replaces X in the paper's equation 5.",
    {"RBF": "rbf", "Polynomial": "polynomial", "Linear": "linear"},
    advanced=True,
)
_RIDGE = Option(
    "ridge",
    "Ridge ε",
    "Added to the denominator of the paper's equation 5, as a share of its trace.",
    {"Automatic": "auto", "0.00001": 1e-5, "0.001": 1e-3, "0.03": 0.03, "1": 1.0},
    advanced=True,
)
_NEIGHBOURS = Option(
    "n_neighbors",
    "Neighbours k",
    "How many similar sites each site is tied to in the graph.",
    {"10": 10, "5": 5, "20": 20, "40": 40},
    advanced=True,
)


@dataclass(frozen=True)
class _Axis(Model):
    basis: SmoothBasis
    coordinates: Floats | None
    direction: Floats
    offset: float
    notices: tuple[Message, ...]

    def score(self, features: Features) -> Floats:
        return self.basis.transform(features.matrix, self.direction[:, None])[:, 0] - self.offset

    def score_known(self, features: Features) -> Floats:
        if self.coordinates is None:
            return self.score(features)
        return self.coordinates @ self.direction - self.offset


class _SemiSupervised(Method):
    estimator: ClassVar[type[SSDML] | type[SSKDML]]

    def prepare(self) -> None:
        self.basis = self.estimator(**self.settings).prepare(self.features.matrix)
        self.shortcuts = landmark_shortcut(self.basis)
        self.coordinates: Floats | None = None
        if len(self.features) <= MOST_KEPT_ROWS:
            self.coordinates = self.basis.transform(self.features.matrix)

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        """Take the paper's axis, scaled so that good examples average +1 and bad ones -1."""
        good, bad = self._centre(examples.good), self._centre(examples.bad)
        middle, half_step = (good + bad) / 2, (good - bad) / 2
        direction = _reciprocal(half_step, scale=middle)
        if count := len(examples.neutral):
            # Turn the axis so that middling examples near zero, while good and bad stay put.
            away = self._centre(examples.neutral) - middle
            miss = away @ direction
            turn = _reciprocal(away - miss * half_step, scale=away)
            direction = direction - count / (count + _MIDDLING_HALFWAY) * miss * turn
        notices = sample_notice(self.label, self.basis.n_rows) if self.basis.sampled else ()
        return _Axis(self.basis, self.coordinates, direction, float(middle @ direction), notices)

    def _centre(self, rows: Rows) -> Floats:
        if self.coordinates is None:
            return np.asarray(self.basis.transform(self.features.matrix[rows]).mean(axis=0))
        return np.asarray(self.coordinates[rows].mean(axis=0))


def _reciprocal(vector: Floats, scale: Floats) -> Floats:
    """The shortest ``w`` with ``w @ vector == 1``, or zero if the vector is rounding noise."""
    length = float(vector @ vector)
    return vector / length if length > 1e-12 * float(scale @ scale) else np.zeros_like(vector)


class KernelMetric(_SemiSupervised):
    key = "sskdml"
    label = "SSKDML"
    summary = "Pulls good and bad examples apart while similar sites stay together. It can bend."
    description = f"{_LEARNS}. The effect of a feature may be curved."
    revision = 2
    options = (_WIDTH, _KERNEL, _RIDGE, _NEIGHBOURS)
    estimator = SSKDML


class LinearMetric(_SemiSupervised):
    key = "ssdml"
    label = "SSDML"
    summary = "The straight-line form of SSKDML: one learned weight for each feature."
    description = f"{_LEARNS}. Each feature gets one learned weight."
    options = (_RIDGE, _NEIGHBOURS)
    estimator = SSDML
