"""What SSDML and SSKDML share: the axes that part labelled concepts in a smooth basis."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.parameters import check_count
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.learners.smooth_basis import SmoothBasis

UNLABELLED = -1

# An axis shorter than this share of the labelled rows' spread is rounding noise.
_AXIS_FLOOR = 1e-8


class ConceptLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """Solves the paper's equation 6 in the basis that a subclass builds."""

    n_components: int | None

    @abstractmethod
    def _build_basis(self, X: Floats, n_concepts: int) -> SmoothBasis:
        """Check the parameters and do the label-free work."""

    def prepare(self, X: ArrayLike) -> SmoothBasis:
        """Do the work that needs no labels, for ``X`` of shape (n_samples, n_features).

        The result is the basis that ``fit`` uses for two concepts. The estimator is unchanged.
        """
        return self._build_basis(check_array(X, dtype=np.float64), n_concepts=2)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from ``X`` (n_samples, n_features) and ``y`` (n_samples,), -1 where unlabelled."""
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        if self.n_components is not None:
            check_count("n_components", self.n_components)
        labelled = np.flatnonzero(labels != UNLABELLED)
        check_classification_targets(labels[labelled])
        classes, concepts = np.unique(labels[labelled], return_inverse=True)
        if len(classes) < 2:
            raise ValueError(
                f"y must label at least 2 concepts besides {UNLABELLED}, which means unlabelled; "
                f"got {len(classes)} class(es)."
            )
        self.basis_ = self._build_basis(rows, len(classes))
        self.classes_ = classes
        # Sums round by their order, so it must not be the order in which the rows came.
        order = np.lexsort((distinct_rows(rows[labelled])[1], concepts))
        axes, eigenvalues = concept_axes(
            self.basis_.transform(rows[labelled[order]]), concepts[order]
        )
        self.axes_ = axes[:, : self.n_components]
        self.eigenvalues_ = eigenvalues[: self.n_components]
        self._n_features_out = len(self.eigenvalues_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Project rows, seen or unseen, on the learned axes: shape (n_samples, n_axes)."""
        return self._project(X)

    @available_if(lambda self: not hasattr(self, "classes_") or len(self.classes_) == 2)
    def decision_function(self, X: ArrayLike) -> Floats:
        """Score rows, higher for the larger of two labels: shape (n_samples,)."""
        return self._project(X)[:, 0]

    def _project(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "axes_")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return self.basis_.transform(rows, self.axes_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def concept_axes(coordinates: Floats, concepts: Rows) -> tuple[Floats, Floats]:
    """The unit eigenvectors (as columns) and eigenvalues of the between-concept scatter.

    Each axis points towards the last concept. Where all concepts have the same mean, there is one
    axis, of zeros.
    """
    counts = np.bincount(concepts)
    centred = coordinates - coordinates.mean(axis=0)
    means = np.stack([centred[concepts == concept].mean(axis=0) for concept in range(len(counts))])
    means -= counts @ means / counts.sum()
    _, lengths, axes = np.linalg.svd(np.sqrt(counts)[:, None] * means, full_matrices=False)
    n_axes = min(len(counts) - 1, int(np.sum(lengths > _AXIS_FLOOR * np.linalg.norm(centred))))
    if n_axes == 0:
        return np.zeros((coordinates.shape[1], 1)), np.zeros(1)
    axes = axes[:n_axes].T
    return axes * np.where(means[-1] @ axes < 0, -1, 1), lengths[:n_axes] ** 2
