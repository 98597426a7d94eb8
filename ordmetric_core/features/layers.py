"""Layers: points with weights, areas with their figures, and OpenStreetMap extracts."""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features.categories import CategoryChoice, category_name
from ordmetric_core.features.counts import Counts, counts_of
from ordmetric_core.features.figures import LONG_FORM
from ordmetric_core.features.points_of_interest import PointsOfInterest
from ordmetric_core.geo.catchments import Items, Shapes
from ordmetric_core.geo.earth import Box, box_around
from ordmetric_core.geo.street_map import StreetMap
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.wording import counted, quoted, unknown_column

_POINT_ARRAYS = ("positions", "categories", "names", "outlines")
_STREET_TABLES = ("ways", "grounds", "addresses", "places", "barriers")


@dataclass(frozen=True, eq=False, repr=False)
class LayerData:
    """What a layer's file holds. `table` has a row for each area, or for each point of a table."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    areas: Shapes | None = None
    points: PointsOfInterest | None = None
    streets: StreetMap | None = None
    messages: tuple[Message, ...] = ()
    _counts: dict[str, Counts] = field(default_factory=dict, init=False)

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

    def cells(self, name: str) -> pd.Series:
        if name in self.table.columns:
            return self.table[name]
        for found in self.messages:
            if (found.code, found.column) == (LONG_FORM, name):
                raise InputError(replace(found, hint="Name one of those."))
        raise unknown_column(name, list(self.table.columns))

    def numbers(self, name: str) -> Floats:
        if (cells := self.cells(name)).dtype.kind not in "iuf":
            fact = f"Column {quoted(name)} of the layer holds no numbers."
            raise InputError(fact, "Choose another.", code="not_numeric", column=name)
        return cells.to_numpy(np.float64)

    def counts(self, name: str) -> Counts:
        if name not in self._counts:
            self.numbers(name)
            self._counts[name] = counts_of(self.table, name, self.items)
        return self._counts[name]

    @property
    def category(self) -> CategoryChoice:
        """The column that the points' categories came from, or False if none did."""
        for name, cells in self.table.items():
            kinds = map(category_name, texts_of(cells))
            pairs = zip(kinds, self.points.categories if self.points else (), strict=False)
            if 2 * sum(own == kind for own, kind in pairs) > len(cells):
                return str(name)
        return False

    def joins(self, outlines: "LayerData | None") -> bool:
        return outlines is not None and self.areas is outlines.areas

    def extended(self, other: Self) -> Self:
        """With another place's areas, points and streets. Only the columns of both are kept."""

        def stacked(own: Any, theirs: Any, names: Sequence[str]) -> dict[str, Any]:
            pairs = {name: (getattr(own, name), getattr(theirs, name)) for name in names}
            return {
                name: pd.concat(pair, ignore_index=True)
                if isinstance(pair[0], pd.DataFrame)
                else np.concatenate(pair)
                for name, pair in pairs.items()
            }

        points, streets = self.points, self.streets
        if points and other.points:
            points = replace(points, **stacked(points, other.points, _POINT_ARRAYS), box=None)
        if streets and other.streets:
            box = box_around(np.reshape([streets.box, other.streets.box], (-1, 2)))
            streets = replace(streets, **stacked(streets, other.streets, _STREET_TABLES), box=box)
        table = pd.concat([self.table, other.table], join="inner", ignore_index=True)
        areas = None if self.areas is None else np.concatenate([self.areas, other.areas])
        return type(self)(table, areas, points, streets, (*self.messages, *other.messages))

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

        streets = {name: table(name) for name in _STREET_TABLES if f"{name}.parquet" in held}
        return cls(
            table("table"),
            table("areas")["shape"].to_numpy(copy=True) if "areas.parquet" in held else None,
            PointsOfInterest.from_bytes(archive.read("points.parquet"))
            if "points.parquet" in held
            else None,
            StreetMap.from_stored(streets, tuple(about["box"])) if about["box"] else None,
            tuple(Message(**fields) for fields in about["messages"]),
        )
