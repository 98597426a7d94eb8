"""Large-margin training and nearest-neighbour prediction, for plain and ordinal LMNN."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.multiclass import check_classification_targets

from ordmetric_core.arrays import Rows
from ordmetric_core.learners.concepts import check_count
from ordmetric_core.learners.ordinal.fast_solver import choose_first_triplets, solve_fast
from ordmetric_core.learners.ordinal.latent_metric import (
    LatentMetric,
    check_number,
    single_blas_thread,
)
from ordmetric_core.learners.ordinal.paper_solver import solve_paper
from ordmetric_core.learners.ordinal.triplets import Triplets
from ordmetric_core.progress import Monitor

_SOLVERS = {"fast": solve_fast, "paper": solve_paper}


class LargeMarginClassifier(ClassifierMixin, LatentMetric):
    push_weight: float
    margin: float
    n_neighbors: int
    n_targets: int | None
    solver: str
    target_rounds: int
    max_rounds: int

    def fit(self, X: ArrayLike, y: ArrayLike, monitor: Monitor | None = None) -> Self:
        """Learn from X of shape (n_samples, n_features) and the classes y.

        ``monitor(share_done, loss)`` is called after each step. If it raises, the fit ends.
        """
        self._check_settings()
        rows, classes = self._validate(X, y)
        check_classification_targets(classes)
        self.classes_, labels = np.unique(classes, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"y holds only one class ({self.classes_[0]}), so there is nothing to tell apart. "
                "Give rows of at least two classes."
            )
        problem, parameters, order = self._set_up(rows, labels, monitor)
        self._labels = labels[order]
        n_targets = self.n_targets or self.n_neighbors
        triplets = Triplets(self._labels, n_targets, self.push_weight, self.margin)
        with single_blas_thread():
            parameters = choose_first_triplets(problem, triplets, parameters)
            parameters = _SOLVERS[self.solver](
                problem, triplets, parameters, self.target_rounds, self.max_rounds
            )
            self.objective_ = problem.evaluate(parameters, triplets.loss)[0]
            points, spreads = problem.rows.embed(parameters)
        self.targets_ = np.empty_like(triplets.targets)
        self.targets_[order] = np.where(triplets.targets < 0, -1, order[triplets.targets])
        # With √v as one more coordinate, which is 0 for queries, an ordinary search is exact.
        self._search = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(points)))
        self._search.fit(np.column_stack([points, np.sqrt(spreads)]))
        self._keep(problem, parameters)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The commonest class among the rows of least expected distance."""
        points = self.transform(X)
        queries = np.column_stack([points, np.zeros(len(points))])
        nearest = self._search.kneighbors(queries, return_distance=False)
        return self.classes_[vote(self._labels[nearest])]

    def _check_settings(self) -> None:
        if self.solver not in _SOLVERS:
            raise ValueError(f"solver must be one of {', '.join(_SOLVERS)}; got {self.solver!r}.")
        check_number("push_weight", self.push_weight)
        check_number("margin", self.margin)
        if not isinstance(self.target_rounds, int | np.integer) or self.target_rounds < 0:
            raise ValueError(
                f"target_rounds must be a whole number, 0 or more; got {self.target_rounds!r}."
            )
        check_count("n_neighbors", self.n_neighbors)
        check_count("max_rounds", self.max_rounds)
        if self.n_targets is not None:
            check_count("n_targets", self.n_targets)


def vote(labels: Rows) -> Rows:
    """Each row's commonest label. The nearest, which comes first, decides a tie."""
    support = (labels[:, :, None] == labels[:, None, :]).sum(axis=2)
    return labels[np.arange(len(labels)), support.argmax(axis=1)]
