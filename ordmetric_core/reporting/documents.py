"""What goes to the client. A document, unlike a list, is one entry in ``DOCUMENTS``."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.lists.formats import (
    FORMATS,
    Format,
    check_positions,
    unknown_ending,
    write_file,
)
from ordmetric_core.reporting.lists.listings import DeliveredList
from ordmetric_core.results.results import StudyResults


@dataclass(frozen=True)
class Document:
    """``writer`` names a function in ``report/``, which imports Plotly, folium or Kaleido."""

    label: str
    mime: str
    writer: str
    needs_positions: bool = False

    def make(self, study: StudyResults, progress: Progress = no_progress) -> bytes:
        module, function = self.writer.split(".")
        write = getattr(import_module(f"{__package__}.report.{module}"), function)
        return bytes(write(study, progress))


DOCUMENTS = {
    "html": Document("Report", "text/html", "page.write_report"),
    "pdf": Document("Report as PDF", "application/pdf", "pdf.write_pdf"),
    "pptx": Document(
        "Deck",
        "application/vnd.openxmlformats-officedocument.presentationml.presentation",
        "deck.write_deck",
    ),
    "map.html": Document("Interactive map", "text/html", "standalone_map.write_map", True),
    "zip": Document("All figures", "application/zip", "images.write_images"),
}


def kind_of(path: Path) -> Document | Format:
    """By the longest ending that fits: "map.html" is the map, and "roadmap.html" the report."""
    kinds: dict[str, Document | Format] = {**FORMATS, **DOCUMENTS}
    name = f".{path.name.lower()}" if path.suffix else ""
    if not (endings := [ending for ending in kinds if name.endswith(f".{ending}")]):
        raise unknown_ending(path, *kinds)
    return kinds[max(endings, key=len)]


def write_deliverable(study: StudyResults, path: Path, all_sites: bool, progress: Progress) -> None:
    if (kind := kind_of(path)).needs_positions:
        check_positions(study.sites, f'"{path}"')
    if isinstance(kind, Document):
        return write_file(path, kind.make(study, progress))
    listing = DeliveredList(study, only_shortlist=bool(study.picks) and not all_sites)
    write_file(path, kind.write_chunks(listing, progress))
