"""A list of sites as a file. A format is one function and one entry in ``FORMATS``."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ordmetric_core.errors import InputError
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.project.storage.atomic import write_atomically
from ordmetric_core.reporting.lists.columnar import (
    geopackage_chunks,
    write_geopackage,
    write_parquet,
)
from ordmetric_core.reporting.lists.delimited import excel_csv_chunks, plain_csv, write_csv
from ordmetric_core.reporting.lists.geojson import geojson_chunks, write_geojson
from ordmetric_core.reporting.lists.listings import Listing, Unranked
from ordmetric_core.reporting.lists.workbook import write_workbook
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import no_positions

__all__ = ["FORMATS", "Format", "Listing", "Unranked", "export", "format_for", "plain_csv"]

Chunks = Callable[[Listing, Progress], Iterable[bytes]]


@dataclass(frozen=True)
class Format:
    """A kind of file that a ranking can be written as.

    ``chunks`` gives the same bytes as ``write`` bit by bit, and reports the share that is done.
    """

    label: str
    mime: str
    write: Callable[[Listing], bytes]
    needs_positions: bool = False
    chunks: Chunks | None = None

    def write_chunks(self, listing: Listing, progress: Progress) -> Iterable[bytes]:
        """The file's bytes, in as many chunks as the format allows."""
        if self.needs_positions:
            check_positions(listing.sites, self.label)
        return self.chunks(listing, progress) if self.chunks else [self.write(listing)]


def format_for(path: str | Path) -> Format:
    """The format that the file's ending picks."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise unknown_ending(path, *FORMATS)
    return FORMATS[ending]


def unknown_ending(path: str | Path, *known: str) -> InputError:
    endings = ", ".join(f".{ending}" for ending in known)
    return InputError(f'"{path}" does not name a known format. End it with one of {endings}.')


def export(listing: Listing, path: str | Path, progress: Progress = no_progress) -> None:
    """Write the ranked list to ``path``. If that fails, an earlier file there is kept."""
    write_file(path, format_for(path).write_chunks(listing, progress))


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


def _map_format(label: str, mime: str, write: Callable[[Listing], bytes], chunks: Chunks) -> Format:
    def checked(listing: Listing) -> bytes:
        check_positions(listing.sites, label)
        return write(listing)

    return Format(label, mime, checked, needs_positions=True, chunks=chunks)


FORMATS = {
    "csv": Format("CSV", "text/csv", write_csv, chunks=excel_csv_chunks),
    "xlsx": Format(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        write_workbook,
        chunks=lambda listing, progress: [write_workbook(listing, progress)],
    ),
    "parquet": Format("Parquet", "application/vnd.apache.parquet", write_parquet),
    "geojson": _map_format("GeoJSON", "application/geo+json", write_geojson, geojson_chunks),
    "gpkg": _map_format(
        "GeoPackage", "application/geopackage+sqlite3", write_geopackage, geopackage_chunks
    ),
}
