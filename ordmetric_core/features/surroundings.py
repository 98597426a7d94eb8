"""What lies around each site, as features."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.features.coverage import CODES, coverage_notices, within_reach
from ordmetric_core.features.hexagons import resolution_of
from ordmetric_core.features.isochrones import isochrones_of
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.features.recipe import NEAREST, Recipe
from ordmetric_core.geo.addresses import Finder, match_places, match_streets
from ordmetric_core.geo.catchments import Catchment, Circle, Journey, OwnHexagon, Shapes
from ordmetric_core.geo.earth import arc, checked_positions, in_space
from ordmetric_core.geo.network import Network
from ordmetric_core.geo.point_index import PointIndex
from ordmetric_core.geo.speeds import METRES_A_MINUTE, within
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.roles import column_as
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed, quoted

Origin = tuple[str, ...]
Layers = Sequence[tuple[Layer, LayerData]]


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Layers with a recipe. `known` and its `stores` say what "own" means for any later sites."""

    layers: Layers
    recipe: Recipe
    known: Sites | None = None
    stores: Mask | None = None
    # Given positions and ids, the demand that a store would win at each.
    expected_demand: Callable[[Floats, pd.Index | None], Floats] | None = None
    # The headings that features have already. An origin may name no layer.
    headings: Mapping[Origin, str] = field(default_factory=dict)
    _networks: dict[str, Network] = field(default_factory=dict, repr=False)

    @property
    def streets(self) -> StreetMap | None:
        """Of several extracts, the one added last."""
        return next((data.streets for _, data in reversed(self.layers) if data.streets), None)

    @property
    def shown_areas(self) -> Shapes | None:
        found = [
            data.areas for layer, data in self.layers if layer.is_shown and data.areas is not None
        ]
        return np.concatenate(found) if found else None

    @property
    def finders(self) -> list[Finder]:
        """What places an address, the most exact first."""
        found: list[Finder] = [partial(match_streets, streets=self.streets)] if self.streets else []
        return found + [
            partial(match_places, names=data.table, positions=data.items.positions)
            for layer, data in self.layers
            if layer.is_register
        ]

    def network(self, mode: str) -> Network:
        if self.streets is None:
            fact = "Walking and driving times need streets."
            hint = "Add an OpenStreetMap extract, or use distances."
            raise InputError(fact, hint, code="no_streets")
        if mode not in self._networks:
            self._networks[mode] = Network(self.streets, mode, self.recipe.speeds)
        return self._networks[mode]

    @cached_property
    def catchments(self) -> dict[str, Catchment]:
        """By their words in a heading."""
        recipe, known = self.recipe, self.known
        found: dict[str, Catchment] = {}
        if known is not None and (resolution := resolution_of(known)) is not None:
            found["in its hexagon"] = OwnHexagon(resolution)
        found |= {words: Circle(metres) for words, metres in recipe.catchments.items()}
        for mode, times in (("walk", recipe.walks), ("drive", recipe.drives)):
            for minutes in times:
                reach = minutes * METRES_A_MINUTE[mode]
                found[within(minutes, mode)] = Journey(self.network(mode), minutes, reach)
        for layer, data in self.layers:
            if layer.is_catchments and data.areas is not None:
                found[f"in {layer.name}"] = isochrones_of(data.table, data.areas, known)
        return found

    def features(self, positions: ArrayLike, keys: pd.Index | None = None) -> pd.DataFrame:
        """A row for each latitude and longitude, empty where there is no position."""
        return self._features(positions, keys)[0]

    def enrich(self, sites: Sites, drop: Iterable[str] = ()) -> Sites:
        """The table with these features, and without the columns named in `drop`."""
        dropped, keys = set(drop), sites.keys if sites.column_for(Role.ID) else None
        kept = [column for column in sites.columns if column.name not in dropped]
        added, origins = self._features(sites.positions, keys)
        if taken := [column.name for column in kept if column.name in added.columns]:
            fact = (
                f"The table already has {listed(map(quoted, taken))}, which the new features would "
                "overwrite."
            )
            hint = "Rename or remove those columns, or start from the table without them."
            raise InputError(fact, hint, code="columns_exist")
        notices = [
            note for note in sites.source_messages_without(dropped) if note.code not in CODES
        ]
        own = sites.frame[[column.name for column in kept]]
        return Sites(
            pd.concat([own, added.set_axis(own.index)], axis=1),
            (
                *kept,
                *(
                    replace(_column(cells), origin=origins[str(name)])
                    for name, cells in added.items()
                ),
            ),
            (*notices, *coverage_notices(sites, self.layers, self.catchments.values())),
            shapes=sites.shapes,
            kept=sites.kept,
        )

    def _features(
        self, positions: ArrayLike, keys: pd.Index | None
    ) -> tuple[pd.DataFrame, dict[str, Origin]]:
        """With each heading's origin."""
        everywhere = checked_positions(positions)
        placed = np.flatnonzero(np.isfinite(everywhere).all(axis=1))
        # Neighbours in a row visit the same branches of a tree, which keeps them in the cache.
        placed = placed[np.lexsort((everywhere[placed, 1], everywhere[placed, 0].round(2)))]
        columns, origins = dict[str, Floats](), dict[str, Origin]()
        for layer, own in self._measure(everywhere[placed], None if keys is None else keys[placed]):
            for heading, name in self._headings(layer, own, columns).items():
                columns[heading], origins[heading] = own[name], (layer, name)
        return pd.DataFrame(columns, index=placed).reindex(pd.RangeIndex(len(everywhere))), origins

    def _measure(
        self, sites: Floats, keys: pd.Index | None
    ) -> Iterator[tuple[str, dict[str, Floats]]]:
        """Each layer's name and its features. Those of no one layer go by an empty name."""
        for layer, data in self.layers:
            own = dict(self._counts(data, sites)) if layer.counts and data.points else {}
            yield layer.name, own | dict(self._figures(layer, data, sites))
        if self.expected_demand:
            yield "", {"expected demand": self.expected_demand(sites, keys)}
        if self.recipe.own_stores:
            yield "", {f"{NEAREST}own store": self._nearest_store(sites, keys)}

    def _headings(self, layer: str, names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
        """A feature keeps its heading. New ones name their layer if one of them would clash."""
        used, known = set(taken), {}
        for name in names:
            heading = self.headings.get((layer, name)) or self.headings.get(("", name))
            known[name] = None if heading in used else heading
        used |= set(self.headings.values())
        is_clash = any(name in used for name, heading in known.items() if heading is None)
        suffix = f" ({layer or 'stores'})" if is_clash else ""
        return {heading or name + suffix: name for name, heading in known.items()}

    def _counts(self, data: LayerData, sites: Floats) -> Iterator[tuple[str, Floats]]:
        assert data.points
        points = data.points
        codes, categories = pd.factorize(points.categories, sort=True)
        indexes = [
            PointIndex(points.positions[codes == code], points.outlines[codes == code])
            for code in range(len(categories))
        ]
        for words, catchment in self.catchments.items():
            if isinstance(catchment, OwnHexagon):
                continue
            if isinstance(catchment, Circle):
                counts = np.array([index.count(sites, catchment.metres) for index in indexes])
            else:
                counts = catchment.totals(sites, data.items, np.eye(len(categories))[codes]).T
            yield from zip([f"{name} {words}" for name in categories], counts, strict=True)
            if self.recipe.shares and len(counts) > 1:
                shares = counts / np.maximum(counts.sum(axis=0), 1)
                yield from zip(
                    [f"share of {name} {words}" for name in categories], shares, strict=True
                )
        if self.recipe.nearest:
            for category, index in zip(categories, indexes, strict=True):
                yield f"{NEAREST}{category}", index.nearest(sites)

    def _figures(
        self, layer: Layer, data: LayerData, sites: Floats
    ) -> Iterator[tuple[str, Floats]]:
        counts = [data.counts(name) for name in layer.sums]
        for own in counts:
            if own.clashes.any():
                own.refuse_clashes(within_reach(sites, data.items, self.catchments.values()))
        summed = [own.amounts for own in counts]
        weights = (
            np.nan_to_num(summed[0]).clip(0) if summed else data.items.sizes if layer.means else 0
        )
        averaged = [data.numbers(name) for name in layer.means]
        gaps = [np.isnan(it) for it in summed]
        groups = [
            summed,
            gaps,
            [~it for it in gaps],
            [it * weights for it in averaged],
            [np.isfinite(it) * weights for it in averaged],
        ]
        for words, catchment in self.catchments.items() if summed or averaged else ():
            parts = np.nan_to_num(np.column_stack([part for group in groups for part in group]))
            totals = catchment.totals(sites, data.items, parts).T
            sums, unknown, known, products, bases = np.split(
                totals, np.cumsum(list(map(len, groups[:-1])))
            )
            sums[(unknown > 0) & (known == 0)] = np.nan
            means = products / np.where(bases > 0, bases, np.nan)
            yield from zip([f"{name} {words}" for name in layer.sums], sums, strict=True)
            yield from zip([f"{name}, mean {words}" for name in layer.means], means, strict=True)
        if layer.values:
            areas = data.items.holding(sites)
            for name in layer.values:
                cells = data.cells(name).reindex(areas)
                yield f"{name} of its area", cast(Floats, cells.mask(cells == "").array)

    def _nearest_store(self, sites: Floats, keys: pd.Index | None) -> Floats:
        """A store is not its own neighbour. With no ids, it is known by its position."""
        if self.known is None or self.stores is None:
            fact = "The distance to the nearest own store needs to know the stores."
            raise InputError(
                fact, "Say which sites are existing stores.", code="no_existing_stores"
            )
        rows = np.flatnonzero(self.stores & np.isfinite(self.known.positions[:, 0]))
        if not len(rows):
            return np.full(len(sites), np.nan)
        places = self.known.positions[rows]
        chords, nearest = map(np.asarray, KDTree(in_space(places)).query(in_space(sites), [1, 2]))
        is_itself = (places[nearest[:, 0]] == sites).all(axis=1)
        if keys is not None:
            is_itself &= keys.isin(self.known.keys[rows])
        found = np.where(is_itself, chords[:, 1], chords[:, 0])
        return np.where(np.isfinite(found), arc(found), np.nan)


def enrich_sites(
    sites: Sites, points: PointsOfInterest, recipe: Recipe, drop: Iterable[str] = ()
) -> Sites:
    """The table with its surroundings as features, and without the columns named in `drop`."""
    check_placed(sites)
    return around_points(points, recipe).enrich(sites, drop)


def around_points(points: PointsOfInterest, recipe: Recipe) -> Surroundings:
    return Surroundings([(Layer("points"), LayerData(points=points))], recipe)


def check_placed(sites: Sites) -> None:
    if not sites.has_positions:
        fact = "The sites have no positions, so their surroundings are unknown."
        hint = "Choose their latitude and longitude columns first."
        raise InputError(fact, hint, code="no_positions")


def _column(cells: pd.Series) -> Column:
    if cells.dtype.kind == "f":
        return Column(str(cells.name), Role.NUMERIC)
    return column_as(cells, Role.NOMINAL if cells.notna().any() else Role.IGNORED)
