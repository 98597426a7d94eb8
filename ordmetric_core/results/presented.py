"""The sites that documents present where there is no shortlist."""

from collections.abc import Sequence

import numpy as np

from ordmetric_core.arrays import Mask
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.planning.outside import outside_notice, outside_sites, why_outside
from ordmetric_core.planning.rules import Rules, Stores
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.planning.zones import Zone
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.results.notices import has_result

_COUNT = 10


def best_sites(
    ranking: Ranking, rules: Rules, stores: Stores, hidden: Mask, zones: Sequence[Zone]
) -> Shortlist:
    """The best sites that are not ``hidden``. Of hexagons, the best of each zone.

    The sites with a result count as stores, and those far outside their experience are left out,
    unless either would leave none.
    """
    if not (with_results := hidden | has_result(ranking)).all():
        hidden = with_results
    rows = ranking.order[~hidden[ranking.order]]
    if zones and resolution_of(ranking.sites) is not None:
        rows = np.array([zone.best for zone in zones])
    outside = outside_sites(ranking, rules)
    if outside[rows].all():
        return Shortlist(ranking, stores, rows[:_COUNT])
    best = rows[~outside[rows]][:_COUNT]
    passed = rows[outside[rows] & (ranking.ranks[rows] < ranking.ranks[best[-1]])]
    left_out = tuple(zip(passed.tolist(), why_outside(ranking, passed), strict=True))
    messages = tuple(outside_notice(ranking, ~hidden, outside))
    return Shortlist(ranking, stores, best, left_out=left_out, messages=messages)
