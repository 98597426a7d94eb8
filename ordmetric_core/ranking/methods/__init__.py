"""The registry of ranking methods, which the pages, the command line and the benchmarks read."""

from collections.abc import Mapping
from typing import Any

from ordmetric_core.errors import InputError
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods import discriminants, regressions, rules_of_thumb, unsupervised
from ordmetric_core.ranking.methods.auto.method import Auto
from ordmetric_core.ranking.methods.base import Method
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.methods.semi_supervised import KernelMetric, LinearMetric
from ordmetric_core.ranking.target import TARGET_OPTIONS

METHODS: dict[str, type[Method]] = {
    method.key: method
    for method in (
        Auto,
        KernelMetric,
        LinearMetric,
        OrdinalMetric,
        unsupervised.PrincipalComponents,
        discriminants.LinearDiscriminant,
        unsupervised.LocalityPreserving,
        unsupervised.KernelPrincipalComponents,
        discriminants.KernelDiscriminant,
        unsupervised.KernelLocalityPreserving,
        unsupervised.LaplacianEigenmaps,
        unsupervised.LocallyLinear,
        unsupervised.TangentAlignment,
        rules_of_thumb.WeightedSum,
        rules_of_thumb.DistanceToGood,
        discriminants.Logistic,
        regressions.RidgeRegression,
        regressions.RandomForest,
        regressions.ExtraTrees,
    )
}


def find_method(key: str) -> type[Method]:
    if key not in METHODS:
        hint = f"Choose one of: {', '.join(METHODS)}."
        raise InputError(f'There is no method "{key}".', hint, code="unknown_method")
    return METHODS[key]


def method_for(key: str, options: Mapping[str, Any]) -> type[Method]:
    """The named method. From a column, the default gives way to one whose option is named."""
    method = find_method(key)
    if options.get("learn_from") is None:
        return method
    able = [other for other in METHODS.values() if other.learns_from_results]
    if method not in able:
        hint = f"Use one of: {', '.join(other.key for other in able)}."
        fact = f'The method "{key}" cannot learn from a column.'
        raise InputError(fact, hint, code="method_needs_marks")
    if key == DEFAULT_METHOD:
        named = options.keys() - TARGET_OPTIONS
        for other in (method, *able):
            if named <= {option.key for option in other.options}:
                return other
    return method


def interval_method() -> type[Method]:
    """The method that learns the intervals beside a ranking whose own method has none."""
    return next(method for method in METHODS.values() if method.learns_intervals)
