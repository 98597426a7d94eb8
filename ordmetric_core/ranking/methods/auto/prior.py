"""What ``auto`` believes before any example: how much each block and each feature may matter."""

import numpy as np
from scipy.sparse import csr_array, vstack

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.relevance import PriorMixture, Relevance
from ordmetric_core.ranking.methods.auto.design import Design

_POSITION_WEIGHTS = {
    "trend": 2,
    "broad": 1,
    "local": 0.3,
    "remoteness": 0.5,
    "density": 1,
    "neighbourhood": 1,
}
# Where features show less clustering than this, position is less likely to matter.
_USUAL_CLUSTERING, _LEAST_TRUST = 0.1, 0.15
# Where the search for the blocks' variances and the noise starts, for targets of variance 1.
_STARTS = {
    "level": 1.0,
    "plain": 0.15,
    "amounts": 0.15,
    "smooth": 0.15,
    "blend": 0.1,
    "trend": 0.04,
    "broad": 0.04,
    "local": 0.03,
    "remoteness": 0.02,
    "density": 0.02,
    "neighbourhood": 0.03,
}
_FIRST_NOISE = 0.3
_DRAWS = 1500
# The variances settle long before this many examples.
MOST_FOR_VARIANCES = 2000

# The prior for a few marks. The first are Dirichlet parameters of the features' relevances, one for
# each draw: at 0.03 one feature decides, and at 0.3 several do.
_SPARSITIES = (0.03, 0.1, 0.3)
# A set of categories, such as the brand, is this many times as likely to decide as a number.
_CATEGORY_ODDS = 2.0
# Position starts out worth this many independent features, and so do features blended with their
# neighbourhood averages.
_POSITION_WORTH, _BLEND_WORTH = 2.5, 3.0
# The share of the features' variance that is curved.
_CURVED_SHARE = 0.15


def prior_for_marks(design: Design) -> PriorMixture:
    """Seeded draws, in each of which signal and noise have a variance of 1 together."""
    random, count = np.random.default_rng(0), len(design.is_nominal)
    trust = float(np.clip(design.clustering / _USUAL_CLUSTERING, _LEAST_TRUST, 1))
    by_feature, position = {"plain": 0.5, "amounts": 0.5}, np.zeros(_DRAWS)
    if design.places:
        by_feature["blend"] = trust * _BLEND_WORTH / design.dimension
        odds = trust * _POSITION_WORTH / design.dimension
        position = random.beta(4 * odds / (1 + odds), 4 / (1 + odds), _DRAWS)
    sparsities = np.resize(_SPARSITIES, _DRAWS)[:, None]
    relevances = random.gamma(sparsities * np.where(design.is_nominal, _CATEGORY_ODDS, 1))
    relevances = (relevances + 1e-300) / (relevances + 1e-300).sum(axis=1, keepdims=True)
    noises = random.beta(3, 3, _DRAWS)
    features, curved = (1 - noises) * (1 - position), _CURVED_SHARE
    columns = np.flatnonzero(design.feature_of >= 0)
    owners, variances = design.feature_of[columns], design.variances(by_feature)[columns]
    # Each feature gets a variance of 1, whichever blocks it is in.
    variances /= np.maximum(np.bincount(owners, variances * design.sizes[columns]), 1e-12)[owners]
    own = csr_array((variances, (owners, columns)), shape=(count, design.width))
    weights = {name: w / sum(_POSITION_WEIGHTS.values()) for name, w in _POSITION_WEIGHTS.items()}
    shared = [design.variances(blocks) for blocks in ({"smooth": 1}, weights, {"level": 1})]
    shares = np.column_stack(
        [
            relevances * (features * (1 - curved))[:, None],
            features * curved,
            (1 - noises) * position,
            np.full(_DRAWS, 0.3),
        ]
    )
    return PriorMixture(csr_array(vstack([own, csr_array(np.array(shared))])), shares, noises)


def first_variances(design: Design) -> Floats:
    """Of the design's columns before any example, for targets of variance 1."""
    variances = design.variances(_STARTS)
    variances[design.feature_of >= 0] /= len(design.is_nominal)
    return variances


def fit_variances(design: Design, rows: Floats, targets: Floats) -> tuple[Floats, float]:
    """The most probable variances of the design's columns, and the noise."""
    start = Relevance(first_variances(design), _FIRST_NOISE, design.block_of, design.feature_of)
    return start.fit(rows, targets)
