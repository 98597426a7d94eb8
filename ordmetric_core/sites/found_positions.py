"""Positions that a table did not come with: matched by address, or placed by hand."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.addresses import POSTCODE_WORDS, Finder, Matches, first_matches
from ordmetric_core.reading import containers
from ordmetric_core.reading.cells import texts_of
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.reading.headings import names_an_amount
from ordmetric_core.reading.words import english_words
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.loading import read_sites
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import no_positions

HOW, TEXT = "position found", "position found for"
BY_HAND = "by hand"
STREET_WORDS = frozenset({"address", "street"})
_MOST_WAYS = 10
# By site id: the latitude, the longitude, and the cells of `HOW` and `TEXT`. None is no position.
Placements = Mapping[str, Sequence[float | str] | None]
_GEONAMES = {
    12: b"country\tpostcode\tplace\ta\tb\tc\td\te\tf\tlat\tlon\tg\n",
    19: b"a\tplace\tb\tc\tlat\tlon\t" + b"\t".join(b"z%d" % place for place in range(13)) + b"\n",
}


def unplaced_rows(sites: Sites) -> Rows:
    return np.flatnonzero(np.isnan(sites.positions[:, 0]))


def found_rows(sites: Sites) -> Rows:
    return np.flatnonzero(texts_of(sites.frame[HOW]) != "") if HOW in sites.frame else np.arange(0)


def has_found_positions(sites: Sites) -> bool:
    return HOW in sites.frame and TEXT in sites.frame


def columns_naming(sites: Sites, words: frozenset[str]) -> list[str]:
    return [name for name in sites.frame.columns if words.intersection(english_words(name))]


def address_texts(sites: Sites, columns: Sequence[str], rows: Rows) -> list[str]:
    parts = [texts_of(sites.frame[sites.column(name).name].iloc[rows]) for name in columns]
    return [", ".join(filter(None, row)) for row in zip(*parts, strict=True)]


def read_places(data: bytes, name: str, crs: str | None = None) -> tuple[pd.DataFrame, Floats]:
    """Names and codes with their positions. GeoNames' files have no headings."""
    if data.startswith(b"PK\x03\x04"):
        archive = containers.open_zip(data)
        inner = [
            file for file in containers.members(archive, "txt") if "readme" not in file.lower()
        ]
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
        if (name in ("postcode", "place") if is_geonames else _may_name_places(cells))
    ]
    columns = pd.DataFrame({name: texts_of(table.frame[name]) for name in names})[is_placed]
    return columns.reset_index(drop=True), table.positions[is_placed]


