"""Layers' columns as points of demand."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features.layers import LayerData
from ordmetric_core.geo.earth import in_space
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.choices import DemandPart
from ordmetric_core.planning.market.trip_costs import Demand
from ordmetric_core.planning.rules import distance
from ordmetric_core.wording import counted, quoted

_MOST_SINGLE_POINTS = 50_000
# Nobody means a reach below this, unless the demand is as fine.
_SHORTEST_REACH = 200


def read_demand(
    parts: Sequence[tuple[DemandPart, LayerData]],
    labels: Mapping[str, str],
    sites: Floats,
    reach: float,
    cell: float,
) -> tuple[Demand, list[Message]]:
    """``reach`` and ``cell`` are metres."""
    sites = sites[np.isfinite(sites[:, 0])]
    found = [_points(data, part.column, sites, reach, cell) for part, data in parts]
    amounts = np.concatenate(
        [part.weight * own[1] for (part, _), own in zip(parts, found, strict=True)]
    )
    name = " + ".join(
        ("" if it.weight == 1 else f"{it.weight:g} × ")
        + (labels.get(it.column) or it.column or it.layer)
        for it, _ in parts
    )
    is_merged = any(data.items.has_areas for _, data in parts) or len(amounts) > _MOST_SINGLE_POINTS
    demand = Demand.of(name, np.vstack([own[0] for own in found]), amounts, cell * is_merged)
    return demand, [notice for own in found for notice in own[2]]


def _points(
    data: LayerData, name: str, sites: Floats, reach: float, cell: float
) -> tuple[Floats, Floats, list[Message]]:
    """An area far from all sites is one point."""
    items = data.items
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
    return positions, np.append(amounts[owners] * shares, amounts[~is_near]), notices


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
