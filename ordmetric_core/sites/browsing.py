"""Sorting and filtering the rows of a ranking, for reading it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.reading.cells import distinct, says_missing
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.conditions import Condition, numbers_in
from ordmetric_core.sites.table import Sites

# A column with this share of numbers sorts as numbers, whatever its role.
_MOSTLY = 0.9


def meeting(sites: Sites, rows: Rows, conditions: Iterable[Condition]) -> Rows:
    for condition in conditions:
        rows = rows[condition.holds(sites)[rows]]
    return rows


def sorted_by(sites: Sites, rows: Rows, name: str, descending: bool = False) -> Rows:
    """Amounts go by size, levels by their order, and text by the alphabet.

    Empty cells come last, and equal ones keep the order that they had.
    """
    values = _sortable(sites, name)[rows]
    return rows[np.argsort(-values if descending else values, kind="stable")]


def _sortable(sites: Sites, name: str) -> Floats:
    column, cells = sites.column(name), sites.frame[name]
    if column.role is not Role.NOMINAL and (column.levels or column.role.is_feature):
        return sites.values(name)
    codes, texts = distinct(cells)
    missing = says_missing(texts)[codes]
    numbers = numbers_in(sites, name) if cells.dtype.kind != "M" else np.full(len(cells), np.nan)
    if np.isfinite(numbers).sum() >= _MOSTLY * np.count_nonzero(~missing):
        return numbers
    # Without its accents, "Émile" stands among the E's.
    plain = texts.str.normalize("NFKD").str.lower()
    return np.where(missing, np.nan, pd.factorize(plain, sort=True)[0][codes])


def _folded(texts: pd.Index) -> pd.Index:
    bare = texts.str.normalize("NFKD").str.replace("[\u0300-\u036f]", "", regex=True)
    return pd.Index(bare.str.casefold())


def find_sites(sites: Sites, text: str) -> Rows:
    """Rows whose id or name holds the text, in any case and with any accents, whole ones first."""
    wanted = _folded(pd.Index([text.strip()], dtype="str"))[0]
    whole = np.zeros(len(sites), dtype=bool)
    part = np.zeros(len(sites), dtype=bool)
    for labels in (_folded(sites.keys), _folded(sites.names)):
        whole |= labels == wanted
        part |= np.asarray(labels.str.contains(wanted, regex=False), dtype=bool)
    return np.concatenate([np.flatnonzero(whole), np.flatnonzero(part & ~whole)])
