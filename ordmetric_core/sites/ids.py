"""Site ids: checking that they tell the sites apart, and finding sites by them."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.reading.cells import as_text
from ordmetric_core.wording import MOST_LISTED, counted, listed, quoted

_HINT = "Give each site an id of its own, choose another id column, or have the rows numbered."
_MOST_SEARCHED_FOR_TYPOS = 25_000


class IdError(InputError):
    """An id is blank or repeated. Reading the table with ``id=False`` numbers the rows instead."""


def check_ids(column: str, keys: pd.Index) -> None:
    if len(blank := np.flatnonzero(keys == "") + 1):
        rows = f"{'rows' if len(blank) > 1 else 'row'} {listed(blank)}"
        fact = f"The id column {quoted(column)} is empty in {rows}, counting from the first site."
        raise IdError(fact, _HINT, code="blank_ids", column=column)
    if not keys.is_unique:
        repeated = keys[keys.duplicated()].unique()
        where = "; ".join(
            f"{quoted(key)} is in rows {listed(np.flatnonzero(keys == key) + 1)}"
            for key in repeated[:3]
        )
        ids = f"{counted(len(repeated), 'id')}: {where}"
        fact = f"The id column {quoted(column)} repeats {ids}, counting from the first site."
        raise IdError(fact, _HINT, code="repeated_ids", column=column)


def by_id(table: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """The table with its rows' ids as the index, and not as a column too."""
    return table.drop(columns=[ids.name] if ids.name else []).set_axis(ids)


def find_rows(ids: Iterable[object], keys: pd.Index, names: pd.Index) -> Rows:
    wanted = [as_text(site) for site in ([ids] if isinstance(ids, str) else ids)]
    rows = keys.get_indexer(pd.Index(wanted, dtype="str"))
    for place in np.flatnonzero(rows < 0):
        for spelling in (wanted[place].removesuffix(".0"), f"{wanted[place]}.0"):
            if spelling in keys:
                rows[place] = keys.get_indexer(pd.Index([spelling]))[0]
    unknown = list(dict.fromkeys(wanted[place] for place in np.flatnonzero(rows < 0)))
    if unknown:
        hinted = [quoted(key) + _hint(key, keys, names) for key in unknown[:MOST_LISTED]]
        source = f"column {quoted(keys.name)}" if keys.name else "the row numbers"
        fact = f"No site has the id {listed(hinted, len(unknown))}."
        hint = f"Use ids from {source}, such as {listed(map(quoted, keys[:2]))}."
        raise InputError(fact, hint, code="unknown_ids")
    return rows


def _hint(key: str, keys: pd.Index, names: pd.Index) -> str:
    alike = keys.str.lower().str.lstrip("0") == key.lower().lstrip("0")
    near = list(keys[alike | (names.str.lower() == key.lower())][:1])
    if not near and not key.isdigit() and len(keys) <= _MOST_SEARCHED_FOR_TYPOS:
        near = get_close_matches(key, keys.tolist(), n=1, cutoff=0.8)
    return f" (did you mean {quoted(near[0])}?)" if near else ""