def _may_name_places(cells: pd.Series) -> bool:
    return cells.dtype.kind != "f" and not (
        cells.dtype.kind in "iu" and names_an_amount(str(cells.name))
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
    return Sites(frame, tuple(columns), sites.source_messages, kept=sites.kept)


def with_matches(sites: Sites, rows: Rows, texts: list[str], matches: Matches) -> Sites:
    found = np.flatnonzero(np.isfinite(matches.positions[:, 0]))
    if not len(found):
        fact = "None of the addresses was found."
        raise InputError(
            fact, "Check the column, and that the file covers them.", code="no_address_found"
        )
    how, matched = ([part[row] for row in found] for part in (matches.how, texts))
    return with_positions(sites, rows[found], matches.positions[found], how, matched)


def placements(sites: Sites) -> Placements:
    if not has_found_positions(sites):
        return {}
    rows = found_rows(sites)
    how, texts = (texts_of(sites.frame[name].iloc[rows]) for name in (HOW, TEXT))
    found = zip(sites.keys[rows], sites.positions[rows].tolist(), how, texts, strict=True)
    return {key: [*position, way, text] for key, position, way, text in found}


def with_placements(sites: Sites, wanted: Placements) -> Sites:
    """A site that has a position of its own by now keeps it."""
    is_open = np.isnan(sites.positions[:, 0])
    is_open[found_rows(sites)] = True
    if not len(rows := np.flatnonzero(is_open & sites.keys.isin(list(wanted)))):
        return sites
    cells = [wanted[key] or (np.nan, np.nan, None, None) for key in sites.keys[rows]]
    found = np.array(cells, dtype=object)
    sites = with_positions(sites, rows, found[:, :2].astype(float), [*found[:, 2]], [*found[:, 3]])
    if len(found_rows(sites)):
        return sites
    spare = [HOW, TEXT] if sites.has_positions else [HOW, TEXT, *sites.coordinates]
    columns = tuple(column for column in sites.columns if column.name not in spare)
    return replace(sites, frame=sites.frame.drop(columns=spare), columns=columns)


def placed_like(known: Sites, new: Sites, finders: Sequence[Finder]) -> Sites:
    """Positions for the sites with none, from the columns that placed the known ones.

    An address gets the position that was found for it before, or else the first finder's.
    """
    earlier = {found[3]: found for found in placements(known).values() if found and found[3]}
    for columns in _address_columns(known):
        if set(columns) <= set(new.frame.columns) and len(rows := unplaced_rows(new)):
            texts = address_texts(new, columns, rows)
            found = {text: earlier[text] for text in texts if text in earlier}
            if finders and (unknown := sorted(set(texts) - {"", *found})):
                matches = first_matches(unknown, finders)
                for text, position, how in zip(
                    unknown, matches.positions, matches.how, strict=True
                ):
                    if np.isfinite(position).all():
                        found[text] = [*position, how, text]
            by_id = zip(new.keys[rows], texts, strict=True)
            new = with_placements(new, {key: found[text] for key, text in by_id if text in found})
    return new


def with_earlier_positions(old: Sites, new: Sites, rows: Rows, finders: Sequence[Finder]) -> Sites:
    """A site keeps a found position, unless it now brings its own or has another address."""
    if not has_found_positions(old):
        return new
    was = found_rows(old)
    was = was[rows[was] >= 0]
    names = {name for columns in _address_columns(old) for name in columns}
    names.update(columns_naming(old, STREET_WORDS | POSTCODE_WORDS))
    for name in names.intersection(new.frame.columns):
        was = was[texts_of(old.frame[name])[was] == texts_of(new.frame[name])[rows[was]]]
    found, keys = placements(old), zip(old.keys[was], new.keys[rows[was]], strict=True)
    new = with_placements(new, {new_key: found[old_key] for old_key, new_key in keys})
    return placed_like(old, new, finders)


def _address_columns(sites: Sites) -> list[tuple[str, ...]]:
    """Each set of columns that spells some of the found addresses, the usual one first."""
    if not has_found_positions(sites):
        return []
    texts = texts_of(sites.frame[TEXT])
    rows = left = np.flatnonzero(texts != "")
    counts: dict[tuple[str, ...], int] = {}
    while len(left) and len(counts) < _MOST_WAYS:
        cells = sites.frame.iloc[left[0]].drop([HOW, TEXT])
        columns = _spelling(texts[left[0]], dict(zip(cells.index, texts_of(cells), strict=True)))
        if not columns:
            break
        is_spelt = texts[rows] == pd.Index(address_texts(sites, columns, rows))
        counts[columns], left = int(is_spelt.sum()), np.setdiff1d(left[1:], rows[is_spelt])
    return sorted(counts, key=lambda columns: -counts[columns])


def _spelling(address: str, cells: dict[str, str]) -> tuple[str, ...]:
    """The columns whose cells make up this address, or none.

    >>> _spelling("5 High St, Rear, N1", {"zip": "N1", "floor": "5", "street": "5 High St, Rear"})
    ('street', 'zip')
    """
    columns, rest = list[str](), f"{address}, "
    while rest:
        fitting = [name for name, cell in cells.items() if cell and rest.startswith(f"{cell}, ")]
        if not fitting:
            return ()
        columns.append(max(fitting, key=lambda name: len(cells[name])))
        rest = rest.removeprefix(f"{cells[columns[-1]]}, ")
    return tuple(columns)
