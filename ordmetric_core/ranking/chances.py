"""How far sites' true places lie from their scores: chances, tiers and rank ranges."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError

# The share that pages and lists speak of: the top fifth.
USUAL_SHARE = 0.2
# Each tier's least chance of being in that share. A site picked at random has 0.2.
TIERS = {"Strong": 0.6, "Promising": 0.35, "Possible": 0.1, "Unlikely": 0.0}
_STAND_INS, _BARS = 2001, 801

# From scores to chances. It can be sent to a cluster's workers.
Chances = Callable[[Floats], Floats]


def tiers(chances: Floats) -> NDArray[np.str_]:
    """The tier for each chance of being in the top fifth.

    >>> tiers(np.array([0.9, 0.35, 0.2, 0.01])).tolist()
    ['Strong', 'Promising', 'Possible', 'Unlikely']
    """
    return np.array(list(TIERS))[np.searchsorted(-np.array(list(TIERS.values())), -chances)]


def check_share(share: object, refusal: str, example: str) -> None:
    if not (isinstance(share, float | np.floating) and 0 < share < 1):
        hint = f"Give a share between 0 and 1, such as {example}."
        raise InputError(refusal.format(repr(share)), hint, code="bad_share")


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """A site's true value is normal about its centre, with the standard deviation ``error``.

    ``centre_of`` gives the centres for any scores, and ``centres`` are those of sites that stand
    for the table.
    """

    centre_of: Callable[[Floats], Floats]
    centres: Floats
    error: float

    @classmethod
    def of_scores(
        cls, scores: Floats, error: float, centre_of: Callable[[Floats], Floats] = np.asarray
    ) -> Self:
        table = np.sort(scores)
        if len(table) > _STAND_INS:
            table = table[((np.arange(_STAND_INS) + 0.5) * len(table) / _STAND_INS).astype(int)]
        return cls(centre_of, centre_of(table), error)

    def chances(self, share: float) -> Chances:
        """The bar is where the table's chances of passing it add up to the share."""
        check_share(share, "The top cannot be {} of the sites.", "0.2 for the best fifth")
        ends = self.centres.min() - 40 * self.error, self.centres.max() + 40 * self.error
        bar = brentq(lambda bar: self._share_above(bar) - share, *ends)
        return partial(_above, bar, self.error, self.centre_of)

    def place_ranges(self, scores: Floats, level: float) -> tuple[Floats, Floats]:
        """The least and the most of the table that is truly better, for ``level`` of the sites."""
        centres, reach = self.centre_of(scores), ndtri((1 + level) / 2) * self.error
        bars = np.linspace(centres.min(), centres.max(), _BARS)
        least, most = (
            np.interp(centres, bars, [self._share_above(bar + shift) for bar in bars])
            for shift in (reach, -reach)
        )
        return least, most

    def _share_above(self, bar: float) -> float:
        return float(ndtr((self.centres - bar) / self.error).mean())


def _above(
    bar: float, error: float, centre_of: Callable[[Floats], Floats], scores: Floats
) -> Floats:
    return np.asarray(ndtr((centre_of(scores) - bar) / error))
