"""What goes to the client beside the lists. A document is one entry in ``DOCUMENTS``."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from ordmetric_core.progress import Progress, no_progress

if TYPE_CHECKING:
    from ordmetric_core.project.analysis import Analysis
    from ordmetric_core.project.engagement import Engagement


@dataclass(frozen=True)
class Document:
    """A kind of file that is made from a whole engagement.

    ``writer`` names a function in ``report/``. Listing the documents should not have to wait for
    Plotly, folium or Kaleido.
    """

    label: str
    mime: str
    writer: str
    needs_positions: bool = False
    needs_findings: bool = True

    def make(
        self, analysis: "Analysis", engagement: "Engagement", progress: Progress = no_progress
    ) -> bytes:
        """Have the analysis work out what the document shows, and write it."""
        if self.needs_findings:
            engagement = analysis.with_findings(engagement, lambda share: progress(0.5 * share))
        module, function = self.writer.split(".")
        write = getattr(import_module(f"{__package__}.report.{module}"), function)
        return bytes(write(engagement, lambda share: progress(0.5 + 0.5 * share)))


# By ending. A name that ends in "map.html" also ends in "html", so try the longest first.
DOCUMENTS = {
    "html": Document("Report", "text/html", "page.write_report"),
    "pdf": Document("Report as PDF", "application/pdf", "pdf.write_pdf"),
    "map.html": Document(
        "Interactive map",
        "text/html",
        "standalone_map.write_map",
        needs_positions=True,
        needs_findings=False,
    ),
    "zip": Document("All figures", "application/zip", "images.write_images"),
}
