"""The textbook regressions that an analyst would fit to known results."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.rows import distinct_rows
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import CONSULTANTS, Examples, Method, Model, Results

_MOST_RESULTS = 20_000
_TREES, _MOST_LEAVES = 100, 2000
_PENALTIES = np.logspace(-1, 3, 9)
_BATCH = 65_536


@dataclass(frozen=True, eq=False)
class _Regressed(Model):
    """A regressor's predictions. If it takes positions, ``centre`` stands in for a missing one."""

    regressor: Any
    centre: Floats | None
    middle: float = 0.0
    factor: float = 1.0
    notices: tuple[Message | str, ...] = ()

    def inputs(self, features: Features) -> Floats:
        if self.centre is None:
            return features.matrix
        # Trees work in single precision, which keeps more of an offset than of a coordinate.
        return np.column_stack([features.matrix, np.nan_to_num(features.positions - self.centre)])

    def score(self, features: Features) -> Floats:
        batches = gen_batches(len(features), _BATCH)
        parts = [self.regressor.predict(self.inputs(features.take(batch))) for batch in batches]
        return np.asarray((np.concatenate(parts) - self.middle) * self.factor)


class _Regression(Method):
    family = CONSULTANTS
    learns_from_results = True
    _centre: Floats | None = None

    @abstractmethod
    def _regressor(self, count: int) -> Any:
        """An unfitted regressor for this many examples."""

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> Model:
        """As with the other methods, good marks average +1 and bad ones -1."""
        model = self._fitted(examples.rows, examples.targets)
        scores = model.score(self.features.take(examples.rows))
        good, bad = scores[examples.targets > 0].mean(), scores[examples.targets < 0].mean()
        factor = 2 / (good - bad) if good - bad > 1e-9 else 0.0
        return replace(model, middle=(good + bad) / 2, factor=factor)

    def fit_results(self, results: Results, monitor: Monitor | None) -> Model:
        """Fit the results' normal scores, so that one huge store does not decide everything."""
        from scipy.stats import rankdata

        rows = results.rows[:_MOST_RESULTS]
        model = self._fitted(rows, ndtri(rankdata(results.merits(rows)) / (len(rows) + 1)))
        return replace(model, notices=(results.notice(len(rows)),))

    def _fitted(self, rows: Rows, y: Floats) -> _Regressed:
        model = _Regressed(self._regressor(len(rows)), self._centre)
        X = model.inputs(self.features.take(rows))
        # A forest samples rows by their place, so that must depend on their contents alone.
        order = np.lexsort((y, distinct_rows(X)[1]))
        model.regressor.fit(X[order], y[order])
        return model


class RidgeRegression(_Regression):
    key = "ridge_regression"
    label = "Ridge regression"
    summary = "One weight for each feature, fitted to results or marks and held back from extremes."
    description = (
        "fits one weight for each feature to the examples, shrinks the weights to guard against "
        "luck, and adds the weighted features up."
    )

    def _regressor(self, count: int) -> Any:
        from sklearn.linear_model import RidgeCV

        return RidgeCV(_PENALTIES)


class _Forest(_Regression):
    revision = 2

    def prepare(self) -> None:
        positions = self.features.positions
        placed = positions[np.isfinite(positions).all(axis=1)]
        if len(placed) and np.ptp(placed, axis=0).any():
            self.uses_position, self._centre = True, np.median(placed, axis=0)

    def _parameters(self, count: int) -> dict[str, int]:
        leaf = 1 + count // _MOST_LEAVES
        return {"n_estimators": _TREES, "min_samples_leaf": leaf, "random_state": 0}


class RandomForest(_Forest):
    key = "random_forest"
    label = "Random forest"
    summary = "The average of many decision trees on the features and the coordinates."
    description = (
        "averages many decision trees, each grown on a random sample of the examples, from the "
        "sites' features and any coordinates."
    )

    def _regressor(self, count: int) -> Any:
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(max_features=1 / 3, **self._parameters(count))


class ExtraTrees(_Forest):
    key = "extra_trees"
    label = "Extra trees"
    summary = "A forest whose trees cut at random places, which gives smoother scores."
    description = (
        "averages many decision trees that cut the sites' features and any coordinates at random "
        "places."
    )

    def _regressor(self, count: int) -> Any:
        from sklearn.ensemble import ExtraTreesRegressor

        return ExtraTreesRegressor(**self._parameters(count))
