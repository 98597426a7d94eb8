"""How two rankings of the same sites differ: who rose, who fell, and how far the picks overlap."""

from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Rows

_MOST_MOVERS = 10


@dataclass(frozen=True, eq=False)
class RankChanges:
    """Rows of the table. ``agreement`` is Spearman's correlation of all the ranks.

    ``rose`` and ``fell`` go by the ratio of a site's two ranks, the largest first: going from 40th
    to 4th matters more to a shortlist than going from 9,000th to 6,000th.
    """

    rose: Rows
    fell: Rows
    kept: Rows
    added: Rows
    dropped: Rows
    agreement: float


def rank_changes(before: Rows, after: Rows, picks_before: Rows, picks_after: Rows) -> RankChanges:
    """``before`` and ``after`` hold each row's rank."""
    gain = before / after
    order = np.lexsort((after, -gain))
    rose, fell = order[:_MOST_MOVERS], order[::-1][:_MOST_MOVERS]
    size = float(len(before))
    squares = np.sum((before - after).astype(np.float64) ** 2)
    return RankChanges(
        rose=rose[gain[rose] > 1],
        fell=fell[gain[fell] < 1],
        kept=picks_after[np.isin(picks_after, picks_before)],
        added=picks_after[~np.isin(picks_after, picks_before)],
        dropped=picks_before[~np.isin(picks_before, picks_after)],
        agreement=float(1 - 6 * squares / max(size**3 - size, 1)),
    )
