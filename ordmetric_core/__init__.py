"""Rank sites from a few good and bad examples, by a learned distance metric."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ordmetric_core.errors import InputError
    from ordmetric_core.learners.ordinal.kernel_regression import OrdinalKernelRegressor
    from ordmetric_core.learners.ordinal.lmnn import LMNN
    from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN
    from ordmetric_core.learners.ssdml import SSDML
    from ordmetric_core.learners.sskdml import SSKDML
    from ordmetric_core.ranking.api import rank_sites
    from ordmetric_core.sites.reading import read_sites

__version__ = "0.1.0"
__all__ = [
    "LMNN",
    "SSDML",
    "SSKDML",
    "InputError",
    "OrdinalKernelRegressor",
    "OrdinalLMNN",
    "rank_sites",
    "read_sites",
]

# Names load on first use, so that the command line starts without pandas or scikit-learn.
_HOMES = {
    "InputError": "errors",
    "LMNN": "learners.ordinal.lmnn",
    "OrdinalKernelRegressor": "learners.ordinal.kernel_regression",
    "OrdinalLMNN": "learners.ordinal.ordinal_lmnn",
    "SSDML": "learners.ssdml",
    "SSKDML": "learners.sskdml",
    "rank_sites": "ranking.api",
    "read_sites": "sites.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
