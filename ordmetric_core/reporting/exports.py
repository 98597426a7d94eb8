"""A list of sites as a file. A format is one function and one entry in ``FORMATS``."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ordmetric_core.errors import InputError
from ordmetric_core.progress import Report, unreported
from ordmetric_core.project.atomic import write_atomically
from ordmetric_core.reporting.delivered_list import Listing, Unranked
from ordmetric_core.reporting.formats.columnar import (
    geopackage_pieces,
    write_geopackage,
    write_parquet,
)
from ordmetric_core.reporting.formats.delimited import excel_csv_pieces, plain_csv, write_csv
from ordmetric_core.reporting.formats.geojson import geojson_pieces, write_geojson
from ordmetric_core.reporting.formats.workbook import write_workbook
from ordmetric_core.sites.table import Sites
from ordmetric_core.sites.wording import no_positions

__all__ = ["FORMATS", "Format", "Listing", "Unranked", "export", "format_for", "plain_csv"]

Pieces = Callable[[Listing, Report], Iterable[bytes]]


@dataclass(frozen=True)
class Format:
    """A kind of file that a ranking can be written as.

    ``pieces`` gives the same bytes as ``write`` bit by bit, and reports the share that is done.
    """

    label: str
    mime: str
    write: Callable[[Listing], bytes]
    needs_positions: bool = False
    pieces: Pieces | None = None

    def write_pieces(self, listing: Listing, report: Report) -> Iterable[bytes]:
        """The file's bytes, in as many pieces as the format allows."""
        if self.needs_positions:
            check_positions(listing.sites, self.label)
        return self.pieces(listing, report) if self.pieces else [self.write(listing)]


def format_for(path: str | Path) -> Format:
    """The format that the file's ending picks."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise unknown_ending(path, *FORMATS)
    return FORMATS[ending]


def unknown_ending(path: str | Path, *known: str) -> InputError:
    endings = ", ".join(f".{ending}" for ending in known)
    return InputError(f'"{path}" does not name a known format. End it with one of {endings}.')


def export(listing: Listing, path: str | Path, report: Report = unreported) -> None:
    """Write the ranked list to ``path``. If that fails, an earlier file there is kept."""
    write_file(path, format_for(path).write_pieces(listing, report))


def write_file(path: str | Path, data: bytes | Iterable[bytes]) -> None:
    try:
        write_atomically(Path(path), data)
    except OSError as error:
        raise InputError(
            f'"{path}" could not be written: {error.strerror}. Check that its folder exists, may '
            "be written to and has room, and that no other program has the file open."
        ) from error


def check_positions(sites: Sites, label: str, other_cure: str = "export CSV") -> None:
    if not sites.has_positions:
        raise no_positions(label, other_cure)


def _map_format(label: str, mime: str, write: Callable[[Listing], bytes], pieces: Pieces) -> Format:
    def checked(listing: Listing) -> bytes:
        check_positions(listing.sites, label)
        return write(listing)

    return Format(label, mime, checked, needs_positions=True, pieces=pieces)


FORMATS = {
    "csv": Format("CSV", "text/csv", write_csv, pieces=excel_csv_pieces),
    "xlsx": Format(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        write_workbook,
        pieces=lambda listing, report: [write_workbook(listing, report)],
    ),
    "parquet": Format("Parquet", "application/vnd.apache.parquet", write_parquet),
    "geojson": _map_format("GeoJSON", "application/geo+json", write_geojson, geojson_pieces),
    "gpkg": _map_format(
        "GeoPackage", "application/geopackage+sqlite3", write_geopackage, geopackage_pieces
    ),
}
