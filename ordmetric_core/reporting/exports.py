"""The ranked list as a file. A format is one function and one entry in ``FORMATS``."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.project.atomic import write_atomically

if TYPE_CHECKING:
    from ordmetric_core.ranking.new_sites import NewSites
    from ordmetric_core.ranking.ranking import Ranking
    from ordmetric_core.sites.table import Sites

    Listing: TypeAlias = "Ranking | NewSites | Unranked"

# Spreadsheets skip leading blanks, and East Asian editions accept the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A signed number or a lone dash starts like a formula, but has nothing in it to run.
_HARMLESS = re.compile(r" *(-|[+-][.,]?\d[\d., ]*([eE][+-]?\d+)?%?) *")


class Unranked:
    """Sites to be written as they are."""

    def __init__(self, sites: Sites) -> None:
        self.sites, self.table, self.order = sites, sites.frame, np.arange(len(sites))


@dataclass(frozen=True)
class Format:
    """A kind of file that a ranking can be written as."""

    label: str
    mime: str
    write: Callable[[Listing], bytes]
    needs_positions: bool = False


def format_for(path: str | Path) -> Format:
    """The format that the file's ending picks."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        endings = " or ".join(f".{known}" for known in FORMATS)
        raise InputError(f'"{path}" does not name a known format. End the name with {endings}.')
    return FORMATS[ending]


def export(listing: Listing, path: str | Path) -> None:
    """Write the ranked list to ``path``. If that fails, an earlier file there is kept."""
    data = format_for(path).write(listing)
    try:
        write_atomically(Path(path), data)
    except OSError as error:
        raise InputError(
            f'"{path}" could not be written: {error.strerror}. Check that its folder exists, may '
            "be written to and has room, and that no other program has the file open."
        ) from error


def plain_csv(listing: Listing) -> bytes:
    """CSV for other programs: no byte order mark, and rows that end in a bare line feed."""
    # Pieces at even places lie outside quotes, where a line end is not part of a cell.
    pieces = _csv_text(listing.table).split('"')
    pieces[::2] = [piece.replace("\r\n", "\n") for piece in pieces[::2]]
    return '"'.join(pieces).encode()


def _write_csv(listing: Listing) -> bytes:
    # Without the byte order mark, Excel reads UTF-8 as the system's older encoding.
    return _csv_text(listing.table).encode("utf-8-sig")


def _csv_text(table: pd.DataFrame) -> str:
    safe = table.copy()
    for place, (_, cells) in enumerate(table.items()):
        if cells.dtype.kind not in "biufmM":
            safe.isetitem(place, np.frompyfunc(_as_text, 1, 1)(cells.to_numpy(dtype=object)))
    header = [_as_text(str(name)) for name in table.columns]
    # Only with this line end does the csv module quote cells that hold a lone carriage return.
    return safe.to_csv(index=False, header=header, lineterminator="\r\n")


def _as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell


def _write_geojson(listing: Listing) -> bytes:
    sites, table = listing.sites, listing.table
    if not sites.has_positions:
        raise InputError(
            "GeoJSON needs positions, and this table has none. "
            "Say which columns hold latitude and longitude, or export CSV."
        )
    names = [str(name) for name in table.columns]
    columns = [[_json_value(cell) for cell in cells.tolist()] for _, cells in table.items()]
    keys = np.asarray(sites.keys, dtype=object)[listing.order]
    positions = sites.positions[listing.order].tolist()
    features = [
        {
            "type": "Feature",
            "id": key,
            "geometry": _point(*position),
            "properties": dict(zip(names, cells, strict=True)),
        }
        for key, position, *cells in zip(keys, positions, *columns, strict=True)
    ]
    collection = {"type": "FeatureCollection", "features": features}
    return json.dumps(collection, ensure_ascii=False, allow_nan=False).encode()


def _point(latitude: float, longitude: float) -> dict[str, Any] | None:
    if math.isnan(latitude) or math.isnan(longitude):
        return None
    return {"type": "Point", "coordinates": [longitude, latitude]}


def _json_value(cell: Any) -> Any:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, str | int):
        return cell
    if isinstance(cell, np.bool_ | np.integer | np.floating):
        return _json_value(cell.item())
    if isinstance(cell, list | tuple | np.ndarray):
        return [_json_value(item) for item in cell]
    if isinstance(cell, dict):
        return {str(name): _json_value(item) for name, item in cell.items()}
    if pd.isna(cell):
        return None
    return cell.isoformat() if hasattr(cell, "isoformat") else str(cell)


FORMATS = {
    "csv": Format("CSV", "text/csv", _write_csv),
    "geojson": Format("GeoJSON", "application/geo+json", _write_geojson, needs_positions=True),
}
