"""Reading a file of sites."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

import pyarrow as pa

from ordmetric_core.reading.files import Source, naming_errors, read_file, source_name
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.options import Decimals, Options, RowNumbers, row_numbers
from ordmetric_core.sites.describing import IdChoice, LevelOrders, MissingValues, describe_sites
from ordmetric_core.sites.table import Sites

# The arguments of `read_sites` by name, as a project stores them.
Choices = Mapping[str, Any]
_OF_THE_FILE = {field.name for field in fields(Options)}


def read_sites(
    source: Source,
    *,
    name: str | None = None,
    id: IdChoice = None,
    lat: str | None = None,
    lon: str | None = None,
    features: Iterable[str] | None = None,
    ordinal: LevelOrders | None = None,
    outcome: str | None = None,
    sheet: str | None = None,
    crs: str | None = None,
    decimal: Decimals = None,
    encoding: str | None = None,
    headings: RowNumbers = None,
    leave_out: RowNumbers = None,
    keep: RowNumbers = None,
    missing: MissingValues | None = None,
    roles: Mapping[str, str] | None = None,
) -> Sites:
    """Read a file of sites, given by its path or as its bytes. The roles are as in `rank_sites`.

    `name` is what messages call the file. `sheet` names a sheet, a layer or a file in an archive.
    The shapes of a GIS file become the columns latitude and longitude, with `crs` as their system
    if the file states none. `decimal` is "." or ",", or a dict of those by column. `headings`,
    `leave_out` and `keep` are rows, numbered as in a spreadsheet. `missing` gives each column's
    values for "no data", and `roles` single columns' roles.
    """
    choices = {"id": id, "lat": lat, "lon": lon, "features": features, "ordinal": ordinal}
    choices |= {"outcome": outcome, "sheet": sheet, "crs": crs, "encoding": encoding}
    more = {"headings": headings, "leave_out": leave_out, "keep": keep, "decimal": decimal}
    everything = {**choices, **more, "missing": missing, "roles": roles}
    return sites_from(table_by(source, name, everything), everything)


def table_by(source: Source, name: str | None, choices: Choices) -> Table:
    return read_table(source, name, options_from(choices), choices.get("crs"))


def options_from(choices: Choices) -> Options:
    given = {name: choices.get(name) for name in _OF_THE_FILE}
    rows = {name: row_numbers(given[name]) for name in ("headings", "leave_out", "keep")}
    return Options(**given | rows)  # type: ignore[arg-type]


def sites_from(table: Table, choices: Choices) -> Sites:
    given = {name: it for name, it in choices.items() if name == "id" or name not in _OF_THE_FILE}
    given |= {"crs": None} if table.crs else {}
    sites = describe_sites(table.frame, **given, by_content=True)
    # Arrow would hold on to the room that the file's text took, which NumPy cannot use.
    pa.default_memory_pool().release_unused()
    notices = table.messages
    return replace(sites, source_messages=(*notices, *sites.source_messages)) if notices else sites


def read_table(source: Source, name: str | None, options: Options, crs: str | None) -> Table:
    """The file's table. It has a `crs` only if its shapes have become columns of degrees."""
    name = source_name(source, name)
    table = read_file(source, name, options)
    if table.shapes is None:
        return table
    from ordmetric_core.geo.layers import with_positions

    with naming_errors(name):
        return with_positions(table, crs)
