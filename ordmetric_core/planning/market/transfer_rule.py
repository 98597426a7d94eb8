"""Where a closed store's sales go: to own stores nearby, to rivals, or out of sight.

Each outlet draws them in proportion to its nearness. The rule needs no layer of demand, so it can
be fitted to a chain's past openings and closures.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri, softmax

from ordmetric_core.arrays import Floats

# Rounded from closures of English pharmacies: what a sister next door keeps, and how many times
# as much as a rival there.
USUAL_SHARE, LOYALTY = 0.45, 2.0
# Standard deviations of the logarithm of the odds of keeping a sale: between chains, and between
# the stores of one.
USUAL_DOUBT, STORE_DOUBT = 0.35, 0.35
# In half-way distances.
FARTHEST = 5.0
FEWEST_EVENTS = 5
# Known rivals never make up more of what a typical store loses.
_MOST_KNOWN = 0.5
_HALF_WAY_DOUBT = 0.7


@dataclass(frozen=True)
class TransferRule:
    """A typical store's only sister keeps ``share`` of its sales if it stands next door.

    It draws half as strongly from ``half_way``. ``events`` are those that the rule was fitted to.
    """

    share: float
    half_way: float
    doubt: float = USUAL_DOUBT
    events: int = 0

    def nearness(self, lengths: np.ndarray) -> Floats:
        """From 1 on the spot to 0 at the farthest."""
        edge, near = (1 / (1 + np.square(it)) for it in (FARTHEST, lengths / self.half_way))
        return np.asarray(np.maximum(near - edge, 0) / (1 - edge), dtype=np.float64)

    def others(self, typical_rivals: float) -> tuple[float, float]:
        """The draw of a known rival next door, and that of all unseen ones. A sister's is 1.

        ``typical_rivals`` is the known rivals' total nearness to a store, on average.
        """
        outside = 1 / self.share - 1
        rival = min(1 / LOYALTY, _MOST_KNOWN * outside / max(typical_rivals, 1e-9))
        return rival, outside - rival * typical_rivals

    def among(self, typical_rivals: float) -> Self:
        """With a lower share, if a typical store has more rivals near than this one allows for."""
        outside = typical_rivals / LOYALTY / _MOST_KNOWN
        return replace(self, share=min(self.share, 1 / (1 + outside)))

    def share_at(self, level: float) -> float:
        """The share that is too high by this chance."""
        return float(expit(logit(self.share) + ndtri(level) * self.doubt))

    def shares(self, pairs: pd.DataFrame) -> Floats:
        """For each ``event`` and outlet, ``metres`` apart, the share that moves between them."""
        events, is_own = pd.factorize(pairs["event"])[0], pairs["is_own"].to_numpy()
        near = self.nearness(pairs["metres"].to_numpy())
        rival, unseen = self.others(near[~is_own].sum() / (events.max() + 1))
        crowds = crowding(np.bincount(events, near * is_own))
        outside = crowds * (unseen + np.bincount(events, rival * near * ~is_own))
        draws = np.where(is_own, near, crowds[events] * rival * near)
        return np.asarray(draws / (outside + np.bincount(events, near * is_own))[events])

    def fitted(self, pairs: pd.DataFrame) -> Self:
        """Averaged over a grid around this rule, by how well each explains the stores' changes.

        ``pairs`` also has each store's ``change``, where it is known, and the ``full_change`` that
        the event's whole sales would make to it. Misses count by their size, as a few are wild.
        """
        is_known = np.isfinite(pairs["change"].to_numpy())
        if (events := pairs["event"][is_known].nunique()) < FEWEST_EVENTS:
            return self
        change, full = (pairs[name].to_numpy()[is_known] for name in ("change", "full_change"))
        steps = np.mgrid[-4:4.1:0.25, -3:3.1:0.5].reshape(2, -1)
        grid = steps * [[self.doubt], [_HALF_WAY_DOUBT]]
        grid += [[logit(self.share)], [np.log(self.half_way)]]
        rules = (TransferRule(expit(odds), np.exp(length)) for odds, length in grid.T)
        misses = np.array(
            [np.abs(change - full * it.shares(pairs)[is_known]).sum() for it in rules]
        )
        weights = softmax(-len(change) * np.log(misses + 1e-9) - np.square(steps).sum(axis=0) / 2)
        odds, length = grid @ weights
        # The next events' stores are not those of the past ones.
        doubt = np.sqrt(np.square(grid[0] - odds) @ weights + (self.doubt / 2) ** 2)
        found = {"share": expit(odds), "half_way": np.exp(length), "doubt": doubt}
        return replace(self, events=int(events), **{name: float(it) for name, it in found.items()})


def crowding(sisters: np.ndarray) -> Floats:
    """Rivals gather where own stores do. ``sisters`` is each store's total nearness to those.

    Beside one sister next door, this factor on the rivals' draw is 1.
    """
    return np.asarray(np.sqrt((1 + sisters) / 2))
