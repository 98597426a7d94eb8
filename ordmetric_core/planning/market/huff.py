"""Huff's (1964) model of the choice among stores."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError

_EXPONENTS = ("size_exponent", "distance_exponent")


class HuffModel:
    """A store's pull on an origin is ``size ** size_exponent / distance ** distance_exponent``.

    Distances may be travel times. An infinite one puts the store out of the origin's reach.

    ``fit`` puts the fitted exponents in place of the given ones. ``get_params`` still tells the
    given ones, so that scikit-learn's ``clone`` makes an unfitted copy.

    >>> HuffModel().shares([[1.0, 2.0]], [100, 100]).round(2).tolist()
    [[0.8, 0.2]]
    """

    def __init__(self, size_exponent: float = 1, distance_exponent: float = 2) -> None:
        self._given: dict[str, float] = {}
        self.size_exponent, self.distance_exponent = size_exponent, distance_exponent

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in _EXPONENTS:
            self._given = self._given | {name: value}

    def get_params(self, deep: bool = True) -> dict[str, float]:
        return dict(self._given)

    def set_params(self, **exponents: float) -> Self:
        if unknown := exponents.keys() - _EXPONENTS:
            fact = f'HuffModel has no parameter "{min(unknown)}".'
            raise InputError(fact, f"Give {' or '.join(_EXPONENTS)}.", code="unknown_option")
        for name, value in exponents.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"HuffModel({self.size_exponent:g}, {self.distance_exponent:g})"

    def shares(self, distances: ArrayLike, sizes: ArrayLike) -> Floats:
        """A row for each origin, with the stores' shares, which sum to 1.

        Stores at distance 0 share all of an origin's demand, by their sizes.
        """
        apart, size = _checked(distances, sizes)
        exponents = _numbers([self.size_exponent, self.distance_exponent], "exponents")
        if not np.isfinite(exponents).all():
            raise InputError("The exponents must be finite numbers.", code="bad_exponent")
        if exponents[1] > 0:
            is_there = (apart == 0) & (size > 0)
            apart = np.where(is_there.any(axis=1)[:, None], np.where(is_there, 1, np.inf), apart)
        terms, is_open = _terms(np.maximum(apart, np.finfo(float).tiny), size)
        return np.asarray(softmax(np.where(is_open, terms @ exponents, -np.inf), axis=1))

    def fit(self, distances: ArrayLike, sizes: ArrayLike, observed_shares: ArrayLike) -> Self:
        """Set both exponents by maximum likelihood.

        Rows of shares count alike. Give trips in their place, and each origin counts by its trips.
        An exponent that the data say nothing of, as with equal sizes, keeps its value.
        """
        apart, size = _checked(distances, sizes)
        seen = _numbers(observed_shares, "observed shares")
        if seen.shape != apart.shape or not (np.isfinite(seen) & (seen >= 0)).all():
            fact = f"The observed shares must be {apart.shape} numbers from 0 up, as the distances."
            raise InputError(fact, "Give 0 where nobody was seen.", code="bad_shares")
        if (apart == 0).any():
            fact = "No decay can be fitted to a distance of 0."
            hint = "Give the mean distance within the origin, such as two thirds of its radius."
            raise InputError(fact, hint, code="bad_distance")
        terms, is_open = _terms(apart, size)
        if not seen.any() or seen[~is_open].any():
            fact = "The observed shares are all 0, or lie at stores with no size or out of reach."
            raise InputError(fact, "Check their order against the distances.", code="bad_shares")
        seen = seen / seen.sum()

        def loss(exponents: Floats) -> tuple[float, Floats]:
            logs = log_softmax(np.where(is_open, terms @ exponents, -np.inf), axis=1)
            excess = np.exp(logs) * seen.sum(axis=1, keepdims=True) - seen
            return -float(seen[is_open] @ logs[is_open]), np.tensordot(excess, terms, 2)

        start = np.array([self.size_exponent, self.distance_exponent], dtype=np.float64)
        found = minimize(loss, start, jac=True, method="BFGS", options={"gtol": 1e-9})
        # Not by assignment, which would count as giving them.
        vars(self).update(zip(_EXPONENTS, found.x.tolist(), strict=True))
        return self


def _terms(distances: Floats, sizes: Floats) -> tuple[Floats, np.ndarray]:
    """What each exponent multiplies in the logarithm of a pull, and which pairs have a pull."""
    is_open = np.isfinite(distances) & (sizes > 0)
    if not is_open.any(axis=1).all():
        fact = f"Origin {int(is_open.any(axis=1).argmin())} has no store with a size in reach."
        raise InputError(fact, "Leave it out.", code="no_store_in_reach")
    logs = np.log(np.where(is_open, sizes, 1)), -np.log(np.where(is_open, distances, 1))
    return np.stack(logs, axis=2), is_open


def _checked(distances: ArrayLike, sizes: ArrayLike) -> tuple[Floats, Floats]:
    apart, size = _numbers(distances, "distances"), _numbers(sizes, "sizes")
    if apart.ndim != 2 or size.shape != apart.shape[1:] or not size.size:
        fact = f"The distances have shape {apart.shape}, and the sizes {size.shape}."
        hint = "Give a row for each origin, and a column and a size for each store."
        raise InputError(fact, hint, code="bad_shape")
    if not (apart >= 0).all():
        fact = "A distance is negative or missing."
        raise InputError(fact, "Give infinity for a store out of reach.", code="bad_distance")
    if not (np.isfinite(size) & (size >= 0)).all():
        raise InputError("A size is negative or missing.", "Give 0 or more.", code="bad_size")
    return apart, size


def _numbers(values: ArrayLike, what: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be numbers.", code="not_numeric") from None
