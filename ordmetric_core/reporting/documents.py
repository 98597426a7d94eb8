"""What goes to the client beside the lists. A document is one entry in ``DOCUMENTS``."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from ordmetric_core.progress import Progress, no_progress

if TYPE_CHECKING:
    from ordmetric_core.project.engagement import Engagement


class Writer(Protocol):
    def __call__(self, engagement: Engagement, progress: Progress = ...) -> bytes:
        """``progress`` is called with the share that is done. It may raise, to cancel."""


@dataclass(frozen=True)
class Document:
    """A kind of file that is made from a whole engagement."""

    label: str
    mime: str
    write: Writer
    needs_positions: bool = False


def _late(module: str, function: str) -> Writer:
    """Listing the documents should not have to wait for Plotly, folium or Kaleido."""

    def write(engagement: Engagement, progress: Progress = no_progress) -> bytes:
        writer: Writer = getattr(import_module(f"{__package__}.{module}"), function)
        return writer(engagement, progress)

    return write


# By ending. A name that ends in "map.html" also ends in "html", so try the longest first.
DOCUMENTS = {
    "html": Document("Report", "text/html", _late("report.page", "write_report")),
    "map.html": Document(
        "Interactive map",
        "text/html",
        _late("report.standalone_map", "write_map"),
        needs_positions=True,
    ),
    "zip": Document("All figures", "application/zip", _late("report.images", "write_images")),
}
