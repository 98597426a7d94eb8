"""Reading a file as far as its plain table, with no role guessed."""

from ordmetric_core.reading.options import Options
from ordmetric_core.sites import loading


def read_table(source, name=None, id=None, sheet=None, crs=None, decimal=None, encoding=None):
    table = loading.read_table(source, name, Options(id, sheet, decimal, encoding), crs)
    return table.frame, table.messages
