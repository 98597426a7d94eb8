"""A list of sites as a file. A format is one function and one entry in ``FORMATS``."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ordmetric_core.errors import InputError
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.lists.columnar import geopackage_chunks, write_parquet
from ordmetric_core.reporting.lists.delimited import excel_csv_chunks
from ordmetric_core.reporting.lists.geojson import geojson_chunks
from ordmetric_core.reporting.lists.listings import DeliveredList, Listing
from ordmetric_core.reporting.lists.workbook import write_workbook
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.atomic import reason_to_keep, write_atomically
from ordmetric_core.wording import no_positions


@dataclass(frozen=True)
class Format:
    """A kind of file that a list can be written as. ``chunks`` gives its bytes bit by bit."""

    label: str
    mime: str
    chunks: Callable[[Listing, Progress], Iterable[bytes]]
    needs_positions: bool = False

    def write_chunks(self, listing: Listing, progress: Progress) -> Iterable[bytes]:
        if self.needs_positions:
            check_positions(listing.sites, self.label)
        if not isinstance(listing, DeliveredList):
            return self.chunks(listing, progress)
        listing.find_reasons(lambda share: progress(0.4 * share))
        listing.find_forecasts(lambda share: progress(0.4 + 0.2 * share))
        return self.chunks(listing, lambda share: progress(0.6 + 0.4 * share))

    def write(self, listing: Listing, progress: Progress = no_progress) -> bytes:
        return b"".join(self.write_chunks(listing, progress))


def format_for(path: str | Path) -> Format:
    """The format that the file's ending picks."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise unknown_ending(path, *FORMATS)
    return FORMATS[ending]


def unknown_ending(path: str | Path, *known: str) -> InputError:
    endings = ", ".join(f".{ending}" for ending in known)
    fact = f'"{path}" does not name a known format.'
    return InputError(fact, f"End it with one of {endings}.", code="unknown_ending")


def export(listing: Listing, path: str | Path, progress: Progress = no_progress) -> None:
    """Write the ranked list to ``path``. If that fails, an earlier file there is kept."""
    write_file(path, format_for(path).write_chunks(listing, progress))


def write_file(path: str | Path, data: bytes | Iterable[bytes]) -> None:
    try:
        if reason := reason_to_keep(Path(path)):
            raise InputError(f'"{path}" {reason}.', "Choose another name.", code="file_kept")
        write_atomically(Path(path), data)
    except OSError as error:
        raise InputError(
            f'"{path}" could not be written: {error.strerror}.',
            "Check that its folder exists, may be written to and has room, and that no other "
            "program has the file open.",
            code="cannot_write",
        ) from error


def check_positions(sites: Sites, label: str) -> None:
    if not sites.has_positions:
        raise no_positions(label, "export CSV")


FORMATS = {
    "csv": Format("CSV", "text/csv", excel_csv_chunks),
    "xlsx": Format(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        lambda listing, progress: [write_workbook(listing, progress)],
    ),
    "parquet": Format(
        "Parquet", "application/vnd.apache.parquet", lambda listing, _: [write_parquet(listing)]
    ),
    "geoparquet": Format(
        "GeoParquet",
        "application/vnd.apache.parquet",
        lambda listing, _: [write_parquet(listing, with_points=True)],
        needs_positions=True,
    ),
    "geojson": Format("GeoJSON", "application/geo+json", geojson_chunks, needs_positions=True),
    "gpkg": Format("GeoPackage", "application/geopackage+sqlite3", geopackage_chunks, True),
}
