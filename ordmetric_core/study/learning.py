"""The offer to learn from a column that looks like known results."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.errors import InputError
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.target import TargetChoice, read_target, store_labels
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.study.histories import learning_from

# A number whose heading says nothing may be a result if no more than this share of sites have it.
_MOST_FILLED = 0.5


@dataclass(frozen=True)
class ResultsOffer:
    """A column that ``count`` sites have. ``labels`` are features that only tell those apart."""

    column: str
    count: int
    classes: tuple[str, ...]
    labels: tuple[str, ...]

    def accepted(
        self, sites: Sites, spec: Spec, *, as_stores: bool = True, higher_is_better: bool = True
    ) -> Spec:
        """Learning from the column, by a method that forecasts."""
        target = TargetChoice(self.column, self.classes, higher_is_better)
        return learning_from(target, sites, spec).changed(
            stores={"from_results": as_stores},
            method=spec.method if find_method(spec.method).forecasts else DEFAULT_METHOD,
        )


def results_offers(sites: Sites, even_if_full: bool = False) -> list[ResultsOffer]:
    """The outcome, if only some sites have it. With no outcome, the numbers that few sites have."""
    if outcome := sites.column_for(Role.OUTCOME):
        names = [outcome.name]
    else:
        shares = np.isfinite(sites.feature_values).mean(axis=0)
        names = [
            column.name
            for column, share in zip(sites.feature_columns, shares, strict=True)
            if column.role is Role.NUMERIC and share <= _MOST_FILLED
        ]
    offers = filter(None, (_offer(sites, name) for name in names))
    return [offer for offer in offers if even_if_full or offer.count < len(sites)]


def _offer(sites: Sites, name: str) -> ResultsOffer | None:
    try:
        target = read_target(sites, {"learn_from": name})
    except InputError:
        return None
    assert target
    count = int(np.isfinite(target.values).sum())
    return ResultsOffer(name, count, target.classes, tuple(store_labels(sites, target)))
