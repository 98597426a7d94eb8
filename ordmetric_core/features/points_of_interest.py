"""Points of interest, read from a table or an OpenStreetMap extract."""

import json
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import shapely
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.features import osm
from ordmetric_core.features.categories import CategoryChoice, table_categories
from ordmetric_core.geo.earth import Box, box_around
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.sites import loading
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import about_column, counted

POINT_ENDINGS = (*loading.ENDINGS, "pbf")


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
    notices: tuple[str, ...] = ()
    box: Box | None = None

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"<Points: {len(self):,} points, {len(set(self.categories))} categories>"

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
        about = json.dumps({"notices": self.notices, "box": self.box})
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
            return cls(
                positions,
                table["category"].to_numpy(),
                table["name"].to_numpy(),
                shapely.from_wkb(table["outline"].to_numpy()),
                tuple(about["notices"]),
                about["box"] and tuple(about["box"]),
            )
        except (
            pa.ArrowException,
            shapely.errors.ShapelyError,
            OSError,
            ValueError,
            KeyError,
            TypeError,
        ):
            raise InputError(
                "The saved points of interest are damaged. Load their file again."
            ) from None


def read_points(
    source: str | PathLike[str] | bytes,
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
    name = name or ("the file" if isinstance(source, bytes) else str(fspath(source)))
    try:
        data = source if isinstance(source, bytes) else loading._load(source)
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from None
    if osm.is_extract(data):
        return _from_extract(osm.read_extract(data, osm.checked_groups(groups)), name)
    if name.lower().endswith((".pbf", ".osm", ".osm.bz2", ".osm.gz")):
        raise InputError(
            f"Cannot read {name}. It is damaged, or not an OpenStreetMap extract in PBF format. "
            "Download the area as .osm.pbf."
        )
    if crs is not None:
        choices["crs"] = crs
    return _from_table(loading.read_sites(data, name=name, id=False, **choices), category, name)


def _from_table(table: Sites, category: CategoryChoice, name: str) -> PointsOfInterest:
    if not table.has_positions:
        raise InputError(
            f'No positions were found in {name}. Give it columns named "lat" and "lon".'
        )
    categories, notices = table_categories(table, category)
    placed = np.isfinite(table.positions).all(axis=1)
    if unplaced := int((~placed).sum()):
        notices.append(f"Left out: {counted(unplaced, 'point')} with no position.")
    names = np.full(len(table), "", dtype=object)
    if column := table.column_for(Role.NAME):
        names = texts_of(table.frame[column.name]).to_numpy(dtype=object)
    # The other columns are not used, so what was guessed about them does not matter.
    unused = [c.name for c in table.columns if c.role not in (Role.LATITUDE, Role.LONGITUDE)]
    guesses = tuple(map(about_column, unused))
    repairs = [notice for notice in table.source_notices if not notice.startswith(guesses)]
    outlines = np.full(placed.sum(), None)
    return PointsOfInterest(
        table.positions[placed], categories[placed], names[placed], outlines, (*repairs, *notices)
    )


def _from_extract(extract: osm.Extract, name: str) -> PointsOfInterest:
    if not extract.objects:
        raise InputError(
            f"Nothing in {name} has a tag that the tag table puts in a group. "
            "Check the table's spelling, or use an extract of a larger area."
        )
    shapes, categories, names = np.array(extract.objects, dtype=object).T
    positions = shapely.get_coordinates(shapely.point_on_surface(shapes))[:, ::-1]
    notices = []
    if extract.without_outline:
        count = counted(extract.without_outline, "area")
        notices.append(f"Counted as points: {count} whose outline is cut off or broken.")
    if extract.left_out:
        count = counted(extract.left_out, "object")
        notices.append(f"Left out: {count} that the extract holds too little of to place.")
    outlines = shapes.copy()
    outlines[shapely.get_dimensions(shapes) < 2] = None
    return PointsOfInterest(positions, categories, names, outlines, tuple(notices), extract.box)
