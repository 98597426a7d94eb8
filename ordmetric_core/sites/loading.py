"""Reading a file of sites."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.reading.files import Source, naming_errors, read_file, source_name
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.schema import Decimals, RowNumbers, Schema
from ordmetric_core.sites.describing import IdChoice, LevelOrders, MissingValues, describe
from ordmetric_core.sites.table import Sites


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
    choices: dict[str, Any] = {"id": id, "lat": lat, "lon": lon, "outcome": outcome, "crs": crs}
    choices |= {"features": features, "ordinal": ordinal, "missing": missing, "roles": roles}
    choices |= {"sheet": sheet, "encoding": encoding, "decimal": decimal, "headings": headings}
    choices |= {"leave_out": leave_out, "keep": keep}
    schema = Schema(**choices)
    return sites_from(read_table(source, name, schema), schema)


def read_table(source: Source, name: str | None, schema: Schema) -> Table:
    """The file's table. It has a `crs` only if its shapes have become columns of degrees."""
    name = source_name(source, name)
    table = read_file(source, name, schema)
    if table.shapes is None:
        return table
    from ordmetric_core.geo.layers import with_positions

    with naming_errors(name):
        try:
            return with_positions(table, schema.crs)
        except OpenQuestionError:
            if schema.crs or not (schema.earlier and schema.earlier.crs):
                raise
            return with_positions(table, schema.earlier.crs)


def sites_from(table: Table, schema: Schema) -> Sites:
    if table.crs:
        earlier = schema.earlier and {"crs": None, "axes": None}
        schema = schema.changed(crs=None, earlier=earlier)
    sites = describe(table.frame, schema, by_content=True)
    # Arrow would hold on to the room that the file's text took, which NumPy cannot use.
    pa.default_memory_pool().release_unused()
    notices = table.messages
    return replace(sites, source_messages=(*notices, *sites.source_messages)) if notices else sites
