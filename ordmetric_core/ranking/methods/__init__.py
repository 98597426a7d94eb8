"""The registry of ranking methods, which the pages, the command line and the benchmarks read."""

from ordmetric_core.errors import InputError
from ordmetric_core.ranking.methods import discriminants, rules_of_thumb, unsupervised
from ordmetric_core.ranking.methods.auto.method import Auto
from ordmetric_core.ranking.methods.base import Method
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.methods.semi_supervised import KernelMetric, LinearMetric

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
    )
}
DEFAULT_METHOD = Auto.key


def find_method(key: str) -> type[Method]:
    if key not in METHODS:
        raise InputError(f'There is no method "{key}". Choose one of: {", ".join(METHODS)}.')
    return METHODS[key]
