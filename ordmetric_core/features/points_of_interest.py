"""Points of interest, read from a table or an OpenStreetMap extract."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import shapely
from numpy.typing import NDArray
from shapely.errors import ShapelyError

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features import osm
from ordmetric_core.features.categories import CategoryChoice, table_categories
from ordmetric_core.geo.earth import Box, box_around
from ordmetric_core.geo.street_map import is_extract
from ordmetric_core.messages import Message, worded
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.files import Source, load_bytes, naming_errors, source_name
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class PointsOfInterest:
    """Places with a category each.

    ``positions`` holds latitudes and longitudes, with a point inside for a mapped area.
    ``outlines`` holds an area's shapely polygon (x is longitude), and None for a plain point.
    ``box`` is the area that the source says it covers.
    """

    positions: Floats
    categories: NDArray[np.object_]
    names: NDArray[np.object_]
    outlines: NDArray[np.object_]
    messages: tuple[Message, ...] = ()
    box: Box | None = None

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"<Points: {len(self):,} points, {len(set(self.categories))} categories>"

    @property
    def notices(self) -> tuple[str, ...]:
        return worded(self.messages)

    @cached_property
    def bounds(self) -> Box:
        """South, west, north and east. Across the date line, west is greater than east."""
        return self.box or box_around(self.positions)

    def to_bytes(self) -> bytes:
        """A Parquet file that `from_bytes` reads."""
        columns = {
            "lat": self.positions[:, 0],
            "lon": self.positions[:, 1],
            "category": pa.array(self.categories, pa.string()),
            "name": pa.array(self.names, pa.string()),
            "outline": pa.array(shapely.to_wkb(self.outlines), pa.binary()),
        }
        messages = list(map(asdict, self.messages))
        about = json.dumps({"notices": self.notices, "messages": messages, "box": self.box})
        file = pa.BufferOutputStream()
        pa.parquet.write_table(pa.table(columns, metadata={"points": about}), file)
        return bytes(file.getvalue())

    @classmethod
    def from_bytes(cls, data: bytes) -> "PointsOfInterest":
        try:
            table = pa.parquet.ParquetFile(pa.BufferReader(data)).read()
            about = json.loads(table.schema.metadata[b"points"])
            positions = np.column_stack([table["lat"], table["lon"]]).astype(np.float64)
            if not len(positions) or not np.isfinite(positions).all():
                raise ValueError
            # Release 0.1 stored only the sentences.
            old = [{"fact": text, "code": "saved_notice"} for text in about["notices"]]
            return cls(
                positions,
                table["category"].to_numpy(),
                table["name"].to_numpy(),
                shapely.from_wkb(table["outline"].to_numpy()),
                tuple(Message(**fields) for fields in about.get("messages", old)),
                about["box"] and tuple(about["box"]),
            )
        except (pa.ArrowException, ShapelyError, OSError, ValueError, KeyError, TypeError):
            fact = "The saved points of interest are damaged."
            raise InputError(fact, "Load their file again.", code="damaged_points") from None


def read_points(
    source: Source,
    name: str | None = None,
    *,
    category: CategoryChoice = None,
    crs: str | None = None,
    groups: osm.Groups = None,
    **choices: Any,
) -> PointsOfInterest:
    """Read a table of points or an ``.osm.pbf`` extract, given by its path or as its bytes.

    For a table, `category` names the column of categories (False puts all points in one), and
    `crs` and other `choices` are those of `read_sites`. For an extract, `groups` is the tag table.
    """
    name = source_name(source, name)
    with naming_errors(name):
        data = load_bytes(source)
    if is_extract(data):
        return _from_extract(osm.read_extract(data, osm.checked_groups(groups)), name)
    if name.lower().endswith((".pbf", ".osm", ".osm.bz2", ".osm.gz")):
        fact = f"Cannot read {name}. It is damaged, or not an OpenStreetMap extract in PBF format."
        raise InputError(fact, "Download the area as .osm.pbf.", code="damaged_file")
    return from_table(read_sites(data, name=name, id=False, crs=crs, **choices), category, name)


def from_table(table: Sites, category: CategoryChoice, name: str) -> PointsOfInterest:
    if not table.has_positions:
        fact = f"No positions were found in {name}."
        hint = (
            'Give it columns named "lat" and "lon". If it holds figures by area, add the '
            "outlines first."
        )
        raise InputError(fact, hint, code="no_positions")
    categories, notices = table_categories(table, category)
    placed = np.isfinite(table.positions).all(axis=1)
    if unplaced := int((~placed).sum()):
        fact = f"Left out: {counted(unplaced, 'point')} with no position."
        notices.append(Message(fact, code="points_without_position"))
    names = np.full(len(table), "", dtype=object)
    if column := table.column_for(Role.NAME):
        names = texts_of(table.frame[column.name]).to_numpy(dtype=object)
    # The other columns are not used, so what was guessed about them does not matter.
    repairs = table.source_messages_without(set(table.frame.columns) - set(table.coordinates))
    outlines = np.full(placed.sum(), None)
    return PointsOfInterest(
        table.positions[placed], categories[placed], names[placed], outlines, (*repairs, *notices)
    )


def _from_extract(extract: osm.Extract, name: str) -> PointsOfInterest:
    if not extract.objects:
        fact = f"Nothing in {name} has a tag that the tag table puts in a group."
        hint = "Check the table's spelling, or use an extract of a larger area."
        raise InputError(fact, hint, code="no_tagged_objects")
    shapes, categories, names = np.array(extract.objects, dtype=object).T
    positions = shapely.get_coordinates(shapely.point_on_surface(shapes))[:, ::-1]
    notices = []
    if count := extract.without_outline:
        fact = f"Counted as points: {counted(count, 'area')} whose outline is cut off or broken."
        notices.append(Message(fact, code="broken_outlines"))
    if count := extract.left_out:
        objects = counted(count, "object")
        fact = f"Left out: {objects} that the extract holds too little of to place."
        notices.append(Message(fact, code="objects_left_out"))
    outlines = shapes.copy()
    outlines[shapely.get_dimensions(shapes) < 2] = None
    return PointsOfInterest(positions, categories, names, outlines, tuple(notices), extract.box)
