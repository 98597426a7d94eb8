"""How much each part of ``auto``'s feature map may matter, and how the marks revise that."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.learners.linear_posterior import log_evidence
from ordmetric_core.ranking.methods.auto.design import Design

_POSITION_WEIGHTS = {"trend": 2, "broad": 1, "local": 0.3, "remoteness": 0.5, "neighbourhood": 1}
# Candidates multiply position's odds by these; the ends all but leave position, or features, out.
_ODDS_FACTORS = np.exp([-4, -1.5, -0.5, 0.5, 1.5, 4])
_ODDS_CHANCES = np.array([0.08, 0.22, 0.22, 0.22, 0.22, 0.04])
# Where features show less clustering than this, position is less likely to matter.
_USUAL_CLUSTERING, _LEAST_ODDS = 0.1, 0.15
_NO_FAVOURITE = 0.3
# More marks than this settle the choice among candidates no better, and cost their cube.
_MOST_WEIGHED = 64


@dataclass(frozen=True)
class Defaults:
    """Chosen by benchmarks/auto_defaults.py. A score's prior variance is 1."""

    # Position starts out worth this many independent features.
    position_worth: float = 2.5
    # The same for features blended with their neighbourhood averages.
    blend_worth: float = 3.0
    # The share of the features' variance that one favourite feature may take.
    favourite_share: float = 0.1
    # A mark's variance about the score. It is high, because a click is only a rough statement.
    noise: float = 1.5


class Prior:
    """Candidate priors over the design's columns: shares for position, and favourite features."""

    def __init__(self, design: Design, sources: Rows, anchors: Floats, defaults: Defaults) -> None:
        self.noise = defaults.noise

        def spread_over(weights: dict[str, float]) -> Floats:
            variances = np.zeros(design.width)
            for name, weight in weights.items():
                variances[design.blocks[name]] = weight / sum(weights.values())
            return variances

        weights = {"smooth": 1.0, "plain": 1.0}
        self._position = np.zeros(design.width)
        self._shares, self._share_chances = np.zeros(1), np.ones(1)
        if design.places:
            trust = float(np.clip(design.clustering / _USUAL_CLUSTERING, _LEAST_ODDS, 1))
            weights["blend"] = 2 * trust * defaults.blend_worth / design.dimension
            self._position = spread_over(_POSITION_WEIGHTS)
            odds = trust * defaults.position_worth / design.dimension * _ODDS_FACTORS
            self._shares, self._share_chances = odds / (1 + odds), _ODDS_CHANCES

        self._plain = design.blocks["plain"]
        self._usual = spread_over(weights)
        members = sources == np.unique(sources)[:, None]
        sizes = members @ anchors[:, self._plain].var(axis=0)
        # A rare value must not be blown up to a whole feature's variance.
        self._favourites = members / np.maximum(sizes, 0.25 / len(sizes))[:, None]
        self._favourite_share = defaults.favourite_share

    def variances(self, rows: Floats, targets: Floats) -> tuple[Floats, float]:
        """The candidates' mean, weighted by their marginal likelihood; and position's share."""
        sample = np.unique(np.linspace(0, len(rows) - 1, min(len(rows), _MOST_WEIGHED)).astype(int))
        sample = np.argsort(targets, kind="stable")[sample]
        rows, targets, extra = rows[sample], targets[sample], self._favourite_share
        usual, position = ((rows * part) @ rows.T for part in (self._usual, self._position))
        plain = rows[:, self._plain]
        favoured = (1 - extra) * usual + extra * (plain * self._favourites[:, None]) @ plain.T
        shares = self._shares[:, None, None, None]
        kernels = (1 - shares) * np.concatenate([usual[None], favoured]) + shares * position
        chances = np.r_[_NO_FAVOURITE, np.full(len(favoured), (1 - _NO_FAVOURITE) / len(favoured))]
        weights = softmax(
            log_evidence(kernels, targets, self.noise)
            + np.log(np.outer(self._share_chances, chances))
        )
        share = float(self._shares @ weights.sum(axis=1))
        by_favourite = extra * (1 - self._shares) @ weights[:, 1:]
        variances = share * self._position + (1 - share - by_favourite.sum()) * self._usual
        variances[self._plain] += by_favourite @ self._favourites
        return variances, share
