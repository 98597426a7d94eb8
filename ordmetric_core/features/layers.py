"""Layers: points with weights, areas with their figures, and OpenStreetMap extracts."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.features.categories import CategoryChoice, category_name
from ordmetric_core.features.osm import Groups
from ordmetric_core.features.points_of_interest import PointsOfInterest, from_table, read_points
from ordmetric_core.geo.catchments import Items, Shapes
from ordmetric_core.geo.earth import Box, box_around
from ordmetric_core.geo.layers import areas_of, with_positions
from ordmetric_core.geo.street_map import StreetMap, is_extract, read_street_map
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.files import naming_errors, read_file
from ordmetric_core.reading.schema import Schema
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.loading import sites_from
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted

_STREET_TABLES = ("ways", "grounds", "addresses", "places")


@dataclass(frozen=True, eq=False, repr=False)
class LayerData:
    """What a layer's file holds. `table` has a row for each area, or for each point of a table."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    areas: Shapes | None = None
    points: PointsOfInterest | None = None
    streets: StreetMap | None = None
    messages: tuple[Message, ...] = ()

    def __str__(self) -> str:
        parts = {
            "area": 0 if self.areas is None else len(self.areas),
            "point": len(self.points or ()),
            "street": len(self.streets.ways) if self.streets else 0,
        }
        return " and ".join(counted(count, noun) for noun, count in parts.items() if count)

    @cached_property
    def items(self) -> Items:
        if self.areas is None:
            return Items(self.points.positions if self.points else np.empty((0, 2)))
        inside = shapely.get_coordinates(shapely.point_on_surface(self.areas))
        return Items(inside[:, ::-1], self.areas)

    @cached_property
    def bounds(self) -> Box:
        if self.areas is not None:
            return box_around(shapely.bounds(self.areas).reshape(-1, 2)[:, ::-1])
        if self.streets:
            return self.streets.box
        assert self.points
        return self.points.bounds

    @property
    def amounts(self) -> list[str]:
        """The columns that hold numbers."""
        return list(self.table.select_dtypes("number").columns)

    @property
    def category(self) -> CategoryChoice:
        """The column that the points' categories came from, or False if none did."""
        for name, cells in self.table.items():
            kinds = map(category_name, texts_of(cells))
            pairs = zip(kinds, self.points.categories if self.points else (), strict=False)
            if 2 * sum(own == kind for own, kind in pairs) > len(cells):
                return str(name)
        return False

    def holds_the_same(self, other: Self) -> bool:
        is_in_place = np.array_equal(self.items.positions, other.items.positions)
        return is_in_place and self.table.equals(other.table)

    def to_bytes(self) -> bytes:
        """A zip archive of Parquet files."""
        tables = {"table": self.table}
        if self.areas is not None:
            tables["areas"] = pd.DataFrame({"shape": self.areas})
        if self.streets:
            tables |= {name: getattr(self.streets, name) for name in _STREET_TABLES}
        about = {
            "messages": list(map(asdict, self.messages)),
            "box": self.streets and self.streets.box,
        }
        parts = {"about.json": json.dumps(about).encode()}
        parts |= {"points.parquet": self.points.to_bytes()} if self.points else {}
        for name, table in tables.items():
            if name != "table" and "shape" in table:
                table = table.assign(shape=shapely.to_wkb(table["shape"].to_numpy()))
            parts[f"{name}.parquet"] = table.to_parquet(index=False, compression="zstd")
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in parts.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if data.startswith(b"PAR1"):  # release 0.1 kept points alone
            return cls(points=PointsOfInterest.from_bytes(data))
        archive = zipfile.ZipFile(io.BytesIO(data))
        about, held = json.loads(archive.read("about.json")), archive.namelist()

        def table(name: str) -> pd.DataFrame:
            frame = pd.read_parquet(io.BytesIO(archive.read(f"{name}.parquet")))
            if name != "table" and "shape" in frame:
                frame["shape"] = shapely.from_wkb(frame["shape"].to_numpy(object))
            return frame

        ways, grounds, addresses, places = (
            table(name) if about["box"] else pd.DataFrame() for name in _STREET_TABLES
        )
        return cls(
            table("table"),
            table("areas")["shape"].to_numpy(copy=True) if "areas.parquet" in held else None,
            PointsOfInterest.from_bytes(archive.read("points.parquet"))
            if "points.parquet" in held
            else None,
            StreetMap(ways, grounds, addresses, places, tuple(about["box"]))
            if about["box"]
            else None,
            tuple(Message(**fields) for fields in about["messages"]),
        )


def read_layer(
    data: bytes, name: str, choices: Mapping[str, Any] = MappingProxyType({}), groups: Groups = None
) -> LayerData:
    """`choices` are those of `read_sites`, and the points' `category`."""
    if is_extract(data) or name.lower().endswith((".pbf", ".osm")):
        return _from_extract(data, name, groups)
    own = {key: value for key, value in choices.items() if key != "category"}
    schema = Schema(**own).changed(id=False)
    table = read_file(data, name, schema)
    with naming_errors(name):
        areas, repairs = areas_of(table, schema.crs)
        if table.shapes is not None:
            table = with_positions(table, schema.crs)
    sites = sites_from(table, schema)
    if areas is not None:
        is_area = ~shapely.is_missing(areas)
        notices = [
            note for note in sites.source_messages if note.code in ("no_data_code", "total_rows")
        ]
        return LayerData(_figures(sites, is_area), areas[is_area], messages=(*repairs, *notices))
    try:
        points = from_table(sites, choices.get("category"), name)
    except OpenQuestionError:
        if choices.get("category"):
            raise
        points = from_table(sites, False, name)
    if set(points.categories) == {"points"}:
        label = category_name(table.part or Path(name).name.split(".")[0]) or "points"
        points = replace(points, categories=np.full(len(points), label, dtype=object))
    is_placed = np.isfinite(sites.positions[:, 0])
    return LayerData(_figures(sites, is_placed), points=points, messages=points.messages)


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


def _figures(sites: Sites, rows: np.ndarray) -> pd.DataFrame:
    """Amounts as numbers, and every other column as text."""
    columns: dict[str, Any] = {}
    for column in sites.columns:
        if column.name in sites.coordinates:
            continue
        cells = sites.frame[column.name]
        is_amount = cells.dtype.kind in "iuf" or (
            column.role in (Role.NUMERIC, Role.OUTCOME) and not column.levels
        )
        if cells.dtype.kind in "iuf":
            columns[column.name] = sites.cells(column.name).to_numpy(float, na_value=np.nan)[rows]
        else:
            columns[column.name] = (
                numbers_in(sites, column.name) if is_amount else texts_of(cells)
            )[rows]
    return pd.DataFrame(columns, index=range(rows.sum()))
