"""What a reader calls each site."""

from collections.abc import Sequence

import pandas as pd

from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites


def display_names(sites: Sites, rows: Sequence[int] | None = None) -> "pd.Index[str]":
    """Names, or "Site 17" where a table has only numbers for ids."""
    names = sites.names if rows is None else sites.names[list(rows)]
    if sites.column_for(Role.NAME) is None and pd.api.types.is_numeric_dtype(sites.ids):
        return "Site " + names
    return names
