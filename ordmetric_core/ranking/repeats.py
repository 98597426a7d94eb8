"""Rows that stand for one and the same store, such as one for each month."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.reading import headings
from ordmetric_core.reading.words import english_words
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites

_PERIODS = {"period", "date", "day", "week", "month", "quarter", "year", "fy", "season"}
# With no position, sites are told apart by so many numbers that hardly any two of them share.
_TELLING_NUMBERS, _DISTINCT_SHARE, _FEWEST_STORES = 2, 0.8, 8


def counted_once(sites: Sites, values: Floats, are_classes: bool) -> Floats:
    """The results, with a store's mean in its most typical row and NaN in its others."""
    rows = np.flatnonzero(np.isfinite(values))
    stores = next((found for found in _groupings(sites, values, rows) if _repeats(found)), None)
    if stores is None:
        return values
    by_store = pd.Series(values[rows]).groupby(stores)
    typical = (
        by_store.transform("quantile", 0.5, "lower") if are_classes else by_store.transform("mean")
    )
    table = pd.DataFrame({"store": stores, "result": values[rows], "key": sites.keys[rows]})
    table["gap"] = (table["result"] - typical).abs().astype(np.float32)
    kept = table.sort_values(["gap", "result", "key"]).drop_duplicates("store").index
    found = np.full(len(values), np.nan)
    found[rows[kept]] = typical[kept]
    return found


def _groupings(sites: Sites, values: Floats, rows: Rows) -> Iterator[Rows]:
    """Ways to number these rows by their store, the surest first."""
    own = [
        place
        for place, column in enumerate(sites.feature_columns)
        if not column.origin and not _PERIODS & set(english_words(column.name))
    ]
    places = sites.positions[rows]
    is_placed = np.isfinite(places[:, 0])
    if is_placed.all() and not _repeats(_numbered(places)):
        return
    features = sites.feature_values[rows][:, own]
    for name in _labels(sites):
        cells = sites.frame[name].iloc[rows]
        stores = _numbered(
            np.column_stack([pd.factorize(cells)[0], places]), cells.isna().to_numpy()
        )
        if _repeats(stores) and _steady_share(features, stores) >= (
            0.5 if is_placed.any() else 0.75
        ):
            yield stores
    alike = _numbered(np.column_stack([features, places]))
    if not _are_told_apart(features, alike):
        alike = _numbered(alike[:, None], ~is_placed)
    # Twins with ids of their own, such as two cash machines in one hall, are the exception.
    is_usual = np.mean(np.bincount(alike)[alike] > 1) > 0.5
    if is_usual or not sites.column_for(Role.ID):
        yield alike
    yield _numbered(np.column_stack([alike, values[rows]]))


def _labels(sites: Sites) -> list[str]:
    """The columns that may name a store, but are not the ids of the rows."""
    return [
        column.name
        for column in sites.columns
        if column.role is not Role.ID
        and (column.role is Role.NAME or headings.id_likeness(column.name) > 1)
    ]


def _numbered(cells: Floats | Rows, is_alone: np.ndarray | None = None) -> Rows:
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cells + 0.0), index=False)
    numbers = pd.factorize(hashes)[0]
    if is_alone is not None:
        numbers = pd.factorize(np.where(is_alone, -1 - np.arange(len(numbers)), numbers))[0]
    return np.asarray(numbers, dtype=np.intp)


def _repeats(stores: Rows) -> bool:
    return bool(stores.max(initial=-1) + 1 < len(stores))


def _steady_share(features: Floats, stores: Rows) -> float:
    """The share of features that are the same in all rows of a store."""
    is_steady = pd.DataFrame(features).groupby(stores).nunique().max() <= 1
    return float(is_steady.mean()) if len(is_steady) else 1.0


def _are_told_apart(features: Floats, stores: Rows) -> bool:
    count = stores.max(initial=-1) + 1
    distinct = pd.DataFrame(features).nunique()
    return bool(
        count >= _FEWEST_STORES and (distinct >= _DISTINCT_SHARE * count).sum() >= _TELLING_NUMBERS
    )
