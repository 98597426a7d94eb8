"""Reading a file of sites."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from ordmetric_core.reading.files import Options, Source, naming_errors, read_file, source_name
from ordmetric_core.reading.frames import Table
from ordmetric_core.sites.describing import IdChoice, LevelOrders, describe_sites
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
    decimal: str | None = None,
    encoding: str | None = None,
) -> Sites:
    """Read a file of sites, given by its path or as its bytes. See `describe_sites` for the roles.

    `name` is what messages call the file. `sheet` names a sheet, a layer or a file in an archive.
    The shapes of a GIS file become the columns latitude and longitude, with `crs` as their system
    if the file states none. `decimal` is "." or ",".
    """
    table = read_table(source, name, Options(id, sheet, decimal, encoding), crs)
    frame, notices, crs = table.frame, table.messages, None if table.crs else crs
    sites = describe_sites(
        frame, id=id, lat=lat, lon=lon, features=features, ordinal=ordinal, outcome=outcome, crs=crs
    )
    # Arrow would hold on to the room that the file's text took, which NumPy cannot use.
    pa.default_memory_pool().release_unused()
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
