"""From a file to a layer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import shapely

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.features.categories import category_name
from ordmetric_core.features.counts import same_outlines
from ordmetric_core.features.figures import figures_of, widened
from ordmetric_core.features.joining import joined
from ordmetric_core.features.layers import LayerData
from ordmetric_core.features.osm import Groups
from ordmetric_core.features.points_of_interest import PointsOfInterest, from_table, read_points
from ordmetric_core.geo.catchments import Shapes
from ordmetric_core.geo.grids import cells_around, coded_cells
from ordmetric_core.geo.layers import areas_of, with_positions
from ordmetric_core.geo.street_map import is_extract, read_street_map
from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.messages import Message
from ordmetric_core.reading.files import naming_errors, read_file
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.schema import Schema
from ordmetric_core.sites.found_positions import read_places
from ordmetric_core.sites.loading import sites_from
from ordmetric_core.sites.table import Sites

# What was guessed about the file, and bears on a layer's figures.
_KEPT = ("total_rows", "ambiguous_numbers", "capped_values", "encoding_guessed", "sheet_guessed")
_AS_CELLS = Message("The rows are the cells of a grid, and count as areas.", code="grid_cells")


def read_layer(
    data: bytes,
    name: str,
    choices: Mapping[str, Any] = MappingProxyType({}),
    groups: Groups = None,
    outlines: LayerData | None = None,
) -> LayerData:
    """`choices` are those of `read_sites`, and the points' `category`.

    A table with no positions joins the ``outlines``, and the result has their very `areas`.
    """
    if names_an_extract(data, name):
        return _from_extract(data, name, groups)
    return LayerFile(data, name, choices, outlines).layer


def names_an_extract(data: bytes, name: str) -> bool:
    return is_extract(data) or name.lower().endswith((".pbf", ".osm"))


def read_register(data: bytes, name: str, crs: str | None = None) -> LayerData:
    """A table of postcodes or places."""
    names, positions = read_places(data, name, crs)
    kinds, blanks, nothing = (np.full(len(names), it, dtype=object) for it in ("places", "", None))
    return LayerData(names, points=PointsOfInterest(positions, kinds, blanks, nothing))


@dataclass(frozen=True, eq=False)
class LayerFile:
    """The steps of reading a table, for a page that shows as many as succeed."""

    data: bytes
    name: str
    choices: Mapping[str, Any]
    outlines: LayerData | None = None

    @cached_property
    def schema(self) -> Schema:
        own = {key: value for key, value in self.choices.items() if key != "category"}
        return Schema(**own).changed(id=False)

    @cached_property
    def table(self) -> Table:
        return read_file(self.data, self.name, self.schema)

    @cached_property
    def _areas(self) -> tuple[Shapes | None, list[Message]]:
        with naming_errors(self.name):
            areas, repairs = areas_of(self.table, self.schema.crs)
            if areas is None and (coded := coded_cells(self.table.frame)):
                areas, repairs = areas_of(Table(self.table.frame, [], *coded), None)
                repairs.append(_AS_CELLS)
        return areas, repairs

    @cached_property
    def sites(self) -> Sites:
        table, schema = self.table, self.schema
        if table.shapes is not None:
            with naming_errors(self.name):
                table = with_positions(table, schema.crs)
        elif self._areas[0] is not None:
            schema = schema.changed(crs=NO_MAP)
        return sites_from(table, schema)

    @cached_property
    def layer(self) -> LayerData:
        (areas, notices), sites = self._areas, self.sites
        is_joined = areas is None and not sites.has_positions and self.outlines is not None
        rows = (
            np.isfinite(sites.positions[:, 0]) | is_joined
            if areas is None
            else ~shapely.is_missing(areas)
        )
        table, codes = figures_of(sites, rows, self.schema.missing)
        notices = [*notices, *(it for it in sites.messages if it.code in _KEPT), *codes]
        if is_joined:
            assert self.outlines
            with naming_errors(self.name):
                table, more = joined(self.outlines.table, table)
            earlier = (it for it in self.outlines.messages if not it.code.startswith("figures_"))
            return LayerData(table, self.outlines.areas, messages=(*earlier, *notices, *more))
        if areas is None:
            points = self._points()
            has_figures = len(set(points.categories)) == 1 and table.select_dtypes("number").size
            crs = self.table.crs or self.schema.crs or sites.source_crs
            if not has_figures or (areas := cells_around(points.positions, crs)) is None:
                return LayerData(
                    table,
                    points=points,
                    messages=tuple(dict.fromkeys([*points.messages, *notices])),
                )
            notices.append(_AS_CELLS)
        else:
            areas = areas[rows]
        table, first, more = widened(table, same_outlines(areas))
        # An area that comes with a pin may be a shop with its grounds.
        is_pinned = (
            self.table.shapes is not None and (shapely.get_type_id(self.table.shapes) == 7).all()
        )
        pins = self._points() if is_pinned and len(first) == len(rows) else None
        return LayerData(table, areas[first], pins, messages=(*notices, *more))

    def _points(self) -> PointsOfInterest:
        try:
            points = from_table(self.sites, self.choices.get("category"), self.name)
        except OpenQuestionError:
            if self.choices.get("category"):
                raise
            points = from_table(self.sites, False, self.name)
        if set(points.categories) != {"points"}:
            return points
        label = category_name(self.table.part or Path(self.name).name.split(".")[0]) or "points"
        return replace(points, categories=np.full(len(points), label, dtype=object))


def _from_extract(data: bytes, name: str, groups: Groups) -> LayerData:
    with naming_errors(name):
        streets = read_street_map(data) if is_extract(data) else None
    try:
        points = read_points(data, name, groups=groups)
    except InputError as error:
        if not streets or error.code != "no_tagged_objects":
            raise
        return LayerData(streets=streets)
    return LayerData(points=points, streets=streets, messages=points.messages)
