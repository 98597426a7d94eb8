"""Which features count. Steps, the scorecard and What matters all follow this one decision.

A feature counts unless the examples do not show that it matters, and the ranking hardly leans on
it. So many examples weed out what is noise, while a few leave the ranking's main features in place.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ordmetric_core.features.encoding import Features
from ordmetric_core.ranking.methods.base import Method
from ordmetric_core.ranking.steps import SURE, Steps
from ordmetric_core.sites.columns import Role

# Among a dozen features, one is often 95% sure by luck. A light one must be surer than that.
_BEYOND_DOUBT = 0.99
# The features that are left out have at most this share of the squared weights together.
_SPARED = 0.03
# Each of them has less than these shares of all the weights, and of the heaviest.
_LIGHT_OF_ALL, _LIGHT_OF_HEAVIEST = 0.04, 0.25
_NEAR_COPY = 0.85


class Basis(Enum):
    """Why a feature counts, or that it does not."""

    SHOWN = auto()
    # Only together with its near-copies is it shown to matter.
    SHARED = auto()
    STATED = auto()
    # The ranking leans on it, though the examples leave it open.
    UNSURE = auto()
    NONE = auto()


@dataclass(frozen=True)
class Standing:
    basis: Basis
    partners: tuple[str, ...] = ()


class Counting:
    """Decides for any model of one table. ``stated`` features were given a direction or weight."""

    def __init__(self, features: Features, method: Method) -> None:
        self._copies = _near_copies(features)
        keys = [option.key for option in method.options if option.editor != "choice"]
        stated = (method.settings[key] for key in keys)
        self.stated = {name for own in stated for name, value in (own or {}).items() if value}

    def decide(self, spans: Mapping[str, float], steps: Mapping[str, Steps]) -> dict[str, Standing]:
        """``spans`` says how far each feature moves the score. With no steps, all that do count."""
        found = {name: self._standing(name, steps) for name in spans}
        doubted = [name for name in spans if steps and self._is_doubted(name, found[name], steps)]
        squares = np.square([spans[name] for name in doubted])
        spare = _SPARED * np.square([*spans.values()]).sum()
        light = min(_LIGHT_OF_ALL * sum(spans.values()), _LIGHT_OF_HEAVIEST * max(spans.values()))
        for name, square in zip(doubted, squares, strict=True):
            if spans[name] < light and squares[squares <= square].sum() <= spare:
                found[name] = Standing(Basis.NONE)
        return found

    def _is_doubted(self, name: str, standing: Standing, steps: Mapping[str, Steps]) -> bool:
        if name in self.stated or standing.basis is Basis.SHARED:
            return False
        return _sureness(steps.get(name)) < _BEYOND_DOUBT

    def _standing(self, name: str, steps: Mapping[str, Steps]) -> Standing:
        if _sureness(steps.get(name)) >= SURE:
            return Standing(Basis.SHOWN)
        signs = self._copies.get(name, {})
        copies = {other: sign for other, sign in signs.items() if other in steps}
        if name in copies and max(_sureness(steps[other]) for other in copies) < _BEYOND_DOUBT:
            trend = sum(sign * steps[other].trend_draws for other, sign in copies.items())
            rises = np.mean(trend > 0)
            if len(copies) > 1 and max(rises, 1 - rises) >= _BEYOND_DOUBT:
                return Standing(Basis.SHARED, tuple(sorted(copies.keys() - {name})))
        return Standing(Basis.STATED if name in self.stated else Basis.UNSURE)


def _sureness(steps: Steps | None) -> float:
    if steps is None:
        return 0.0
    return 1.0 if steps.thresholds or steps.turns else steps.sureness


def _near_copies(features: Features) -> dict[str, dict[str, float]]:
    """For each ordered feature, itself and those whose ranks follow or mirror its own (-1)."""
    columns = [features.columns[source] for source in features.sources]
    ordered = [place for place, column in enumerate(columns) if column.role is not Role.NOMINAL]
    products = (features.matrix.T @ features.matrix)[np.ix_(ordered, ordered)]
    sizes, names = np.sqrt(np.diag(products)), [columns[place].name for place in ordered]
    return {
        name: {
            names[place]: np.sign(row[place]) for place in np.flatnonzero(abs(row) >= _NEAR_COPY)
        }
        for name, row in zip(names, products / np.outer(sizes, sizes), strict=True)
    }
