"""A layer's column as points of demand."""

import numpy as np
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features.layers import LayerData
from ordmetric_core.geo.earth import in_space
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.choices import MarketChoices
from ordmetric_core.planning.market.trip_costs import Demand
from ordmetric_core.planning.rules import distance
from ordmetric_core.wording import counted, quoted

_MOST_SINGLE_POINTS = 50_000
# Nobody means a reach below this, unless the demand is as fine.
_SHORTEST_REACH = 200


def read_demand(
    data: LayerData, choices: MarketChoices, sites: Floats, reach: float, cell: float
) -> tuple[Demand, list[Message]]:
    """``reach`` and ``cell`` are metres. An area far from all sites is one point."""
    items, name, sites = data.items, choices.amount, sites[np.isfinite(sites[:, 0])]
    _check_reach(data, sites, reach)
    rows = np.arange(len(items.positions))
    positions, owners, shares = items.positions, rows, np.ones(len(rows))
    if items.has_areas:
        positions, owners, shares = items.samples(sites, reach, cell)
    is_near = np.isin(rows, owners)
    amounts, notices = np.ones(len(rows)), list[Message]()
    if name:
        counts = data.counts(name)
        counts.refuse_clashes(is_near)
        notices += counts.messages
        # What is suppressed is small.
        is_suppressed = any(
            it.column == name and it.code == "figures_suppressed" for it in data.messages
        )
        amounts = counts.amounts if is_suppressed else counts.filled(items)
        if (gaps := int(np.isnan(counts.amounts[is_near]).sum())) and not is_suppressed:
            fact = (
                f"{quoted(name)} has no figure for {gaps:,} of {counted(is_near.sum(), 'row')} "
                "of the "
                "demand. Those gaps were filled from their nearest neighbours."
            )
            notices.append(Message(fact, "If they hold nobody, fill in 0.", code="demand_gaps"))
    positions = np.vstack([positions, items.positions[~is_near]])
    amounts = np.append(amounts[owners] * shares, amounts[~is_near])
    is_merged = items.has_areas or len(amounts) > _MOST_SINGLE_POINTS
    return Demand.of(name or choices.demand, positions, amounts, cell * is_merged), notices


def _check_reach(data: LayerData, sites: Floats, reach: float) -> None:
    if reach > _SHORTEST_REACH:
        return
    if data.items.has_areas:
        grain = float(np.sqrt(np.median(data.items.square_metres))) / 4
    else:
        grain = float(np.median(KDTree(in_space(data.items.positions)).query(in_space(sites))[0]))
    if reach < grain:
        fact = f"A reach of {distance(reach)} is finer than the layer of demand."
        hint = 'A bare number is metres. Give a longer one, such as "20 km".'
        raise InputError(fact, hint, code="reach_too_short")
