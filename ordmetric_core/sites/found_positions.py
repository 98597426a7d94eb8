"""Positions that a table did not come with: matched by address, or placed by hand."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.addresses import Matches, match_places
from ordmetric_core.reading import containers
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import no_positions

HOW, TEXT = "position found", "position found for"
BY_HAND = "by hand"
_GEONAMES = {
    12: b"country\tpostcode\tplace\ta\tb\tc\td\te\tf\tlat\tlon\tg\n",
    19: b"a\tplace\tb\tc\tlat\tlon\t" + b"\t".join(b"z%d" % place for place in range(13)) + b"\n",
}


def unplaced_rows(sites: Sites) -> Rows:
    return np.flatnonzero(np.isnan(sites.positions[:, 0]))


def address_texts(sites: Sites, columns: Sequence[str], rows: Rows) -> list[str]:
    parts = [texts_of(sites.frame[sites.column(name).name].iloc[rows]) for name in columns]
    return [", ".join(filter(None, row)) for row in zip(*parts, strict=True)]


def match_in_file(texts: list[str], data: bytes, name: str, crs: str | None = None) -> Matches:
    """The file is any table with positions, or one of GeoNames', which have no headings."""
    if data.startswith(b"PK\x03\x04"):
        archive = containers.open_zip(data)
        inner = [it for it in containers.members(archive, "txt") if "readme" not in it.lower()]
        data = containers.member_bytes(archive, inner[0]) if len(inner) == 1 else data
    first = data[:5000].split(b"\n")[0]
    headings = _GEONAMES.get(first.count(b"\t") + 1)
    if is_geonames := bool(
        headings and re.match(rb"([A-Z]{2}|[0-9]+)\t.*\t-?[0-9]+\.[0-9]", first)
    ):
        data = (headings or b"") + data.replace(b'"', b"'")
    table = read_sites(data, name=name, id=False, crs=crs, headings=1 if is_geonames else None)
    if not table.has_positions:
        raise no_positions("A table of places")
    is_placed = np.isfinite(table.positions[:, 0])
    names = [
        name
        for name, cells in table.frame.items()
        if (name in ("postcode", "place") if is_geonames else cells.dtype.kind != "f")
    ]
    columns = pd.DataFrame({name: texts_of(table.frame[name]) for name in names})[is_placed]
    # A postcode may equal some town's population, so the column that most texts are in goes first.
    known = pd.Index(texts).str.lower().str.lstrip("0")
    hits = {
        name: known.isin(cells.str.lower().str.lstrip("0")).sum() for name, cells in columns.items()
    }
    worded = [
        it
        for it in names
        if table.frame[it].dtype.kind not in "iu"
        or is_geonames
        or 0 < hits[it] == max(hits.values())
    ]
    return match_places(
        texts, columns[sorted(worded, key=lambda name: -hits[name])], table.positions[is_placed]
    )


def with_positions(
    sites: Sites, rows: Rows, positions: Floats, how: Sequence[str], texts: Sequence[str]
) -> Sites:
    """The table with these positions, and with two columns that say where they came from."""
    frame, columns = sites.frame.copy(deep=False), list(sites.columns)
    names = sites.coordinates or unique_headings([*frame.columns, "latitude", "longitude"])[-2:]
    for name, role, new in zip(names, (Role.LATITUDE, Role.LONGITUDE), positions.T, strict=True):
        values = sites.values(name).copy() if name in frame else np.full(len(frame), np.nan)
        values[rows] = new
        columns += [] if name in frame else [Column(name, role)]
        frame[name] = values
    for name, cells in ((HOW, how), (TEXT, texts)):
        old = (
            frame[name].to_numpy(object, copy=True) if name in frame else np.full(len(frame), None)
        )
        old[rows] = list(cells)
        columns += [] if name in frame else [Column(name, Role.IGNORED)]
        frame[name] = pd.Series(old, frame.index, dtype="str")
    return Sites(frame, tuple(columns), sites.source_messages)


def with_matches(sites: Sites, rows: Rows, texts: list[str], matches: Matches) -> Sites:
    found = np.flatnonzero(np.isfinite(matches.positions[:, 0]))
    if not len(found):
        fact = "None of the addresses was found."
        raise InputError(
            fact, "Check the column, and that the file covers them.", code="no_address_found"
        )
    how, matched = ([part[row] for row in found] for part in (matches.how, texts))
    return with_positions(sites, rows[found], matches.positions[found], how, matched)


def with_earlier_positions(old: Sites, new: Sites, rows: Rows) -> Sites:
    """A revised table keeps a found position, unless it brings its own or another address."""
    if HOW not in old.frame or HOW in new.frame:
        return new
    how, texts = texts_of(old.frame[HOW]), texts_of(old.frame[TEXT])
    kept = []
    for row in np.flatnonzero(
        (how != "") & (rows >= 0) & np.isnan(new.positions[rows, 0])
    ).tolist():
        cells = " ".join(texts_of(new.frame.iloc[rows[row]].astype(object)))
        kept += [row] if all(part in cells for part in texts[row].split(", ")) else []
    if not kept:
        return new
    return with_positions(new, rows[kept], old.positions[kept], list(how[kept]), list(texts[kept]))
