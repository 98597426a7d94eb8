"""Whether a ranking travels: each town's stores are judged by a model that saw none of them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.evidence import Evidence, find_evidence, truth_for
from ordmetric_core.geo.earth import in_space
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.ranking import Ranking

# Stores this near to one another are in one town.
_SAME_TOWN = 10_000
# A town is held out only if the others hold this share of the stores.
_LEAST_REST = 0.25
_MOST_GROUPS, _DISTRICTS, _MOST_CLUSTERED = 6, 4, 3000


def towns_of(positions: Floats) -> tuple[Rows, bool]:
    """Each position's town, and whether there are several. A lone one is cut into districts."""
    # Positions in one square kilometre count as one, which keeps large tables quick.
    points, side = in_space(positions), 1000.0
    while True:
        corners, cells = np.unique(points // side, axis=0, return_inverse=True)
        if len(corners) <= _MOST_CLUSTERED:
            break
        side *= 1.5
    places, cells = corners * side, cells.ravel()
    if len(places) < 2:
        return cells, False
    towns = fcluster(linkage(places, "single"), _SAME_TOWN, "distance")[cells] - 1
    if np.bincount(towns).max() <= (1 - _LEAST_REST) * len(towns):
        return towns.astype(np.intp), True
    districts = fcluster(linkage(places, "ward"), _DISTRICTS, "maxclust")[cells] - 1
    return districts.astype(np.intp), False


def town_test(ranking: Ranking, progress: Progress) -> tuple[Evidence | None, Message]:
    """The evidence, if there can be any, and the verdict."""
    start = "The ranking is untested in another city:"
    if not ranking.results:
        fact = f"{start} that takes stores with results in several places."
        return None, Message(fact, code="travel_untested")
    positions = ranking.sites.positions
    rows = np.flatnonzero(ranking.results.target.has_result & np.isfinite(positions[:, 0]))
    towns, are_towns = towns_of(positions[rows]) if len(rows) else (rows, False)
    sizes, loads = np.bincount(towns), np.zeros(_MOST_GROUPS)
    groups = np.empty(len(sizes), dtype=np.intp)
    for town in np.argsort(-sizes, kind="stable"):
        groups[town] = loads.argmin()
        loads[groups[town]] += sizes[town]
    parts = [rows[groups[towns] == group] for group in np.flatnonzero(loads)]
    try:
        truth = truth_for(ranking, None, None, {})
        evidence = find_evidence(ranking, truth, None, {}, progress, parts=parts)
    except InputError as error:
        return None, Message(f"{start} {error.message.fact}", code="travel_untested")
    return evidence, _verdict(evidence, len(sizes), are_towns)


def _verdict(evidence: Evidence, count: int, are_towns: bool) -> Message:
    order, errors = evidence.measures.spearman, evidence.forecasts
    is_ordered = order.low > 0 if order else evidence.measures.auroc.low > 0.5
    where = f"each of {count:,} {'towns' if are_towns else 'districts'} held out"
    figures = (
        f"a correlation of {order.value:z.2f}"
        if order
        else f"an AUROC of {evidence.measures.auroc.value:.2f}"
    )
    figures = f"With {where}, its order has {figures}"
    if errors:
        better = "better" if errors.beats_median else "no better"
        figures += f", its forecasts do {better} than guessing the median"
        figures += f", and their 80% ranges hold {errors.coverage.value:.0%}"
    if not is_ordered:
        fact = f"The ranking does not travel. {figures}. Do not rely on it in another city."
        return Message(fact, code="ranking_does_not_travel")
    if errors and not (errors.beats_median and errors.coverage.value >= 0.65):
        return Message(
            f"The order travels, but the forecasts do not. {figures}.",
            code="forecasts_do_not_travel",
        )
    if not are_towns:
        fact = f"Nearly all stores lie in one town, so another city is untested. {figures}."
        return Message(fact, code="travel_untested")
    return Message(f"The ranking travels. {figures}.", code="ranking_travels")
