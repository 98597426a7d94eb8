"""Reading a file as far as its plain table, with no role guessed."""

from ordmetric_core.reading.schema import Schema
from ordmetric_core.sites import loading


def read_table(source, name=None, id=None, sheet=None, crs=None, decimal=None, encoding=None):
    table = loading.read_table(
        source, name, Schema(id=id, sheet=sheet, decimal=decimal, encoding=encoding, crs=crs)
    )
    return table.frame, table.messages
