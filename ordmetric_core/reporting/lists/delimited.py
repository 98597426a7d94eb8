"""CSV, for Excel and for other programs."""

import codecs
from collections.abc import Iterator

from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.ranking import free_name
from ordmetric_core.reporting.lists.csv_text import csv_chunks, is_formula
from ordmetric_core.reporting.lists.listings import DeliveredList, Listing, ScoredList
from ordmetric_core.reporting.lists.typed_columns import written_numbers


def plain_csv(listing: Listing) -> bytes:
    """CSV for other programs: no byte order mark, and rows that end in a bare line feed."""
    return b"".join(csv_chunks(listing.table, "\n"))


def write_csv(listing: Listing) -> bytes:
    return b"".join(excel_csv_chunks(listing))


def excel_csv_chunks(listing: Listing, progress: Progress = no_progress) -> Iterator[bytes]:
    table = listing.table.copy(deep=False)
    for name, numbers in written_numbers(listing).items():
        # Beside a score of 0.25, Excel would misread 1,250. And "-€5" would be taken for a formula.
        if numbers.has_decimal_comma or any(map(is_formula, listing.sites.frame[name].unique())):
            table[name] = numbers.cells.astype(object).where(numbers.cells.notna(), table[name])
    if isinstance(listing, DeliveredList | ScoredList):
        table[free_name(listing.sites, "made_with")] = listing.engagement.made_with
    # Without the byte order mark, Excel reads UTF-8 as the system's older encoding.
    yield codecs.BOM_UTF8
    yield from csv_chunks(table, "\r\n", progress)
