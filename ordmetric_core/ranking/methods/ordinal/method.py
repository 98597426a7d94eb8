"""Ranking by ordinal LMNN (Shi, Li and Sha, 2016). Its learners load late, as Numba is slow."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor
from ordmetric_core.ranking.methods.base import Examples, Method, Option, Results
from ordmetric_core.ranking.methods.ordinal.inputs import OrdinalCoder
from ordmetric_core.ranking.methods.ordinal.model import (
    ClassesModel,
    KindsModel,
    MarksModel,
    OrdinalModel,
    pool_sites,
)

# Marks are a few extremes, which almost any feature tells apart by chance, so they need a much
# stronger prior than a column that covers the whole range.
_MARKS_SHRINKAGE, _COLUMN_SHRINKAGE = 100.0, 1.0
# With fewer rows, a validation part is too small to tell two settings apart.
_ROWS_A_TARGET, _MOST_TARGETS = 50, 30
_FEWEST_TO_TUNE = 100
_POOLS_A_SAMPLED_ROW, _POOLED_AT_ONCE = 2, 20_000

_BINS = Option(
    "n_bins",
    "Numbers",
    "Cut into equally full levels, a number gets learned intervals too. That needs many examples.",
    {"Keep as they are": None, "Cut into 4 levels": 4, "Cut into 8 levels": 8},
)
_DISTRIBUTION = Option(
    "distribution",
    "Distribution",
    "How a level's hidden value is spread over its interval. Automatic is uniform for marks and "
    "classes, and skewed for a number.",
    {
        "Automatic": "auto",
        "Uniform": "uniform",
        "Beta": "beta",
        "Beta-rectangular": "beta_rectangular",
        "Skewed": "skewed",
    },
    advanced=True,
)
_TUNED = (
    f"Automatic is tuned on held-out rows when there are {_FEWEST_TO_TUNE} examples or more, and "
    "is 1 otherwise. Learning from a number does not use it."
)
_PUSH_WEIGHT = Option(
    "push_weight",
    "Push weight λ",
    f"The weight of pushing other classes away, in the paper's equation 7. {_TUNED}",
    {"Automatic": "auto", "1": 1.0, "4": 4.0, "16": 16.0},
    advanced=True,
)
_MARGIN = Option(
    "margin",
    "Margin γ",
    f"The margin in equation 7. A smaller one keeps nearer to equal spacing. {_TUNED}",
    {"Automatic": "auto", "1": 1.0, "0.03": 0.03},
    advanced=True,
)


class OrdinalMetric(Method):
    key = "ordinal_lmnn"
    label = "Ordinal LMNN"
    summary = "Learns how far apart the levels of each scale lie, from your marks or from a column."
    description = (
        "learns how much each feature matters, and how far apart the levels of a scale such as "
        "poor, fair and good really lie. A site scores high if, measured so, it is close to the "
        "better examples and far from the worse."
    )
    revision = 2
    options = (_BINS, _DISTRIBUTION, _PUSH_WEIGHT, _MARGIN)
    learns_from_results = learns_intervals = is_slow_to_refit = True

    def prepare(self) -> None:
        self._check_settings()
        self.coder = OrdinalCoder(self.features, self.settings["n_bins"])

    def fit(self, examples: Examples, monitor: Monitor | None = None) -> OrdinalModel:
        """Good, bad and middling are three classes."""
        X, y = self.coder.code(self.features.take(examples.rows)), examples.targets
        return MarksModel(self.coder, self._classifier(X, y, _MARKS_SHRINKAGE, monitor), X, y)

    def fit_kinds(self, examples: Examples, monitor: Monitor | None) -> OrdinalModel:
        """Each kind is a class of its own."""
        assert examples.kinds is not None
        X, kinds = self.coder.code(self.features.take(examples.rows)), examples.good_kinds
        classes = np.searchsorted(kinds, examples.kinds) + 1.0
        y = np.where(examples.targets > 0, classes, examples.targets)
        estimator = self._classifier(X, y, _MARKS_SHRINKAGE, monitor)
        return KindsModel(kinds, self.coder, estimator, X, y)

    def fit_results(self, results: Results, monitor: Monitor | None) -> OrdinalModel:
        target, rows = results.target, results.rows

        def data(part: Rows) -> tuple[Floats, Floats]:
            return self.coder.code(self.features.take(part)), results.merits(part)

        sample = target.sample(rows)
        X, y = data(sample if len(sample) < len(rows) else rows)
        fit = self._classifier if target.classes else self._regressor
        estimator = fit(X, y, _COLUMN_SHRINKAGE, monitor)
        notices, pools = [results.notice(len(rows))], None
        if len(sample) < len(rows):
            seeds = data(target.sample(rows, _POOLS_A_SAMPLED_ROW))
            batches = (data(rows[batch]) for batch in gen_batches(len(rows), _POOLED_AT_ONCE))
            pools = pool_sites(estimator, seeds, batches, by_class=bool(target.classes))
            fact = (
                f"A sample of {len(sample):,} of them set the distance. All count in the scores, "
                f"in {len(pools.y):,} groups of similar sites."
            )
            notices.append(Message(fact, code="sampled_results"))
        model = ClassesModel if target.classes else OrdinalModel
        return model(self.coder, estimator, X, y, notices, pools)

    def _regressor(self, X: Floats, y: Floats, shrinkage: float, monitor: Monitor | None) -> Any:
        from ordmetric_core.learners.ordinal.kernel_regression import OrdinalKernelRegressor

        regressor = OrdinalKernelRegressor(shrinkage=shrinkage, **self._shared_parameters("skewed"))
        return regressor.fit(X, y, monitor=monitor)

    def _classifier(self, X: Floats, y: Floats, shrinkage: float, monitor: Monitor | None) -> Any:
        from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
        from ordmetric_core.learners.ordinal.tuning import tune

        grid = [
            {"push_weight": push_weight, "margin": margin}
            for margin in self._candidates(_MARGIN)
            for push_weight in self._candidates(_PUSH_WEIGHT)
        ]
        # Spacing shows only where a row's targets lie at other levels, so many rows need many.
        n_targets = int(np.clip(len(y) // _ROWS_A_TARGET, 3, _MOST_TARGETS))
        # A ranking orders all sites, so far impostors matter as well as those that would outvote.
        estimator = OrdinalLMNN(
            n_targets=n_targets,
            n_impostors=None,
            shrinkage=shrinkage,
            **self._shared_parameters("uniform"),
            **grid[0],
        )
        if len(y) < _FEWEST_TO_TUNE or len(grid) == 1:
            return estimator.fit(X, y, monitor=monitor)
        all_automatic = self.settings[_MARGIN.key] == self.settings[_PUSH_WEIGHT.key] == "auto"
        return tune(estimator, X, y, monitor=monitor, grid=None if all_automatic else grid).best

    def _candidates(self, option: Option) -> list[Any]:
        """The chosen value or, for "auto", each one on offer."""
        chosen = self.settings[option.key]
        return list(option.choices.values())[1:] if chosen == "auto" else [chosen]

    def _shared_parameters(self, usual_distribution: str) -> dict[str, Any]:
        chosen = self.settings["distribution"]
        return {
            "distribution": usual_distribution if chosen == "auto" else chosen,
            "levels": [len(column.levels) for column in self.coder.inputs],
            "scales": self.coder.scales,
        }

    def _check_settings(self) -> None:
        if self.settings["distribution"] not in _DISTRIBUTION.choices.values():
            raise self.refuse(
                "distribution", f"one of: {', '.join(_DISTRIBUTION.choices.values())}"
            )
        bins = self.settings["n_bins"]
        if bins is not None and not (isinstance(bins, Integral) and int(bins) >= 2):
            raise self.refuse("n_bins", "a whole number of 2 or more, or None")
        for key in (_PUSH_WEIGHT.key, _MARGIN.key):
            value = self.settings[key]
            if value != "auto" and not (isinstance(value, Real) and 0 < float(value) < np.inf):
                raise self.refuse(key, 'a number above 0, or "auto"')
