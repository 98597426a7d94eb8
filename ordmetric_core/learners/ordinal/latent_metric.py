"""What the estimators built on expected distances share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.ordinal.descent import TrainingSet
from ordmetric_core.learners.ordinal.latent import (
    DISTRIBUTIONS,
    LatentRows,
    LatentScales,
    Parameters,
    moments,
)
from ordmetric_core.learners.ordinal.levels import LevelCoder
from ordmetric_core.learners.parameters import check_choice, check_count, check_number
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.progress import Monitor


class LatentMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A metric, thresholds and shapes, however they are learned."""

    distribution: str
    levels: str | ArrayLike | None
    scales: ArrayLike | None
    n_bins: int | None
    shrinkage: float
    learn_metric = True

    def transform(self, X: ArrayLike) -> Floats:
        """Map rows to ``Lμ``, of shape (n_samples, n_features)."""
        return self._embed(X)[0]

    def spread(self, X: ArrayLike) -> Floats:
        """Each row's variance term ``tr(M Var[z])``, of shape (n_samples,)."""
        return self._embed(X)[1]

    def expected_distances(self, X: ArrayLike, Y: ArrayLike | None = None) -> Floats:
        """The paper's equation 3 between all rows of X and of Y. It is a squared distance."""
        points, spreads = self._embed(X)
        others, other_spreads = (points, spreads) if Y is None else self._embed(Y)
        return np.asarray(cdist(points, others, "sqeuclidean") + spreads[:, None] + other_spreads)

    def _embed(self, X: ArrayLike) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        return self._scales.embed(self._parameters, self._coder.code(rows))

    def _validate(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[Floats, NDArray[Any]]:
        # A fit that fails or is cancelled must not leave the last one's metric on new levels.
        self.__dict__.pop("_parameters", None)
        check_choice("distribution", self.distribution, DISTRIBUTIONS)
        check_number("shrinkage", self.shrinkage, zero_allowed=True)
        if self.n_bins is not None:
            check_count("n_bins", self.n_bins)
        return validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", **checks)

    def _set_up(
        self, X: Floats, groups: NDArray[Any], monitor: Monitor | None
    ) -> tuple[TrainingSet, Parameters, Rows]:
        """The problem, its first parameters, and the rows' order in it: by group, then content."""
        levels = np.zeros(X.shape[1]) if self.levels is None else self.levels
        self._coder = LevelCoder(np.sort(X, axis=0), levels, self.scales, self.n_bins)
        self._scales = LatentScales(self._coder.n_levels, self._coder.weights)
        coded = self._coder.code(X)
        order = np.lexsort((distinct_rows(coded)[1], groups))
        shape, n_free = DISTRIBUTIONS[self.distribution]
        rows = LatentRows(self._scales, coded[order])
        problem = TrainingSet(rows, self.shrinkage, self.learn_metric, n_free, monitor)
        return problem, self._scales.start(shape), order

    def _keep(self, problem: TrainingSet, parameters: Parameters) -> None:
        """Publish the result. Thresholds get a mean width of 1, and their scale moves into L."""
        scales = self._scales
        self._parameters = parameters
        self._n_features_out = len(parameters.factor)
        self.components_ = parameters.factor * scales.weights
        self.thresholds_ = [np.empty(0) for _ in scales.weights]
        self.positions_ = [np.empty(0) for _ in scales.weights]
        self.shapes_ = np.full((len(scales.weights), 3), np.nan)
        self.shapes_[scales.ordinal] = parameters.shapes
        for column, start, count in zip(scales.ordinal, scales.starts, scales.counts, strict=True):
            widths = parameters.widths[start : start + count]
            edges = np.concatenate([[0], np.cumsum(widths)]) / widths.mean()
            self.thresholds_[column] = edges + self._coder.lowest[column] - 0.5
            rises = moments(self.shapes_[[column]])[0] * np.diff(edges)
            self.positions_[column] = self.thresholds_[column][:-1] + rises
            self.components_[:, column] *= widths.mean()
        self.metric_ = self.components_.T @ self.components_
        self.loss_curve_ = np.array(problem.loss_curve)
        if problem.monitor:
            problem.monitor(1.0, problem.loss_curve[-1] if problem.loss_curve else 0.0)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_parameters")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class _SingleBlasThread:
    """BLAS's own threads would only fight with the solver's over these thin matrices.

    The limit holds for the whole process, so of several fits at once the last to end lifts it.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._limit = ExitStack()

    @cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


single_blas_thread = _SingleBlasThread()
