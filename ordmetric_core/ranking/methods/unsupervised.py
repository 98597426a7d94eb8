"""The paper's baselines that find their axes without the marks, which only say which way is up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners import manifolds, projections
from ordmetric_core.learners.projections import Projection
from ordmetric_core.learners.rows import distinct_rows, in_fixed_order
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import (
    PAPER_BASELINES,
    Examples,
    Method,
    Model,
    sample_notice,
)

_AXES = 3
# In standard deviations of the first axis. A smaller gap between good and bad is rounding noise.
_LEAST_GAP = 1e-9
_ONE_END = (
    "The marks only decide which end is the good one, so the order may say little of quality."
)
_SPREAD = "lines the sites up along the direction in which they differ most"


@dataclass(frozen=True)
class _SignedAxes(Model):
    projection: Projection
    first_axis: Floats
    middle: Floats
    factors: Floats
    has_direction: bool
    notices: tuple[Message, ...]

    def score(self, features: Features) -> Floats:
        return self._place(features)[:, 0] if self.has_direction else np.zeros(len(features))

    def score_known(self, features: Features) -> Floats:
        if not self.has_direction:
            return np.zeros(len(features))
        return np.asarray((self.first_axis - self.middle[0]) * self.factors[0])

    def project(self, features: Features) -> Floats | None:
        return self._place(features) if len(self.factors) > 1 else None

    def _place(self, features: Features) -> Floats:
        return (in_fixed_order(self.projection, features.matrix) - self.middle) * self.factors


class _Unsupervised(Method):
    description = f"lines the sites up so that similar ones stay close together. {_ONE_END}"
    family = PAPER_BASELINES
    revision = 2
    learn: ClassVar[Callable[[Floats, int], Projection]]
    fewest_rows: ClassVar[int] = 2
    most_rows: ClassVar[int] = 1000

    def prepare(self) -> None:
        matrix = self.features.matrix
        rows = self._candidate_rows()
        if len(rows) < self.fewest_rows:
            raise InputError(
                f"{self.label} needs at least {self.fewest_rows} sites that differ in their "
                f"features, and this table has {len(rows)}.",
                "Choose another method, or add features.",
                code="too_few_distinct_sites",
            )
        sample = np.ascontiguousarray(matrix[rows[: self.most_rows]])
        self._notices = sample_notice(self.label, len(sample)) if len(sample) < len(rows) else ()
        self._projection = type(self).learn(sample, _AXES)
        self._coordinates = in_fixed_order(self._projection, matrix)
        self._unit = float(self._coordinates[rows, 0].std()) or 1.0

    def _candidate_rows(self) -> Rows:
        """Distinct rows, in an order of which any leading part is a fair sample."""
        return distinct_rows(self.features.matrix)[0]

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        """Turn each axis towards the good marks. The score is the first, in standard deviations."""
        good = self._coordinates[examples.good].mean(axis=0)
        bad = self._coordinates[examples.bad].mean(axis=0)
        gaps = (good - bad) / self._unit
        has_direction = bool(abs(gaps[0]) > _LEAST_GAP)
        notices = self._notices
        if not has_direction:
            fact = f"The first axis of {self.label} does not tell good marks from bad ones."
            notices += (Message(fact, code="axis_has_no_direction"),)
        factors = np.where(gaps < -_LEAST_GAP, -1, 1) / self._unit
        first_axis, middle = self._coordinates[:, 0], (good + bad) / 2
        return _SignedAxes(self._projection, first_axis, middle, factors, has_direction, notices)


class PrincipalComponents(_Unsupervised):
    key = "pca"
    label = "PCA"
    summary = "The direction in which sites differ most. Your marks only say which end is good."
    description = f"{_SPREAD}. {_ONE_END}"
    learn = projections.pca
    most_rows = 1_000_000

    def _candidate_rows(self) -> Rows:
        """Every site counts towards the variance, duplicates too."""
        distinct, copy_of = distinct_rows(self.features.matrix)
        return distinct[np.sort(copy_of)]


class LocalityPreserving(_Unsupervised):
    key = "lpp"
    label = "LPP"
    summary = "The direction that keeps similar sites closest. Your marks say which end is good."
    learn = projections.lpp
    most_rows = 5000


class KernelPrincipalComponents(_Unsupervised):
    key = "kernel_pca"
    label = "Kernel PCA"
    summary = "PCA with an axis that can bend. Your marks only say which end is good."
    description = f"{_SPREAD}, which may be curved. {_ONE_END}"
    learn = projections.kernel_pca


class KernelLocalityPreserving(_Unsupervised):
    key = "kernel_lpp"
    label = "Kernel LPP"
    summary = "LPP with an axis that can bend. Your marks only say which end is good."
    learn = projections.kernel_lpp
    most_rows = 5000


class LaplacianEigenmaps(_Unsupervised):
    key = "laplacian_eigenmaps"
    label = "Laplacian eigenmaps"
    summary = "The smoothest order along chains of similar sites. Your marks say which end is good."
    learn = manifolds.laplacian_eigenmaps
    fewest_rows = manifolds.FEWEST_ROWS


class LocallyLinear(_Unsupervised):
    key = "lle"
    label = "LLE"
    summary = "Keeps each site between its most similar ones. Your marks say which end is good."
    learn = manifolds.lle
    fewest_rows = manifolds.FEWEST_ROWS


class TangentAlignment(_Unsupervised):
    key = "ltsa"
    label = "LTSA"
    summary = "Lays small patches of similar sites flat. Your marks say which end is good."
    learn = manifolds.ltsa
    fewest_rows = manifolds.FEWEST_ROWS
