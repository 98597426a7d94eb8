"""Where a site, or its catchment, lies beyond what a layer covers."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import shapely

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.recipe import SQUARE_KM_RADIUS
from ordmetric_core.geo.catchments import Catchment, Isochrones, Items, Journey
from ordmetric_core.geo.earth import circles, in_space, outside
from ordmetric_core.geo.network import FAR_METRES
from ordmetric_core.messages import Message
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted

_UNCOVERED, _PAST_EDGE, _OFF_STREET = "sites_uncovered", "past_edge", "far_from_streets"
CODES = _UNCOVERED, _PAST_EDGE, _OFF_STREET, "layer_gaps"
_PROBES = 8


def coverage_notices(
    sites: Sites, layers: Sequence[tuple[Layer, LayerData]], catchments: Collection[Catchment]
) -> Iterator[Message]:
    for notice, is_hit in coverage(sites.positions, layers, catchments).items():
        if len(names := sites.names[is_hit]):
            first = listed(map(quoted, names[:5]), len(names))
            yield at(notice, f"{counted(len(names), 'site')} ({first})")
    for layer, data in layers:
        if gaps := {
            name: own for name in layer.sums if (own := np.isnan(data.counts(name).amounts)).any()
        }:
            is_near = within_reach(sites.positions, data.items, catchments)
            noun = "area" if data.items.has_areas else "point"
            for name, is_gap in gaps.items():
                if count := int((is_gap & is_near).sum()):
                    fact = (
                        f"{quoted(name)} has no figure for {count:,} of the "
                        f"{counted(is_near.sum(), noun)} in the "
                        "sites' catchments. Sums there are too low by what those hold."
                    )
                    yield Message(fact, "If they hold nobody, fill in 0.", code="layer_gaps")


def within_reach(positions: Floats, items: Items, catchments: Collection[Catchment]) -> Mask:
    """The items that lie in any site's catchment, or for a journey, about so far."""
    positions = positions[np.isfinite(positions[:, 0])]
    found = np.zeros(len(items.positions), dtype=bool)
    for catchment in catchments if len(positions) else ():
        if isinstance(catchment, Isochrones):
            found |= items.touched(catchment.shapes(positions))
        else:
            metres = catchment.metres or SQUARE_KM_RADIUS
            # Sites that lie close together stand for one another.
            rows = np.unique((in_space(positions) * 10 // metres), axis=0, return_index=True)[1]
            found |= items.touched(shapely.polygons(circles(positions[rows], metres, 24)))
    return found


def at(notice: Message, where: str) -> Message:
    return Message(notice.fact.replace("…", where, 1), notice.hint, code=notice.code)


def coverage(
    positions: Floats, layers: Sequence[tuple[Layer, LayerData]], catchments: Collection[Catchment]
) -> dict[Message, Mask]:
    """The sites for each notice. Its fact leaves a gap for their names."""
    reach = max((catchment.metres for catchment in catchments), default=0)
    is_placed, found = np.isfinite(positions[:, 0]), dict[Message, Mask]()
    for layer, data in layers:
        if not ((layer.counts and data.points) or layer.columns):
            continue
        name = (
            "the points of interest cover"
            if len(layers) == 1 and data.areas is None
            else f"the layer {quoted(layer.name.replace('…', '...'))} covers"
        )
        has_edge = data.areas is not None or bool(data.points and data.points.box)
        # A table states no area, and a site just past its last point is still served by it.
        is_outside = is_placed & _is_beyond(
            positions, data, 0 if has_edge else max(SQUARE_KM_RADIUS, reach)
        )
        fact = (
            f"Outside the area that {name}: …. Counts there may be too low and distances too long."
        )
        found[
            Message(
                fact, "Use points for a larger area." if data.areas is None else "", code=_UNCOVERED
            )
        ] = is_outside
        if reach and (has_edge or layer.sums):
            inside = np.flatnonzero(is_placed & ~is_outside)
            rim = circles(positions[inside], 0.85 * reach, _PROBES).reshape(-1, 2)[:, ::-1]
            is_cut = np.zeros(len(positions), dtype=bool)
            is_cut[inside] = _is_beyond(rim, data, 0).reshape(-1, _PROBES).sum(axis=1) > 1
            fact = f"A catchment reaches past the area that {name}: …. "
            fact += "Unless that is water, the totals there are too low."
            found[Message(fact, code=_PAST_EDGE)] = is_cut
    if networks := {way.network for way in catchments if isinstance(way, Journey)}:
        gaps = np.max([network.locate(positions).gaps for network in networks], axis=0)
        fact = f"Over {FAR_METRES} m from any street: …. Travel times there are rough or missing."
        found[Message(fact, "Check their positions.", code=_OFF_STREET)] = is_placed & (
            gaps > FAR_METRES
        )
    return found


def _is_beyond(positions: Floats, data: LayerData, margin: float) -> Mask:
    if data.areas is None:
        return outside(positions, data.bounds, margin)
    return data.items.holding(np.nan_to_num(positions)) < 0
