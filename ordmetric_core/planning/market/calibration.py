"""The exponents that the stores' results, or their customers' homes, speak for."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ordmetric_core.arrays import Floats
from ordmetric_core.planning.market.choices import LEAST_DECAY, MOST_DECAY
from ordmetric_core.planning.market.huff import HuffModel
from ordmetric_core.planning.market.trip_costs import TripCosts

USUAL_DECAY, USUAL_HALF_WAY = 2.0, 0.2
# Where the data are silent, answers are shown over this range of distance exponents.
USUAL_RANGE = (1.0, 3.0)
LEAST_RESULTS = 8
_STEP = 0.25
_DECAYS = np.arange(LEAST_DECAY, MOST_DECAY + _STEP / 2, _STEP)
_SIZE_EXPONENTS = np.arange(0, 1.61, 0.2)
_HALF_WAYS = USUAL_HALF_WAY * 1.4 ** np.arange(-4, 5)
_WIDEST_SETTLED = 1.0
_FOLDS = 10


@dataclass(frozen=True)
class Calibration:
    """
    Attributes
    ----------
    half_way : float
        The share of the reach at which a typical store with no rival wins half of the demand.
        The rest goes elsewhere.
    decay_range : tuple of float
        It holds the distance exponent 9 times in 10.
    basis : str
        "results", "visits", or "" if nothing was fitted.
    count : int
        The stores with results, or the homes.
    error, plain_error : float
        Cross-validated. For results, the typical share by which a store is missed, by the model and
        by the mean of the others. For visits, the share of them put at the wrong store, by the
        model and by equal shares.
    """

    decay: float = USUAL_DECAY
    size_exponent: float = 1.0
    half_way: float = USUAL_HALF_WAY
    decay_range: tuple[float, float] = USUAL_RANGE
    basis: str = ""
    count: int = 0
    error: float = 0.0
    plain_error: float = 0.0

    @property
    def is_useful(self) -> bool:
        return self.error < self.plain_error

    @property
    def is_settled(self) -> bool:
        return self.is_useful and self.decay_range[1] - self.decay_range[0] <= _WIDEST_SETTLED

    @property
    def elsewhere(self) -> float:
        """The pull of everything that the model does not know."""
        return float(self.half_way**-self.decay)


def fit_results(
    trip_costs: TripCosts,
    distances: sparse.csc_array,
    sizes: Floats,
    results: Floats,
    decay: float = 0.0,
    size_exponent: float | None = None,
) -> Calibration:
    """Average over a grid of exponents, each weighted by how well it explains the results.

    ``distances`` and ``sizes`` cover all outlets. ``results`` is NaN where none is known. An
    exponent that is given is kept.
    """
    known = np.flatnonzero((results > 0) & (np.diff(distances.indptr) > 0))
    plain = Calibration(decay or USUAL_DECAY, 1.0 if size_exponent is None else size_exponent)
    if len(known) < LEAST_RESULTS:
        return plain
    decays = np.array([decay]) if decay else _DECAYS
    is_fitted = size_exponent is None and np.ptp(sizes) > 0
    powers = _SIZE_EXPONENTS if is_fitted else np.array([plain.size_exponent])
    attractions, won = sizes[:, None] ** powers, []
    for each in decays:
        pulls = trip_costs.pulls(distances, each).astype(np.float64)
        totals, own = pulls @ attractions, pulls[:, known].T
        for elsewhere in _HALF_WAYS**-each:
            won.append(own @ (trip_costs.demand.amounts[:, None] / (totals + elsewhere)))
    modelled = (np.array(won) * attractions[known]).transpose(0, 2, 1).reshape(-1, len(known))
    grid = np.array(np.meshgrid(decays, np.log(_HALF_WAYS), powers, indexing="ij")).reshape(3, -1)
    usual = np.array([USUAL_DECAY, np.log(USUAL_HALF_WAY), 1.0])[:, None]
    prior = -0.5 * (((grid - usual) / np.array([1.0, 0.7, 0.5])[:, None]) ** 2).sum(axis=0)

    # Sales for each unit of demand are unknown, so only the spread of the misses counts.
    logs, count = np.log(results[known]), len(known)
    misses = logs - np.log(modelled)
    misses -= misses.mean(axis=1, keepdims=True)
    squares, apart = (misses**2).sum(axis=1), count / (count - 1)
    weights = softmax(prior - (count - 1) / 2 * np.log(squares + 1e-12))
    without = np.maximum(squares[:, None] - apart * misses**2, 1e-12)
    left_out = softmax(prior[:, None] - (count - 2) / 2 * np.log(without), axis=0)
    error = _typical((left_out * misses).sum(axis=0) * apart)
    plain_error = _typical((logs - logs.mean()) * apart)
    if error >= plain_error:
        return replace(plain, basis="results", count=count, error=error, plain_error=plain_error)
    fitted, half_way, power = (grid @ weights).tolist()
    shares = np.cumsum([0, *weights.reshape(len(decays), -1).sum(axis=1)])
    edges = np.clip([decays[0] - _STEP / 2, *(decays + _STEP / 2)], LEAST_DECAY, MOST_DECAY)
    low, high = np.interp([0.05, 0.95], shares, edges).tolist()
    span = USUAL_RANGE if decay else (min(low, fitted), max(high, fitted))
    found = decay or fitted, power, float(np.exp(half_way)), span
    return Calibration(*found, "results", count, error, plain_error)


def fit_visits(distances: Floats, sizes: Floats, visits: Floats) -> Calibration | None:
    """From (homes, stores) tables. None if too few homes have a choice of stores."""
    visits = np.where(np.isfinite(distances), visits, 0)
    has_choice = (np.isfinite(distances).sum(axis=1) > 1) & visits.any(axis=1)
    distances, visits = distances[has_choice], visits[has_choice]
    if len(visits) < 2 * _FOLDS:
        return None
    whole = HuffModel().fit(distances, sizes, visits)
    folds = np.random.default_rng(0).permutation(len(visits)) % _FOLDS
    expected, decays = np.empty_like(visits), []
    for fold in range(_FOLDS):
        model = HuffModel(whole.size_exponent, whole.distance_exponent)
        model.fit(distances[folds != fold], sizes, visits[folds != fold])
        expected[folds == fold] = model.shares(distances[folds == fold], sizes)
        decays.append(model.distance_exponent)
    # The jackknife's standard error, times Student's t for 90%.
    margin = 1.833 * np.sqrt((_FOLDS - 1) * np.var(decays))
    decay, low, high = np.clip(
        whole.distance_exponent + np.array([0, -margin, margin]), LEAST_DECAY, MOST_DECAY
    ).tolist()

    def misplaced(shares: Floats) -> float:
        gaps = np.abs(shares * visits.sum(axis=1, keepdims=True) - visits)
        return float(gaps.sum() / visits.sum() / 2)

    errors = misplaced(expected), misplaced(HuffModel(0, 0).shares(distances, sizes))
    power = float(np.clip(whole.size_exponent, 0, 2))
    return Calibration(decay, power, USUAL_HALF_WAY, (low, high), "visits", len(visits), *errors)


def _typical(log_misses: Floats) -> float:
    return float(np.expm1(np.sqrt(np.mean(log_misses**2))))
