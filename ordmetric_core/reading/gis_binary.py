"""GeoPackages and shapefiles, through GDAL.

GDAL picks its driver from a file's name and first bytes. It is therefore shown only copies with
names of ours, whose first bytes have been checked.
"""

import codecs
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyogrio
import pyogrio.raw
import shapely

from ordmetric_core.errors import DISK_FULL, InputError, is_disk_full
from ordmetric_core.reading import limits
from ordmetric_core.reading.containers import choose_part, member_bytes, members
from ordmetric_core.reading.frames import Table, frame_from_arrow
from ordmetric_core.reading.schema import Schema
from ordmetric_core.reading.text import as_utf8, telling_words
from ordmetric_core.wording import quoted

_SHAPEFILE_START = b"\0\0\x27\x0a"


def read_geopackage(data: bytes, schema: Schema) -> Table:
    with _scratch_folder("GeoPackage") as folder:
        path = folder / "sites.gpkg"
        path.write_bytes(data)
        kinds = dict(pyogrio.list_layers(path))
        drawn = [name for name, kind in kinds.items() if kind]
        name, notices = choose_part(kinds, drawn, schema.part_among(kinds), "layer")
        layer = _read_layer(path, name, None)
    return layer.after(notices, parts=list(kinds), part=name)


def read_shapefile(archive: zipfile.ZipFile, name: str, schema: Schema) -> Table:
    encoding = schema.encoding
    parts = {
        part[-3:].lower(): member_bytes(archive, part)
        for part in members(archive, "shp", "shx", "dbf", "prj", "cpg")
        if part[:-3].lower() == name[:-3].lower()
    }
    if absent := [ending for ending in ("shx", "dbf") if ending not in parts]:
        fact = f"The shapefile lacks {quoted(name[:-3] + absent[0])}."
        raise InputError(fact, "Zip all its files together.", code="incomplete_shapefile")
    if not parts["shp"].startswith(_SHAPEFILE_START):
        fact = f"{quoted(name)} is no shapefile, or is damaged."
        raise InputError(fact, "Export it again.", code="damaged_file")
    # ArcGIS writes code pages as "ANSI 1250" or "88591", which GDAL does not all know.
    page = parts.pop("cpg", b"").decode("ascii", "ignore").strip()
    page = re.sub(
        r"(?i)^(?:ansi|oem|windows-)? *(?=[0-9]{3,4}$)", "cp", re.sub("^8859-?", "iso8859-", page)
    )
    with suppress(LookupError, ValueError):
        encoding = encoding or codecs.lookup(page).name
    # Without that or a language byte, nothing says how the text is encoded.
    is_ours_to_decode = bool(encoding) or parts["dbf"][29:30] in (b"\0", b"\x57")
    with _scratch_folder("shapefile") as folder:
        for ending, content in parts.items():
            (folder / f"sites.{ending}").write_bytes(content)
        layer = _read_layer(folder / "sites.shp", None, "ISO-8859-1" if is_ours_to_decode else None)
        return _decoded(layer, encoding, schema.earlier) if is_ours_to_decode else layer


def _decoded(layer: Table, encoding: str | None, earlier: Schema | None) -> Table:
    """A table that was read byte for byte, with its text in the right encoding."""
    frame = layer.frame
    names: list[str] = list(frame.select_dtypes("str").columns)
    texts = {*frame.columns, *(text for name in names for text in frame[name].dropna().unique())}
    # With a break at each end, no text passes for a file's signature or for a cut-off letter.
    foreign = ["", *sorted(text for text in texts if not text.isascii()), ""]
    data = "\f\n".join(foreign).encode("latin-1")
    joined, notices = as_utf8(data, encoding, earlier)
    right = dict(zip(foreign, joined.decode().split("\f\n"), strict=False))
    for name in names:
        frame[name] = frame[name].map(lambda text: right.get(text, text)).astype("str")
    return layer.after(notices, frame=frame.rename(columns=right), undecoded=telling_words(data))


@contextmanager
def _scratch_folder(kind: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        try:
            yield Path(folder)
        except InputError:
            raise
        except (RuntimeError, OSError, ValueError) as error:
            if is_disk_full(error):
                raise InputError(DISK_FULL) from error
            fact = f"The {kind} is damaged or cut off."
            raise InputError(fact, "Export it again.", code="damaged_file") from None


def _read_layer(path: Path, name: str | None, encoding: str | None) -> Table:
    about = pyogrio.read_info(path, layer=name, encoding=encoding)
    limits.check_shape(about["features"], len(about["fields"]))
    # A GeoPackage keeps a column of whole-number ids apart from the others.
    has_own_ids = about["fid_column"].lower() not in ("", "fid", "ogc_fid")
    meta, table = pyogrio.raw.read_arrow(
        path, layer=name, encoding=encoding, return_fids=has_own_ids
    )
    shapes = np.full(len(table), None)
    if meta["geometry_type"]:
        column = meta["geometry_name"] or "wkb_geometry"
        try:
            shapes = shapely.from_wkb(table[column].to_numpy(), on_invalid="fix")
        except NotImplementedError:
            # Only this slower way of reading turns curves into lines, which shapely needs.
            straight = pyogrio.raw.read(path, layer=name, columns=[])[2]
            shapes = shapely.from_wkb(straight, on_invalid="fix")
        table = table.drop_columns(column)
    crs = None if "undefined" in str(meta["crs"])[:40].lower() else meta["crs"]
    return Table(frame_from_arrow(table).reindex(range(len(shapes))), [], shapes, crs)
