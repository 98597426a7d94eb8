"""Large-margin training and nearest-neighbour prediction, for plain and ordinal LMNN."""

from math import ceil
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.multiclass import check_classification_targets

from ordmetric_core.arrays import Rows
from ordmetric_core.learners.ordinal.fast_solver import choose_first_triplets, solve_fast
from ordmetric_core.learners.ordinal.latent_metric import LatentMetric, single_blas_thread
from ordmetric_core.learners.ordinal.paper_solver import solve_paper
from ordmetric_core.learners.ordinal.triplets import Triplets
from ordmetric_core.learners.parameters import check_choice, check_count, check_number
from ordmetric_core.progress import Monitor

_SOLVERS = {"fast": solve_fast, "paper": solve_paper}
# With fewer impostors than this over the push weight, the pull wins and the metric collapses.
_USUAL_IMPOSTORS, _LEAST_PUSH = 16, 0.016
# Lists of the nearest impostors never quite settle, and more rounds on them gain nothing.
_ROUNDS, _ROUNDS_ON_NEAREST = 10, 2


class LargeMarginClassifier(ClassifierMixin, LatentMetric):
    push_weight: float
    margin: float
    n_neighbors: int
    n_targets: int | None
    solver: str
    target_rounds: int
    max_rounds: int | None
    n_impostors: int | str | None = None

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
        n_targets, n_impostors = self.n_targets or self.n_neighbors, self._count_impostors()
        triplets = Triplets(self._labels, n_targets, self.push_weight, self.margin, n_impostors)
        is_brief = n_impostors is not None and self.solver == "fast"
        rounds = self.max_rounds or (_ROUNDS_ON_NEAREST if is_brief else _ROUNDS)
        with single_blas_thread():
            parameters = choose_first_triplets(problem, triplets, parameters)
            parameters = _SOLVERS[self.solver](
                problem, triplets, parameters, self.target_rounds, rounds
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

    def _count_impostors(self) -> int | None:
        if isinstance(self.n_impostors, str):
            return ceil(_USUAL_IMPOSTORS / np.clip(self.push_weight, _LEAST_PUSH, 1))
        return self.n_impostors

    def _check_settings(self) -> None:
        check_choice("solver", self.solver, _SOLVERS)
        check_number("push_weight", self.push_weight)
        check_number("margin", self.margin)
        check_count("target_rounds", self.target_rounds, least=0)
        check_count("n_neighbors", self.n_neighbors)
        if self.max_rounds is not None:
            check_count("max_rounds", self.max_rounds)
        if self.n_impostors not in ("auto", None):
            check_count("n_impostors", self.n_impostors)
        if self.n_targets is not None:
            check_count("n_targets", self.n_targets)


def vote(labels: Rows) -> Rows:
    """Each row's commonest label. The nearest, which comes first, decides a tie."""
    support = (labels[:, :, None] == labels[:, None, :]).sum(axis=2)
    return labels[np.arange(len(labels)), support.argmax(axis=1)]
