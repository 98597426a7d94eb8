"""Rank sites from a few good and bad examples, by a learned distance metric."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ordmetric_core.errors import InputError as InputError
    from ordmetric_core.evaluation.stability import rank_stability as rank_stability
    from ordmetric_core.features.encoding import Features as Features
    from ordmetric_core.features.points_of_interest import read_points as read_points
    from ordmetric_core.features.recipe import Recipe as Recipe
    from ordmetric_core.features.surroundings import enrich_sites as enrich_sites
    from ordmetric_core.geo.network import travel_times as travel_times
    from ordmetric_core.learners.ordinal.kernel_regression import (
        OrdinalKernelRegressor as OrdinalKernelRegressor,
    )
    from ordmetric_core.learners.ordinal.lmnn import LMNN as LMNN
    from ordmetric_core.learners.ordinal.ordinal_lmnn import OrdinalLMNN as OrdinalLMNN
    from ordmetric_core.learners.ordinal.tuning import tune as tune
    from ordmetric_core.learners.ssdml import SSDML as SSDML
    from ordmetric_core.learners.sskdml import SSKDML as SSKDML
    from ordmetric_core.planning.market.huff import HuffModel as HuffModel
    from ordmetric_core.planning.shortlist import Shortlist as Shortlist
    from ordmetric_core.ranking.api import rank_sites as rank_sites
    from ordmetric_core.ranking.methods import METHODS as METHODS
    from ordmetric_core.ranking.methods.base import Examples as Examples
    from ordmetric_core.ranking.methods.base import Formula as Formula
    from ordmetric_core.ranking.methods.base import Method as Method
    from ordmetric_core.ranking.methods.base import Model as Model
    from ordmetric_core.ranking.methods.base import Option as Option
    from ordmetric_core.ranking.ranking import Ranking as Ranking
    from ordmetric_core.sites.loading import read_sites as read_sites
    from ordmetric_core.sites.table import Sites as Sites
    from ordmetric_core.study.evidence import ranking_evidence as ranking_evidence
    from ordmetric_core.study.study import Study as Study

__version__ = "0.1.0"

# Names load on first use, so that the command line starts without pandas or scikit-learn.
_EXPORTS = {
    "errors": ["InputError"],
    "evaluation.stability": ["rank_stability"],
    "features.encoding": ["Features"],
    "features.points_of_interest": ["read_points"],
    "features.recipe": ["Recipe"],
    "features.surroundings": ["enrich_sites"],
    "geo.network": ["travel_times"],
    "learners.ordinal.kernel_regression": ["OrdinalKernelRegressor"],
    "learners.ordinal.lmnn": ["LMNN"],
    "learners.ordinal.ordinal_lmnn": ["OrdinalLMNN"],
    "learners.ordinal.tuning": ["tune"],
    "learners.ssdml": ["SSDML"],
    "learners.sskdml": ["SSKDML"],
    "planning.market.huff": ["HuffModel"],
    "planning.shortlist": ["Shortlist"],
    "ranking.api": ["rank_sites"],
    "ranking.methods": ["METHODS"],
    "ranking.methods.base": ["Examples", "Formula", "Method", "Model", "Option"],
    "ranking.ranking": ["Ranking"],
    "sites.loading": ["read_sites"],
    "sites.table": ["Sites"],
    "study.evidence": ["ranking_evidence"],
    "study.study": ["Study"],
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
