"""The methods of the ordinal LMNN paper's tables, and the defaults, tuned on the middle part."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.gower import ExGower
from benchmarks.level_codings import EuclideanNeighbours, encode_levels
from benchmarks.uci_sets import Part, Split
from ordmetric_core import LMNN, OrdinalLMNN
from ordmetric_core.learners.ordinal.tuning import tune

# The validation error and the test error.
Errors = tuple[float, float]

# The baselines take fewer finishing rounds than their default, which halves their time.
_ROUNDS = 4
_PUSH_WEIGHTS = [{"push_weight": weight} for weight in (1.0, 4.0, 16.0)]
_GRID = [
    {"push_weight": weight, "margin": margin} for weight in (1.0, 0.1) for margin in (1.0, 8.0)
]
DEFAULTS = "Ord-LMNN, defaults"


def _errors(model: Any, validation: Part, test: Part) -> Errors:
    return 1 - model.score(*validation), 1 - model.score(*test)


def _tuned(model: Any, parts: list[Part], grid: list[dict[str, Any]]) -> Errors:
    training, validation, test = parts
    return _errors(tune(model, *training, validation, grid=grid).best, validation, test)


def _parts(split: Split, encoding: str = "real") -> list[Part]:
    parts = (split.training, split.validation, split.test)
    return [(encode_levels(X, split.n_levels, encoding), y) for X, y in parts]


def _euclidean(encoding: str, split: Split) -> Errors:
    training, *others = _parts(split, encoding)
    return _errors(EuclideanNeighbours().fit(*training), *others)


def _lmnn(encoding: str, split: Split) -> Errors:
    parts = _parts(split, encoding)
    # As in the paper, learning starts from the Euclidean metric on the encoding.
    model = LMNN(scales=np.ones(parts[0][0].shape[1]), margin=0.1, max_rounds=_ROUNDS)
    return _tuned(model, parts, _PUSH_WEIGHTS)


def _gower(split: Split) -> Errors:
    return _errors(ExGower(split.n_levels).fit(*split.training), split.validation, split.test)


def _learned_gower(split: Split) -> Errors:
    models = [
        ExGower(split.n_levels, push_weight, margin).fit(*split.training)
        for push_weight in (1, 8)
        for margin in (0.2, 0.01)
    ]
    best = max(models, key=lambda model: model.score(*split.validation))
    return _errors(best, split.validation, split.test)


def _thresholds_only(split: Split) -> Errors:
    model = OrdinalLMNN(levels=split.n_levels, learn_metric=False)
    return _tuned(model, _parts(split), _GRID)


def _ordinal(split: Split, **settings: Any) -> Errors:
    return _tuned(OrdinalLMNN(levels=split.n_levels, **settings), _parts(split), _GRID)


VARIANTS = {
    "Ord-LMNN-Uni": partial(_ordinal, distribution="uniform"),
    "Ord-LMNN-Beta": partial(_ordinal, distribution="beta"),
    "Ord-LMNN-RecBeta": partial(_ordinal, distribution="beta_rectangular"),
}
PAPER_METHODS: dict[str, Callable[[Split], Errors]] = {
    "Real-Eucl": partial(_euclidean, "real"),
    "Real-LMNN": partial(_lmnn, "real"),
    "Binary-Eucl": partial(_euclidean, "binary"),
    "Binary-LMNN": partial(_lmnn, "binary"),
    "Binary-Ord-Eucl": partial(_euclidean, "binary_ord"),
    "Binary-Ord-LMNN": partial(_lmnn, "binary_ord"),
    "Ex-Gower": _gower,
    "Ex-Gower*": _learned_gower,
    "Thresh-Eucl": _thresholds_only,
    **VARIANTS,
    DEFAULTS: _ordinal,
}
